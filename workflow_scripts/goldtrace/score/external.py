"""Imported tasks and another tool's rankings, as the tables that a run would have made of them."""

from collections.abc import Sequence

import pyarrow as pa

from goldtrace.io import schemas
from goldtrace.io.parquet import Row, from_rows
from goldtrace.tasks.candidate import Candidate, query_text
from goldtrace.tasks.formats.run_files import Answers, ListedFile, RunAnswer
from goldtrace.tasks.validate.labels import joined_groups, leaks_path, task_language
from goldtrace.tasks.validate.spans import named_spans


def task_table(tasks: Sequence[Candidate]) -> pa.Table:
    rows, groups = [], joined_groups(tasks)
    for task in tasks:
        query = query_text(task.title, task.body, task.diff)
        rows.append(
            vars(task)
            | {
                "query": query,
                "group_id": groups[task.group_id],
                "repo": task.repo or "an unnamed repository",
                "base_commit": task.base_commit or None,
                "tags": sorted(set(task.tags)),
                "language": task_language(task.gold, task.given),
                "leak_path": leaks_path(query, task.gold),
            }
        )
    return from_rows(rows, schemas.TASKS)


def gold_table(tasks: Sequence[Candidate]) -> pa.Table:
    rows: list[Row] = []
    for task in tasks:
        for path in task.gold:
            spans = [
                span._asdict()
                for given in task.spans
                if given["path"] == path
                for span in named_spans(given["start_line"], given["end_line"], given["definitions"] or ())
            ]
            rows += [{"task_id": task.task_id, "path": path, **span} for span in spans or [{}]]
    return from_rows(rows, schemas.GOLD)


def arm_tables(
    arm: str, answers: Answers, tasks: Sequence[Candidate], keep_given: bool
) -> tuple[pa.Table, pa.Table]:
    """Rankings and outcomes. Every task gets an outcome, so one that the run omits counts as a failure."""
    rankings: list[Row] = []
    outcomes = []
    for task in tasks:
        answer = answers.get(task.task_id, RunAnswer())
        by_path: dict[str, ListedFile] = {}
        for hit in answer.hits:
            if keep_given or hit.path not in task.given:
                by_path.setdefault(hit.path, hit)
        names = {"task_id": task.task_id, "arm": arm}
        rankings += [
            names | {"rank": rank, "path": hit.path, "score": hit.score, "spans": []}
            for rank, hit in enumerate(by_path.values(), start=1)
        ]
        status = "ok" if by_path else "abstained" if answer.abstain else "failed"
        cause = answer.error or ("returned nothing" if task.task_id in answers else "not in the run file")
        error = cause if status == "failed" else None
        outcomes.append(
            names | {"status": status, "error": error, "confidence": answer.confidence, "unknown": 0}
        )
    return from_rows(rankings, schemas.RANKINGS), from_rows(outcomes, schemas.OUTCOMES)
