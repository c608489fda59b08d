"""Inspect's logs, as `.eval` or JSON. Each sample is a run, and its id names its task."""

import json
import sys
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from goldtrace.agents.traces.dialogue import Dialogue
from goldtrace.agents.traces.messages import add_item, unread_item
from goldtrace.agents.traces.records import End, Trace, Usage
from goldtrace.agents.traces.values import (
    PROVIDER_ERROR,
    Load,
    LogFormat,
    Record,
    count,
    number,
    objects,
    part,
    text_of,
    total,
)
from goldtrace.errors import InputError

_COUNTS = ("input_tokens", "output_tokens", "input_tokens_cache_read", "input_tokens_cache_write")
_LIMITS: dict[str, End] = {"token": "token_limit", "context": "token_limit", "cost": "token_limit"}


def recognises(records: Sequence[Record]) -> bool:
    return "task" in part(records[0], "eval") and isinstance(records[0].get("samples"), list)


def runs(path: Path, records: list[Record], _: Load) -> Iterator[list[Record]]:
    for sample in (objects(records[0].get("samples")) or records[:1]) if records else _unpacked(path):
        yield [sample | {"sample_id": sample.get("id")}]


def _unpacked(path: Path) -> Iterator[Record]:
    if sys.version_info >= (3, 14):
        import zipfile

        from compression.zstd import ZstdError
    else:
        from backports.zstd import ZstdError, zipfile

    try:
        with zipfile.ZipFile(path) as archive:
            for name in sorted({name for name in archive.namelist() if name.startswith("samples/")}):
                yield part(json.loads(archive.read(name)))
    except (zipfile.BadZipFile, ZstdError, zlib.error, ValueError, OSError):
        raise InputError(f"{path}: cannot be unpacked; check that Inspect can open it") from None


def read(records: Sequence[Record]) -> Trace:
    sample, dialogue = records[0], Dialogue()
    for message in objects(sample.get("messages")):
        content = text_of(message.get("content")).removeprefix("attachment://")
        attached = {"content": text} if (text := part(sample, "attachments").get(content)) else {}
        add_item(dialogue, message | attached, sample.get("started_at"), ".")
    trace, models = dialogue.finished(), list(map(part, part(sample, "model_usage").values()))
    if trace.steps and trace.steps[-1].action == "submit":
        trace.end, trace.final_text = "answered", text_of(trace.steps.pop().arguments.get("answer"))
    trace.usage = total(Usage(*(count(model, key) for key in _COUNTS)) for model in models)
    trace.usd = sum(number(model.get("total_cost")) or 0 for model in models) or None
    trace.ms = time * 1000 if (time := number(sample.get("total_time"))) else None
    if error := text_of(part(sample, "error").get("message")):
        trace.end, trace.error = "not_run" if PROVIDER_ERROR.search(error) else "failed", error
    elif limit := text_of(part(sample, "limit").get("type")):
        trace.end = _LIMITS.get(limit, "turn_limit")
    return trace


def unread(records: Sequence[Record]) -> Iterator[str]:
    if not isinstance(records[0].get("messages"), list):
        yield "no messages"
    for message in objects(records[0].get("messages")):
        yield from unread_item(message)


FORMAT = LogFormat(recognises, read, unread, tools={"editor": ["text_editor"]}, runs=runs, archive=".eval")
