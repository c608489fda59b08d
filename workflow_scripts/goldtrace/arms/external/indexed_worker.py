"""The worker of a Python retriever in goldtrace's own interpreter, whose snapshots come with their index.

`python -m goldtrace.arms.external.indexed_worker TARGET HOME OPTIONS LOCATION INDEX` speaks JSON lines.
"""

import sys
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from goldtrace.arms.external.worker import serve
from goldtrace.arms.protocol import Request
from goldtrace.arms.snapshot import Snapshot
from goldtrace.index.matrices import Matrices
from goldtrace.index.reader import Index
from goldtrace.io.git.repository import Repository


class CheckedOut(Snapshot):
    """A snapshot that is also on disk."""

    def __init__(self, matrices: Matrices, message: Mapping[str, Any]) -> None:
        super().__init__(matrices, message["commit"])
        self.folder = Path(message["checkout"])


def main(target: str, home: str, options: str, location: str, index: str) -> None:
    with Repository(Path(location)) as repository:
        snapshot_of = partial(CheckedOut, Matrices(Index(Path(index), repository)))
        serve(target, home, options, snapshot_of, lambda text, **fields: Request(**fields))


if __name__ == "__main__":
    main(*sys.argv[1:])
