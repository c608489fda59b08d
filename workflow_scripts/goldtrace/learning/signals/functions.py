"""Function signals: choose the candidates among the leading files' functions, and describe each one."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from goldtrace.arms.top_k import leaders, runs
from goldtrace.index.arrays import Floats, Ints
from goldtrace.index.functions import ranked_name
from goldtrace.index.languages import split_name
from goldtrace.index.mentions import literals
from goldtrace.index.words import words
from goldtrace.learning.candidates import Candidates
from goldtrace.learning.features import BOTH, EVERY, PEERED, RANKED, SHARE, VALUE, Features, Form, Table
from goldtrace.learning.query import Query, Weights, merged, stems_in, stems_of, whole_stems
from goldtrace.learning.scoring import TermPostings, best_by
from goldtrace.learning.statistics import Changes, SnapshotStatistics, line_keys

LEADING_FILES = 12
_CANDIDATES = 100
_KEY_TERMS = 16
_LEADS = 3
_MAX_LEAD_LINES = 120
_ROUGH = {
    "lexical.prose": 0.8,
    "lexical.title": 0.4,
    "lexical.chunk": 0.4,
    "symbol.heading_prose": 0.5,
    "symbol.heading_title": 0.4,
    "symbol.heading_code": 0.5,
    "trace.frames": 2,
    "given.change": 0.6,
    "function.log_lines": 1,
}
_FILE_WEIGHT = 0.6  # of the file's score, in the rough one
_OF_A_NAME = (
    *("in_title", "in_prose", "as_code", "first_said", "whole_in_title", "whole_in_prose"),
    *("title_parts", "prose_parts", "title_weight", "prose_weight"),
)

_Signals = dict[str, tuple[np.ndarray, tuple[Form, ...]]]


class FunctionCandidates(NamedTuple):
    functions: Ints
    """Documents of the snapshot's fields of functions, the most promising first."""
    owners: Ints
    """By candidate, its file's place among the leading files."""
    chunks: Ints
    """By candidate, the chunk of it that matches best."""
    names: list[str]
    table: Table


def find_functions(
    stats: SnapshotStatistics, query: Query, found: Candidates, files: Ints, file_scores: Floats
) -> FunctionCandidates | None:
    """The candidates in `files`, which lead the ranking with these scores. None if they have no function."""
    starts = stats.function_starts
    sizes = starts[files + 1] - starts[files]
    pool, owners = runs(starts[files], sizes), np.repeat(np.arange(len(files)), sizes)
    if not len(pool):
        return None
    lines, behind = stats.snapshot.function_lines[pool], (file_scores - file_scores[0])[owners]
    chunks = _best_chunks(stats, found.chunks, files[owners], lines)
    signals, everywhere = _matches(stats, query, found, pool)
    signals |= _frames(found, files[owners], lines)
    signals["lexical.chunk"] = found.chunks[chunks], PEERED
    signals["function.log_lines"] = np.log1p(np.diff(lines)[:, 0]), EVERY
    signals["function.terms"] = stats.functions.field.lengths[pool], ("value", "peer")
    signals["function.heading_terms"] = stats.headings.field.lengths[pool], VALUE
    signals["function.place"] = (pool - starts[files][owners]) / sizes[owners], VALUE
    signals["function.in_file"] = sizes[owners], VALUE
    signals["file.behind"], signals["file.place"] = (behind, VALUE), (owners, VALUE)
    match = sum(weight * signals[name][0] / (signals[name][0].max() or 1) for name, weight in _ROUGH.items())
    signals["lexical.match"] = np.asarray(match), EVERY
    kept = leaders((match + _FILE_WEIGHT * behind).round(9), _CANDIDATES, -math.inf)

    features = Features()
    for name, (values, forms) in signals.items():
        features.add(name, values[kept], forms)
    pool, owners = pool[kept], owners[kept]
    qualified = stats.snapshot.function_names(pool)
    paths = [stats.snapshot.paths[file] for file in files[owners].tolist()]
    names = _add_names(features, query, found, paths, qualified, files[owners])
    _add_calls(features, stats, pool, names, everywhere)
    _add_siblings(features, pool, owners, qualified)
    if stats.changes:
        _add_history(features, stats.changes, found, files, owners, names)
    facts = (
        "lexical.terms",
        "trace.source_frames",
        "given.count",
        "request.wants_source",
        "request.wants_tests",
    )
    features.facts = {name: found.features.facts[name] for name in facts}
    features.add("file.is_test", stats.is_test[files[owners]], VALUE)
    every = np.ones(len(pool), bool)
    table = features.table(np.arange(len(pool)), every, every, owners)
    return FunctionCandidates(pool, owners, chunks[kept], qualified, table)


