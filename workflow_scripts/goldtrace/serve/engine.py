"""From a request to results: the index, the ranker that the benchmark measures, reasons and snippets."""

from collections.abc import Callable, Iterable
from functools import cache, partial

from goldtrace.arms.protocol import Request
from goldtrace.arms.results import Found, Result, snippets
from goldtrace.learning.answer import answer
from goldtrace.learning.model import Model, read_model, shipped_file
from goldtrace.learning.query import Query
from goldtrace.serve.evidence import matching
from goldtrace.serve.folder import Folder
from goldtrace.serve.index import FolderIndex
from goldtrace.serve.reasons import reasons_for

UNSURE_BELOW = 0.8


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
