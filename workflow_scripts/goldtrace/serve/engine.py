"""The search engine: rank a folder's files, keep those that match, and add reasons and snippets."""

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
from goldtrace.serve.reasons import reasons_for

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


def matching(query: Query, survey: SnapshotStatistics, found: Candidates) -> NDArray[np.bool_]:
    """By file: it shares a word with the request, is named in it, or is tied to a given file."""
    sheet = found.sheet
    matches: NDArray[np.bool_] = np.any(
        [sheet[name] > 0 for name in _OF_THE_QUERY + _OF_A_GIVEN_FILE], axis=0
    )
    if not matches.any():  # the ranker leaves numbers out, but a search may be for one, like 404
        numbers = dict.fromkeys(filter(str.isdigit, words(query.prose)), 1.0)
        matches = survey.text.look_up(numbers).coverage(numbers) > 0
    # The tests of a matching source file, if tests are wanted, and the other way round.
    matches |= (sheet["tests.lead_paired"] > 0) & sheet["file.is_wanted"].astype(bool)
    if survey.changes:
        shared = spread(survey.changes.by_file, found.anchors.weights)
        shared[-1:] = 0  # to have come with the first commit is no tie
        matches |= spread(survey.changes.files, shared) > 0
        if not matches.any():  # the words may still be in a commit's message
            matches = sheet["history.most_similar"] > 0
    return matches


class Engine:
    """`names` is the folder's listing at the time."""

    def __init__(self, folder: Folder, ignore: bool, announce: Callable[[int], None]) -> None:
        self._index = FolderIndex(folder, ignore, announce)

    def files(self, names: Iterable[bytes]) -> int:
        survey = self._index.survey(names)
        return survey.size if survey else 0

    def search(self, names: Iterable[bytes], request: Request, budget: int) -> Found:
        survey = self._index.survey(names)
        if survey is None:
            return Found([], 0.0, True, self._index.withheld)
        model = _model(survey.changes is not None)
        query = Query(request)
        ranking, values = answer(model, survey, query, request.limit, only=partial(matching, query))
        if not ranking.hits:
            return Found([], 0.0, True, self._index.withheld)
        reasons = reasons_for(model, values, len(ranking.hits), bool(request.given))
        reasons += [[] for _ in ranking.hits[len(reasons) :]]
        excerpts = snippets(ranking.hits, survey.snapshot.text, request.text, budget)
        results = [
            Result(hit.path, hit.score or 0.0, list(hit.spans), snippet, why)
            for hit, snippet, why in zip(ranking.hits, excerpts, reasons, strict=True)
        ]
        confidence = ranking.confidence or 0.0
        return Found(results, confidence, confidence < UNSURE_BELOW, self._index.withheld)


@cache
def _model(history: bool) -> Model:
    return read_model(shipped_file(history))
