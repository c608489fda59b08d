"""The import, reference and test graphs over the files of one snapshot."""

from typing import Protocol

import numpy as np
from scipy import sparse

from goldtrace.index.arrays import Ints, Links

MAX_TARGETS = 64  # an import or a test's name that fits more files than this singles out none
MAX_DEFINERS = 5  # likewise a name that more files define


class Linked(Protocol):
    """The part of `Matrices` that edges are made from."""

    @property
    def defines(self) -> sparse.csr_array: ...

    @property
    def references(self) -> sparse.csr_array: ...

    def links(self, relation: str) -> Links: ...


def link_edges(matrices: Linked, places: Ints, relation: str) -> sparse.csr_array:
    """Edges from each file to what it `imports` or `tests`.

    Each statement shares a weight of 1 among its files.
    """
    size = int(places.max(initial=-1)) + 1
    offers, tries = (_present(matrices.links(name), places) for name in ("offers", relation))
    width = int(max(offers.key.max(initial=0), tries.key.max(initial=0))) + 1
    offered = np.bincount(offers.key, minlength=width)
    file, statement, key = (column[offered[tries.key] > 0] for column in tries)
    first = np.ones(len(file), bool)
    first[1:] = (file[1:] != file[:-1]) | (statement[1:] != statement[:-1])
    chosen = first & (offered[key] <= MAX_TARGETS)
    to_keys = sparse.csr_array((1 / offered[key[chosen]], (file[chosen], key[chosen])), shape=(size, width))
    to_files = sparse.csr_array((np.ones(len(offers.key)), (offers.key, offers.file)), shape=(width, size))
    return _without_loops(to_keys @ to_files)


def reference_edges(matrices: Linked, rows: Ints) -> sparse.csr_array:
    """Edges from each file to those that define the names it uses. Rarely used names weigh more."""
    defines, references = matrices.defines[rows], matrices.references[rows]
    definers, users = (np.bincount(m.indices, minlength=m.shape[1]) for m in (defines, references))
    telling = (definers > 0) & (definers <= MAX_DEFINERS)
    defines.data = np.ones(defines.nnz)
    names = references.indices
    references.data = telling[names] / (np.maximum(definers[names], 1) * np.sqrt(users[names]))
    references.eliminate_zeros()
    return _without_loops(references @ defines.T)


def _present(links: Links, places: Ints) -> Links:
    here = places[links.file] >= 0
    return Links(places[links.file[here]], links.statement[here], links.key[here])


def _without_loops(edges: sparse.csr_array) -> sparse.csr_array:
    edges = sparse.csr_array(edges)
    edges.data[edges.indices == np.repeat(np.arange(edges.shape[0]), np.diff(edges.indptr))] = 0
    edges.eliminate_zeros()
    return edges
