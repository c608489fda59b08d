"""The ranker protocol: the request that a ranker gets, the ranking it returns, and its context."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

from goldtrace.tasks.candidate import Want, query_text

if TYPE_CHECKING:
    from goldtrace.arms.history import Past
    from goldtrace.arms.snapshot import Snapshot
    from goldtrace.index.matrices import FieldName


@dataclass(frozen=True)
class Request:
    """One task as an arm sees it, without anything that could betray its answer."""

    id: str
    """Opaque: it is not the task's id."""
    title: str
    body: str = ""
    diff: str = ""
    given: tuple[str, ...] = ()
    """Files that the asker already has."""
    want: Want = "source"
    limit: int = 100
    """How many files to return at most."""

    @property
    def text(self) -> str:
        """The whole query: title, body, diff and the given files' paths."""
        return "\n".join((query_text(self.title, self.body, self.diff), *self.given))


class Hit(NamedTuple):
    """One ranked file."""

    path: str
    score: float | None = None
    """Higher is better. If any hit lacks one, the order in which they were returned stands."""
    spans: Sequence[tuple[int, int]] = ()
    """The lines to hand over, as inclusive ranges counted from 1; none means the file."""


WHOLE_FILE = (1, 2**31 - 1)


class Place(NamedTuple):
    """A range of lines in a file."""

    path: str
    start_line: int
    end_line: int


@dataclass(frozen=True)
class Ranking:
    """A ranker's answer to one request."""

    hits: Sequence[Hit] = ()
    confidence: float | None = None
    """Higher is surer that the snapshot holds an answer. Only its order across tasks matters."""
    abstain: bool = False
    """Declares that there is no answer. Returning no hits without it is a failure."""
    places: Sequence[Place] = ()
    """Lines of any of the hits in one order, best first, by which definitions are ranked.

    Without it they are the hits' spans, in the order of the hits.
    """


class Context(Protocol):
    """The services that the harness offers an arm. None shows a task or a snapshot ahead of time."""

    def load(self, *fields: "FieldName") -> None:
        """Build these fields now, so that the work counts as index time and not as a query's."""

    def stored(self, arm: str, request: Request) -> Ranking:
        """Another arm's answer to `request`. That arm must be one of the settings' `of`."""

    def past(self, snapshot: "Snapshot") -> "Past":
        """The changes that led to `snapshot`. The ranker's module must set `READS_HISTORY = True`."""

    def follows(self, snapshot: "Snapshot", commits: Sequence[str]) -> bool:
        """Whether `snapshot` comes after all of `commits` that are in this repository, or is the last."""

    def note(self, event: str, reason: str, count: int = 1) -> None:
        """Count something that was cut, skipped or fallen back on, for the report to show."""


class Ranker(Protocol):
    """A ranker's `Arm`.

    It is built once for each repository, as `Arm(settings, context)`, then asked oldest snapshot first.
    `catalog.Hooks` lists its optional members.
    """

    def rank(self, snapshot: "Snapshot", request: Request) -> Ranking: ...
