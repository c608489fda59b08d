"""Neighbour signals: nearness to the anchors or best matches, in folders, the file graph and tests."""

from bisect import bisect_left

import numpy as np

from goldtrace.arms.top_k import leaders
from goldtrace.index.arrays import Floats
from goldtrace.index.words import words
from goldtrace.learning.anchors import Anchors
from goldtrace.learning.features import BOTH, EVERY, RANKED, VALUE, Features
from goldtrace.learning.scoring import gather, sharpened, spread
from goldtrace.learning.signals.pointers import defined_in
from goldtrace.learning.statistics import SnapshotStatistics

_MATCH = {
    "lexical.prose": 1,
    "lexical.chunk": 1,
    "lexical.title": 0.5,
    "lexical.title_chunk": 0.5,
    "path.title": 0.5,
    "path.name_prose": 0.4,
    "symbol.prose": 0.4,
    "symbol.title_name": 0.4,
    "symbol.defines_code": 0.3,
    "path.named": 0.4,
}
_LEADS, _LEAD_POWER = 8, 6
_EXAMPLES = 3


def add_neighbours(features: Features, stats: SnapshotStatistics, anchors: Anchors, chunks: Floats) -> Floats:
    """Add the signals, and return the leads: weights for the few source files and tests that match best."""
    match = features.blend(_MATCH, stats.is_source | stats.is_test)
    features.add("lexical.match", match, EVERY)
    sources, tests = (
        sharpened(match * role, _LEADS, _LEAD_POWER) for role in (stats.is_source, stats.is_test)
    )
    for relation in ("imports", "imported", "refers", "referred"):
        features.add(f"graph+given.{relation}", _step(stats, relation, anchors.weights), EVERY)
        features.add(f"graph.lead_{relation}", _step(stats, relation, sources))
    features.add("graph+tests.lead_imports", _step(stats, "imports", tests))
    features.add("graph+tests.lead_refers", _step(stats, "refers", tests), RANKED)
    features.add("symbol+tests.lead_calls", defined_in(stats, _example_words(stats, tests, chunks)), RANKED)

    paired = spread(stats.edges["tests"], anchors.weights)
    features.add("tests+given.paired", paired, BOTH)
    features.add("tests.lead_paired", spread(stats.edges["tests"], sources + tests), BOTH)
    paired_match = gather(stats.edges["tests"], match)
    features.add("tests.paired_match", paired_match / np.maximum(stats.degrees["tests"], 1))
    users = sharpened(features["graph+given.referred"] + features["graph+given.imported"], _LEADS, 1)
    features.add("graph+tests+given.users_paired", spread(stats.edges["tests"], users))
    features.add("graph+tests+given.paired_refers", _step(stats, "refers", paired))
    siblings = stats.folders.among(*anchors.folders)
    near = spread(stats.edges["tests"], siblings / np.sqrt(stats.folders.sizes))
    features.add("tests+given.folder_paired", stats.folders.total(near) / np.sqrt(stats.folders.sizes), BOTH)
    features.facts["tests+given.has_pair"] = float(paired.max(initial=0))

    features.add("path.folder_best", stats.folders.best(match))
    features.add("path.folder_leads", stats.folders.total(sources + tests))
    features.add("path+given.same_folder", siblings, VALUE)
    above = {
        folder.rsplit("/", up)[0] for folder in anchors.folders for up in range(1, folder.count("/") + 1)
    }
    features.add("path+given.folder_above", stats.folders.among(*above), VALUE)
    features.add("path+given.nearness", _nearness(stats, anchors), RANKED)
    for name, labels in (("stem", stats.stems), ("language", stats.languages)):
        features.add(f"path+given.same_{name}", labels.best(anchors.weights), VALUE)
    features.add("path.lead_language", stats.languages.total(sources))
    return np.asarray(sources + tests)


def _step(stats: SnapshotStatistics, relation: str, weights: Floats) -> Floats:
    """Move weights one step along a relation. A file with many edges passes less along each."""
    return spread(stats.edges[relation], weights / np.sqrt(1 + stats.degrees[relation]))


def _example_words(stats: SnapshotStatistics, tests: Floats, chunks: Floats) -> list[str]:
    """The words of the tests' chunks that read most like the query."""
    found: list[str] = []
    for file in leaders(tests, _EXAMPLES):
        start, end = stats.chunk_starts[file:][:2]
        if end > start:
            first, last = stats.snapshot.chunk_lines[start + chunks[start:end].argmax()]
            lines = stats.snapshot.text(stats.snapshot.paths[file]).split("\n", last)
            found += dict.fromkeys(words(" ".join(lines[first - 1 : last])))
    return found


def _nearness(stats: SnapshotStatistics, anchors: Anchors) -> Floats:
    """One more than the number of folders that a file's path shares with an anchor's, from the root."""
    shared, paths = np.full(stats.size, float(bool(anchors.paths))), stats.snapshot.paths
    for folder in filter(None, anchors.folders):
        prefix = ""
        for depth, part in enumerate(folder.split("/"), start=2):
            prefix += f"{part}/"
            below = slice(bisect_left(paths, prefix), bisect_left(paths, f"{prefix[:-1]}0"))  # 0 follows /
            shared[below] = np.maximum(shared[below], depth)
    return shared
