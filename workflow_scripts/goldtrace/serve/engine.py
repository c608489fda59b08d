"""The search engine: rank a folder's files, keep those that match, and add reasons and snippets."""

import re
from collections.abc import Callable, Iterable
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from goldtrace.arms.protocol import Request
from goldtrace.arms.search import Found, Result, snippets
from goldtrace.index.words import words
from goldtrace.learning.candidates import Candidates
from goldtrace.learning.model import Model, read_model, shipped_file
from goldtrace.learning.prediction import answer
from goldtrace.learning.query import Query
from goldtrace.learning.scoring import spread
from goldtrace.learning.statistics import SnapshotStatistics
from goldtrace.serve.folder import Folder
from goldtrace.serve.index import FolderIndex

_OF_THE_QUERY = (
    *("lexical.prose", "lexical.phrases", "path.prose", "path.name_code", "symbol.defines_title"),
    *("path.named", "path.folder_named", "path.module_named", "trace.frames", "trace.missing_text"),
)
_OF_A_GIVEN_FILE = (
    *("given.change_text", "given.name_text", "given.touched_text", "given.defined_text"),
    *("path+given.name", "path+given.name_change", "symbol+given.defines_focus", "tests+given.paired"),
    *(f"graph+given.{relation}" for relation in ("imports", "imported", "refers", "referred")),
)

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


def matching(query: Query, stats: SnapshotStatistics, found: Candidates) -> NDArray[np.bool_]:
    """A mask of files that share a word with the request, are named in it, or are tied to a given file."""
    features = found.features
    matches: NDArray[np.bool_] = np.any(
        [features[name] > 0 for name in _OF_THE_QUERY + _OF_A_GIVEN_FILE], axis=0
    )
    if not matches.any():  # the ranker leaves numbers out, but a search may be for one, like 404
        numbers = dict.fromkeys(filter(str.isdigit, words(query.prose)), 1.0)
        matches = stats.text.look_up(numbers).coverage(numbers) > 0
    # The tests of a matching source file, if tests are wanted, and the other way round.
    matches |= (features["tests.lead_paired"] > 0) & features["file.is_wanted"].astype(bool)
    if stats.changes:
        shared = spread(stats.changes.by_file, found.anchors.weights)
        shared[-1:] = 0  # to have come with the first commit is no tie
        matches |= spread(stats.changes.files, shared) > 0
        if not matches.any():  # the words may still be in a commit's message
            matches = features["history.most_similar"] > 0
    return matches


class SearchEngine:
    """Searches one folder's index. Each method takes the folder's current listing as `names`."""

    def __init__(self, folder: Folder, ignore: bool, announce: Callable[[int], None]) -> None:
        self._index = FolderIndex(folder, ignore, announce)

    def files(self, names: Iterable[bytes]) -> int:
        stats = self._index.statistics(names)
        return stats.size if stats else 0

    def search(self, names: Iterable[bytes], request: Request, budget: int) -> Found:
        stats = self._index.statistics(names)
        if stats is None:
            return Found([], 0.0, True, self._index.withheld)
        model = _model(stats.changes is not None)
        query = Query(request)
        ranking, values = answer(model, stats, query, request.limit, only=partial(matching, query))
        if not ranking.hits:
            return Found([], 0.0, True, self._index.withheld)
        reasons = reasons_for(model, values, len(ranking.hits), bool(request.given))
        reasons += [[] for _ in ranking.hits[len(reasons) :]]
        excerpts = snippets(ranking.hits, stats.snapshot.text, request.text, budget)
        results = [
            Result(hit.path, hit.score or 0.0, list(hit.spans), snippet, why)
            for hit, snippet, why in zip(ranking.hits, excerpts, reasons, strict=True)
        ]
        confidence = ranking.confidence or 0.0
        return Found(results, confidence, confidence < UNSURE_BELOW, self._index.withheld)


@cache
def _model(history: bool) -> Model:
    return read_model(shipped_file(history))


def reasons_for(model: Model, values: NDArray[np.float32], count: int, has_given: bool) -> list[list[str]]:
    """The main reasons of each of the first `count` candidates, weightiest first.

    A reason is a group of signals. Its weight is what the file's score loses when those of the group's
    signals in which it beats the median candidate are set to that median.
    """
    if not len(values):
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
