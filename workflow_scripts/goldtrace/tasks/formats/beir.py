"""Write one snapshot and its tasks as a BEIR data set."""

import csv
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from goldtrace.io.atomic import replacing, write_text
from goldtrace.io.parquet import Row, group_rows
from goldtrace.tasks.formats.trec import escape


def write_dataset(
    folder: Path, files: Iterable[tuple[str, str]], tasks: Sequence[Row], gold: Mapping[str, Sequence[Row]]
) -> None:
    """Write the corpus, the queries and the qrels.

    `files` are (path, text). Ids are escaped as for TREC, which is what BEIR's tools write runs in.
    """
    with replacing(folder / "corpus.jsonl") as temporary, temporary.open("w", encoding="ascii") as corpus:
        for path, text in files:
            corpus.write(json.dumps({"_id": escape(path), "title": path, "text": text}) + "\n")
    write_text(folder / "queries.jsonl", "".join(json.dumps(_query(task)) + "\n" for task in tasks))
    for split, members in group_rows(tasks, "split").items():
        table = io.StringIO()
        writer = csv.writer(table, delimiter="\t", lineterminator="\n")
        writer.writerow(["query-id", "corpus-id", "score"])
        for task in members:
            paths = dict.fromkeys(row["path"] for row in gold[task["task_id"]])
            writer.writerows([escape(task["task_id"]), escape(path), 1] for path in paths)
        write_text(folder / "qrels" / f"{split}.tsv", table.getvalue())


def _query(task: Row) -> Row:
    about = {key: task[key] for key in ("repo", "base_commit", "given")}
    return {"_id": escape(task["task_id"]), "text": task["query"], "metadata": about}
