"""Personalised PageRank."""

import numpy as np
from scipy import sparse

from goldtrace.index.arrays import Floats

_TOLERANCE = 1e-7
_MAX_STEPS = 200


def by_row_share(edges: sparse.csr_array) -> sparse.csr_array:
    """`edges` with each row scaled to sum to 1; empty rows stay empty."""
    edges = sparse.csr_array(edges, dtype=float, copy=True)
    edges.data /= np.repeat(edges.sum(axis=1), np.diff(edges.indptr))
    return edges


def pagerank(moves: sparse.csr_array, seeds: Floats, damping: float) -> Floats:
    """Each node's PageRank, restarting at `seeds`. Rows of `moves` sum to 1, or to 0 at a dead end."""
    if not seeds.any():
        return seeds
    restart = seeds / seeds.sum()
    arrivals = moves.T
    rank: Floats = restart
    for _ in range(_MAX_STEPS):
        moved = damping * (arrivals @ rank)
        rank, previous = moved + (1 - moved.sum()) * restart, rank
        if np.abs(rank - previous).sum() < _TOLERANCE:
            break
    return rank
