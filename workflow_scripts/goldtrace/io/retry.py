"""Retry tokens: a job that left work undone writes one, which the next plan holds, so that it reruns."""

import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from goldtrace.io.atomic import write_text

RETRY_NAME = "retry"


@dataclass(frozen=True)
class Retry:
    file: Path
    token: str = ""
    """What the file held when the plan was made."""

    @classmethod
    def read(cls, out: Path, *folder: str) -> Self:
        """The retry file in a folder under `out`, by its path from there, which is where jobs run."""
        file = Path(*folder, RETRY_NAME)
        return cls(file, (out / file).read_text() if (out / file).is_file() else "")

    def ask(self) -> None:
        write_text(self.file, secrets.token_hex(8))
