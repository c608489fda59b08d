"""How each gold file matches its query's words. `goldtrace why` reads this, and no arm does."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from goldtrace.arms.fields import Field
from goldtrace.index.arrays import Counts, Floats
from goldtrace.index.matrices import Matrices, counted, from_lists
from goldtrace.index.reader import Index
from goldtrace.index.words import STOPWORDS, terms, terms_of, words
from goldtrace.io import schemas
from goldtrace.io.parquet import from_rows, group_rows
from goldtrace.matching.query import content_terms
from goldtrace.matching.weighting import bm25, tally


def overlap(tasks: pa.Table, gold: pa.Table, index: Index) -> pa.Table:
    """One row for each gold file of each task.

    Each distinct word of the query counts once, under the first of `in_path`, `whole` and `as_parts` that
    holds. The two ranks are BM25's among the files of the gold's role, with identifiers split and kept whole.
    """
    gold_by_task = group_rows(gold.select(["task_id", "path"]).to_pylist(), "task_id")
    asked = tasks.select(["task_id", "base_commit", "query", "given"]).to_pylist()
    split_counts, whole_counts = _term_counts(index)
    all_roles = np.array(index.column("files", "role").to_pylist(), dtype=str)
    rows = []
    for commit, own in group_rows((t for t in asked if t["task_id"] in gold_by_task), "base_commit").items():
        files = index.files(commit)
        split, whole, roles = Field(split_counts, files), Field(whole_counts, files), all_roles[files]
        places = {path: place for place, path in enumerate(index.paths[files])}
        for task in own:
            text = "\n".join((task["query"], *task["given"]))
            scores = {
                "rank_split": bm25(split, tally(content_terms(text))).scores,
                "rank_whole": bm25(whole, tally(_whole_terms(text))).scores,
            }
            wanted = sorted(set(_whole_terms(task["query"])))
            postings = whole.postings(wanted), split.postings(wanted)
            for path in sorted({row["path"] for row in gold_by_task[task["task_id"]]} & places.keys()):
                rivals = roles == roles[place := places[path]]
                rivals[[places[given] for given in task["given"] if given in places]] = False
                in_path = set(wanted) & set(terms(path))
                as_words, as_terms = ({wanted[t] for t in p.term[p.document == place]} for p in postings)
                rows.append(
                    {"task_id": task["task_id"], "path": path, "words": len(wanted), "in_path": len(in_path)}
                    | {"whole": len(as_words - in_path), "as_parts": len(as_terms - as_words - in_path)}
                    | {name: _rank(found, place, rivals) for name, found in scores.items()}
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


def _rank(scores: Floats, place: int, rivals: NDArray[np.bool_]) -> int | None:
    """A file's rank among `rivals`, with ties going by path. None if it does not match at all."""
    rounded = scores.round(9)
    ahead = (rounded > rounded[place]) | ((rounded == rounded[place]) & (np.arange(len(scores)) < place))
    return int((ahead & rivals).sum()) + 1 if rounded[place] > 0 else None
