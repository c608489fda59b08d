"""The base class of the encoders, which run a model. No output depends on the rest of its batch."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from goldtrace.errors import InputError

Input = str | tuple[str, str]
"""A text for a bi-encoder; a query and a passage for a cross-encoder."""
Role = Literal["query", "document", "pair"]
Rows = NDArray[np.float32]

WIDTH_STEP = 32  # tokens
_MAX_CHARS_A_TOKEN = 32


@dataclass(frozen=True)
class Recipe:
    """A model that is on disk, and how to run it."""

    folder: str
    pairs: bool = False
    """Whether it is a cross-encoder."""
    trust_remote_code: bool = False
    device: str = "cpu"
    dtype: str = "float32"
    batch_size: int = 32
    max_length: int | None = None
    query_prompt: str = ""
    passage_prompt: str = ""

    def prompt(self, role: Role) -> str:
        return self.passage_prompt if role == "document" else self.query_prompt


class Batch(NamedTuple):
    places: list[int]
    """Which of the inputs these are."""
    values: Rows
    """A row for each: its vector, or its one score."""
    truncated: list[bool]


class Encoder(ABC):
    recipe: Recipe
    dtype: str
    """The number type that it really computes in."""
    limit: int
    """The most tokens that it reads of an input."""

    def batches(self, inputs: Sequence[Input], role: Role) -> Iterator[Batch]:
        """Encode in batches of like length, the longest first, so that a lack of memory shows at once."""
        whole, inputs = inputs, [self._clipped(item) for item in inputs]
        lengths = [self._length(item, role) for item in inputs]
        by_width: dict[int, list[int]] = {}
        for place, length in enumerate(lengths):
            width = min(-(-length // WIDTH_STEP) * WIDTH_STEP, self.limit)
            by_width.setdefault(width, []).append(place)
        for width, members in sorted(by_width.items(), reverse=True):
            for start in range(0, len(members), self.recipe.batch_size):
                places = members[start : start + self.recipe.batch_size]
                values = self._run([inputs[place] for place in places], role, width)
                if not np.isfinite(values).all():
                    raise InputError(f"the model's output is not finite in {self.dtype}; set dtype: float32")
                yield Batch(
                    places, values, [lengths[at] > self.limit or inputs[at] != whole[at] for at in places]
                )

    def encode(self, inputs: Sequence[Input], role: Role) -> tuple[Rows, int]:
        """A row for each of one or more inputs, in order, and how many of them were truncated."""
        done = list(self.batches(inputs, role))
        order = np.argsort([place for batch in done for place in batch.places])
        return np.vstack([batch.values for batch in done])[order], sum(sum(batch.truncated) for batch in done)

    def _clipped(self, item: Input) -> Input:
        """Shorten a pair's texts: to truncate it, tokenizers take time by the product of their lengths."""
        most = self.limit * _MAX_CHARS_A_TOKEN
        return item if isinstance(item, str) else (item[0][:most], item[1][:most])

    @abstractmethod
    def _length(self, item: Input, role: Role) -> int:
        """An input's length in tokens, with the prompt. Counting may stop once it is past `limit`."""

    @abstractmethod
    def _run(self, inputs: Sequence[Input], role: Role, width: int) -> Rows:
        """Encode one batch, in which no input is longer than `width` once it is cut to `limit`."""


def unit_length(vectors: Rows) -> Rows:
    """Scale vectors to length 1. A vector of zeros stays as it is."""
    norms = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.where(norms > 0, norms, 1), np.float32)
