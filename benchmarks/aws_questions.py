"""Write the sheet and the corpus of siagholami/aws-documentation, the config's one repository.

    python benchmarks/aws_questions.py CONFIG

The corpus is the guides that QA_true.csv asks about. The sheet is that file, less the rows kept for tuning.
"""

import argparse
import tempfile
from pathlib import Path

from task_writing import run

from goldtrace.io.csv_rows import read_csv_rows
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.trees import list_tree
from goldtrace.io.manifest import Manifest
from goldtrace.io.parquet import Row
from goldtrace.io.text import decode
from goldtrace.report.wording import as_csv
from goldtrace.workflow.plan.loading import make_config, read_config
from goldtrace.workflow.plan.sources import one_source

SHEET, GUIDES, PAGE = "QA_true.csv", "documents/", "Document_True"
TUNING_GUIDES = ("amazon-sagemaker-developer-guide", "amazon-forecast-developer-guide")


def pages_and_rows(repository: Repository, commit: str) -> tuple[dict[str, str], list[tuple[str, Row]]]:
    """The text of each page, and each row of the sheet with its guide."""
    tree = list_tree(repository, commit)
    with tempfile.TemporaryDirectory() as scratch:
        (sheet := Path(scratch, SHEET)).write_bytes(repository.read(tree[SHEET].blob) or b"")
        rows = [(row[PAGE].partition("/")[0], row) for _, row in read_csv_rows(sheet, as_written=True)]
    asked = tuple({f"{GUIDES}{guide}/" for guide, _ in rows})
    pages = {
        path.removeprefix(GUIDES): decode(repository.read(entry.blob) or b"")
        for path, entry in tree.items()
        if path.startswith(asked) and path.endswith(".md")
    }
    return pages, rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("config")
    name = parser.parse_args().config
    config = make_config(read_config(Path(name)), name)
    sheet, corpus = Path(config.questions.suites[0]), Path(config.questions.corpus or "")
    source = one_source(config.repos[0].location, config)
    with Repository(source.folder) as repository:
        pages, rows = pages_and_rows(repository, str(source.head))
    kept = as_csv([row for guide, row in rows if guide not in TUNING_GUIDES])
    files = {f"{corpus.name}/{path}": text for path, text in pages.items()}
    Manifest(sheet.parent, "questions").write(files | {sheet.name: kept})


if __name__ == "__main__":
    run(main)
