"""Other ways in which a mined change could have been asked about.

Git yields titles and whole diffs, but people also ask with a description, about one hunk under review,
or with a failing test. Each variant is made from the change alone, and is only ever trained on.
"""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from goldtrace.arms.protocol import Request
from goldtrace.index.languages import split_name
from goldtrace.index.words import words
from goldtrace.io.git.patches import Hunk
from goldtrace.io.text import decode
from goldtrace.tasks.mine.edits import Edit

_TEST_NAME = re.compile(
    r"\b(?:func (?:\([^)]*\) )?(?=Test)|def (?=test)|fn |void |TEST\w*\()(\w+)"
    r"|\b(?:it|test|TEST_CASE)\(['\"`]([^'\"`]+)"
)
_CHECK = re.compile(r"assert|expect|require|t\.(?:Error|Fatal)", re.I)
_DECLARED = re.compile(r"\b(?:func (?:\(\w+ \*?(\w+)[^)]*\) )?|def |fn |function |class |struct |type )(\w+)")


class Asked(NamedTuple):
    kind: str
    request: Request
    gold: list[str]


def variants(task: Asked, description: str, edits: Sequence[Edit], chance: random.Random) -> Iterator[Asked]:
    """The task itself, more often than not with the change's description, and those that derive from it."""
    described = description and chance.random() < 0.7
    yield task._replace(request=replace(task.request, body=description)) if described else task
    code = [edit for edit in edits if edit.role in ("source", "test") and not edit.is_comment_only]
    if task.kind == "edit2ripple" and len(code) > 1:
        yield _reviewed(task.request, description, code, chance)
    if task.kind == "code2test" and (tests := [edit for edit in code if edit.role == "test"]):
        yield from _failed(task.request, chance.choice(tests), code, chance)


def _reviewed(request: Request, description: str, edits: Sequence[Edit], chance: random.Random) -> Asked:
    anchor = chance.choice(edits)
    hunk = chance.choice(anchor.hunks)
    diff = "\n".join(map(decode, (hunk.header, *hunk.lines[: chance.choice((3, 4, 8, 30))])))
    asked = replace(request, body=description[:200], diff=diff, given=(anchor.path,))
    return Asked("simulated_review", asked, [edit.path for edit in edits if edit is not anchor])


def _failed(request: Request, test: Edit, edits: Sequence[Edit], chance: random.Random) -> Iterator[Asked]:
    """What a runner would print: a name that the change brings in, or the checks of its new tests."""
    sources = [edit for edit in edits if edit.role == "source"]
    added, removed = (_text([h for edit in sources for h in edit.hunks], mark) for mark in (b"+", b" -"))
    known = set(words(removed))
    brought = {name: owner for owner, name in _DECLARED.findall(added) if name not in known}
    shows_source = not test.path.endswith(".go") and chance.random() < 0.8
    errors, failures = [], []
    for hunk in test.hunks:
        new = _text([hunk], b"+")
        place = f"{test.path}:{hunk.old_start + 3}:"
        for name in dict.fromkeys(word for word in words(new) if word in brought):
            owner = f"{name} undefined (type {brought[name]} has no field or method {name})"
            errors.append(f"{place} {owner if brought[name] else f'undefined: {name}'}")
        names = _TEST_NAME.findall(new) or _TEST_NAME.findall(decode(hunk.header) + _text([hunk], b" "))[:1]
        if new.strip() and names:
            checks = [line for line in new.split("\n") if _CHECK.search(line)]
            quoted = " ".join(re.findall(r'"[^"\n]*"', " ".join(checks[:1])))
            shown = "\n".join(_text([hunk], b"+ ").split("\n")[:25]) if shows_source else quoted
            failures += [f"--- FAIL: {'_'.join(words(''.join(name)))}" for name in names[:3]]
            failures += [shown, f"{place} not equal"]
    compiled = not test.path.endswith((".py", ".js", ".ts", ".rb"))
    output = errors[:6] if errors and compiled else failures[:15] + errors[:1]
    if sources and output:
        command = (
            f"go test ./{split_name(test.path)[0]}" if test.path.endswith(".go") else f"pytest {test.path}"
        )
        asked = Request(request.id, command, "\n".join(output))
        yield Asked("simulated_failure", asked, [edit.path for edit in sources])


def _text(hunks: Sequence[Hunk], marks: bytes) -> str:
    return "\n".join(decode(line) for hunk in hunks for line in hunk.side(marks))
