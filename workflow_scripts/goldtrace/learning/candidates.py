"""Candidate generation: choose the files that the model will score, and compute their signals."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goldtrace.arms.top_k import leaders
from goldtrace.index.arrays import Floats, Ints
from goldtrace.learning.anchors import Anchors
from goldtrace.learning.features import VALUE, Features, Table
from goldtrace.learning.query import Query
from goldtrace.learning.signals.changes import add_changes
from goldtrace.learning.signals.matches import Matched, add_matches
from goldtrace.learning.signals.neighbours import add_neighbours
from goldtrace.learning.signals.pointers import add_pointers
from goldtrace.learning.signals.priors import add_priors
from goldtrace.learning.statistics import SnapshotStatistics

FROM_TREE, FROM_HISTORY = 120, 25
_UNWANTED = 0.5  # what is left of a file's rough score when its role is not the one asked for
_TREE = {
    "lexical.match": 3,
    "lexical.chunk_mass": 0.5,
    "symbol.defines_prose": 0.5,
    "path.module_named": 0.5,
    "trace.frames": 1,
    "graph.lead_refers": 0.3,
    "graph+tests.lead_refers": 0.3,
    "tests.lead_paired": 0.5,
    "given.change_chunk": 1,
    "given.touched_text": 0.7,
    "given.defined_text": 0.7,
    "symbol+given.defines_change": 0.5,
    "symbol+given.defines_focus": 0.5,
    "path+given.path": 1,
    "path+given.name": 0.7,
    "path+given.same_folder": 0.5,
    "graph+given.refers": 0.6,
    "graph+given.referred": 0.6,
    "graph+given.imports": 0.4,
    "graph+given.imported": 0.4,
    "tests+given.paired": 2,
    "tests+given.folder_paired": 0.7,
    "graph+tests+given.users_paired": 0.4,
    "path+given.nearness": 0.7,
    "lexical.title_density": 0.5,
}
_HISTORY = {
    "history.similar": 1,
    "history+given.together": 2,
    "history.with_lead_source": 0.5,
    "history.last_100": 0.7,
}


class Candidates(NamedTuple):
    files: Ints
    """The most promising first, then those that only the history suggests."""
    from_tree: NDArray[np.bool_]
    table: Table
    rough_score: Floats
    """By file of the snapshot: the rough score that chose the candidates."""
    matched: Matched
    messages: Floats
    """By past change, how well its message matches."""
    anchors: Anchors
    features: Features

    @property
    def chunks(self) -> Floats:
        return self.matched.chunks


def find_candidates(stats: SnapshotStatistics, query: Query) -> Candidates:
    features, anchors = Features(), Anchors(stats, query)
    matched = add_matches(features, stats, query, anchors)
    add_pointers(features, stats, query, anchors, matched.text)
    leads = add_neighbours(features, stats, anchors, matched.chunks)
    add_priors(features, stats, query, matched.views, anchors)

    is_new = np.ones(stats.size, bool)
    is_new[[at for path in query.given if (at := stats.snapshot.place(path)) is not None]] = False
    roles = {"source": stats.is_source, "tests": stats.is_test}
    wanted = roles.get(query.want, stats.is_source | stats.is_test) & is_new
    wanted = wanted if wanted.any() else is_new
    fitness = np.where(wanted, 1, _UNWANTED) * is_new
    features.add("file.is_wanted", wanted, VALUE)
    rough_score = features.blend(_TREE, wanted)
    if query.want == "related":  # or the given file's own sort would crowd out the other
        for role in roles.values():
            rough_score = np.where(role, features.blend(_TREE, role & is_new), rough_score)
    rough_score = (rough_score + 1e-6) * fitness
    files = leaders(rough_score, FROM_TREE)
    from_tree, messages = len(files), np.zeros(0)
    if stats.changes:
        messages = add_changes(features, stats, stats.changes, matched.views, anchors, leads)
        fitness[files] = 0
        files = np.concatenate(
            [files, leaders((features.blend(_HISTORY, wanted) + rough_score / 10) * fitness, FROM_HISTORY)]
        )
    groups = (stats.is_source + 2 * stats.is_test)[files]
    in_tree = np.arange(len(files)) < from_tree
    table = features.table(files, wanted[files], in_tree, groups)
    return Candidates(files, in_tree, table, rough_score, matched, messages, anchors, features)
