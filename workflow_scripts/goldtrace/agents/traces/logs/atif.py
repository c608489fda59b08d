"""The Agent Trajectory Interchange Format."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from goldtrace.agents.traces.records import Trace
from goldtrace.agents.traces.values import (
    Load,
    LogFormat,
    Record,
    call,
    chat_usage,
    kind_of,
    number,
    objects,
    part,
    span_ms,
    text_of,
    total,
)

_FINISHES = ("finish", "submit", "mark_task_complete")


def recognises(records: Sequence[Record]) -> bool:
    return str(records[0].get("schema_version")).startswith("ATIF")


def parts(path: Path) -> list[Path]:
    """The files in which Harbor has a run's summarizing, and its steps after that."""
    if path.name != "trajectory.json":
        return []
    return [*path.parent.glob("trajectory.summarization-*.json"), *path.parent.glob("trajectory.cont-*.json")]


def runs(path: Path, records: list[Record], load: Load) -> Iterator[list[Record]]:
    others = {file.name: file for file in parts(path)}
    for log in records:
        last = log
        while (file := others.pop(str(last.get("continued_trajectory_ref")), None)) and (found := load(file)):
            last = found[0]
            steps = [step for step in objects(last.get("steps")) if not step.get("is_copied_context")]
            log |= {"steps": objects(log.get("steps")) + steps, "final_metrics": last.get("final_metrics")}
        yield [log]


def read(records: Sequence[Record]) -> Trace:
    log, trace = records[0], Trace()
    entries = objects(log.get("steps"))
    requests: list[Record] = []
    for entry in (entry for entry in entries if entry.get("source") == "agent"):
        metrics = part(entry, "metrics")
        # Some converters make a step of each content block, and repeat the request's counts on all of them.
        if not metrics or [metrics] != requests[-1:]:
            requests.append(metrics)
        _add(trace, entry, len(requests))
        trace.root = trace.root or text_of(part(entry, "extra").get("cwd")) or None
    final = part(log, "final_metrics")
    totals = chat_usage({key.removeprefix("total_"): value for key, value in final.items()})
    trace.usage = total(map(chat_usage, requests)) or total([totals])
    costs = sum(number(metrics.get("cost_usd")) or 0 for metrics in requests)
    trace.usd = number(final.get("total_cost_usd")) or costs or None
    trace.turns, trace.ms = len(requests), span_ms(entries)
    return trace


def unread(records: Sequence[Record]) -> Iterator[str]:
    if not isinstance(steps := records[0].get("steps"), list):
        yield "no steps"
    for entry in objects(steps):
        if entry.get("source") not in ("agent", "user", "system"):
            yield kind_of(entry, "source")


def _add(trace: Trace, entry: Record, turn: int) -> None:
    said, calls = text_of(entry.get("message")), objects(entry.get("tool_calls"))
    results = objects(part(entry, "observation").get("results"))
    trace.final_text = "" if calls else said or trace.final_text
    for one in calls:
        step = call(one.get("function_name"), one.get("arguments"), turn, said)
        # A result that names no call is the screen after all of them.
        sources = (one.get("tool_call_id"), None) if one is calls[-1] else (one.get("tool_call_id"),)
        own = (
            text_of(result.get("content")) for result in results if result.get("source_call_id") in sources
        )
        step.output = "\n".join(own)
        if step.action in _FINISHES:
            trace.final_text = text_of(step.arguments.get("message")) or said
        if step.action not in _FINISHES or step.output:
            trace.steps.append(step)


FORMAT = LogFormat(
    recognises,
    read,
    unread,
    order=70,
    # Any agent's log may be converted to this format, so these are the tools of agents with no reader here.
    tools={
        "shell": ["bash_command", "run_command", "run_terminal_cmd"],
        "read": ["view", "view_file", "open_file"],
        "edit": ["edit_file", "str_replace", "search_replace", "create_file"],
        "editor": ["str_replace_based_edit_tool"],
        "list": ["list_dir", "list_files"],
    },
    run_key="steps",
    parts=parts,
    runs=runs,
)
