"""Fusion by score or rank on (path, line bucket), with agreement across a file, and priors by file role."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from goldtrace.arms.top_k import DECIMALS
from goldtrace.index.roles import Role, role_of
from goldtrace.matching.fusion.retrievers import RetrievedSpan
from goldtrace.tasks.candidate import Want

_WHOLE_FILE = -1


_DOCUMENTATION: frozenset[Role] = frozenset({"docs", "changelog"})
_MACHINE_MADE: frozenset[Role] = frozenset({"generated", "vendored", "lock"})
_TESTING: frozenset[Role] = frozenset({"test", "fixture"})


class Retrieved(NamedTuple):
    rows: Sequence[RetrievedSpan]
    weight: float = 1.0


class FusedHit(NamedTuple):
    path: str
    span: tuple[int, int] | None
    """The span of its best-placed row."""
    score: float


def fuse(
    lists: Sequence[Retrieved], k: float, bucket_lines: int, agreement: float, *, by_score: bool = False
) -> list[FusedHit]:
    """Fuse several retrievers' rows into one list of candidates.

    A row at rank r earns its candidate `weight / (k + r)`, once for each retriever. `by_score`, a row
    that has a score earns that share of what rank 1 would, so a clear lead counts for more than a narrow one.
    A retriever that is not behind a candidate, but hit its file elsewhere, adds `agreement` times what
    its best row of that file earned. Scores are shares of what first place in every list would earn.
    """
    earned: dict[tuple[str, int], dict[int, float]] = {}
    in_file: dict[str, dict[int, float]] = {}
    spans: dict[tuple[str, int], tuple[float, tuple[int, int] | None]] = {}
    for retriever, (rows, weight) in enumerate(lists):
        for rank, (path, span, score) in enumerate(rows, start=1):
            key = path, (span[0] - 1) // bucket_lines if span else _WHOLE_FILE
            share = weight * score / (k + 1) if by_score and score is not None else weight / (k + rank)
            earned.setdefault(key, {}).setdefault(retriever, share)
            in_file.setdefault(path, {}).setdefault(retriever, share)
            if key not in spans or share > spans[key][0]:
                spans[key] = share, span
    ceiling = math.fsum(weight / (k + 1) for _, weight in lists)
    candidates = []
    for key, own in sorted(earned.items()):
        others = [agreement * share for retriever, share in in_file[key[0]].items() if retriever not in own]
        candidates.append(FusedHit(key[0], spans[key][1], math.fsum([*own.values(), *others]) / ceiling))
    return best_first(candidates)


def best_first(candidates: Sequence[FusedHit]) -> list[FusedHit]:
    return sorted(candidates, key=lambda one: (-round(one.score, DECIMALS), one.path, one.span or (0, 0)))


class Priors(NamedTuple):
    """Priors by file role. Each is the share by which a candidate's score changes."""

    documentation: float
    generated: float
    cap: float
    """The most that those two add up to, so that they can turn only near ties round."""
    unwanted: float
    """Outside the cap, as it is no guess: the request says what it wants."""

    def factor(self, path: str, role: Role, want: Want) -> float:
        is_machine_made = role in _MACHINE_MADE
        # A vendored README is both.
        is_documentation = (role_of(path.rpartition("/")[2]) if is_machine_made else role) in _DOCUMENTATION
        by_role = self.documentation * is_documentation + self.generated * is_machine_made
        is_unwanted = role != "test" if want == "tests" else want == "source" and role in _TESTING
        return (1 + max(-self.cap, min(self.cap, by_role))) * (1 + self.unwanted * is_unwanted)


def with_priors(
    candidates: Sequence[FusedHit], priors: Priors, want: Want, role: Callable[[str], Role] = role_of
) -> list[FusedHit]:
    return best_first(
        [
            FusedHit(path, span, score * priors.factor(path, role(path), want))
            for path, span, score in candidates
        ]
    )
