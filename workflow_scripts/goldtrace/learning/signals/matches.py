"""Text signals: how each view of the query matches a file's text, chunks, path and definitions."""

from typing import NamedTuple

import numpy as np

from goldtrace.index.arrays import Floats
from goldtrace.index.languages import split_name
from goldtrace.index.words import words
from goldtrace.learning.anchors import Anchors
from goldtrace.learning.features import BOTH, EVERY, PEERED, RANKED, SHARE, VALUE, Features
from goldtrace.learning.query import Query, Weights, merged, phrases, stems_in, whole_stems
from goldtrace.learning.scoring import TermPostings, best_by
from goldtrace.learning.statistics import SnapshotStatistics

_KEY_TERMS = 32  # chunks and definitions are many, so only a view's most telling terms are looked up in them
_NO_NAME = ("test", "spec")


class Views(NamedTuple):
    """The query's stems, weighed in several ways."""

    title: Weights
    prose: Weights
    opening: Weights
    errors: Weights
    code: Weights
    phrases: Weights
    change: Weights
    anchor: Weights
    touched: Weights
    missing: Weights


class Matched(NamedTuple):
    views: Views
    text: TermPostings
    chunks: Floats
    """By chunk, its match with all that the query says."""
    key_terms: tuple[Weights, Weights, Weights]
    """The most telling terms of the title, the prose and the change."""


