"""Hunks of the diffs between commits."""

import difflib
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from goldtrace.io.git.repository import Repository
from goldtrace.io.text import decode, split_lines

_INDEX = re.compile(rb"index ([0-9a-f]+)\.\.([0-9a-f]+)")
_HEADER = re.compile(rb"@@ -(\d+)(?:,(\d+))? \+")


class Hunk(NamedTuple):
    old_start: int
    """The first old line that the hunk covers; for a hunk with none, the line it would have had."""
    lines: list[bytes]
    """Each with its mark (space, `-` or `+`) and without its LF."""
    header: bytes = b""

    def side(self, marks: bytes) -> list[bytes]:
        """The lines that carry one of `marks`, without it."""
        return [line[1:] for line in self.lines if line[0] in marks]


def read_hunks(
    repository: Repository, pairs: Sequence[tuple[str, str]], max_bytes: int
) -> dict[tuple[str, str], list[Hunk]]:
    """Hunks by (old blob, new blob) for all files that differ within the (old, new) pairs of commits.

    Keyed by blob, a patch's quoted paths need never be read. Files over `max_bytes` get no hunks.
    """
    patch = repository.run(
        *("-c", f"core.bigFileThreshold={max_bytes}", "diff-tree", "--stdin", "--no-commit-id"),
        *("-r", "-M", "-p", "-U3", "--full-index"),
        lines=(f"{new} {old}" for old, new in pairs),
    )
    return _hunks_by_blobs(patch.split(b"\n"))


def diffable(content: bytes) -> bytes:
    """A file's content as hunks quote it: its own bytes, but UTF-16, which git takes for binary, as UTF-8."""
    return decode(content).encode() if content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else content


def hunks_between(old: bytes, new: bytes) -> list[Hunk]:
    """The hunks between two texts, for files that git gave none for."""
    patch = difflib.diff_bytes(difflib.unified_diff, split_lines(old), split_lines(new), lineterm=b"")
    return _hunks_by_blobs([b"index 0..0", *patch])["0", "0"]


def _hunks_by_blobs(patch: Iterable[bytes]) -> dict[tuple[str, str], list[Hunk]]:
    by_blobs: dict[tuple[str, str], list[Hunk]] = {}
    hunks: list[Hunk] = []
    for line in patch:
        if line.startswith(b"diff --git "):
            hunks = []
        elif hunks and line.startswith((b" ", b"-", b"+")):
            hunks[-1].lines.append(line)
        elif header := _HEADER.match(line):
            hunks.append(Hunk(int(header[1]) + (header[2] == b"0"), [], line))
        elif blobs := _INDEX.match(line):
            by_blobs[blobs[1].decode(), blobs[2].decode()] = hunks
    return by_blobs
