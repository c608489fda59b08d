"""The OpenHands SDK's events: a conversation's folder, a list, or the `history` of an evaluation's row."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from goldtrace.agents.traces.dialogue import Dialogue
from goldtrace.agents.traces.records import Trace
from goldtrace.agents.traces.values import (
    PROVIDER_ERROR,
    Load,
    LogFormat,
    Record,
    chat_usage,
    kind_of,
    number,
    objects,
    part,
    span_ms,
    text_of,
    total,
)

_STATE = "base_state.json"
_RESULTS = ("ObservationEvent", "AgentErrorEvent", "UserRejectObservation")
_KNOWN = (
    *(*_RESULTS, "ActionEvent", "MessageEvent", "SystemPromptEvent", "ConversationErrorEvent", "PauseEvent"),
    *("Condensation", "CondensationRequest", "CondensationSummaryEvent", "ConversationStateUpdateEvent"),
    *("TokenEvent", "LLMCompletionLogEvent", "HookExecutionEvent"),
)


def recognises(records: Sequence[Record]) -> bool:
    is_state = {"agent", "workspace", "max_iterations"} <= records[0].keys()
    return is_state or any(event.get("kind") == "ActionEvent" for event in _events(records))


def parts(path: Path) -> list[Path]:
    return sorted(path.with_name("events").glob("event-*.json")) if path.name == _STATE else []


def runs(path: Path, records: list[Record], load: Load) -> Iterator[list[Record]]:
    if files := parts(path):
        yield [records[0] | {"history": [event for file in files for event in load(file)]}]
    else:
        yield from ([record] for record in records) if "history" in records[0] else [records]


def read(records: Sequence[Record]) -> Trace:
    dialogue, reply = Dialogue(part(records[0], "workspace").get("working_dir")), None
    for event in (events := _events(records)):
        kind, key, action = event.get("kind"), event.get("tool_call_id"), part(event, "action")
        said = text_of(part(event, "llm_message").get("content") or event.get("thought"))
        if kind == "MessageEvent" and event.get("source") == "user":
            dialogue.prompt(said, event.get("timestamp"))
        elif kind in ("MessageEvent", "ActionEvent"):
            if reply != (reply := event.get("llm_response_id") or event.get("id")):
                dialogue.reply()
            is_last = event.get("tool_name") == "finish"
            dialogue.say(text_of(action.get("message")) if is_last else said)
            if kind == "ActionEvent" and not is_last:
                dialogue.call(
                    key, event.get("tool_name"), action or part(event, "tool_call").get("arguments")
                )
        elif kind in _RESULTS:
            seen = part(event, "observation")
            text = text_of(seen.get("content") or seen.get("output") or event.get("error"))
            dialogue.result(key, text, seen.get("is_error") or kind != "ObservationEvent")
            dialogue.trace.root = (
                dialogue.trace.root or text_of(part(seen, "metadata").get("working_dir")) or None
            )
        elif kind == "Condensation":
            dialogue.context.end()
        elif kind == "ConversationErrorEvent":
            _end_with(dialogue.trace, f"{text_of(event.get('code'))}: {text_of(event.get('detail'))}")
    trace = dialogue.finished()
    models = [*map(part, part(records[0], "stats", "usage_to_metrics").values()), part(records[0], "metrics")]
    trace.usage = total(chat_usage(part(model, "accumulated_token_usage")) for model in models)
    trace.usd = sum(number(model.get("accumulated_cost")) or 0 for model in models) or None
    trace.patch, trace.ms = text_of(part(records[0], "test_result").get("git_patch")), span_ms(events)
    return trace


def _end_with(trace: Trace, error: str) -> None:
    if error.startswith("MaxIterations"):
        trace.end = "turn_limit"
    else:
        trace.end, trace.error = "not_run" if PROVIDER_ERROR.search(error) else "failed", error


def unread(records: Sequence[Record]) -> Iterator[str]:
    return (kind_of(event, "kind") for event in _events(records) if event.get("kind") not in _KNOWN)


def _events(records: Sequence[Record]) -> Sequence[Record]:
    return objects(records[0]["history"]) if "history" in records[0] else records


FORMAT = LogFormat(
    recognises,
    read,
    unread,
    order=55,
    tools={"shell": ["terminal", "execute_bash"], "editor": ["file_editor"]},
    run_key="history",
    parts=parts,
    runs=runs,
)
