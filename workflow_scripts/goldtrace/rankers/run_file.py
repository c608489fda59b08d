"""Rankings that were made elsewhere, read from a file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from goldtrace.arms.external.answers import Locator, Reader
from goldtrace.arms.external.settings import ResultKeys
from goldtrace.arms.faults import Fault
from goldtrace.arms.harness import request_id
from goldtrace.arms.protocol import Context, Place, Ranking, Request
from goldtrace.arms.snapshot import Snapshot
from goldtrace.index.functions import ranked_name
from goldtrace.tasks.formats.roots import are_absolute, is_absolute, likeliest_root, respelt
from goldtrace.tasks.formats.run_files import read_one_run

REPLAYS = True

_PATHS_TRIED = 200


@dataclass(frozen=True)
class Settings:
    run_file: str = ""
    """A run file in any layout of docs/formats.md."""
    run: str | None = None
    """Which run, if the file holds several."""
    root: str | None = None
    """A prefix to take off its paths. That of absolute paths is found without it."""


class Arm:
    last_ms = None

    def __init__(self, settings: Settings, context: Context) -> None:
        answers = read_one_run(Path(settings.run_file), settings.run)
        self._answers = {request_id(task_id): answer for task_id, answer in answers.items()}
        self._root = settings.root
        paths = dict.fromkeys(path for answer in answers.values() for path in answer.hits.paths)
        self._absolute = list(filter(is_absolute, paths))[:_PATHS_TRIED]

    def rank(self, snapshot: Snapshot, request: Request) -> Ranking:
        if (answer := self._answers.get(request.id)) is None:
            raise Fault("not in the run file")
        if answer.error:
            raise Fault(answer.error)

        def exists(path: str) -> bool:
            return snapshot.place(path) is not None

        paths = answer.hits.paths.tolist()
        locate = Locator(exists, [])
        tried = {} if self._root or not are_absolute(paths) else dict.fromkeys(paths + self._absolute)
        found = likeliest_root(tried, paths, lambda path: locate(path) is not None)
        hits = [{"path": respelt(hit.path, found, exists), "score": hit.score} for hit in answer.hits]
        said = {"hits": hits, "confidence": answer.confidence, "abstain": answer.abstain}
        ranking = Reader(ResultKeys(), Locator(exists, [self._root]))(said).ranking("output")
        if len({hit.score for hit in ranking.hits}) < len(ranking.hits):  # ties would be put in path order
            ranking = replace(ranking, hits=[hit._replace(score=None) for hit in ranking.hits])
        located = Locator(exists, [self._root])
        named = ((located(respelt(path, found, exists)), name) for path, name in answer.named)
        places = [place for file, name in named if file for place in _places(snapshot, file.path, name)]
        return _at_places(ranking, places) if places else ranking


def _places(snapshot: Snapshot, path: str, name: str) -> list[Place]:
    """Where a named function is. A class stands for its constructor, if it has one."""
    definitions = snapshot.definitions(path)
    constructors = [one for one in definitions if one.qualified != name == ranked_name(path, one.qualified)]
    found = constructors or [one for one in definitions if one.qualified == name]
    # Of a class itself only the first line, or it would stand for all its methods.
    return [
        Place(path, one.start_line, one.end_line if one.kind in ("function", "method") else one.start_line)
        for one in found
    ]


def _at_places(ranking: Ranking, places: Sequence[Place]) -> Ranking:
    spans: dict[str, list[tuple[int, int]]] = {}
    for path, start, end in dict.fromkeys(places):
        spans.setdefault(path, []).append((start, end))
    hits = [hit._replace(spans=spans.pop(hit.path, hit.spans)) for hit in ranking.hits]
    return replace(ranking, hits=hits, places=places)
