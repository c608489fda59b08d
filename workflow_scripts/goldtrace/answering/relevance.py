"""The ranked search: find candidate passages by their words, and order them with a fitted model."""

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from goldtrace.answering.documents.library import Library, path_terms
from goldtrace.answering.documents.records import FENCE, Document
from goldtrace.answering.documents.wording import states, terms_in, tokens
from goldtrace.answering.english import DEFAULT, DEFINITION, EDITION, HEARSAY, RELEASE
from goldtrace.answering.hits import PassageHit, frequencies, hits_of
from goldtrace.answering.question_analysis import Need, matches_in, pairs_in
from goldtrace.answering.statements import statements
from goldtrace.answering.weights import Signals, log_odds
from goldtrace.arms.top_k import DECIMALS, leaders
from goldtrace.index.arrays import Floats, Ints

if TYPE_CHECKING:
    from goldtrace.answering.models import PassageModels

CANDIDATES = 60
_READ_BY_MODELS = 14  # of those found by words, and half as many that are found by meaning
_K1, _B = 0.9, 0.5
_IN_PATH = 2  # as so many occurrences


class Search(Need):
    """A question put to a corpus: its need, its results, and any passage's relevance. See `search_of`."""

    def __init__(self, library: Library, text: str, models: "PassageModels | None") -> None:
        super().__init__(text, frequencies(library, text), len(library.passages))
        self._library, self._models, self._hits = library, models, hits_of(library)
        self.variant = "_with_models" if models else ""
        """What ends the names of the weights that apply."""
        self._signals: dict[PassageHit, Signals] = {}
        self._relevance: dict[PassageHit, float] = {}

    @cached_property
    def candidates(self) -> Sequence[PassageHit]:
        by_passage, by_page = self._bm25
        rough = by_passage * (1 + by_page[self._library.pages.of])
        return self._at(leaders(rough.round(DECIMALS), CANDIDATES))

    @cached_property
    def results(self) -> Sequence[PassageHit]:
        found = sorted(self.candidates, key=lambda hit: -log_odds("passage", self.signals(hit)))
        if self._models:
            near = self._at(leaders(self._cosines, _READ_BY_MODELS // 2, -np.inf))
            found = list(dict.fromkeys((*found[:_READ_BY_MODELS], *near)))
            self._models.read(self.text, found)
        return sorted(found, key=lambda hit: -self.relevance(hit))

    def relevance(self, hit: PassageHit) -> float:
        """The log odds, give or take a constant, that the passage is the one with the answer."""
        if hit not in self._relevance:
            signals = self.model_signals(hit) if self._models else self.signals(hit)
            self._relevance[hit] = log_odds(f"passage{self.variant}", signals)
        return self._relevance[hit]

    def model_signals(self, hit: PassageHit) -> Signals:
        if not self._models:
            return {}
        return {
            "words": log_odds("passage", self.signals(hit)),
            "cosine": float(self._cosines[hit.number]),
            "cross_encoder": self._models.read(self.text, [hit])[0],
            **self.status(hit),
        }

    def signals(self, hit: PassageHit) -> Signals:
        if hit not in self._signals:
            self._signals[hit] = {**self._matches(hit), **self._form(hit), **self.status(hit)}
        return self._signals[hit]

    def status(self, hit: PassageHit) -> Signals:
        is_old = not hit.document.is_current
        is_asked_for = is_old and self._asks_for(hit.document)
        return {
            "is_wrong_version": is_old and not is_asked_for,
            "is_version_asked_for": is_asked_for,
            "is_undated": hit.is_undated,
        }

    def _matches(self, hit: PassageHit) -> Signals:
        """How much of the question each part of the passage and of its surroundings holds."""
        folder, name = path_terms(hit.path)
        place = self.place(hit)
        credit, page = self.credit(hit.terms | place), self._library.pages.of[hit.number]
        held, necessity = self.coverage(credit), sum(self.necessity.values()) or 1
        heading, title = terms_in(hit.heading), terms_in(hit.document.title)
        before = [t for one in self._at([hit.number - 1]) if one.path == hit.path for t in one.terms]
        return {
            "bm25": self._bm25[0][hit.number],
            "page_bm25": self._bm25[1][page],
            "with_related": held,
            "in_text": self.held(terms_in(hit.text)),
            "in_one_statement": max(self.held(one.terms) for one in statements(hit)),
            "in_statement_or_headings": max(self.held(one.terms | place) for one in statements(hit)),
            "in_headings": self.held(place),
            "in_folder": self.share(folder),
            "only_just_before": self.held(hit.terms.union(place, before)) - held,
            "heading_is_question": self.asked_share(heading) * self.share(place),
            "terms_held": sum(v * self.necessity[t] for t, v in credit.items()) / necessity,
            "focus_held": sum(credit.get(term, 0) for term in self.focus) / (len(self.focus) or 1),
            "phrases": self.phrasing(pairs_in(hit.text)),
            "phrases_in_headings": self.phrasing(pairs_in(hit.place)),
            "heading_asked": self.asked_share(heading),
            "title_asked": self.asked_share(title),
            "file_name_asked": self.asked_share(name),
            "folder_asked": self.asked_share(folder),
            "has_kind": self.has_kind(f"{hit.entry} {hit.text}"),
            "has_default": "default" in self.terms and bool(DEFAULT.search(hit.text)),
        }

    def _form(self, hit: PassageHit) -> Signals:
        """What sort of passage it is."""
        passage, page = hit.passage, self._library.by_path[hit.path]
        previous = self._library.passages[hit.number - 1]
        opens_page = page[0] is passage
        opens_section = opens_page or previous.heading != passage.heading
        length, is_definition = len(hit.text.split()), bool(DEFINITION.match(self.text))
        title, named = hit.document.title, terms_in(hit.document.title)
        return {
            "is_short": length < 12,
            "page_length": math.log(len(page)),
            "is_row": bool(passage.cells),
            "opens_page": opens_page,
            "opens_section": opens_section,
            "defines_page": is_definition and opens_page,
            "defines_section": is_definition and opens_section,
            "links_to_page": math.log1p(self._library.pages.linked.get(hit.path, 0)),
            "is_other_reference": title.isidentifier() and len(named) > 1 and named[0] not in self.weights,
            "depth": passage.heading.count(" > "),
            "links": min(len(passage.links) * 5 / (length or 1), 1),
            "has_code": FENCE in hit.text,
            "is_code": hit.text.startswith(FENCE),
            "is_release_note": bool(RELEASE.search(hit.place)) and not RELEASE.search(self.text),
            "is_hearsay": bool(matches_in(HEARSAY, hit.text)),
        }

    @staticmethod
    @lru_cache(maxsize=1 << 14)
    def place(hit: PassageHit) -> frozenset[str]:
        """The terms of a passage's headings, title and path."""
        return frozenset(terms_in(hit.place)).union(*path_terms(hit.path))

    def asked_share(self, terms: Sequence[str]) -> float:
        """The share of `terms` that the question has."""
        return sum(term in self.weights for term in terms) / (len(terms) or 1)

    def _asks_for(self, document: Document) -> bool:
        """Whether the question is about this version, which is not the current one."""
        if document.status == "draft":
            return self.is_about_draft
        major, asked = (document.version or "").removeprefix("v").partition(".")[0], set(tokens(self.text))
        return (
            self.is_about_past
            or any(map(EDITION.fullmatch, asked & {f"v{major}", major, *tokens(document.title)}))
            or states(self.text, f"version {document.version}")
            or (document.date or "")[:4] in asked
        )

    @cached_property
    def _bm25(self) -> tuple[Floats, Floats]:
        """BM25 by passage and by page, from 0 to 1. A related term or the path may match a term too."""
        field, pages = self._library.stems, self._library.pages
        by_passage, by_page = np.zeros(len(field)), np.zeros(len(pages.lengths))
        for term, weight in self.weights.items():
            forms = self.related[term] | {term: 1.0}
            postings = field.postings(list(forms))
            worth = np.array(list(forms.values())) ** 4  # so that only near synonyms count for much
            repeats = field.total(postings, postings.repeats * worth[postings.term])
            in_path = np.zeros(len(by_page))
            in_path[pages.named.get(term, [])] = _IN_PATH
            by_passage += weight * _saturated(repeats + in_path[pages.of], field.lengths)
            in_page = np.bincount(pages.of, repeats, len(by_page))
            by_page += weight * _saturated(in_page + 3 * in_path, pages.lengths)
        return by_passage, by_page

    @cached_property
    def _cosines(self) -> Floats:
        assert self._models
        return self._models.cosines(self._library, self.text)

    def _at(self, numbers: Ints | Sequence[int]) -> list[PassageHit]:
        return [self._hits[self._library.ids[number]] for number in numbers if number >= 0]


@lru_cache(maxsize=2048)
def search_of(library: Library, text: str, models: "PassageModels | None") -> Search:
    return Search(library, text, models)


def _saturated(repeats: Floats, lengths: Floats) -> Floats:
    mean = max(lengths.sum() / (len(lengths) or 1), 1)
    return np.asarray(repeats / (repeats + _K1 * (1 - _B + _B * lengths / mean)))
