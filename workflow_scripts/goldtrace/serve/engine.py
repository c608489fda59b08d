"""The search engine: rank a folder's files, and add reasons and snippets."""

import re
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from goldtrace.arms.protocol import Request
from goldtrace.arms.search import Found, Result, SearchWant, snippets
from goldtrace.learning.everyday import search
from goldtrace.learning.model import Model, shipped_model
from goldtrace.serve.folder import Folder
from goldtrace.serve.index import FolderIndex
from goldtrace.serve.scanning import Look

UNSURE_BELOW = 0.8


_MAX_REASONS = 3
_LEAST_SHARE = 0.15  # of the file's best reason
# The first pattern that fits a signal's name has it. Signals that fit none describe the file, not its fit.
_REASONS = {
    "in the stack trace": r"trace\.frame|symbol\+trace\.defines_frame",
    "matches the error": r"trace\.|symbol\+trace\.",
    "named in the query": r"path\.(?:named|module_named|folder_named)",
    "path matches": r"path\.(?:name_|prose|title)",
    "defines a name in the query": r"symbol\.defines",
    "definitions match": r"symbol\.(?!count)",
    "text matches": r"lexical\.(?!match)",
    "text, names and path match overall": r"lexical\.match",
    "paired with a given file by name": r"tests\+given\.paired",
    "tests or is tested near a given file": r"tests\+given\.|graph\+tests\+given\.",
    "uses a given file": r"graph\+given\.(?:imported|referred)",
    "used by a given file": r"graph\+given\.",
    "defines names like a given file's": r"symbol\+given\.",
    "shares words with a given file or its change": r"given\.",
    "path is like a given file's": r"path\+given\.(?!same_language)",
    "changed together with a given file": r"history\+given\.(?!similar)",
    "changed by commits with similar messages": r"history\.(?:similar|most_similar|topic)|history\+given\.",
    "changed together with other matches": r"history\.with_lead",
    "changed often or lately": r"history\.(?:last_|rate_|folder_rate)",
    "linked to matching tests or their source": r"tests\.(?!pairs)|(?:graph|symbol)\+tests\.",
    "linked to other matches": r"graph\.lead_",
    "near other matches": r"path\.folder_",
}


class SearchEngine:
    """Searches one folder's index. Each method takes the folder's current state as `look`."""

    def __init__(self, folder: Folder, ignore: bool, announce: Callable[[int], None]) -> None:
        self._index = FolderIndex(folder, ignore, announce)

    def files(self, look: Look) -> int:
        stats = self._index.statistics(look)
        return stats.size if stats else 0

    def search(self, look: Look, request: Request, want: SearchWant, budget: int) -> Found:
        stats = self._index.statistics(look)
        if stats is None:
            return Found([], 0.0, True, self._index.withheld)
        model = shipped_model(stats.changes is not None)
        ranking, (own, values, _), exact = search(model, stats, request, want)
        if not ranking.hits:
            return Found([], 0.0, True, self._index.withheld)
        listed = {hit.path for hit in ranking.hits}
        count = max((at for at, hit in enumerate(own.hits, start=1) if hit.path in listed), default=0)
        by_model = reasons_for(model, values, count, bool(request.given))
        reasons = dict(zip((hit.path for hit in own.hits), by_model, strict=False))
        others = (hit.path for hit in ranking.hits if not reasons.get(hit.path))
        reasons |= {
            path: [f"matching {role}"] for path in others if (role := stats.role(path)) in ("docs", "config")
        }
        reasons |= {path: [reason] for path, reason in exact.items()}
        excerpts = snippets(ranking.hits, stats.snapshot.text, request.text, budget, exact)
        results = [
            Result(hit.path, hit.score or 0.0, list(hit.spans), snippet, reasons.get(hit.path, []))
            for hit, snippet in zip(ranking.hits, excerpts, strict=True)
        ]
        confidence = ranking.confidence or 0.0
        # The confidence is the model's, and says nothing of a first file that the model did not choose.
        is_models = not exact and bool(own.hits) and ranking.hits[0].path == own.hits[0].path
        return Found(results, confidence, is_models and confidence < UNSURE_BELOW, self._index.withheld)


def reasons_for(model: Model, values: NDArray[np.float32], count: int, has_given: bool) -> list[list[str]]:
    """The main reasons of each of the first `count` candidates, weightiest first.

    A reason is a group of signals. Its weight is what the file's score loses when those of the group's
    signals in which it beats the median candidate are set to that median.
    """
    if not (len(values) and count):
        return []
    pattern = re.compile("|".join(f"({own})" for own in _REASONS.values()))
    fits = (pattern.match(signal) for signal in model.signals)
    group = np.array([fit.lastindex if fit else 0 for fit in fits])
    own, median = values[:count], np.sort(values, axis=0)[len(values) // 2]
    is_rank = np.array([signal.endswith(".rank") for signal in model.signals])
    neutral = np.where(is_rank, np.maximum(own, median), np.minimum(own, median))
    members = group == np.arange(1, len(_REASONS) + 1)[:, None]
    trials = np.where(members[:, None], neutral, own)
    differs = (trials != own).any(axis=2)
    scores = np.tile(model.forest.scores(own), (len(_REASONS), 1))
    losses = np.zeros_like(scores)
    losses[differs] = scores[differs] - model.forest.scores(trials[differs])
    # With no file given, the signals for given files describe the test that failed.
    names = [name if has_given else name.replace("a given file", "the failing test") for name in _REASONS]
    return [
        [
            names[at]
            for at in np.argsort(-lost, kind="stable")[:_MAX_REASONS]
            if lost[at] > _LEAST_SHARE * lost.max()
        ]
        for lost in losses.T
    ]
