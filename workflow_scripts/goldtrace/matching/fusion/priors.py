"""What a file's role says about it before any query does."""

from collections.abc import Sequence
from typing import NamedTuple

from goldtrace.index.roles import Role, role_of
from goldtrace.matching.fusion.reciprocal import FusedHit, best_first
from goldtrace.tasks.candidate import Want

_DOCUMENTATION: frozenset[Role] = frozenset({"docs", "changelog"})
_MACHINE_MADE: frozenset[Role] = frozenset({"generated", "vendored", "lock"})
_TESTING: frozenset[Role] = frozenset({"test", "fixture"})


class Priors(NamedTuple):
    """Each is the share by which a candidate's score changes."""

    documentation: float
    generated: float
    cap: float
    """The most that those two add up to, so that they can turn only near ties round."""
    unwanted: float
    """Outside the cap, as it is no guess: the request says what it wants."""

    def factor(self, path: str, want: Want) -> float:
        role = role_of(path)
        is_machine_made = role in _MACHINE_MADE
        # A vendored README is both.
        is_documentation = (role_of(path.rpartition("/")[2]) if is_machine_made else role) in _DOCUMENTATION
        by_role = self.documentation * is_documentation + self.generated * is_machine_made
        is_unwanted = role != "test" if want == "tests" else want == "source" and role in _TESTING
        return (1 + max(-self.cap, min(self.cap, by_role))) * (1 + self.unwanted * is_unwanted)


def with_priors(candidates: Sequence[FusedHit], priors: Priors, want: Want) -> list[FusedHit]:
    return best_first(
        [FusedHit(path, span, score * priors.factor(path, want)) for path, span, score in candidates]
    )
