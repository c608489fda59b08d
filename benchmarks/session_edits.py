"""Publish the table of edits that session_tasks.py wrote.

python benchmarks/session_edits.py CONFIG FOLDER
"""

from session_tasks import EDITS
from task_writing import config_and_folder, run, task_file, write_published

from goldtrace.workflow.plan.loading import read_config


def main() -> None:
    origin, folder = config_and_folder(__doc__)
    table = task_file(read_config(origin), origin).with_name(EDITS)
    write_published(folder, {EDITS: table.read_text("utf-8")})


if __name__ == "__main__":
    run(main)
