"""Build snapshot statistics from the index. This needs SciPy, which a search of unchanged files avoids."""

from scipy import sparse

from goldtrace.arms.history import Past
from goldtrace.arms.snapshot import Snapshot
from goldtrace.learning.scoring import Edges
from goldtrace.learning.statistics import Changes, Graph, SnapshotStatistics, layout_of


def statistics_of(snapshot: Snapshot, past: Past | None) -> SnapshotStatistics:
    graph = graph_of(*(snapshot.edges(name) for name in ("imports", "references", "tests")))
    changes = None if past is None else Changes(past.messages, past.days, **changed_files(past))
    return SnapshotStatistics(snapshot, layout_of(snapshot.paths), graph, changes)


def graph_of(imports: sparse.csr_array, references: sparse.csr_array, tests: sparse.csr_array) -> Graph:
    matrices = {
        "imports": imports,
        "imported": sparse.csr_array(imports.T),
        "refers": references,
        "referred": sparse.csr_array(references.T),
        "tests": sparse.csr_array(tests + tests.T),
    }
    degrees = {name: matrix.sum(axis=1) for name, matrix in matrices.items()}
    return Graph({name: _edges(matrix) for name, matrix in matrices.items()}, degrees)


def changed_files(past: Past) -> dict[str, Edges]:
    """The matrices that `Changes` takes."""
    by_file = sparse.csr_array(past.changed.T)
    return {"files": _edges(past.changed), "by_file": _edges(by_file), "added": _edges(past.added)}


def _edges(matrix: sparse.csr_array) -> Edges:
    return Edges(matrix.indptr, matrix.indices, matrix.data, matrix.shape[1])
