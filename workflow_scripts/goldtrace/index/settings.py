"""The `index` section of the config."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Ge


@dataclass(frozen=True)
class IndexSettings:
    """Which files are indexed."""

    max_file_bytes: Annotated[int, Ge(1)] = 2_000_000
    """Larger files are skipped and counted; they are neither gold nor candidates."""
