"""Publish the table of edits that session_tasks.py wrote.

python benchmarks/session_edits.py CONFIG FOLDER
"""

import argparse
from pathlib import Path

from session_tasks import EDITS
from task_writing import run, task_file, write_published

from goldtrace.workflow.plan.loading import read_config


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("config", "folder"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    table = task_file(read_config(arguments.config), arguments.config).with_name(EDITS)
    write_published(arguments.folder, {EDITS: table.read_text("utf-8")})


if __name__ == "__main__":
    run(main)
