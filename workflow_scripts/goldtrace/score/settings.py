"""The `score` section of the config."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Ge, MinLen

Count = Annotated[int, Ge(1)]
View = Literal["wanted", "all"]


@dataclass(frozen=True)
class ScoreSettings:
    """What is scored, and by which metrics."""

    roles: View | None = None
    """Which [files](metrics.md#roles) count: by default `wanted` if a task was mined, else `all`."""
    cutoffs: Annotated[Sequence[Count], MinLen(1)] = (1, 3, 5, 10, 20)
    """The k of recall@k and its like."""
    budgets: Annotated[Sequence[Count], MinLen(1)] = (4000, 8000, 16000, 32000)
    """The token budgets of BCY."""
    snippet_budget: Count = 8000
    """The token budget of the line, definition and token-cost metrics."""
    packed_files: Count = 20
    """Only this many files from the top are packed."""
    max_file_chars: Count | None = 8000
    """Where a packed file is cut; `null` packs whole files."""


def budget_label(tokens: int) -> str:
    return str(tokens) if tokens % 1000 else f"{tokens // 1000}k"
