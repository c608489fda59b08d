"""The history stage: the commits before each snapshot, with their messages and files."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order

from goldtrace.io.arrow import from_columns
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.trees import ABSENT, FileChange, differences
from goldtrace.io.parquet import Row, from_rows
from goldtrace.io.schemas import table
from goldtrace.io.text import decode

_NUMBERS = pa.list_(pa.int32())

COMMITS = table(
    commit=pa.string(),
    time=pa.int64(),
    message=pa.string(),
    changed=_NUMBERS,
    added=_NUMBERS,
    moved_from=_NUMBERS,
    moved_to=_NUMBERS,
)
"""Newest first. Files are rows of PATHS."""
PATHS = table(path=pa.string())
ANCESTORS = table(commit=pa.string(), commits=_NUMBERS)
"""For each snapshot, the rows of COMMITS that it may see."""

DEPTH = 5000  # how many of a snapshot's newest ancestors it sees
MAX_FILES = 40  # a larger change is a sweep, and says nothing of what belongs together
MAX_MESSAGE_CHARS = 600
_BATCH = 500  # commits whose messages are held at once
_BOILERPLATE = re.compile(
    r"^(?:[\w-]+-(?:by|id|on):|Merge (?:pull request|(?:remote-tracking )?branch)).*", re.I | re.M
)


class HistoryTables(NamedTuple):
    commits: pa.Table
    paths: pa.Table
    ancestors: pa.Table


class _Node(NamedTuple):
    time: int
    oid: str
    parents: list[str]


def read_history(
    repository: Repository, snapshots: Sequence[str], earlier: HistoryTables | None = None
) -> HistoryTables:
    """Read the commits before each snapshot into tables.

    A merge counts as a change of its own, against its first parent, beside those of its branch.

    The commits that `earlier` has are not read again.
    """
    nodes = _graph(repository, snapshots)
    windows = _windows(nodes, snapshots)
    needed = np.unique(np.concatenate([np.zeros(0, np.int32), *windows]))
    numbers = {path: at for at, path in enumerate(earlier.paths["path"].to_pylist() if earlier else ())}
    known = {row["commit"]: row for row in (earlier.commits.to_pylist() if earlier else ())}
    unread = [nodes[at] for at in needed if nodes[at].oid not in known]
    for start in range(0, len(unread), _BATCH):
        known |= {row["commit"]: row for row in _rows(repository, unread[start : start + _BATCH], numbers)}
    rows = [known[nodes[at].oid] for at in needed]
    members = [np.searchsorted(needed, window) for window in windows]
    return HistoryTables(
        from_rows(rows, COMMITS),
        from_columns([list(numbers)], PATHS),
        from_columns([list(snapshots), members], ANCESTORS),
    )


def _graph(repository: Repository, snapshots: Sequence[str]) -> list[_Node]:
    if not snapshots:
        return []
    listing = repository.run("rev-list", "--stdin", "--timestamp", "--parents", lines=snapshots).decode()
    lines = (line.split() for line in listing.splitlines())
    # By time and hash, an order that no other snapshot's commits can disturb.
    return sorted((_Node(int(time), oid, parents) for time, oid, *parents in lines), reverse=True)


def _windows(nodes: Sequence[_Node], snapshots: Sequence[str]) -> list[np.ndarray]:
    place = {node.oid: at for at, node in enumerate(nodes)}
    parents = [place[parent] for node in nodes for parent in node.parents]
    starts = np.cumsum([0, *(len(node.parents) for node in nodes)], dtype=np.int32)
    edges = sparse.csr_array(
        (np.ones(len(parents)), np.array(parents, np.int32), starts), shape=(len(nodes), len(nodes))
    )
    reached = (breadth_first_order(edges, place[oid], return_predecessors=False) for oid in snapshots)
    return [np.sort(found)[:DEPTH].copy() for found in reached]


def _rows(repository: Repository, nodes: Sequence[_Node], numbers: dict[str, int]) -> Iterator[Row]:
    def numbered(paths: Iterable[str]) -> list[int]:
        return [numbers.setdefault(path, len(numbers)) for path in paths]

    oids = [node.oid for node in nodes]
    messages = repository.run("log", "--stdin", "--no-walk=unsorted", "-z", "--format=%B", lines=oids)
    pairs = [(node.parents[0] if node.parents else node.oid, node.oid) for node in nodes]
    diffs = differences(repository, pairs)
    for node, message, changes in zip(nodes, messages.split(b"\0"), diffs, strict=False):
        moves = _moves(changes)
        kept = [change for change in changes if change.new.mode != ABSENT]
        kept = kept if len(kept) <= MAX_FILES else []
        arrived = set(moves.values())
        yield {
            "commit": node.oid,
            "time": node.time,
            "message": _BOILERPLATE.sub("", decode(message)).strip()[:MAX_MESSAGE_CHARS] if kept else "",
            "changed": numbered(change.path for change in kept),
            "added": numbered(c.path for c in kept if c.old.mode == ABSENT and c.path not in arrived),
            "moved_from": numbered(moves),
            "moved_to": numbered(moves.values()),
        }


def _moves(changes: Sequence[FileChange]) -> dict[str, str]:
    """Renames, told by equal content or an equal file name: git's own search would read every blob."""
    sides: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for change in changes:
        if ABSENT in (change.old.mode, change.new.mode):
            is_new = change.old.mode == ABSENT
            for key in ((change.new if is_new else change.old).blob, change.path.rpartition("/")[2]):
                sides[key][is_new].append(change.path)
    return {gone[0]: come[0] for gone, come in sides.values() if len(gone) == len(come) == 1}
