"""The spec of the compare job. It stands apart so that planning need not import pandas."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from goldtrace.score.compare.settings import CompareSettings


@dataclass(frozen=True)
class ComparedArms:
    """The arms of one track, code or questions, and how they are compared."""

    arms: Sequence[str]
    directions: Mapping[str, int]
    baseline: str
    primary_metric: str


@dataclass(frozen=True)
class CompareSpec:
    settings: CompareSettings
    code: ComparedArms | None
    questions: ComparedArms | None
    planned: Sequence[str] = ()
    """The arms on code whose comparison was planned: all, unless the run departs from a frozen set."""
