"""The `splits` and `tags` sections of the config."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Ge, Le


@dataclass(frozen=True)
class SplitSettings:
    """The dev and test split."""

    use: Literal["dev", "test", "all"] = "all"
    """The split to run."""
    dev_share: Annotated[float, Ge(0), Le(1)] = 0.5
    """The oldest share of each repository's changes that is dev; the rest is test."""


@dataclass(frozen=True)
class TagRule:
    """Which tasks get a tag: those that meet every condition given."""

    paths: Sequence[str] = ()
    """Patterns, one of which a gold file must match."""
    query: str = ""
    """A regular expression to be found in the query, ignoring case."""
