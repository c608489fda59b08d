"""Test runs, each kept under a key of all that it depends on."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path

from goldtrace.git.checkout import Tree, writable, write_tree
from goldtrace.git.repository import Repository
from goldtrace.reproduce.limits import Result
from goldtrace.reproduce.sandbox import Sandbox
from goldtrace.reproduce.schemas import RUN
from goldtrace.tables.parquet import cached_row, from_rows, write_table


@dataclass
class Runs:
    repository: Repository
    sandbox: Sandbox
    cache: Path
    """Named after the fingerprint of this module."""
    made: int = 0
    """Runs that were not in the cache."""
    missing: set[str] = field(default_factory=set)
    """Files that a checkout went without, because the clone lacks them."""

    def result(self, tree: Tree, command: Sequence[str], repeat: int = 0) -> Result:
        wanted = writable(tree)
        present = self.repository.describe(entry.blob for entry in wanted.values())
        files = {path: entry for path, entry in wanted.items() if entry.blob in present}
        self.missing |= wanted.keys() - files.keys()
        key = json.dumps(
            [files, command, repeat, asdict(self.sandbox.toolchain), self.sandbox.limits], sort_keys=True
        )
        path = self.cache / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.parquet"
        if row := cached_row(path):
            return Result(**row)
        result = self.sandbox.run(command, partial(write_tree, self.repository, files))
        write_table(path, from_rows([result._asdict()], RUN), RUN)
        self.made += 1
        return result
