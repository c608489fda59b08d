"""Rankings that were made elsewhere, read from a file."""

from dataclasses import dataclass
from pathlib import Path

from goldtrace.arms.external.answers import Locator, Reader
from goldtrace.arms.external.settings import ResultKeys
from goldtrace.arms.faults import Fault
from goldtrace.arms.harness import request_id
from goldtrace.arms.protocol import Context, Ranking, Request
from goldtrace.arms.snapshot import Snapshot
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
        paths = dict.fromkeys(hit.path for answer in answers.values() for hit in answer.hits)
        self._absolute = list(filter(is_absolute, paths))[:_PATHS_TRIED]

    def rank(self, snapshot: Snapshot, request: Request) -> Ranking:
        if (answer := self._answers.get(request.id)) is None:
            raise Fault("not in the run file")
        if answer.error:
            raise Fault(answer.error)

        def exists(path: str) -> bool:
            return snapshot.place(path) is not None

        paths = [hit.path for hit in answer.hits]
        locate = Locator(exists, [])
        tried = {} if self._root or not are_absolute(paths) else dict.fromkeys(paths + self._absolute)
        found = likeliest_root(tried, paths, lambda path: locate(path) is not None)
        hits = [{"path": respelt(hit.path, found, exists), "score": hit.score} for hit in answer.hits]
        said = {"hits": hits, "confidence": answer.confidence, "abstain": answer.abstain}
        ranking = Reader(ResultKeys(), Locator(exists, [self._root]))(said).ranking("output")
        if len({hit.score for hit in ranking.hits}) < len(ranking.hits):  # ties would be put in path order
            return Ranking(
                [hit._replace(score=None) for hit in ranking.hits], answer.confidence, answer.abstain
            )
        return ranking
