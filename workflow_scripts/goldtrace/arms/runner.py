"""Run one arm on one repository's requests. Whatever the arm does, every task gets an outcome."""

import math
import time
import traceback
from collections.abc import Callable, Mapping
from itertools import chain
from typing import NamedTuple, Self

import pyarrow as pa

from goldtrace.arms.faults import COULD_NOT_START, Fault, NotReady, Overdue, deadline
from goldtrace.arms.harness import Harness, request_id
from goldtrace.arms.history import History
from goldtrace.arms.protocol import Context, Hit, Ranker, Request
from goldtrace.arms.settings import RunSettings
from goldtrace.arms.snapshot import Snapshot
from goldtrace.index.matrices import Matrices
from goldtrace.index.roles import CODE_ROLES, role_of
from goldtrace.io import schemas
from goldtrace.io.disk import stop_if_full
from goldtrace.io.parquet import Row, from_rows, group_rows

EMPTY_ANSWERS = ("returned nothing", "returned no file of the snapshot")
"""The errors of an arm that worked, and missed."""

_MAX_ERROR_CHARS = 300
_MAX_LINE = 2**31 - 1
_CANDIDATE_ROLES = {"code": CODE_ROLES, "tests": {"test"}}
_ARM_FAULTS = (Exception, SystemExit, Overdue)


def is_failure(outcome: Row) -> bool:
    """A crash, a timeout, unreadable output or an index that never got ready. A miss is none."""
    return outcome["status"] in ("failed", "not_run") and outcome["error"] not in EMPTY_ANSWERS


class ArmTables(NamedTuple):
    rankings: pa.Table
    outcomes: pa.Table
    prepare_ms: float
    notes: Mapping[tuple[str, str], int]
    """Counts by (event, reason)."""


