"""The `compare` section of the config."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated

from annotated_types import Ge, Gt, Lt


@dataclass(frozen=True)
class CompareSettings:
    """What the verdict rests on."""

    baseline: str | None = None
    """The arm that the others are compared with. Left out, it is `bm25` if that is run, or else the first."""
    agent_baseline: str | None = None
    """The agent that others' traces are compared with. Left out, it is the first that has no `search`."""
    primary_metric: str = "mrr"
    """The one metric that the verdict rests on. All others are exploratory."""
    alpha: Annotated[float, Gt(0), Lt(1)] = 0.05
    """The verdict calls a difference real when its Holm-corrected p is below this."""
    resamples: Annotated[int, Ge(100)] = 10_000
    """Draws of the bootstrap and of the sign-flip test."""
    seed: Annotated[int, Ge(0)] = 0
    """The seed of both."""
    variants: Mapping[str, str] = field(default_factory=dict)
    """The arm that each variant is compared with. It is filled in from `ablations`, `sweeps` and `varies`."""


def variants_among(arms: Sequence[str], variants: Mapping[str, str], baseline: str) -> dict[str, str]:
    """The arms that are compared with the arm that they vary, and not with the baseline."""
    return {arm: variants[arm] for arm in arms if variants.get(arm) in arms and arm != baseline}
