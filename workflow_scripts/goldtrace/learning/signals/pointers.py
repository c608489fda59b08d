"""Mention signals: files that the query names by path, module, stack frame or a name that they define."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from goldtrace.index.arrays import Floats
from goldtrace.index.words import words
from goldtrace.learning.anchors import Anchors
from goldtrace.learning.features import BOTH, EVERY, VALUE, Features
from goldtrace.learning.query import Query, whole_stems
from goldtrace.learning.scoring import TermPostings
from goldtrace.learning.statistics import SnapshotStatistics

_MAX_NAMES = 300


def add_pointers(
    features: Features, stats: SnapshotStatistics, query: Query, anchors: Anchors, text: TermPostings
) -> None:
    features.add("path.named", anchors.named(query.mentions), VALUE)
    features.add("path.named_in_title", anchors.named(query.title_mentions), VALUE)
    features.add("path.folder_named", anchors.named_folders, VALUE)
    modules = np.zeros(stats.size)
    for pair in dict.fromkeys(pair for name in query.qualified for pair in pairwise(name)):
        if len(files := stats.modules.files("/".join(pair))):
            modules[files] = 1 / len(files)
    features.add("path.module_named", modules, VALUE)
    features.facts["path.sources_named"] = float((features["path.named"] * stats.is_source).sum())
    _add_frames(features, stats, query, anchors)

    code, title = query.identifiers, words(query.title)
    features.add("symbol.defines_code", defined_in(stats, code), EVERY)
    features.add("symbol.defines_title_code", defined_in(stats, [w for w in title if w in code]), BOTH)
    features.add("symbol.defines_title", defined_in(stats, title, text), EVERY)
    features.add("symbol.defines_prose", defined_in(stats, words(query.prose), text), EVERY)
    features.add("symbol.defines_pair", _pairs_defined(stats, query), VALUE)
    features.add("symbol+given.defines_change", defined_in(stats, words(query.changed), text), EVERY)
    features.add("symbol+given.defines_focus", defined_in(stats, words(anchors.focus)), EVERY)
    features.add("symbol+trace.defines_missing", defined_in(stats, words(query.missing)), VALUE)
    features.add("symbol+trace.defines_owner", defined_in(stats, words(" ".join(query.trace.owners))), VALUE)
    functions = [frame.function for frame in query.trace.frames]
    features.add("symbol+trace.defines_frame", defined_in(stats, functions), VALUE)


def defined_in(stats: SnapshotStatistics, names: Iterable[str], text: TermPostings | None = None) -> Floats:
    """Each name's weight, divided among the files that define it. With `text`, rare names weigh more."""
    counts = dict(Counter(names).most_common(_MAX_NAMES))
    field = stats.snapshot.field("defines")
    postings = field.postings(list(counts))
    weights = np.sqrt(np.fromiter(counts.values(), float, len(counts))) / np.maximum(postings.frequency, 1)
    if text:
        for at, name in enumerate(counts):
            weights[at] *= sum(map(text.rarity, whole_stems([name]))) if postings.frequency[at] else 0
    return field.total(postings, weights[postings.term])


def _pairs_defined(stats: SnapshotStatistics, query: Query) -> Floats:
    """Files that define both halves of `Type.method`."""
    both, field = np.zeros(stats.size), stats.snapshot.field("defines")
    pairs = list(dict.fromkeys(pair for name in query.qualified for pair in pairwise(name)))[:_MAX_NAMES]
    postings = field.postings([name for pair in pairs for name in pair])
    keys, counts = np.unique(postings.term // 2 * stats.size + postings.document, return_counts=True)
    pair, files = np.divmod(keys[counts == 2], stats.size)
    np.add.at(both, files, 1 / np.bincount(pair)[pair])
    return both


def _add_frames(features: Features, stats: SnapshotStatistics, query: Query, anchors: Anchors) -> None:
    nearness, counts, seen = np.zeros(stats.size), np.zeros(stats.size), 0
    for _, files in anchors.frames:
        if not counts[files].any():
            nearness[files] = 1 / (1 + seen) / len(files)
            seen += bool(stats.is_source[files].any())
        counts[files] += 1 / len(files)
    features.add("trace.frame_nearness", nearness, VALUE)
    features.add("trace.frames", counts, BOTH)
    features.facts["trace.source_frames"] = seen
    features.facts["trace.is_test_output"] = query.is_test_output
    features.facts["trace.missing_names"] = len(query.trace.missing)
