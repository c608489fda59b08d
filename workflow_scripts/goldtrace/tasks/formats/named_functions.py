"""Functions as task and run files name them: `path:Class.method`, or with `::` as pytest and Rust write."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from goldtrace.tasks.candidate import Candidate

_NAMED = re.compile(
    r"(.+?\.\w+)::?(?!L\d+(?:-L?\d+)?$)((?![\d.])[\w$]+(?:(?:\.|::|#)[~\w$<>?!=]+)*[?!=]?)(?:\(\))?"
)


def split_function(entry: str) -> tuple[str, str]:
    """An entry's path, and the function's name or else ""."""
    found = _NAMED.fullmatch(entry) if ":" in entry else None
    return (found[1], dotted(found[2])) if found else (entry, "")


def dotted(name: str) -> str:
    """A qualified name as the index spells it."""
    return re.sub("::|#", ".", name.strip().removesuffix("()"))


def with_named_functions(task: Candidate) -> Candidate:
    """The task with only files as its gold. The functions that it named become spans without lines."""
    entries = list(map(split_function, task.gold))
    if not any(name for _, name in entries):
        return task
    gold = list(dict.fromkeys(path for path, _ in entries))
    given = [path for path in task.given if path not in gold]
    return replace(task, gold=gold, given=given, spans=[*task.spans, *_spans(entries, gold)])


def _spans(entries: Sequence[tuple[str, str]], paths: Iterable[str]) -> list[dict[str, object]]:
    names = {path: [name for at, name in entries if at == path and name] for path in paths}
    return [
        {"path": path, "start_line": None, "end_line": None, "definitions": own}
        for path, own in names.items()
        if own
    ]
