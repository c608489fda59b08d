"""Choose the lines of each file to hand over: its best functions, or else its best chunks."""

import numpy as np

from goldtrace.arms.top_k import runs
from goldtrace.index.arrays import Floats, Ints
from goldtrace.index.syntax.chunks import MAX_LINES
from goldtrace.learning.candidates import Candidates
from goldtrace.learning.signals.functions import FunctionCandidates
from goldtrace.learning.statistics import SnapshotStatistics

Span = tuple[int, int]

_NEARLY_AS_GOOD = 0.5  # of the file's best chunk
_NEARLY_AS_LIKELY = 1.5  # below the score of the file's best function


def chunk_spans(stats: SnapshotStatistics, found: Candidates, files: Ints, most: int) -> list[list[Span]]:
    """Each file's chunks, best first.

    A stack frame's chunk outranks any match; a file with neither gives its first chunk.
    """
    starts, lines = stats.chunk_starts, stats.snapshot.chunk_lines
    scores = found.chunks.copy()
    for order, (frame, meant) in enumerate(found.anchors.frames):
        for file in meant if frame.line else ():
            own = slice(starts[file], starts[file + 1])
            holds = (lines[own, 0] <= frame.line) & (frame.line <= lines[own, 1])
            scores[own] += holds * (found.chunks[own].max(initial=0) + 1) * (1 + 0.1 / (1 + order))
    sizes = starts[files + 1] - starts[files]
    chunks, owners = runs(starts[files], sizes), np.repeat(np.arange(len(files)), sizes)
    chunks = chunks[np.lexsort((-scores[chunks].round(9), owners))]
    heads = np.repeat(np.cumsum(sizes) - sizes, sizes)
    places, best = np.arange(len(chunks)) - heads, scores[chunks[heads]]
    kept = (places == 0) | ((places < most) & (scores[chunks] > _NEARLY_AS_GOOD * best))
    spans: list[list[Span]] = [[] for _ in files]
    for owner, (start, end) in zip(owners[kept].tolist(), lines[chunks[kept]].tolist(), strict=True):
        spans[owner].append((start, end))
    return spans


def function_spans(
    stats: SnapshotStatistics,
    found: Candidates,
    functions: FunctionCandidates,
    scores: Floats,
    by_chunks: dict[int, list[Span]],
    most: int,
) -> dict[int, list[Span]]:
    """By file of `by_chunks` that has a candidate, its best functions, or of a long one the best part.

    The best chunk is among them if it matches far better than those do, as when a constant is asked for.
    """
    snapshot = stats.snapshot
    chosen: dict[int, list[int]] = {}
    files = snapshot.function_files[functions.functions].tolist()
    for at in np.argsort(-scores, kind="stable").tolist():
        own = chosen.setdefault(files[at], [])
        if not own or (len(own) < most and scores[at] > scores[own[0]] - _NEARLY_AS_LIKELY):
            own.append(at)
    spans = {}
    for file in chosen.keys() & by_chunks.keys():
        lines = [_lines(stats, found, functions, at) for at in chosen[file]]
        matches = found.chunks[stats.chunk_starts[file] : stats.chunk_starts[file + 1]]
        if found.chunks[functions.chunks[chosen[file]]].max() < _NEARLY_AS_GOOD * matches.max():
            lines.insert(0, by_chunks[file][0])
        spans[file] = list(dict.fromkeys(lines))[:most]
    return spans


def _lines(stats: SnapshotStatistics, found: Candidates, functions: FunctionCandidates, at: int) -> Span:
    function = functions.functions[at]
    start, end = stats.snapshot.function_lines[function].tolist()
    if end - start < MAX_LINES:
        return start, end
    file = stats.snapshot.function_files[function]
    frames = (frame.line for frame, meant in found.anchors.frames if file in meant)
    if line := next((line for line in frames if start <= line <= end), None):
        first, last = line - MAX_LINES // 2, line + MAX_LINES // 2 - 1
    else:
        first, last = stats.snapshot.chunk_lines[functions.chunks[at]].tolist()
    return max(start, first), min(end, last)
