"""Files that the query points at outright: by path, module, stack frame or a name that they define."""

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
    sheet: Features, survey: SnapshotStatistics, query: Query, anchors: Anchors, text: TermPostings
) -> None:
    sheet.add("path.named", anchors.named(query.mentions), VALUE)
    sheet.add("path.named_in_title", anchors.named(query.title_mentions), VALUE)
    sheet.add("path.folder_named", anchors.named_folders, VALUE)
    modules = np.zeros(survey.size)
    for pair in dict.fromkeys(pair for name in query.qualified for pair in pairwise(name)):
        if len(files := survey.modules.files("/".join(pair))):
            modules[files] = 1 / len(files)
    sheet.add("path.module_named", modules, VALUE)
    sheet.facts["path.sources_named"] = float((sheet["path.named"] * survey.is_source).sum())
    _add_frames(sheet, survey, query, anchors)

    code, title = query.identifiers, words(query.title)
    sheet.add("symbol.defines_code", defined_in(survey, code), EVERY)
    sheet.add("symbol.defines_title_code", defined_in(survey, [w for w in title if w in code]), BOTH)
    sheet.add("symbol.defines_title", defined_in(survey, title, text), EVERY)
    sheet.add("symbol.defines_prose", defined_in(survey, words(query.prose), text), EVERY)
    sheet.add("symbol.defines_pair", _pairs_defined(survey, query), VALUE)
    sheet.add("symbol+given.defines_change", defined_in(survey, words(query.changed), text), EVERY)
    sheet.add("symbol+given.defines_focus", defined_in(survey, words(anchors.focus)), EVERY)
    sheet.add("symbol+trace.defines_missing", defined_in(survey, words(query.missing)), VALUE)
    sheet.add("symbol+trace.defines_owner", defined_in(survey, words(" ".join(query.trace.owners))), VALUE)
    functions = [frame.function for frame in query.trace.frames]
    sheet.add("symbol+trace.defines_frame", defined_in(survey, functions), VALUE)


def defined_in(survey: SnapshotStatistics, names: Iterable[str], text: TermPostings | None = None) -> Floats:
    """Each name's weight, divided among the files that define it. With `text`, rare names weigh more."""
    counts = dict(Counter(names).most_common(_MAX_NAMES))
    field = survey.snapshot.field("defines")
    postings = field.postings(list(counts))
    weights = np.sqrt(np.fromiter(counts.values(), float, len(counts))) / np.maximum(postings.frequency, 1)
    if text:
        for at, name in enumerate(counts):
            weights[at] *= sum(map(text.rarity, whole_stems([name]))) if postings.frequency[at] else 0
    return field.total(postings, weights[postings.term])


def _pairs_defined(survey: SnapshotStatistics, query: Query) -> Floats:
    """Files that define both halves of `Type.method`."""
    both, field = np.zeros(survey.size), survey.snapshot.field("defines")
    pairs = list(dict.fromkeys(pair for name in query.qualified for pair in pairwise(name)))[:_MAX_NAMES]
    postings = field.postings([name for pair in pairs for name in pair])
    keys, counts = np.unique(postings.term // 2 * survey.size + postings.document, return_counts=True)
    pair, files = np.divmod(keys[counts == 2], survey.size)
    np.add.at(both, files, 1 / np.bincount(pair)[pair])
    return both


def _add_frames(sheet: Features, survey: SnapshotStatistics, query: Query, anchors: Anchors) -> None:
    nearness, counts, seen = np.zeros(survey.size), np.zeros(survey.size), 0
    for _, files in anchors.frames:
        if not counts[files].any():
            nearness[files] = 1 / (1 + seen) / len(files)
            seen += bool(survey.is_source[files].any())
        counts[files] += 1 / len(files)
    sheet.add("trace.frame_nearness", nearness, VALUE)
    sheet.add("trace.frames", counts, BOTH)
    sheet.facts["trace.source_frames"] = seen
    sheet.facts["trace.is_test_output"] = query.is_test_output
    sheet.facts["trace.missing_names"] = len(query.trace.missing)
