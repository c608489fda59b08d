"""The changes that led to a working tree's HEAD."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from goldtrace.arms.history import History, Past
from goldtrace.index.history import HistoryTables, read_history
from goldtrace.io.git.process import GitError
from goldtrace.io.git.repository import Repository
from goldtrace.learning.statistics_builder import changed_files
from goldtrace.serve.arrays import Damaged, Pack, nested
from goldtrace.serve.cache import IndexCache
from goldtrace.serve.parsing import from_bytes, to_bytes
from goldtrace.serve.segments import pack_counts


def past_pack(root: Path, commit: str, paths: Sequence[str], shelf: IndexCache, log: str) -> Pack:
    """Empty if git cannot read the history. The pack named `log` keeps the commits that have been read."""
    try:
        stored = shelf.read(log)
        tables = HistoryTables(*(from_bytes(stored[name]) for name in HistoryTables._fields))
    except Damaged:
        tables = None
    if tables is None or tables.ancestors["commit"].to_pylist() != [commit]:
        try:
            with Repository(root) as repository:
                tables = read_history(repository, [commit], tables)
        except GitError:  # a clone without its trees, say
            return {}
        shelf.write(log, {n: np.frombuffer(to_bytes(t), np.uint8) for n, t in tables._asdict().items()})
    history = History(tables._asdict())
    past = Past(history, commit, paths)
    pack = nested("messages", pack_counts(history.messages))
    for name, edges in changed_files(past).items():
        pack |= nested(name, edges._asdict())
    return pack | {"rows": history.ancestors(commit), "days": past.days}
