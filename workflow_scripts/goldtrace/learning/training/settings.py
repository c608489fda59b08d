"""The `train` section of the config."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal

from annotated_types import Ge

Family = Literal["lexical", "symbol", "path", "graph", "tests", "trace", "given", "history"]
"""The families of signals. A signal's name begins with its family's."""


@dataclass(frozen=True)
class TrainSettings:
    """How `goldtrace train` makes models for the `learned` rankers."""

    split: Literal["dev", "all"] = "dev"
    """The tasks to train on. With `all`, none is left to test the model on."""
    start: Literal["shipped", "nothing"] = "shipped"
    """Whether to add trees to the shipped model, or to grow all of them."""
    models: Mapping[str, Sequence[Family]] = field(default_factory=lambda: {"learned": []})
    """The models to make, each with the families of signals that it goes without."""
    trees: Annotated[int, Ge(1)] = 40
    """How many trees to grow."""
    seed: Annotated[int, Ge(0)] = 0
    """The seed of LightGBM's sampling."""
