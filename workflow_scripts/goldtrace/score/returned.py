"""An arm's rankings table, read by column and handed out one task at a time."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from goldtrace.index.roles import ROLES, Role, role_of
from goldtrace.io.arrow import Positions, encoded, positions_by_value, take, to_arrow
from goldtrace.io.parquet import Row
from goldtrace.score.roles import are_wanted

_NO_ROWS: Positions = np.zeros(0, np.intp)


class ReturnedFiles:
    """Paths are held as codes, and roles as positions in `ROLES`."""

    def __init__(self, rankings: pa.Table, has_roles: bool = False) -> None:
        """Unless the table `has_roles`, a task's files get theirs from `assign_roles`."""
        self._rankings = rankings
        self._rows = positions_by_value(rankings["task_id"])
        paths, self.codes = encoded(rankings["path"])
        self.paths = np.array(paths, object)
        self._code_of = {path: code for code, path in enumerate(paths)}
        self.roles = np.full(len(rankings), len(ROLES), np.int8)
        if has_roles:
            roles, codes = encoded(rankings["role"])
            self.roles = _role_codes(roles)[codes]

    def of_task(self, task_id: str) -> "TaskHits":
        return TaskHits(self, self._rows.get(task_id, _NO_ROWS))

    def assign_roles(self, hits: "TaskHits", recast: Mapping[str, Role]) -> None:
        """A file's role goes by its path, unless its snapshot has `recast` it."""
        self.roles[hits.rows] = self._path_roles[self.codes[hits.rows]]
        for row, path in zip(hits.rows, hits.paths, strict=True) if recast else ():
            if path in recast:
                self.roles[row] = ROLES.index(recast[path])

    def with_roles(self) -> pa.Table:
        """The rankings, with the roles that were assigned."""
        roles = take(to_arrow([*ROLES, None], pa.string()), self.roles)
        return self._rankings.set_column(self._rankings.schema.get_field_index("role"), "role", roles)

    def are_among(self, rows: Positions, paths: Iterable[str]) -> NDArray[np.bool_]:
        codes, found = self.codes[rows], np.zeros(len(rows), bool)
        for path in paths:
            found |= codes == self._code_of.get(path, -1)
        return found

    def as_dicts(self, rows: Positions) -> list[Row]:
        hits: list[Row] = take(self._for_metrics, rows).to_pylist()
        return hits

    @cached_property
    def _path_roles(self) -> NDArray[np.int8]:
        return _role_codes(map(role_of, self.paths))

    @cached_property
    def _for_metrics(self) -> pa.Table:
        return self._rankings.select(["path", "spans", "places"]).combine_chunks()


@dataclass(eq=False)
class TaskHits(Sequence[Row]):
    """One task's hits. They become dicts only if a metric reads one, which none does without a repository."""

    files: ReturnedFiles
    rows: Positions

    @property
    def paths(self) -> list[str]:
        return list(self.files.paths[self.files.codes[self.rows]])

    def ranks_of(self, paths: Collection[str]) -> list[int]:
        ranks: list[int] = (np.flatnonzero(self.files.are_among(self.rows, paths)) + 1).tolist()
        return ranks

    def condensed(self, kind: str, gold: Collection[str]) -> "TaskHits":
        """The `wanted` view, which is this very object if it leaves nothing out."""
        kept = are_wanted(self.files.roles[self.rows], self.files.are_among(self.rows, gold), kind)
        return self if kept.all() else TaskHits(self.files, self.rows[kept])

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, place: Any) -> Any:
        return self._dicts[place]

    def __iter__(self) -> Iterator[Row]:
        return iter(self._dicts)

    @cached_property
    def _dicts(self) -> list[Row]:
        return self.files.as_dicts(self.rows)


def _role_codes(roles: Iterable[Role]) -> NDArray[np.int8]:
    return np.fromiter(map(ROLES.index, roles), np.int8)
