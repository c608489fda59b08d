"""The harness: the services that an arm may use while it runs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from goldtrace.arms.history import History, Past
from goldtrace.arms.protocol import Hit, Ranking, Request
from goldtrace.arms.snapshot import Snapshot
from goldtrace.index.matrices import FieldName, Matrices
from goldtrace.io.ids import stable_id
from goldtrace.io.parquet import group_rows


class Site(NamedTuple):
    """The locations that an external arm needs. They are not passed on to its retriever."""

    repo: str
    location: Path
    index_folder: Path
    builds: str | None = None
    """Where revisions of rankers are checked out."""
    build_id: str = ""
    """Changes whenever the arm's program may have."""
    loaded: Mapping[str, str] | None = None
    """Where and how to record the files that it loads."""
    python_path: str = ""
    """The user's PYTHONPATH, made absolute."""


def request_id(task_id: str) -> str:
    """The opaque id under which an arm sees a task."""
    return stable_id("request", task_id)


class Harness:
    """The `Context` that arms are built with. `stored` maps other arms' names to their rankings."""

    def __init__(
        self,
        matrices: Matrices,
        stored: Mapping[str, pa.Table],
        history: History | None = None,
        site: Site | None = None,
    ) -> None:
        self.matrices, self.history, self.site = matrices, history, site
        self.notes: Counter[tuple[str, str]] = Counter()
        self._stored = {
            arm: {request_id(task): rows for task, rows in group_rows(table.to_pylist(), "task_id").items()}
            for arm, table in stored.items()
        }

    def load(self, *fields: FieldName) -> None:
        for name in fields:
            self.matrices.field(name)

    def past(self, snapshot: Snapshot) -> Past:
        if self.history is None:
            raise LookupError("no history was read; set READS_HISTORY = True in the ranker's module")
        return Past(self.history, snapshot.commit, snapshot.paths)

    def follows(self, snapshot: Snapshot, commits: Sequence[str]) -> bool:
        return self.matrices.index.follows(snapshot.commit, commits)

    def note(self, event: str, reason: str, count: int = 1) -> None:
        self.notes[event, reason] += count

    def stored(self, arm: str, request: Request) -> Ranking:
        return Ranking(
            [
                Hit(
                    row["path"],
                    row["score"],
                    [(span["start_line"], span["end_line"]) for span in row["spans"]],
                )
                for row in self._stored[arm].get(request.id, [])
            ]
        )
