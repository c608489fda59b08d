"""Files next to the anchors, or to the best matches: in the folder tree, the code graph and the tests."""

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


def add_neighbours(sheet: Features, survey: SnapshotStatistics, anchors: Anchors, chunks: Floats) -> Floats:
    """Returns the leads: the few source files and tests that match best, with weights."""
    match = sheet.blend(_MATCH, survey.is_source | survey.is_test)
    sheet.add("lexical.match", match, EVERY)
    sources, tests = (
        sharpened(match * role, _LEADS, _LEAD_POWER) for role in (survey.is_source, survey.is_test)
    )
    for relation in ("imports", "imported", "refers", "referred"):
        sheet.add(f"graph+given.{relation}", _step(survey, relation, anchors.weights), EVERY)
        sheet.add(f"graph.lead_{relation}", _step(survey, relation, sources))
    sheet.add("graph+tests.lead_imports", _step(survey, "imports", tests))
    sheet.add("graph+tests.lead_refers", _step(survey, "refers", tests), RANKED)
    sheet.add("symbol+tests.lead_calls", defined_in(survey, _example_words(survey, tests, chunks)), RANKED)

    paired = spread(survey.edges["tests"], anchors.weights)
    sheet.add("tests+given.paired", paired, BOTH)
    sheet.add("tests.lead_paired", spread(survey.edges["tests"], sources + tests), BOTH)
    paired_match = gather(survey.edges["tests"], match)
    sheet.add("tests.paired_match", paired_match / np.maximum(survey.degrees["tests"], 1))
    users = sharpened(sheet["graph+given.referred"] + sheet["graph+given.imported"], _LEADS, 1)
    sheet.add("graph+tests+given.users_paired", spread(survey.edges["tests"], users))
    sheet.add("graph+tests+given.paired_refers", _step(survey, "refers", paired))
    siblings = survey.folders.among(*anchors.folders)
    near = spread(survey.edges["tests"], siblings / np.sqrt(survey.folders.sizes))
    sheet.add("tests+given.folder_paired", survey.folders.total(near) / np.sqrt(survey.folders.sizes), BOTH)
    sheet.facts["tests+given.has_pair"] = float(paired.max(initial=0))

    sheet.add("path.folder_best", survey.folders.best(match))
    sheet.add("path.folder_leads", survey.folders.total(sources + tests))
    sheet.add("path+given.same_folder", siblings, VALUE)
    above = {
        folder.rsplit("/", up)[0] for folder in anchors.folders for up in range(1, folder.count("/") + 1)
    }
    sheet.add("path+given.folder_above", survey.folders.among(*above), VALUE)
    sheet.add("path+given.nearness", _nearness(survey, anchors), RANKED)
    for name, labels in (("stem", survey.stems), ("language", survey.languages)):
        sheet.add(f"path+given.same_{name}", labels.best(anchors.weights), VALUE)
    sheet.add("path.lead_language", survey.languages.total(sources))
    return np.asarray(sources + tests)


def _step(survey: SnapshotStatistics, relation: str, weights: Floats) -> Floats:
    """A file with many edges passes less along each."""
    return spread(survey.edges[relation], weights / np.sqrt(1 + survey.degrees[relation]))


def _example_words(survey: SnapshotStatistics, tests: Floats, chunks: Floats) -> list[str]:
    """The words of the tests' chunks that read most like the query."""
    found: list[str] = []
    for file in leaders(tests, _EXAMPLES):
        start, end = survey.chunk_starts[file:][:2]
        if end > start:
            first, last = survey.snapshot.chunk_lines[start + chunks[start:end].argmax()]
            lines = survey.snapshot.text(survey.snapshot.paths[file]).split("\n", last)
            found += dict.fromkeys(words(" ".join(lines[first - 1 : last])))
    return found


def _nearness(survey: SnapshotStatistics, anchors: Anchors) -> Floats:
    """One more than the number of folders that a file's path shares with an anchor's, from the root."""
    shared, paths = np.full(survey.size, float(bool(anchors.paths))), survey.snapshot.paths
    for folder in filter(None, anchors.folders):
        prefix = ""
        for depth, part in enumerate(folder.split("/"), start=2):
            prefix += f"{part}/"
            below = slice(bisect_left(paths, prefix), bisect_left(paths, f"{prefix[:-1]}0"))  # 0 follows /
            shared[below] = np.maximum(shared[below], depth)
    return shared