def _matches(
    stats: SnapshotStatistics, query: Query, found: Candidates, pool: Ints
) -> tuple[_Signals, Floats]:
    """How the pool's bodies and headings match, and also how every function of the snapshot does."""
    views, text = found.matched.views, found.matched.text
    title, prose, change = found.matched.key_terms
    opening, code, phrases, touched = (
        text.rarest(view, _KEY_TERMS) for view in (views.opening, views.code, views.phrases, views.touched)
    )
    quoted = stems_in(" ".join(one for one in literals(query.prose) if one.count(" ") > 1))
    message = text.rarest(merged((1, views.errors), (1, quoted)), _KEY_TERMS)
    everywhere = stats.functions.look_up(title, prose, change, opening, code, phrases, touched, message)
    body = everywhere.within(pool)
    heading = stats.headings.look_up(title, prose, change, code).within(pool)

    def share(postings: TermPostings, view: Weights) -> Floats:
        return postings.coverage(view) / (sum(w * postings.rarity(stem) for stem, w in view.items()) or 1)

    return {
        "lexical.prose": (body.bm25(prose), EVERY),
        "lexical.title": (body.bm25(title), PEERED),
        "lexical.opening": (body.bm25(opening), RANKED),
        "lexical.density": (body.density(prose), SHARE),
        "lexical.title_cover": (share(body, title), ("value", "peer")),
        "lexical.prose_cover": (share(body, prose), EVERY),
        "lexical.rare": (body.shared(prose), BOTH),
        "lexical.code": (body.bm25(code), PEERED),
        "lexical.rare_code": (body.shared(code), VALUE),
        "lexical.phrases": (body.bm25(phrases), BOTH),
        "trace.message": (share(body, message), ("value", "share", "peer")),
        "given.change": (body.bm25(change), PEERED),
        "given.touched": (body.bm25(touched), BOTH),
        "symbol.heading_prose": (heading.bm25(prose), PEERED),
        "symbol.heading_title": (heading.bm25(title), EVERY),
        "symbol.heading_code": (heading.bm25(code), SHARE),
        "symbol+given.heading_change": (heading.bm25(change), SHARE),
    }, everywhere.bm25(prose)


def _best_chunks(stats: SnapshotStatistics, scores: Floats, files: Ints, lines: Ints) -> Ints:
    """For each function, the best of the chunks that it overlaps, and of equals the first."""
    first, last = (np.searchsorted(stats.chunk_keys, line_keys(files, line), "right") - 1 for line in lines.T)
    sizes = last - first + 1
    chunks, owners = runs(first, sizes), np.repeat(np.arange(len(sizes)), sizes)
    return np.asarray(chunks[np.lexsort((-scores[chunks].round(9), owners))][np.cumsum(sizes) - sizes])


def _frames(found: Candidates, files: Ints, lines: Ints) -> _Signals:
    nearness, counts = np.zeros((2, len(files)))
    for frame, meant in found.anchors.frames:
        holds = (
            (lines[:, 0] <= frame.line) & (frame.line <= lines[:, 1]) & (files[:, None] == meant).any(axis=1)
        )
        nearness[holds & (counts == 0)] = 1 / (1 + np.count_nonzero(counts))
        counts += holds
    return {"trace.frames": (np.minimum(counts, 2), VALUE), "trace.frame_nearness": (nearness, VALUE)}


def _add_names(
    features: Features,
    query: Query,
    found: Candidates,
    paths: Sequence[str],
    qualified: Sequence[str],
    files: Ints,
) -> list[str]:
    """Add how the query speaks of each function and its class. Returns the names that they are called by."""
    views, rarity = found.matched.views, cache(found.matched.text.rarity)
    said = words(query.prose)
    counts, first = Counter(said), {word: at for at, word in reversed(list(enumerate(said)))}
    title, code = set(words(query.title)), set(query.identifiers)
    pairs = {pair for name in query.qualified for pair in pairwise(name)}
    # The line of a frame may be that of another version, but its function's name still holds.
    frames = [(frame.function, file) for frame, meant in found.anchors.frames for file in meant]
    depths = {frame: depth for depth, frame in enumerate(dict.fromkeys(frames), start=1)}

    @cache
    def mentions(name: str) -> tuple[float, ...]:
        whole, *parts = stems_of(name) or [""]
        parts = parts or [whole]
        in_title, in_prose = ([part for part in parts if part in view] for view in (views.title, views.prose))
        return (
            *(name in title, counts[name], name in code, 1 / (1 + first[name]) if name in first else 0),
            rarity(whole) * (whole in views.title),
            rarity(whole) * (views.prose.get(whole, 0) + views.phrases.get(whole, 0)),
            *(len(in_title) / len(parts), len(in_prose) / len(parts)),
            *(sum(map(rarity, in_title)), sum(map(rarity, in_prose))),
        )

    rows, names = [], []
    for path, one, file in zip(paths, qualified, files.tolist(), strict=True):
        *_, owner, own = "", *one.split(".")
        is_constructor = ranked_name(path, one) != one
        names.append(owner if is_constructor else own)
        depth = depths.get((own, file))
        rows.append(
            (
                *mentions(names[-1]),
                *mentions(owner),
                (owner, own) in pairs or (split_name(path)[1], own) in pairs,
                1 / depth if depth else 0,
                is_constructor,
                bool(owner),
                len(own) - len(own.lstrip("_")),
                len(own),
            )
        )
    signals = [f"symbol.{whose}_{what}" for whose in ("name", "class") for what in _OF_A_NAME]
    signals += ["symbol.qualified", "symbol+trace.frame_name"]
    signals += [f"function.{what}" for what in ("is_constructor", "is_method", "underscores", "name_length")]
    for signal, values in zip(signals, np.array(rows, float).T, strict=True):
        features.add(signal, values, ("value", "share", "peer") if signal.endswith("_weight") else VALUE)
    namesakes = Counter(names)
    features.add("symbol.namesakes", np.array([namesakes[name] for name in names]), VALUE)
    return names


