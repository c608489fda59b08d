"""Tasks in; for each of their candidates, its signals and whether it is gold, out."""

import random
import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa

from goldtrace.arms.history import History, Past
from goldtrace.arms.protocol import Request
from goldtrace.arms.snapshot import Snapshot
from goldtrace.index.matrices import Matrices
from goldtrace.io.arrow import empty_table
from goldtrace.io.git.history import Commit
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.trees import differences
from goldtrace.io.parquet import Row, from_rows, group_rows
from goldtrace.io.text import decode
from goldtrace.learning.candidates import find_candidates
from goldtrace.learning.query import Query
from goldtrace.learning.statistics_builder import survey_of
from goldtrace.learning.training.variants import Asked, variants
from goldtrace.tasks.candidate import WANT_BY_KIND
from goldtrace.tasks.mine.edits import Edit, read_diffs
from goldtrace.tasks.mine.kinds import SHAPES

EXAMPLES = pa.schema(
    {
        "task_id": pa.string(),
        "repo": pa.string(),
        "kind": pa.string(),
        "base_commit": pa.string(),
        "change": pa.string(),
        "gold_count": pa.int32(),
        "is_gold": pa.list_(pa.bool_()),
        "from_tree": pa.list_(pa.bool_()),
        "signals": pa.list_(pa.string()),
        "values": pa.large_list(pa.float32()),
    }
)
"""One row for each way that a task is asked. `values` holds each candidate's signals in turn."""

_MAX_DESCRIPTION_CHARS = 2000


def make_examples(
    tasks: Sequence[Row],
    gold: pa.Table,
    matrices: Matrices,
    history: History,
    repository: Repository,
    max_file_bytes: int,
) -> pa.Table:
    answers = {
        task: {row["path"] for row in rows} for task, rows in group_rows(gold.to_pylist(), "task_id").items()
    }
    changes = _changes(repository, tasks, max_file_bytes)
    parts = [empty_table(EXAMPLES)]
    for commit, rows in group_rows(tasks, "base_commit").items():
        snapshot = Snapshot(matrices, commit)
        survey = survey_of(snapshot, Past(history, commit, snapshot.paths))
        for task in rows:
            for asked in _ways_to_ask(task, sorted(answers.get(task["task_id"], ())), changes):
                found = find_candidates(survey, Query(asked.request))
                row = task | {
                    "kind": asked.kind,
                    "base_commit": task["own_base_commit"] or commit,
                    "gold_count": len(asked.gold),
                    "is_gold": [snapshot.paths[at] in asked.gold for at in found.files],
                    "from_tree": found.from_tree,
                    "signals": found.table.signals,
                    "values": np.ravel(found.table.values),
                }
                parts.append(from_rows([row], EXAMPLES))
    return pa.concat_tables(parts).combine_chunks()


def _ways_to_ask(
    task: Row, gold: list[str], changes: Mapping[str, tuple[str, list[Edit]]]
) -> Iterator[Asked]:
    want = WANT_BY_KIND[task["kind"]]
    request = Request(task["task_id"], task["title"], task["body"], task["diff"], tuple(task["given"]), want)
    asked = Asked(task["kind"], request, gold)
    if _is_from_git(task) and task["change"] in changes:
        yield from variants(asked, *changes[task["change"]], random.Random(task["task_id"]))
    else:
        yield asked


def _is_from_git(task: Row) -> bool:
    return task["origin"] == "mined" and task["kind"] in SHAPES


def _changes(
    repository: Repository, tasks: Sequence[Row], max_bytes: int
) -> dict[str, tuple[str, list[Edit]]]:
    """By mined change, its description and its edits."""
    pairs = sorted(
        {(t["own_base_commit"] or t["base_commit"], t["change"]) for t in tasks if _is_from_git(t)}
    )
    if not pairs:
        return {}
    files = differences(repository, pairs)
    commits = [
        Commit(oid, [base], 0, "", "", changed) for (base, oid), changed in zip(pairs, files, strict=True)
    ]
    return {
        commit.oid: (_description(repository, commit.oid), diff.edits)
        for commit, diff in zip(commits, read_diffs(repository, commits, max_bytes), strict=True)
        if diff
    }


def _description(repository: Repository, commit: str) -> str:
    paragraphs = decode(repository.read(commit) or b"").split("\n\n")[2:]
    return re.sub(r"(?m)^[\w-]+-by: .*", "", "\n\n".join(paragraphs)).strip()[:_MAX_DESCRIPTION_CHARS]
