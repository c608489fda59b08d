"""The hunks of a notebook's code cells, so that outputs, counters and prose make no change of code."""

from difflib import SequenceMatcher

from goldtrace.index.syntax.cells import by_line, read_cells
from goldtrace.io.git.patches import Hunk
from goldtrace.io.text import decode, split_lines


def code_hunks(old: bytes, new: bytes) -> list[Hunk]:
    """Hunks that quote the files' own lines, and apply to `old`."""
    old_lines, new_lines = split_lines(old), split_lines(new)
    before, after = _code(old), _code(new)
    old_places, new_places = list(before), list(after)
    hunks = []
    for tag, i, j, k, m in SequenceMatcher(None, [*before.values()], [*after.values()]).get_opcodes():
        if tag != "equal":
            # An insertion follows the line of code above it.
            start = old_places[i] if i < j else old_places[i - 1] + 1 if i else min(old_places, default=0)
            covered = range(start, old_places[j - 1] + 1 if i < j else start)
            lines = [(b"-" if at in before else b" ") + old_lines[at] for at in covered]
            hunks.append(Hunk(start + 1, lines + [b"+" + new_lines[at] for at in new_places[k:m]]))
    return hunks


def _code(notebook: bytes) -> dict[int, str]:
    """The code on each line that has some, by the line's place."""
    code = [line for line in read_cells(decode(notebook)).lines if line.is_code]
    texts = by_line(code, notebook.count(b"\n") + 1)
    return {at: text.rstrip() for at, text in enumerate(texts) if text.strip()}
