"""The settings that agents share: retriever, seed, repeats and token prices."""

from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Ge, Le

from goldtrace.agents.traces.records import Usage

Count = Annotated[int, Ge(1)]

Price = Annotated[float, Ge(0), Le(10**6)]

_CACHE_WRITE_MARKUP = 1.25


@dataclass(frozen=True)
class AgentSettings:
    search: str | None = None
    """The arm that answers the agent's searches."""
    seed: Literal["none", "random", "ranker", "oracle"] = "none"
    """Files shown before the first turn: random ones that are not gold, a ranker's best, or the gold."""
    seed_from: str = "learned"
    """The ranker of `seed: ranker`."""
    seed_files: Count = 3
    """How many files a seed has at most."""
    seed_file_tokens: Count = 2000
    """Where each of them is cut."""


@dataclass(frozen=True)
class PaidSettings(AgentSettings):
    repeats: Count = 1
    """How many times each task is run."""


@dataclass(frozen=True)
class Prices:
    input_price: Price | None = None
    """Dollars for a million input tokens."""
    output_price: Price | None = None
    """Dollars for a million output tokens."""
    cached_price: Price | None = None
    """Dollars for a million input tokens read from the provider's cache; by default, `input_price`."""
    cache_write_price: Price | None = None
    """Dollars for a million input tokens written to that cache; by default, 1.25 times `input_price`."""

    def cost(self, usage: Usage | None) -> float | None:
        if usage is None or self.input_price is None or self.output_price is None:
            return None
        read, write = self.cached_price, self.cache_write_price
        return (
            usage.input * self.input_price
            + usage.output * self.output_price
            + usage.cache_read * (self.input_price if read is None else read)
            + usage.cache_write * (self.input_price * _CACHE_WRITE_MARKUP if write is None else write)
        ) / 10**6

    def highest_input_cost(self, tokens: int) -> float:
        """The cost of so many input tokens at the highest of their prices, or 0 without prices."""
        kinds = (Usage(input=tokens), Usage(cache_read=tokens), Usage(cache_write=tokens))
        return max(self.cost(usage) or 0 for usage in kinds)
