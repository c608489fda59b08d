"""Partition a file's lines into chunks that follow its definitions."""

from collections.abc import Iterator

from goldtrace.index.syntax.records import Chunk, Definition

MIN_LINES = 10
MAX_LINES = 60
# How far above its even position a window's end may move to land on a blank line, in lines.
CUT_SLACK = 8

# First line, last line and name. Plain tuples, since a file has several pieces per definition.
_Piece = tuple[int, int, str]


def chunk_code(
    lines: list[bytes], definitions: list[Definition], comment_prefixes: tuple[bytes, ...]
) -> list[Chunk]:
    """Chunks of source code; `definitions` are sorted by (start_line, -end_line)."""
    return _fit(lines, _definition_pieces(lines, definitions, comment_prefixes))


def chunk_sections(lines: list[bytes], headings: list[Definition]) -> list[Chunk]:
    """Chunks of prose, cut at each heading; line windows if there is none."""
    starts = [1, *(heading.start_line for heading in headings), len(lines) + 1]
    names = ["", *(heading.qualified for heading in headings)]
    return _fit(lines, [(starts[i], starts[i + 1] - 1, name) for i, name in enumerate(names)])


def _definition_pieces(
    lines: list[bytes], definitions: list[Definition], comment_prefixes: tuple[bytes, ...]
) -> list[_Piece]:
    """Cut around each definition, and inside those that are too long. Pieces may be empty."""
    pieces = []
    opened = [(len(lines), "")]  # last line and name of the file and of each definition being split
    free = 1  # the first line that is in no piece yet
    for _, name, _, start, end in definitions:
        if end < free:
            continue
        while opened[-1][0] < start:
            last, outer = opened.pop()
            pieces.append((free, last, outer))
            free = max(free, last + 1)
        top = max(start, free)
        while top > free and lines[top - 2].lstrip().startswith(comment_prefixes):
            top -= 1
        pieces.append((free, top - 1, opened[-1][1]))
        if end - start < MAX_LINES:
            # A long comment must not push a cut into a definition that fits in one chunk.
            if end - top >= MAX_LINES and start > top:
                pieces.append((top, start - 1, name))
                top = start
            pieces.append((top, end, name))
            free = end + 1
        else:
            opened.append((end, name))
            free = top
    for last, outer in reversed(opened):
        pieces.append((free, last, outer))
        free = max(free, last + 1)
    return pieces


def _fit(lines: list[bytes], pieces: list[_Piece]) -> list[Chunk]:
    """Merge tiny pieces with a neighbour. A merged chunk is named after its longest named piece."""
    runs: list[tuple[int, int, str, int]] = []  # a piece, and the length of the part that names it
    for start, end, name in _windows(lines, pieces):
        blank = not lines[start - 1].strip() and not any(map(bytes.strip, lines[start:end]))
        weight = end - start + 1 if name and not blank else 0
        if runs:
            first, _, earlier_name, earlier_weight = runs[-1]
            if end - first < MAX_LINES and (blank or start - first < MIN_LINES):
                runs.pop()
                start = first
                if earlier_weight >= weight:
                    name, weight = earlier_name, earlier_weight
        runs.append((start, end, name, weight))

    # What is still tiny could not join its successor, so it tries its predecessor.
    chunks: list[Chunk] = []
    earlier_weight = 0
    for start, end, name, weight in runs:
        if chunks and end - start + 1 < MIN_LINES and end - chunks[-1].start_line < MAX_LINES:
            start, _, earlier_name = chunks.pop()
            if earlier_weight >= weight:
                name, weight = earlier_name, earlier_weight
        chunks.append(Chunk(start, end, name))
        earlier_weight = weight
    return chunks


def _windows(lines: list[bytes], pieces: list[_Piece]) -> Iterator[_Piece]:
    """Drop empty pieces, and split long ones evenly, at a blank line where one is near."""
    for start, end, name in pieces:
        while (remaining := end - start + 1) > MAX_LINES:
            count = -(-remaining // MAX_LINES)
            even = start + remaining // count - 1
            cut = next((n for n in range(even, even - CUT_SLACK, -1) if not lines[n - 1].strip()), even)
            yield start, cut, name
            start = cut + 1
        if start <= end:
            yield start, end, name
