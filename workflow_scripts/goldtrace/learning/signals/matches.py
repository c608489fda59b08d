"""How each view of the query matches a file's text, chunks, path and definitions."""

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


def add_matches(sheet: Features, survey: SnapshotStatistics, query: Query, anchors: Anchors) -> Matched:
    views = _views(query, anchors)
    changed_names = whole_stems(words(query.changed))
    removed = whole_stems(set_apart(query.change.removed, query.change.added))
    added = whole_stems(set_apart(query.change.added, query.change.removed))
    defined = whole_stems(anchors.defined[:60])
    text = survey.text.look_up(*views, changed_names, defined)
    sheet.add("lexical.prose", text.bm25(views.prose), PEERED)
    sheet.add("lexical.title", text.bm25(views.title), RANKED)
    sheet.add("lexical.opening", text.bm25(views.opening))
    sheet.add("lexical.prose_density", text.density(views.prose), RANKED)
    sheet.add("lexical.title_density", text.density(views.title), RANKED)
    sheet.add("lexical.code_density", text.density(views.code), BOTH)
    sheet.add("given.name_density", text.density(views.anchor))
    ceiling = sum(weight * text.rarity(stem) for stem, weight in views.title.items())
    sheet.add("lexical.title_cover", text.coverage(views.title) / (ceiling or 1), BOTH)
    sheet.add("lexical.prose_cover", text.coverage(views.prose))
    sheet.add("lexical.rare", text.shared(views.prose), BOTH)
    sheet.add("lexical.code", text.bm25(views.code), RANKED)
    sheet.add(
        "lexical.title_code", text.bm25({s: w for s, w in views.code.items() if s in views.title}), BOTH
    )
    sheet.add("lexical.phrases", text.bm25(views.phrases), BOTH)
    sheet.add("given.change_text", text.bm25(views.change), PEERED)
    sheet.add("given.change_rare", text.shared(changed_names), BOTH)
    sheet.add("given.removed_rare", text.shared(removed), VALUE)
    sheet.add("given.added_rare", text.shared(added), VALUE)
    sheet.add("given.name_text", text.bm25(views.anchor))
    sheet.add("given.touched_text", text.bm25(views.touched), EVERY)
    sheet.add("given.defined_text", text.shared(defined), EVERY)
    sheet.add("trace.missing_text", text.bm25(views.missing))
    sheet.facts["lexical.terms"] = len(views.prose)
    sheet.facts["lexical.title_weight"] = ceiling
    sheet.facts["lexical.unknown_code"] = sum(not text.rarity(s) for s in views.code) / (len(views.code) or 1)

    title, prose, change = (
        text.rarest(view, _KEY_TERMS) for view in (views.title, views.prose, views.change)
    )
    chunks = _add_chunks(sheet, survey, title, prose, change, text.rarest(views.errors, _KEY_TERMS // 4))
    _add_names(sheet, survey, views, title, prose, change)
    _add_paths(sheet, survey, views, anchors)
    return Matched(views, text, chunks)


def set_apart(text: str, other: str) -> list[str]:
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
    sheet: Features,
    survey: SnapshotStatistics,
    title: Weights,
    prose: Weights,
    change: Weights,
    errors: Weights,
) -> Floats:
    found, owners = survey.chunks.look_up(title, prose, change, errors), survey.snapshot.chunk_files
    by_prose, by_change = found.bm25(prose), found.bm25(change)
    sheet.add("lexical.chunk", best_by(owners, by_prose, survey.size), PEERED)
    sheet.add("lexical.title_chunk", best_by(owners, found.bm25(title), survey.size), RANKED)
    sheet.add("given.change_chunk", best_by(owners, by_change, survey.size), RANKED)
    sheet.add("trace.error_chunk", best_by(owners, found.coverage(errors), survey.size), BOTH)
    strong = np.flatnonzero(by_prose > by_prose.max(initial=0) / 3)
    sheet.add("lexical.chunk_mass", np.bincount(owners[strong], by_prose[strong] ** 4, survey.size), RANKED)
    return np.asarray(by_prose + by_change / 2)


def _add_names(
    sheet: Features, survey: SnapshotStatistics, views: Views, title: Weights, prose: Weights, change: Weights
) -> None:
    symbols = survey.symbols.look_up(
        title, prose, change, views.code, views.phrases, views.touched, views.anchor
    )
    sheet.add("symbol.prose", symbols.bm25(prose), RANKED)
    sheet.add("symbol.title", symbols.bm25(title), RANKED)
    sheet.add("symbol.title_density", symbols.density(title))
    sheet.add("symbol.code", symbols.shared(views.code), BOTH)
    sheet.add("symbol.phrases", symbols.shared(views.phrases), BOTH)
    sheet.add("symbol+given.change", symbols.bm25(change))
    sheet.add("symbol+given.touched", symbols.shared(views.touched), BOTH)
    sheet.add("symbol+given.name", symbols.bm25(views.anchor))
    names, owners = survey.definitions.look_up(title, prose, views.missing), survey.snapshot.definition_files
    for signal, view, forms in (
        ("symbol.title_name", title, EVERY),
        ("symbol.prose_name", prose, RANKED),
        ("symbol+trace.missing_name", views.missing, SHARE),
    ):
        sheet.add(signal, best_by(owners, names.bm25(view), survey.size), forms)


def _add_paths(sheet: Features, survey: SnapshotStatistics, views: Views, anchors: Anchors) -> None:
    places = stems_in(" ".join(anchors.paths))
    wanted = (views.title, views.prose, views.code, views.phrases, views.change, views.anchor)
    path, name = survey.path.look_up(*wanted[:2], places), survey.name.look_up(*wanted)
    sheet.add("path.prose", path.bm25(views.prose), PEERED)
    sheet.add("path.title", path.bm25(views.title), EVERY)
    sheet.add("path.name_prose", name.bm25(views.prose), RANKED)
    sheet.add("path.name_title", name.bm25(views.title), BOTH)
    sheet.add("path.name_code", name.shared(merged((1, views.code), (1, views.phrases))), VALUE)
    sheet.add("path+given.path", path.bm25(places), PEERED)
    sheet.add("path+given.rare_path", path.shared(places), RANKED)
    sheet.add("path+given.name", name.bm25(views.anchor), EVERY)
    sheet.add("path+given.name_change", name.bm25(views.change))
    lengths = np.maximum(survey.name.field.lengths, 1)
    sheet.add("path.name_in_title", name.matched(views.title) / lengths, VALUE)
    sheet.add("path.name_in_prose", name.matched(views.prose) / lengths, VALUE)
    sheet.add("path+given.name_in_name", name.matched(views.anchor) / lengths, VALUE)
