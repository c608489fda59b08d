"""The unified diff parser, for patches in task files and agents' logs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from goldtrace.errors import InputError
from goldtrace.io.git.patches import Hunk

_HEADER = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")
_GIT_HEADER = re.compile(r'diff --git ("(?:[^"\\]|\\.)*"|.+?) ("?b/.*|\S+)$')
_LOST_BYTE = re.compile(rb"[\x80-\xff?]|\\(?:x|udc)[89a-f][0-9a-f]")
_NOTHING = "/dev/null"


@dataclass
class FilePatch:
    path: str
    """The old name, unless the file is new."""
    is_new: bool = False
    hunks: list[Hunk] = field(default_factory=list)


def parse_patch(text: str) -> list[FilePatch]:
    """Reads git's diffs, with or without their `a/` and `b/`, and those of `diff -u`."""
    if text.count("\r\n") == text.count("\n"):  # even the headers: the patch was converted, not its files
        text = text.replace("\r\n", "\n")
    lines = text.removesuffix("\n").split("\n")
    files: list[FilePatch] = []
    awaits_names, at = False, 0
    while at < len(lines):
        line = lines[at]
        at += 1
        if names := _GIT_HEADER.match(line):
            files.append(_named(names[1], names[2]))
            awaits_names = True
        elif line.startswith("--- ") and at < len(lines) and lines[at].startswith("+++ "):
            if awaits_names:
                files.pop()
            files.append(_named(line[4:], lines[at][4:]))
            awaits_names = False
        elif files and (header := _HEADER.match(line)):
            hunk, at = _hunk(header, lines, at, files[-1].path)
            files[-1].hunks.append(hunk)
    return files


def placed(hunks: Sequence[Hunk], base: Sequence[bytes]) -> Iterator[Hunk]:
    """Each hunk at the nearest place where its old side stands, which is where `git apply` puts it.

    A pull request's patch can be some lines off at the base commit. Validation rejects one that is nowhere.
    """
    shift = 0
    for hunk in hunks:
        old, expected = hunk.side(b" -"), hunk.old_start - 1 + shift
        exact = [at for at, line in enumerate(base) if [line] == old[:1] and base[at : at + len(old)] == old]
        starts = exact or [
            at
            for at in range(len(base) - len(old) + 1)
            if old and all(map(_matches_line, old, base[at : at + len(old)]))
        ]
        start = min(starts, key=lambda at: abs(at - expected), default=expected)
        shift += start - expected
        found = iter(base[start : start + len(old)] if starts else old)
        lines = [line if line.startswith(b"+") else line[:1] + next(found) for line in hunk.lines]
        yield hunk._replace(old_start=start + 1, lines=lines)


def _matches_line(written: bytes, line: bytes) -> bool:
    """Whether a patch's line stands for this line of the file.

    JSON cannot hold a byte that is not UTF-8. Tools replace, escape or drop it, or read it as Latin-1.
    """
    if line.isascii():
        return written == line
    if written in (line, line.decode("latin-1").encode()):
        return True
    is_utf8 = line.decode(errors="replace").encode() == line
    return not is_utf8 and _LOST_BYTE.sub(b"", written) == _LOST_BYTE.sub(b"", line)


def _named(old: str, new: str) -> FilePatch:
    old, new = _unquoted(old), _unquoted(new)
    path = new if old == _NOTHING else old
    sides = [name for name in (old, new) if name != _NOTHING]
    if old != new and all(name.startswith(("a/", "b/")) for name in sides):
        path = path[2:]
    return FilePatch(path.removeprefix("./"), is_new=old == _NOTHING)


def _unquoted(name: str) -> str:
    name = name.partition("\t")[0]  # a date follows, or nothing if the name has a space
    if not (name.startswith('"') and name.endswith('"')):
        return name
    try:
        return name[1:-1].encode().decode("unicode_escape").encode("latin-1").decode(errors="replace")
    except UnicodeError:
        raise InputError(f"the patch has a badly quoted path, {name}; make it again with git diff") from None


def _hunk(header: re.Match[str], lines: list[str], at: int, path: str) -> tuple[Hunk, int]:
    """Read one hunk by its header's line counts, since a removed line can look like a file header."""
    old, new = (int(count or 1) for count in header.group(2, 3))
    hunk = Hunk(int(header[1]) + (old == 0), [])
    while (old or new) and at < len(lines):
        line = lines[at] or " "  # editors strip the mark of an empty context line
        if line[0] not in " -+\\":
            break
        at += 1
        if line[0] != "\\":
            old, new = old - (line[0] != "+"), new - (line[0] != "-")
            hunk.lines.append(line.encode(errors="replace"))
    # Stripping a patch loses only empty context lines at its end, which leaves both counts equally short.
    if old != new or old < 0 or (old and at < len(lines)):
        raise InputError(
            f"the hunk '{header[0]}' of {path} has other line counts than it says; give the whole patch"
        )
    return hunk, at
