"""Traces as the rows of the steps, runs, rankings and outcomes tables."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import pyarrow as pa

from goldtrace.agents.traces.records import Step, Trace, Usage
from goldtrace.index.redaction import REDACTED, redacted
from goldtrace.index.secrets import is_named_as_secret
from goldtrace.index.tokens import count_tokens
from goldtrace.io import schemas
from goldtrace.io.parquet import Row, from_rows

KEPT_CHARS = 1000
"""How much is kept of a step's input, output and reason. The raw log has the rest."""
_PROSE = ("input", "output", "reason")


class Tables(NamedTuple):
    steps: pa.Table
    runs: pa.Table
    rankings: pa.Table
    outcomes: pa.Table


class Recorder:
    """Collects an arm's traces as rows, so that their large outputs need not be kept.

    The answer of a task's first repeat that ran is its ranking.
    """

    def __init__(self, arm: str) -> None:
        self._arm = arm
        self._steps: list[Row] = []
        self._runs: list[Row] = []
        self._abstained: set[tuple[str, int]] = set()

    def add(self, task_id: str, repeat: int, trace: Trace, dropped: Sequence[str] = ()) -> None:
        """Record one run. `dropped` are the given files, which are left out of its answer."""
        names = {"task_id": task_id, "arm": self._arm, "repeat": repeat}
        self._steps += (names | row for row in step_rows(trace))
        billed = {f"{kind}_tokens": count for kind, count in vars(trace.usage).items()} if trace.usage else {}
        answer = [_text(path) for path in dict.fromkeys(trace.answer) if path not in dropped]
        self._runs.append(
            names
            | {
                "end": trace.end,
                "error": trace.error and _text(trace.error, trace.is_from_log),
                "answer": answer,
            }
            | {"turns": trace.turns, "usd": trace.usd, "ms": trace.ms, "flags": sorted(set(trace.flags))}
            | billed
        )
        if trace.abstain:
            self._abstained.add((task_id, repeat))

    def tables(self, task_ids: Sequence[str], unknown: Mapping[str, int] | None = None) -> Tables:
        """The four tables, in the order of `task_ids` however the runs came in."""
        order = {task_id: place for place, task_id in enumerate(task_ids)}
        steps, runs = (
            sorted(rows, key=lambda row: (order[row["task_id"]], row["repeat"]))
            for rows in (self._steps, self._runs)
        )
        first: dict[str, Row] = {}
        for run in runs:
            if first.setdefault(run["task_id"], run)["end"] == "not_run" and run["end"] != "not_run":
                first[run["task_id"]] = run
        outcomes = [self._outcome(run) | {"unknown": (unknown or {}).get(t, 0)} for t, run in first.items()]
        rankings = (
            {"task_id": run["task_id"], "arm": self._arm, "rank": rank, "path": path, "spans": []}
            for run in first.values()
            if run["end"] != "failed"
            for rank, path in enumerate(run["answer"], start=1)
        )
        return Tables(
            from_rows(steps, schemas.STEPS),
            from_rows(runs, schemas.RUNS),
            from_rows(rankings, schemas.RANKINGS),
            from_rows(outcomes, schemas.OUTCOMES),
        )

    def _outcome(self, run: Row) -> Row:
        status, error = "ok", None
        if run["end"] in ("failed", "not_run"):
            status, error = run["end"], run["error"]
        elif (run["task_id"], run["repeat"]) in self._abstained:
            status = "abstained"
        elif not run["answer"]:
            limit = "" if run["end"] == "answered" else f" ({run['end'].replace('_', ' ')})"
            status, error = "failed", f"gave no file as its answer{limit}"
        return {
            "task_id": run["task_id"],
            "arm": self._arm,
            "status": status,
            "error": error,
            "ms": run["ms"],
        }


def usage_of_run(run: Row) -> Usage | None:
    """What a row of the runs table was billed, if that is known."""
    counts = [run[f"{kind}_tokens"] for kind in vars(Usage())]
    return None if None in counts else Usage(*counts)


def step_rows(trace: Trace, with_text: bool = True) -> Iterator[Row]:
    for number, step in enumerate(trace.steps, start=1):
        text = partial(_text, is_private=trace.is_from_log)
        texts = {key: text(getattr(step, key)) for key in ("action", "command", *_PROSE * with_text)}
        if with_text and trace.is_from_log and _shows_secret_file(step):
            texts |= {"output": REDACTED} | ({"input": REDACTED} if step.edited or not step.command else {})
        yield (
            vars(step)
            | texts
            | {
                "step": number,
                "tokens": count_tokens(step.output) if step.tokens is None else step.tokens,
                "times_sent": step.times_sent or max(trace.turns - step.turn, 1),
                "refs": [ref._asdict() | {"path": _text(ref.path)} for ref in step.refs],
                "edited": list(map(_text, step.edited)),
            }
        )


def _shows_secret_file(step: Step) -> bool:
    names = re.findall(r"[\w@+~./-]*\w", step.input[:KEPT_CHARS])
    return any(is_named_as_secret(name) for name in names if "." in name or "/" in name)


def _text(text: str, is_private: bool = False) -> str:
    """Text cut to `KEPT_CHARS`, and rid of lone surrogates, which JSON can hold and Parquet cannot."""
    if is_private:  # before the cut, which could leave too little of a key to know it by
        text = redacted(text[: 2 * KEPT_CHARS])
    return (text[:KEPT_CHARS] + "…" * (len(text) > KEPT_CHARS)).encode(errors="replace").decode()
