"""Run one ranker on one repository's requests, and check and tidy its rankings."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple, Self

import pyarrow as pa

from goldtrace.arms.catalog import Hooks
from goldtrace.arms.faults import COULD_NOT_START, EMPTY_ANSWERS, guarded, is_fault
from goldtrace.arms.harness import Harness, request_id
from goldtrace.arms.protocol import WHOLE_FILE, Context, Hit, Place, Ranker, Ranking, Request
from goldtrace.arms.settings import RunSettings
from goldtrace.arms.snapshot import Snapshot
from goldtrace.index.roles import CODE_ROLES
from goldtrace.io import schemas
from goldtrace.io.parquet import Row, from_rows, group_rows

_CANDIDATE_ROLES = {"code": CODE_ROLES, "tests": {"test"}}


def is_failure(outcome: Row) -> bool:
    """Whether a row of the outcomes table records a fault, and not just a miss."""
    return is_fault(outcome["status"], outcome["error"])


class ArmTables(NamedTuple):
    """The results of one ranker on one repository."""

    rankings: pa.Table
    outcomes: pa.Table
    prepare_ms: float
    notes: Mapping[tuple[str, str], int]
    """Counts by (event, reason)."""


class RunningArm:
    """A ranker, built and open for requests, which must come oldest snapshot first."""

    def __init__(self, build: Callable[[Context], Ranker], harness: Harness, settings: RunSettings) -> None:
        self.harness, self._settings = harness, settings
        self._snapshot: Snapshot | None = None
        built = guarded(partial(build, harness))
        self.ranker, self.prepare_ms, self._build_error = built.value, built.ms, built.error
        self._hooks = Hooks(self.ranker)
        self.last_hits: Sequence[Hit] = ()
        """The latest answer, before it was filtered and cut."""
        self._places: Sequence[Place] = ()
        self.faults: Counter[str] = Counter()
        """The errors of `ask_all` so far, less the misses."""
        self._is_preparing = False

    def prepare(self, commit: str) -> Row | None:
        """Ready the ranker for a snapshot, as index time. Returns the task's outcome if that fails."""
        if self.ranker is None:
            return {"status": "failed", "error": f"{COULD_NOT_START}: {self._build_error}", "unknown": 0}
        if self._snapshot is None or self._snapshot.commit != commit:
            self._snapshot = Snapshot(self.harness.matrices, commit)
        self._is_preparing = True
        prepared = guarded(partial(self._hooks.prepare, self._snapshot))
        self._is_preparing = False
        self.prepare_ms += prepared.ms
        if prepared.status == "ok":
            return None
        return {"status": prepared.status, "error": prepared.error, "unknown": 0}

    def ask(self, row: Row) -> tuple[list[Hit], Row]:
        """The ranking and the outcome of one row of the requests table."""
        if outcome := self.prepare(row["base_commit"]):
            return [], outcome
        ranker, snapshot, settings = self.ranker, self._snapshot, self._settings
        assert ranker is not None and snapshot is not None
        request = request_of(row, snapshot, settings)
        asked = guarded(lambda: _checked_ranking(ranker.rank(snapshot, request)), settings.timeout_s)
        ranking, ms = asked.value, self._hooks.latency(asked.ms)
        if ranking is None:
            return [], {"status": asked.status, "error": asked.error, "ms": ms, "unknown": 0}
        self.last_hits = ranking.hits
        known = [hit for hit in ranking.hits if snapshot.place(hit.path) is not None]
        if all(hit.score is not None for hit in known):
            known.sort(key=lambda hit: (-(hit.score or 0), hit.path))
        kept = _tidy(known, snapshot, request, settings)
        self._places = ranking.places or _interleaved(known)
        return kept, {
            "status": "ok" if kept else "abstained" if ranking.abstain else "failed",
            "error": None if kept or ranking.abstain else EMPTY_ANSWERS[bool(ranking.hits and not known)],
            "confidence": ranking.confidence,
            "ms": ms,
            "unknown": len(ranking.hits) - len(known),
        }

    def ask_all(
        self, arm: str, requests: pa.Table, counting: Callable[[Iterable[Row]], Iterable[Row]] = iter
    ) -> ArmTables:
        rankings, outcomes = [], []
        for row in counting(chain.from_iterable(group_rows(requests.to_pylist(), "base_commit").values())):
            hits, outcome = self.ask(row)
            outcomes.append({"task_id": row["task_id"], "arm": arm} | outcome)
            rankings += ranking_rows(row["task_id"], arm, hits, self._places)
            if is_failure(outcome):
                self.faults = self.faults + Counter([outcome["error"]])  # a new one: another thread reads it
        return ArmTables(
            from_rows(rankings, schemas.RANKINGS),
            from_rows(outcomes, schemas.OUTCOMES),
            self.prepare_ms,
            self.harness.notes,
        )

    def state(self) -> str:
        """What it is waiting for and how it has failed, for the progress display."""
        waiting = (self._hooks.waiting() or "indexing a snapshot") if self._is_preparing else ""
        failed = f"{self.faults.total():,} failed ({commonest(self.faults)})" if self.faults else ""
        return ", ".join(filter(None, (waiting, failed)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._hooks.close()


def commonest(errors: Counter[str]) -> str:
    return f"{'most often: ' * (len(errors) > 1)}{errors.most_common(1)[0][0]}"


def ranking_rows(task_id: str, arm: str, hits: Sequence[Hit], places: Sequence[Place] = ()) -> list[Row]:
    by_path: dict[str, list[tuple[int, int, int]]] = {}
    for rank, (path, start, end) in enumerate(places, 1):
        by_path.setdefault(path, []).append((rank, start, end))
    return [
        {"task_id": task_id, "arm": arm, "rank": rank, **hit._asdict(), "places": by_path.get(hit.path)}
        for rank, hit in enumerate(hits, 1)
    ]


def request_of(row: Row, snapshot: Snapshot, settings: RunSettings) -> Request:
    # Ask for enough that `depth` are left when the harness has filtered them.
    limit = settings.depth + len(row["given"]) if settings.candidates == "all" else max(len(snapshot), 1)
    return Request(
        request_id(row["task_id"]),
        row["title"],
        row["body"],
        row["diff"],
        tuple(row["given"]),
        row["want"],
        limit,
    )


def _checked_ranking(ranking: Ranking) -> Ranking:
    hits = [] if ranking.abstain else [_checked(hit) for hit in ranking.hits]
    checked = (_checked(Hit(path, None, [(start, end)])) for path, start, end in ranking.places)
    places = [Place(hit.path, *hit.spans[0]) for hit in checked]
    return Ranking(hits, _finite(ranking.confidence, "confidence"), ranking.abstain, places)


def _checked(hit: Hit) -> Hit:
    spans = [(int(start), int(end)) for start, end in hit.spans]
    if not all(1 <= start <= end <= WHOLE_FILE[1] for start, end in spans):
        raise ValueError(f"spans of {hit.path} are not line ranges counted from 1")
    return Hit(str(hit.path), _finite(hit.score, "score"), spans)


def _finite(number: float | None, what: str) -> float | None:
    if number is not None and not math.isfinite(number):
        raise ValueError(f"{what} is {number}")
    return None if number is None else float(number)


def _interleaved(hits: Sequence[Hit]) -> list[Place]:
    """The hits' spans in order, if a file comes twice, so that gathering its spans would lose that order."""
    if len({hit.path for hit in hits}) == len(hits):
        return []
    return [Place(hit.path, *span) for hit in hits for span in hit.spans or [WHOLE_FILE]]


def _tidy(hits: list[Hit], snapshot: Snapshot, request: Request, settings: RunSettings) -> list[Hit]:
    """Filter and cut hits. A file that comes twice keeps its better rank and gathers its spans."""
    dropped = request.given if settings.given == "drop" else ()
    roles = _CANDIDATE_ROLES.get(settings.candidates)
    by_path: dict[str, Hit] = {}
    for hit in hits:
        if hit.path not in dropped and (roles is None or snapshot.role(hit.path) in roles):
            first = by_path.setdefault(hit.path, hit)
            if first is not hit and first.spans:
                by_path[hit.path] = first._replace(spans=[*first.spans, *hit.spans])
    return list(by_path.values())[: settings.depth]
