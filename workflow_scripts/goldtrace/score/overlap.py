"""How the gold, and the files that keywords find, match each query. `goldtrace why` reads this."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from goldtrace.arms.fields import Field
from goldtrace.arms.top_k import DECIMALS
from goldtrace.index.arrays import Counts, Floats, Ints
from goldtrace.index.matrices import Matrices, counted, from_lists
from goldtrace.index.reader import Index
from goldtrace.index.words import STOPWORDS, terms, terms_of, words
from goldtrace.io import schemas
from goldtrace.io.parquet import from_rows, group_rows
from goldtrace.matching.query import content_terms
from goldtrace.matching.weighting import bm25, tally

TOP = 10


def overlap(tasks: pa.Table, gold: pa.Table, index: Index) -> pa.Table:
    """One row for each gold file of a task, and for each of the `TOP` files of two keyword searches.

    Both searches are BM25, one with identifiers split and one with them whole. Each distinct word of the
    query counts once, under the first of `in_path`, `whole` and `as_parts` that holds.
    """
    gold_by_task = group_rows(gold.select(["task_id", "path"]).to_pylist(), "task_id")
    asked = tasks.select(["task_id", "base_commit", "query", "given"]).to_pylist()
    split_counts, whole_counts = _term_counts(index)
    rows = []
    for commit, own in group_rows((t for t in asked if t["task_id"] in gold_by_task), "base_commit").items():
        files = index.files(commit)
        split, whole, paths = Field(split_counts, files), Field(whole_counts, files), index.paths[files]
        places = {path: place for place, path in enumerate(paths)}
        for task in own:
            text = "\n".join((task["query"], *task["given"]))
            given = [places[path] for path in task["given"] if path in places]
            ranks = {
                "rank_split": _ranks(bm25(split, tally(content_terms(text))).scores, given),
                "rank_whole": _ranks(bm25(whole, tally(_whole_terms(text))).scores, given),
            }
            kept = {places[row["path"]] for row in gold_by_task[task["task_id"]] if row["path"] in places}
            kept.update(*(np.flatnonzero((of > 0) & (of <= TOP)).tolist() for of in ranks.values()))
            wanted = sorted(set(_whole_terms(task["query"])))
            postings = whole.postings(wanted), split.postings(wanted)
            for place in sorted(kept):
                in_path = set(terms(paths[place])).intersection(wanted)
                as_words, as_terms = ({wanted[t] for t in p.term[p.document == place]} for p in postings)
                rows.append(
                    {"task_id": task["task_id"], "path": paths[place], "words": len(wanted)}
                    | {"in_path": len(in_path), "whole": len(as_words - in_path)}
                    | {"as_parts": len(as_terms - as_words - in_path)}
                    | {name: int(of[place]) or None for name, of in ranks.items()}
                )
    return from_rows(rows, schemas.OVERLAP)


def _term_counts(index: Index) -> tuple[Counts, Counts]:
    """Files by their terms: with each identifier's parts, and without."""
    by_word, of_word = Matrices(index).count("words").matrix, index.column("words", "terms")
    columns = {term: place for place, term in enumerate(index.column("terms", "term").to_pylist())}
    split, whole = (from_lists(lists, len(columns)) for lists in (of_word, pc.list_slice(of_word, 0, 1)))
    return counted(by_word @ split, columns), counted(by_word @ whole, columns)


def _whole_terms(text: str) -> list[str]:
    return [term for word in words(text) for term in terms_of(word)[:1] if term not in STOPWORDS]


def _ranks(scores: Floats, given: list[int]) -> Ints:
    """Each file's rank, with ties going by path. It is 0 for one that is given, or does not match at all."""
    scores = scores.round(DECIMALS)
    scores[given] = 0
    matched = np.flatnonzero(scores)
    ranks = np.zeros(len(scores), np.int32)
    ranks[matched[np.argsort(-scores[matched], kind="stable")]] = np.arange(len(matched)) + 1
    return ranks
