"""Symbol, full-text and path search fused into one ranking, with nothing trained."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from goldtrace.arms.protocol import Context, Hit, Ranking, Request
from goldtrace.arms.snapshot import Snapshot
from goldtrace.arms.top_k import DECIMALS
from goldtrace.index.words import words
from goldtrace.learning.stack_traces import is_test_output, read_trace
from goldtrace.matching.fusion import diversity, retrievers
from goldtrace.matching.fusion.lookup import SearchTerms, field_name, term_weights
from goldtrace.matching.fusion.reciprocal import FusedHit, Priors, Retrieved, fuse, with_priors
from goldtrace.matching.fusion.settings import PRESETS
from goldtrace.matching.fusion.settings import HybridSettings as Settings
from goldtrace.matching.fusion.spelling import MAX_GUESSED_WORDS, DefinedNames, exact_names, unfound_words
from goldtrace.matching.query import named_files
from goldtrace.matching.weighting import bm25, tf_idf

__all__ = ["OF_IS_OPTIONAL", "PRESETS", "Arm", "Settings"]

OF_IS_OPTIONAL = True


class Arm:
    def __init__(self, settings: Settings, context: Context) -> None:
        self.settings, self.context = settings, context
        self._names: DefinedNames | None = None
        self._priors = Priors(
            settings.documentation_prior * settings.lower_documentation,
            settings.generated_prior * settings.lower_generated,
            settings.prior_cap,
            settings.unwanted_prior * settings.lower_unwanted,
        )
        ranked = ["symbols"] * settings.symbols + ["text", "chunks"] * settings.text
        ranked += ["path", "name"] * settings.paths
        context.load("defines", "text", *(field_name(field, settings.stems) for field in ranked))

    def rank(self, snapshot: Snapshot, request: Request) -> Ranking:
        settings = self.settings
        lists = self._retrieve(snapshot, request, self._lookup(snapshot, request))
        agreement = settings.file_agreement_weight * settings.file_agreement
        fused = fuse(lists, settings.k, settings.bucket_lines, agreement, by_score=settings.fuse_scores)
        candidates = with_priors(fused, self._priors, request.want, snapshot.role)
        hits = _by_file(candidates)
        if settings.deduplicate or settings.mmr:
            hits = self._diversified(snapshot, request, hits)
        return Ranking(hits[: request.limit], round(candidates[0].score, DECIMALS) if candidates else 0.0)

    def _lookup(self, snapshot: Snapshot, request: Request) -> SearchTerms:
        settings = self.settings
        stated = (replace(request, diff="") if settings.diff_in_text_only else request).text
        guessed = self._guesses(snapshot, stated)
        in_text, in_names, in_title = (
            term_weights(text, guessed, settings.synonym_weight * settings.synonyms, settings.stems)
            for text in (request.text, stated, replace(request, body="", diff="").text)
        )
        exact = exact_names(stated) if settings.exact_symbols else []
        # A test command says little: what failed is in its output.
        weighs_title = settings.title and not is_test_output(request.title, read_trace(request.body))
        title_share = settings.title_share * weighs_title
        return SearchTerms(in_text, in_names, in_title, title_share, exact, guessed, settings.stems)

    def _guesses(self, snapshot: Snapshot, text: str) -> list[str]:
        settings = self.settings
        if not (settings.typos or settings.acronyms):
            return []
        unfound = unfound_words(snapshot, text, settings.fallback_rows)
        if not unfound:
            return []
        if self._names is None or self._names.snapshot is not snapshot:
            self._names = DefinedNames(snapshot)
        self.context.note("typo_and_acronym_search", "exact_lookup_failed")
        self.context.note("words_not_guessed", "too_many", max(len(unfound) - MAX_GUESSED_WORDS, 0))
        guessed = []
        for word in unfound[:MAX_GUESSED_WORDS]:
            guessed += self._names.misspelt_as(word) if settings.typos else []
            guessed += self._names.shortened_as(word) if settings.acronyms else []
        return list(dict.fromkeys(guessed))

    def _retrieve(self, snapshot: Snapshot, request: Request, lookup: SearchTerms) -> list[Retrieved]:
        settings, lists = self.settings, []
        pool = request.limit * settings.candidate_pool_multiplier
        if settings.text:
            share = settings.file_text_share * settings.file_text
            weighting = tf_idf if settings.file_tf_idf else bm25
            lists.append(Retrieved(retrievers.text_rows(snapshot, lookup, pool, share, weighting)))
        if settings.symbols:
            lists.append(Retrieved(retrievers.symbol_rows(snapshot, lookup, pool), settings.symbol_weight))
        if settings.paths:
            named = named_files(snapshot, request.text) if settings.named_files else np.zeros(len(snapshot))
            lists.append(Retrieved(retrievers.path_rows(snapshot, lookup, pool, named), settings.path_weight))
        for arm in settings.of:
            rows = retrievers.stored_rows(self.context.stored(arm, request), pool)
            lists.append(Retrieved(rows, settings.stored_weight))
        return lists

    def _diversified(self, snapshot: Snapshot, request: Request, hits: list[Hit]) -> list[Hit]:
        settings = self.settings
        top, rest = hits[: settings.diversity_depth], hits[settings.diversity_depth :]
        # The asker has a given file already, and what resembles it may be just what is wanted.
        texts = [[] if hit.path in request.given else _words_of(snapshot, hit) for hit in top]
        if settings.deduplicate:
            kept = diversity.distinct(texts, settings.simhash_distance)
            self.context.note("files_removed", "near_duplicate", len(top) - len(kept))
            top, texts = [top[at] for at in kept], [texts[at] for at in kept]
        if not settings.mmr:
            return top + rest
        order = diversity.marginal_order([hit.score or 0.0 for hit in top], texts, settings.mmr_relevance)
        # The harness would sort by score, and so undo this order.
        return [hit._replace(score=None) for hit in (*(top[at] for at in order), *rest)]


def _words_of(snapshot: Snapshot, hit: Hit) -> list[str]:
    lines = snapshot.text(hit.path).split("\n")
    spans = sorted(hit.spans) or [(1, len(lines))]
    return words("\n".join(line for start, end in spans for line in lines[start - 1 : end]))


def _by_file(candidates: Sequence[FusedHit]) -> list[Hit]:
    """Group candidates by file. A file ranks as its first one, and has the lines of its first few."""
    spans: dict[str, list[tuple[int, int]]] = {}
    scores: dict[str, float] = {}
    for path, span, score in candidates:
        scores.setdefault(path, round(score, DECIMALS))
        if span and len(spans.setdefault(path, [])) < retrievers.MAX_ROWS_A_FILE:
            spans[path].append(span)
    return [Hit(path, score, spans.get(path, [])) for path, score in scores.items()]