class RunningArm:
    """An arm, built and open for requests, which must come oldest snapshot first.

    If the ranker has `prepare(snapshot)`, it is called before each request and counts as index time.
    If it has `close()`, that is called at the end. If it has `last_ms`, that is the request's latency.
    """

    def __init__(self, build: Callable[[Context], Ranker], harness: Harness, settings: RunSettings) -> None:
        started = time.perf_counter()
        self.harness, self._settings = harness, settings
        self._snapshot: Snapshot | None = None
        self.ranker: Ranker | None = None
        self._cause = ""
        try:
            self.ranker = build(harness)
        except _ARM_FAULTS as error:
            self._cause = f"{COULD_NOT_START}: {describe_error(error)}"
        self.prepare_ms = _ms_since(started)

    def prepare(self, commit: str) -> Row | None:
        """Do what is not a request's own work. If the arm cannot be asked, this gives the outcome."""
        if self.ranker is None:
            return {"status": "failed", "error": self._cause, "unknown": 0}
        if self._snapshot is None or self._snapshot.commit != commit:
            self._snapshot = Snapshot(self.harness.matrices, commit)
        if prepare := getattr(self.ranker, "prepare", None):
            started = time.perf_counter()
            try:
                prepare(self._snapshot)
            except _ARM_FAULTS as error:
                status = "not_run" if isinstance(error, NotReady) else "failed"
                return {"status": status, "error": describe_error(error), "unknown": 0}
            finally:
                self.prepare_ms += _ms_since(started)
        return None

    def ask(self, row: Row) -> tuple[list[Hit], Row]:
        """The ranking and the outcome of one row of the requests table."""
        if outcome := self.prepare(row["base_commit"]):
            return [], outcome
        assert self.ranker is not None and self._snapshot is not None
        request = request_of(row, self._snapshot, self._settings)
        hits, outcome = _ask(self.ranker, self._snapshot, request, self._settings)
        return hits, outcome | {"ms": getattr(self.ranker, "last_ms", outcome["ms"])}

    def ask_all(self, arm: str, requests: pa.Table) -> ArmTables:
        rankings, outcomes = [], []
        for row in chain.from_iterable(group_rows(requests.to_pylist(), "base_commit").values()):
            hits, outcome = self.ask(row)
            names = {"task_id": row["task_id"], "arm": arm}
            outcomes.append(names | outcome)
            rankings += [{**names, "rank": rank, **hit._asdict()} for rank, hit in enumerate(hits, start=1)]
        return ArmTables(
            from_rows(rankings, schemas.RANKINGS),
            from_rows(outcomes, schemas.OUTCOMES),
            self.prepare_ms,
            self.harness.notes,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if close := getattr(self.ranker, "close", None):
            close()


def run_arm(
    arm: str,
    build: Callable[[Context], Ranker],
    requests: pa.Table,
    matrices: Matrices,
    settings: RunSettings,
    stored: Mapping[str, pa.Table] | None = None,
    history: History | None = None,
) -> ArmTables:
    """`requests` must be in the order to ask them, which is oldest snapshot first."""
    with RunningArm(build, Harness(matrices, stored or {}, history), settings) as running:
        return running.ask_all(arm, requests)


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


def _ask(
    ranker: Ranker, snapshot: Snapshot, request: Request, settings: RunSettings
) -> tuple[list[Hit], Row]:
    started = time.perf_counter()
    try:
        with deadline(settings.timeout_s):
            ranking = ranker.rank(snapshot, request)
            hits = [] if ranking.abstain else [_checked(hit) for hit in ranking.hits]
        confidence = _finite(ranking.confidence, "confidence")
    except _ARM_FAULTS as error:
        return [], {
            "status": "failed",
            "error": describe_error(error),
            "ms": _ms_since(started),
            "unknown": 0,
        }
    ms = _ms_since(started)
    known = [hit for hit in hits if snapshot.place(hit.path) is not None]
    kept = _tidy(known, request, settings)
    return kept, {
        "status": "ok" if kept else "abstained" if ranking.abstain else "failed",
        "error": None if kept or ranking.abstain else EMPTY_ANSWERS[bool(hits and not known)],
        "confidence": confidence,
        "ms": ms,
        "unknown": len(hits) - len(known),
    }


def _checked(hit: Hit) -> Hit:
    spans = [(int(start), int(end)) for start, end in hit.spans]
    if not all(1 <= start <= end <= _MAX_LINE for start, end in spans):
        raise ValueError(f"spans of {hit.path} are not line ranges counted from 1")
    return Hit(str(hit.path), _finite(hit.score, "score"), spans)


def _finite(number: float | None, what: str) -> float | None:
    if number is not None and not math.isfinite(number):
        raise ValueError(f"{what} is {number}")
    return None if number is None else float(number)


def _tidy(hits: list[Hit], request: Request, settings: RunSettings) -> list[Hit]:
    """Order, filter and cut. A file that comes twice keeps its better place and gathers its spans."""
    if all(hit.score is not None for hit in hits):
        hits = sorted(hits, key=lambda hit: (-(hit.score or 0), hit.path))
    dropped = request.given if settings.given == "drop" else ()
    roles = _CANDIDATE_ROLES.get(settings.candidates)
    by_path: dict[str, Hit] = {}
    for hit in hits:
        if hit.path not in dropped and (roles is None or role_of(hit.path) in roles):
            first = by_path.setdefault(hit.path, hit)
            if first is not hit and first.spans:
                by_path[hit.path] = first._replace(spans=[*first.spans, *hit.spans])
    return list(by_path.values())[: settings.depth]


def describe_error(error: BaseException) -> str:
    """What an arm's outcome says of `error`. A full disk is no outcome, and ends the job instead."""
    stop_if_full(error)
    if isinstance(error, Fault):
        text = str(error)
    else:
        traceback.print_exception(error)
        text = f"{'timeout' if isinstance(error, Overdue) else type(error).__name__}: {error}"
    return " ".join(text.split())[:_MAX_ERROR_CHARS].encode(errors="replace").decode()


def _ms_since(started: float) -> float:
    return (time.perf_counter() - started) * 1000
