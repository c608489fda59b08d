"""Everyday search: the learned ranking, with an exact name first, and with docs and config where they fit.

The model was trained on changes to source and tests. So other roles are scored by their match alone, and
join its ranking as high as the wording of the query suggests.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goldtrace.arms.protocol import Hit, Ranking, Request
from goldtrace.arms.search import SearchWant, ranker_want
from goldtrace.arms.top_k import leaders
from goldtrace.index.arrays import Floats
from goldtrace.index.roles import Role
from goldtrace.index.words import words
from goldtrace.learning.candidates import Candidates
from goldtrace.learning.model import Model
from goldtrace.learning.names import definitions_of, name_in
from goldtrace.learning.prediction import SPANS, Prediction, answer
from goldtrace.learning.query import Query
from goldtrace.learning.scoring import spread
from goldtrace.learning.spans import chunk_spans
from goldtrace.learning.statistics import SnapshotStatistics

_OF_THE_QUERY = (
    *("lexical.prose", "lexical.phrases", "path.prose", "path.name_code", "symbol.defines_title"),
    *("path.named", "path.folder_named", "path.module_named", "trace.frames", "trace.missing_text"),
)
_OF_A_GIVEN_FILE = (
    *("given.change_text", "given.name_text", "given.touched_text", "given.defined_text"),
    *("path+given.name", "path+given.name_change", "symbol+given.defines_focus", "tests+given.paired"),
    *(f"graph+given.{relation}" for relation in ("imports", "imported", "refers", "referred")),
)

_MATCH = {
    "lexical.title_cover": 1,
    "lexical.title_chunk": 1,
    "lexical.chunk": 0.5,
    "lexical.title_density": 0.5,
    "path.title": 0.4,
    "path.name_title": 0.6,
    "lexical.phrases": 0.4,
    "symbol.title_name": 0.5,
    "path.named": 2,
}
# What a file's match counts for against that of the model's leading files.
_USUAL: dict[Role, float] = {"docs": 0.7, "config": 0.65, "test": 0.65, "example": 0.6, "changelog": 0.4}
_ONLY: dict[str, dict[Role, float]] = {"docs": {"docs": 1, "changelog": 0.6}, "config": {"config": 1}}
_CUES: Sequence[tuple[str, dict[Role, float]]] = (
    (
        r"how (?:do|can|should|would) (?:i|we|you)|^how to|getting started|quick ?start|tutorial|guide|faq"
        r"|documentation|documented|docs|readme|contribut\w+|licen[cs]e",
        {"docs": 1.5, "example": 1.0},
    ),
    (r"examples?|samples?|demo|usage", {"example": 1.2, "docs": 1.1}),
    (r"change ?log|release notes|what changed|what's new", {"changelog": 1.5}),
    (
        r"configured|config(?:uration)? file|ci|github actions|docker\w*|pinned|linters?|lint rules"
        r"|(?:minimum|required|supported) (?:\w+ )?versions?|(?:which|what) (?:\w+ )?versions?",
        {"config": 1.5},
    ),
    (
        r"config(?:uration)?|settings?|options|rules|features|dependenc(?:y|ies)|build|workflow",
        {"config": 1.0},
    ),
)
_FOR_TESTS = re.compile(
    r"^(?:unit |integration )?tests? (?:for|of|that)\b|^(?:which|what) tests?\b|\btested\W*$", re.I
)
_IGNORE_FILES = (".gitignore", ".dockerignore", ".npmignore")  # they name every tool, and set up none
_IN_A_REPORT = 0.6  # an issue or a trace quotes docs and settings, but is about code
_MAX_QUESTION_WORDS = 30
_LEADS, _REORDERED = 3, 20
_STEP = 0.85  # what is left of a file's worth with each place in its own ranking


class Searched(NamedTuple):
    ranking: Ranking
    prediction: Prediction
    """The model's own, for the reasons of the files that it ranked."""
    exact: dict[str, str]
    """By path of the files that are the very thing asked for, why."""


def search(
    model: Model, stats: SnapshotStatistics, request: Request, want: SearchWant, most_spans: int = SPANS
) -> Searched:
    """Rank the files that match a request. `want` takes the place of the request's."""
    if want == "any" and not request.given and _FOR_TESTS.search(request.title):
        want = "tests"
    query = Query(replace(request, want=ranker_want(want)))
    prediction = answer(
        model,
        stats,
        query,
        max(request.limit, _REORDERED * (want == "any")),
        most_spans,
        partial(matching, query),
    )
    ranking, found = prediction.ranking, prediction.found
    hits = list(ranking.hits)
    if want in _ONLY:
        match = _match(stats, query, found, stats.roles.among(*_ONLY[want]))
        hits = [hit for _, hit in _others(stats, found, match, _ONLY[want], request.limit)]
    elif want == "any":
        hits = _merged(stats, query, found, hits, request.limit)
    is_bare = not (request.body or request.diff or request.given)
    exact = _exact(stats, request.title, found, ranking.hits, want) if is_bare else {}
    first = {path: hit for path, (hit, _) in exact.items()}
    hits = [*first.values(), *(hit for hit in hits if hit.path not in first)][: request.limit]
    if [hit.path for hit in hits] != [hit.path for hit in ranking.hits[: len(hits)]] or first:
        hits = _rescored(hits, ranking.hits)
    places = () if first else ranking.places
    reasons = {path: reason for path, (_, reason) in exact.items()}
    return Searched(replace(ranking, hits=hits, abstain=False, places=places), prediction, reasons)