def add_matches(features: Features, stats: SnapshotStatistics, query: Query, anchors: Anchors) -> Matched:
    views = _views(query, anchors)
    changed_names = whole_stems(words(query.changed))
    removed = whole_stems(words_only_in(query.change.removed, query.change.added))
    added = whole_stems(words_only_in(query.change.added, query.change.removed))
    defined = whole_stems(anchors.defined[:60])
    text = stats.text.look_up(*views, changed_names, defined)
    features.add("lexical.prose", text.bm25(views.prose), PEERED)
    features.add("lexical.title", text.bm25(views.title), RANKED)
    features.add("lexical.opening", text.bm25(views.opening))
    features.add("lexical.prose_density", text.density(views.prose), RANKED)
    features.add("lexical.title_density", text.density(views.title), RANKED)
    features.add("lexical.code_density", text.density(views.code), BOTH)
    features.add("given.name_density", text.density(views.anchor))
    ceiling = sum(weight * text.rarity(stem) for stem, weight in views.title.items())
    features.add("lexical.title_cover", text.coverage(views.title) / (ceiling or 1), BOTH)
    features.add("lexical.prose_cover", text.coverage(views.prose))
    features.add("lexical.rare", text.shared(views.prose), BOTH)
    features.add("lexical.code", text.bm25(views.code), RANKED)
    features.add(
        "lexical.title_code", text.bm25({s: w for s, w in views.code.items() if s in views.title}), BOTH
    )
    features.add("lexical.phrases", text.bm25(views.phrases), BOTH)
    features.add("given.change_text", text.bm25(views.change), PEERED)
    features.add("given.change_rare", text.shared(changed_names), BOTH)
    features.add("given.removed_rare", text.shared(removed), VALUE)
    features.add("given.added_rare", text.shared(added), VALUE)
    features.add("given.name_text", text.bm25(views.anchor))
    features.add("given.touched_text", text.bm25(views.touched), EVERY)
    features.add("given.defined_text", text.shared(defined), EVERY)
    features.add("trace.missing_text", text.bm25(views.missing))
    features.facts["lexical.terms"] = len(views.prose)
    features.facts["lexical.title_weight"] = ceiling
    features.facts["lexical.unknown_code"] = sum(not text.rarity(s) for s in views.code) / (
        len(views.code) or 1
    )

    title, prose, change = (
        text.rarest(view, _KEY_TERMS) for view in (views.title, views.prose, views.change)
    )
    chunks = _add_chunks(features, stats, title, prose, change, text.rarest(views.errors, _KEY_TERMS // 4))
    _add_names(features, stats, views, title, prose, change)
    _add_paths(features, stats, views, anchors)
    return Matched(views, text, chunks, (title, prose, change))


def words_only_in(text: str, other: str) -> list[str]:
    """The words of `text` that `other` lacks."""
    known = set(words(other))
    return [word for word in words(text) if word not in known]


def _views(query: Query, anchors: Anchors) -> Views:
    title = stems_in(query.title)
    names = stems_in(" ".join(split_name(path)[1] for path in anchors.paths))
    return Views(
        title=title,
        prose=merged((1, title), (1, stems_in(query.prose))),
        opening=merged((1, title), (1, stems_in(query.opening))),
        errors=stems_in(query.errors),
        code=whole_stems(query.identifiers),
        phrases=phrases(query.prose),
        change=merged((1, stems_in(query.changed)), (0.3, stems_in(query.change.near))),
        anchor={stem: weight for stem, weight in names.items() if stem not in _NO_NAME},
        touched=whole_stems(found.name for found in anchors.touched),
        missing=stems_in(query.missing),
    )


def _add_chunks(
    features: Features,
    stats: SnapshotStatistics,
    title: Weights,
    prose: Weights,
    change: Weights,
    errors: Weights,
) -> Floats:
    found, owners = stats.chunks.look_up(title, prose, change, errors), stats.snapshot.chunk_files
    by_prose, by_change = found.bm25(prose), found.bm25(change)
    features.add("lexical.chunk", best_by(owners, by_prose, stats.size), PEERED)
    features.add("lexical.title_chunk", best_by(owners, found.bm25(title), stats.size), RANKED)
    features.add("given.change_chunk", best_by(owners, by_change, stats.size), RANKED)
    features.add("trace.error_chunk", best_by(owners, found.coverage(errors), stats.size), BOTH)
    strong = np.flatnonzero(by_prose > by_prose.max(initial=0) / 3)
    features.add("lexical.chunk_mass", np.bincount(owners[strong], by_prose[strong] ** 4, stats.size), RANKED)
    return np.asarray(by_prose + by_change / 2)


def _add_names(
    features: Features,
    stats: SnapshotStatistics,
    views: Views,
    title: Weights,
    prose: Weights,
    change: Weights,
) -> None:
    symbols = stats.symbols.look_up(
        title, prose, change, views.code, views.phrases, views.touched, views.anchor
    )
    features.add("symbol.prose", symbols.bm25(prose), RANKED)
    features.add("symbol.title", symbols.bm25(title), RANKED)
    features.add("symbol.title_density", symbols.density(title))
    features.add("symbol.code", symbols.shared(views.code), BOTH)
    features.add("symbol.phrases", symbols.shared(views.phrases), BOTH)
    features.add("symbol+given.change", symbols.bm25(change))
    features.add("symbol+given.touched", symbols.shared(views.touched), BOTH)
    features.add("symbol+given.name", symbols.bm25(views.anchor))
    names, owners = stats.definitions.look_up(title, prose, views.missing), stats.snapshot.definition_files
    for signal, view, forms in (
        ("symbol.title_name", title, EVERY),
        ("symbol.prose_name", prose, RANKED),
        ("symbol+trace.missing_name", views.missing, SHARE),
    ):
        features.add(signal, best_by(owners, names.bm25(view), stats.size), forms)


def _add_paths(features: Features, stats: SnapshotStatistics, views: Views, anchors: Anchors) -> None:
    places = stems_in(" ".join(anchors.paths))
    wanted = (views.title, views.prose, views.code, views.phrases, views.change, views.anchor)
    path, name = stats.path.look_up(*wanted[:2], places), stats.name.look_up(*wanted)
    features.add("path.prose", path.bm25(views.prose), PEERED)
    features.add("path.title", path.bm25(views.title), EVERY)
    features.add("path.name_prose", name.bm25(views.prose), RANKED)
    features.add("path.name_title", name.bm25(views.title), BOTH)
    features.add("path.name_code", name.shared(merged((1, views.code), (1, views.phrases))), VALUE)
    features.add("path+given.path", path.bm25(places), PEERED)
    features.add("path+given.rare_path", path.shared(places), RANKED)
    features.add("path+given.name", name.bm25(views.anchor), EVERY)
    features.add("path+given.name_change", name.bm25(views.change))
    lengths = np.maximum(stats.name.field.lengths, 1)
    features.add("path.name_in_title", name.matched(views.title) / lengths, VALUE)
    features.add("path.name_in_prose", name.matched(views.prose) / lengths, VALUE)
    features.add("path+given.name_in_name", name.matched(views.anchor) / lengths, VALUE)
