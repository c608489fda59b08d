"""From a request to the files worth a model's look, each with its signals."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goldtrace.arms.top_k import leaders
from goldtrace.index.arrays import Floats, Ints
from goldtrace.learning.anchors import Anchors
from goldtrace.learning.features import VALUE, Features, Table
from goldtrace.learning.query import Query
from goldtrace.learning.signals.changes import add_changes
from goldtrace.learning.signals.matches import add_matches
from goldtrace.learning.signals.neighbours import add_neighbours
from goldtrace.learning.signals.pointers import add_pointers
from goldtrace.learning.signals.priors import add_priors
from goldtrace.learning.statistics import SnapshotStatistics

FROM_TREE, FROM_HISTORY = 120, 25
_UNWANTED = 0.5  # what is left of a file's promise when its role is not the one asked for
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
    promise: Floats
    """By file of the snapshot: the rough score that chose the candidates."""
    chunks: Floats
    anchors: Anchors
    sheet: Features


def find_candidates(survey: SnapshotStatistics, query: Query) -> Candidates:
    sheet, anchors = Features(), Anchors(survey, query)
    matched = add_matches(sheet, survey, query, anchors)
    add_pointers(sheet, survey, query, anchors, matched.text)
    leads = add_neighbours(sheet, survey, anchors, matched.chunks)
    add_priors(sheet, survey, query, matched.views, anchors)

    is_new = np.ones(survey.size, bool)
    is_new[[at for path in query.given if (at := survey.snapshot.place(path)) is not None]] = False
    roles = {"source": survey.is_source, "tests": survey.is_test}
    wanted = roles.get(query.want, survey.is_source | survey.is_test) & is_new
    wanted = wanted if wanted.any() else is_new
    fitness = np.where(wanted, 1, _UNWANTED) * is_new
    sheet.add("file.is_wanted", wanted, VALUE)
    promise = sheet.blend(_TREE, wanted)
    if query.want == "related":  # or the given file's own sort would crowd out the other
        for role in roles.values():
            promise = np.where(role, sheet.blend(_TREE, role & is_new), promise)
    promise = (promise + 1e-6) * fitness
    files = leaders(promise, FROM_TREE)
    from_tree = len(files)
    if survey.changes:
        add_changes(sheet, survey, survey.changes, matched.views, anchors, leads)
        fitness[files] = 0
        files = np.concatenate(
            [files, leaders((sheet.blend(_HISTORY, wanted) + promise / 10) * fitness, FROM_HISTORY)]
        )
    groups = (survey.is_source + 2 * survey.is_test)[files]
    in_tree = np.arange(len(files)) < from_tree
    table = sheet.table(files, wanted[files], in_tree, groups)
    return Candidates(files, in_tree, table, promise, matched.chunks, anchors, sheet)