def matching(query: Query, stats: SnapshotStatistics, found: Candidates) -> NDArray[np.bool_]:
    """A mask of files that share a word with the request, are named in it, or are tied to a given file."""
    features = found.features
    matches: NDArray[np.bool_] = np.any(
        [features[name] > 0 for name in _OF_THE_QUERY + _OF_A_GIVEN_FILE], axis=0
    )
    if not matches.any():  # the ranker leaves numbers out, but a search may be for one, like 404
        numbers = dict.fromkeys(filter(str.isdigit, words(query.prose)), 1.0)
        matches = stats.text.look_up(numbers).coverage(numbers) > 0
    # The tests of a matching source file, if tests are wanted, and the other way round.
    matches |= (features["tests.lead_paired"] > 0) & features["file.is_wanted"].astype(bool)
    if stats.changes:
        shared = spread(stats.changes.by_file, found.anchors.weights)
        shared[-1:] = 0  # to have come with the first commit is no tie
        matches |= spread(stats.changes.files, shared) > 0
        if not matches.any():  # the words may still be in a commit's message
            matches = features["history.most_similar"] > 0
    return matches


def _match(stats: SnapshotStatistics, query: Query, found: Candidates, among: NDArray[np.bool_]) -> Floats:
    """How well each file matches, whatever its role."""
    match = found.features.blend(_MATCH, among) + 1e-6
    return np.asarray(match * matching(query, stats, found) * (found.rough_score > 0)).round(9)


def _others(
    stats: SnapshotStatistics, found: Candidates, match: Floats, weights: Mapping[Role, float], limit: int
) -> list[tuple[float, Hit]]:
    """The best files of the roles that have a weight, each with its worth."""
    worth = np.asarray(sum(weight * stats.roles.among(role) for role, weight in weights.items()) * match)
    files = leaders(worth * ~stats.names.among(*_IGNORE_FILES), limit)
    spans = chunk_spans(stats, found, files, SPANS)
    return [
        (worth[file] * _STEP**place, Hit(stats.snapshot.paths[file], None, own))
        for place, (file, own) in enumerate(zip(files.tolist(), spans, strict=True))
    ]


def _merged(
    stats: SnapshotStatistics, query: Query, found: Candidates, hits: Sequence[Hit], limit: int
) -> list[Hit]:
    weights, match = dict(_USUAL), _match(stats, query, found, np.ones(stats.size, bool))
    if query.body.strip() or query.given or len(words(query.title)) > _MAX_QUESTION_WORDS:
        weights = {role: weight * _IN_A_REPORT for role, weight in weights.items()}
    else:
        for cue, raised in _CUES:
            if re.search(rf"\b(?:{cue})\b", query.title, re.IGNORECASE):
                weights |= {role: max(weight, weights[role]) for role, weight in raised.items()}
        # The model favours files that often change. A question is about what a file is, and is called.
        lift = match / (match.max() or 1) + np.minimum(found.features["path.name_in_title"], 1)
        lifted = sorted(
            hits[:_REORDERED], key=lambda hit: -((hit.score or 0) + lift[stats.snapshot.place(hit.path)])
        )
        hits = [*lifted, *hits[_REORDERED:]]
    code = [hit for hit in hits if stats.role(hit.path) not in weights]
    lead = max((match[stats.snapshot.place(hit.path)] for hit in code[:_LEADS]), default=0.0)
    # A file of another role that the model itself ranks high keeps that place.
    worths = [(lead * _STEP**place, hit) for place, hit in enumerate(hits)]
    best: dict[str, Hit] = {}
    for _, hit in sorted(worths + _others(stats, found, match, weights, limit), key=lambda pair: -pair[0]):
        best.setdefault(hit.path, hit)
    return list(best.values())


def _exact(
    stats: SnapshotStatistics, text: str, found: Candidates, hits: Sequence[Hit], want: SearchWant
) -> dict[str, tuple[Hit, str]]:
    """The files that the query is the name of, or else those that define the name that it is."""
    paths, text = stats.snapshot.paths, text.strip().removeprefix("./")
    # A lone word in lower case is likelier meant as a word than as the script of that name.
    is_file_name = not (text.isalpha() and text.islower())
    if files := sorted(found.anchors.meant_by(text), key=lambda at: paths[at].count("/")) * is_file_name:
        return {
            paths[file]: (Hit(paths[file], None, [(1, _first_lines(stats, file))]), "has this name")
            for file in files
        }
    if want in _ONLY or not (name := name_in(text)):
        return {}
    scores = {at: hit.score or 0.0 for hit in hits if (at := stats.snapshot.place(hit.path)) is not None}
    named = definitions_of(stats, name, found.rough_score, scores, "test" if want == "tests" else "source")
    # Whoever wants the tests of a name is not asking where it is defined.
    named = [one for one in named if want != "tests" or stats.is_test[one.file]]
    return {paths[file]: (Hit(paths[file], None, [span]), "defines this name") for file, span in named}


def _first_lines(stats: SnapshotStatistics, file: int) -> int:
    """Where a file's first chunk ends."""
    own = stats.snapshot.chunk_lines[stats.chunk_starts[file] : stats.chunk_starts[file + 1]]
    return int(own[0, 1]) if len(own) else 1


def _rescored(hits: Sequence[Hit], ranked: Sequence[Hit]) -> list[Hit]:
    """The hits with falling scores: each has that of the file which the model put in its place."""
    rescored, score = [], np.inf if ranked else 1.0
    for place, hit in enumerate(hits):
        score = min(ranked[place].score or 0.0, score - 1e-6) if place < len(ranked) else score - 1
        rescored.append(hit._replace(score=round(score, 9)))
    return rescored
