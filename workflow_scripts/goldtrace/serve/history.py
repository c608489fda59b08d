"""The changes that led to a working tree's HEAD."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from goldtrace.arms.history import History, Past
from goldtrace.index.history import HistoryTables, read_history
from goldtrace.io.git.process import GitError
from goldtrace.io.git.repository import Repository
from goldtrace.learning.statistics_builder import changed_files
from goldtrace.serve.arrays import Arrays, DamagedCache, nested
from goldtrace.serve.cache import IndexCache
from goldtrace.serve.parsing import from_bytes, to_bytes
from goldtrace.serve.updating import count_arrays


def past_arrays(root: Path, commit: str, paths: Sequence[str], cache: IndexCache, log: str) -> Arrays:
    """The history of `commit`, as arrays to store; empty if git cannot read it.

    The cache file named `log` keeps the commits that have been read.
    """
    try:
        stored = cache.read(log)
        tables = HistoryTables(*(from_bytes(stored[name]) for name in HistoryTables._fields))
    except DamagedCache:
        tables = None
    if tables is None or tables.ancestors["commit"].to_pylist() != [commit]:
        try:
            with Repository(root) as repository:
                tables = read_history(repository, [commit], tables)
        except GitError:  # a clone without its trees, say
            return {}
        cache.write(log, {n: np.frombuffer(to_bytes(t), np.uint8) for n, t in tables._asdict().items()})
    history = History(tables._asdict())
    past = Past(history, commit, paths)
    arrays = nested("messages", count_arrays(history.messages))
    for name, edges in changed_files(past).items():
        arrays |= nested(name, edges._asdict())
    return arrays | {"rows": history.ancestors(commit), "days": past.days}
