"""Write the sheet and the corpus of siagholami/aws-documentation, the config's one repository.

    python benchmarks/aws_questions.py GUIDE... CONFIG

The corpus is the guides that QA_true.csv asks about. The sheet is that file, less the rows on each GUIDE.
"""

import argparse
from pathlib import Path

from task_writing import run

from goldtrace.io.csv_rows import read_csv_rows
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.trees import list_tree
from goldtrace.io.manifest import Manifest
from goldtrace.io.text import decode
from goldtrace.report.wording import as_csv
from goldtrace.workflow.plan.loading import make_config, read_config
from goldtrace.workflow.plan.sources import one_source

SHEET, GUIDES, PAGE = "QA_true.csv", "documents/", "Document_True"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("guides", nargs="*")
    parser.add_argument("config")
    arguments = parser.parse_args()
    config = make_config(read_config(Path(arguments.config)), arguments.config)
    sheet, corpus = Path(config.questions.suites[0]), Path(config.questions.corpus or "")
    source, manifest = one_source(config.repos[0].location, config), Manifest(sheet.parent, "questions")
    with Repository(source.folder) as repository:
        tree = list_tree(repository, str(source.head))
        manifest.write({SHEET: decode(repository.read(tree[SHEET].blob) or b"")})
        rows = [row for _, row in read_csv_rows(sheet.with_name(SHEET), as_written=True)]
        asked = tuple({f"{GUIDES}{row[PAGE].partition('/')[0]}/" for row in rows})
        pages = {
            f"{corpus.name}/{path.removeprefix(GUIDES)}": decode(repository.read(entry.blob) or b"")
            for path, entry in tree.items()
            if path.startswith(asked) and path.endswith(".md")
        }
    kept = [row for row in rows if row[PAGE].partition("/")[0] not in arguments.guides]
    manifest.write(pages | {sheet.name: as_csv(kept)})


if __name__ == "__main__":
    run(main)