def _add_calls(
    features: Features, stats: SnapshotStatistics, pool: Ints, names: Sequence[str], everywhere: Floats
) -> None:
    """Which candidates the leads call, and which call them.

    The leads are the functions that the query names, those that match it best, and the best matching tests.
    """
    match = features["lexical.match"] + _FILE_WEIGHT * features["file.behind"]
    match = (match - match.min() + 1).round(9)
    is_named = (features["symbol.name_as_code"] + features["symbol+trace.frame_name"]) > 0
    named, best = leaders(match * is_named, _LEADS), leaders(match, _LEADS)
    tests = leaders((everywhere * stats.is_test[stats.snapshot.function_files]).round(9), _LEADS)
    snapshot = stats.snapshot
    lines_of = cache(lambda file: snapshot.text(snapshot.paths[file]).split("\n"))

    @cache
    def words_in(function: int) -> set[str]:
        start, end = snapshot.function_lines[function].tolist()
        lines = lines_of(snapshot.function_files[function])[start - 1 : end]
        return set(words(" ".join(lines[:_MAX_LEAD_LINES])))

    def called_by(leads: Iterable[int]) -> Floats:
        weights = np.zeros(len(pool))
        for place, lead in enumerate(leads, start=1):
            weights += (pool != lead) * [name in words_in(lead) for name in names] / place
        return weights

    features.add("graph.called_by_named", called_by(pool[named].tolist()), VALUE)
    features.add("graph.called_by_best", called_by(pool[best].tolist()), VALUE)
    features.add("graph+tests.called_by_tests", called_by(tests.tolist()), VALUE)
    callees = whole_stems(names[at] for at in best.tolist())
    calls = stats.functions.look_up(callees).within(pool).coverage(callees)
    features.add("graph.calls_best", calls, VALUE)


def _add_siblings(features: Features, pool: Ints, owners: Ints, qualified: Sequence[str]) -> None:
    """Nearness to the best match of the same class, and to that of the same file."""
    match, numbers = features["lexical.match"], dict[tuple[int, str], int]()
    keys = zip(owners.tolist(), (name.rpartition(".")[0] for name in qualified), strict=True)
    classes = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
    features.add("lexical.class_best", best_by(classes, match, len(numbers))[classes], ("share", "peer"))
    features.add("function.class_candidates", np.bincount(classes)[classes], VALUE)
    # Candidates are best first, so a file's first is its best.
    present, first = np.unique(owners, return_index=True)
    features.add("function.from_best", np.abs(pool - pool[first][np.searchsorted(present, owners)]), VALUE)


def _add_history(
    features: Features, changes: Changes, found: Candidates, files: Ints, owners: Ints, names: Sequence[str]
) -> None:
    """The past changes of a function's file whose messages name the function."""
    postings = changes.messages.field.postings([(stems_of(name) or [""])[0] for name in names])
    touched = np.zeros((len(files), changes.by_file.width), bool)
    for place, file in enumerate(files.tolist()):
        start, end = changes.by_file.indptr[file : file + 2]
        touched[place, changes.by_file.indices[start:end]] = True
    weights = touched[owners[postings.term], postings.document] * changes.shares[postings.document]
    similar = found.messages / (found.messages.max(initial=0) or 1)
    for name, by_change in (
        ("named", None),
        ("named_lately", changes.freshness),
        ("named_similar", similar**2),
    ):
        scale = 1 if by_change is None else by_change[postings.document]
        features.add(
            f"history.{name}", np.bincount(postings.term, weights * scale, len(names)), ("value", "peer")
        )
    features.add("history.name_frequency", postings.frequency, VALUE)
