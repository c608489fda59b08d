"""Write the tasks that have function gold in another file, with that gold in place of their patches'.

    python benchmarks/function_tasks.py TASKS_FILE FUNCTIONS_FILE CONFIG

Published figures for functions rest on a published list of them, so ours must too. The tasks go to the
config's task file.
"""

import argparse
from pathlib import Path

from task_writing import run, task_file, write_tasks

from goldtrace.errors import InputError
from goldtrace.tasks.candidate import query_text
from goldtrace.tasks.formats.task_files import read_samples
from goldtrace.workflow.plan.loading import read_config


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("tasks", "functions", "config"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    tasks = {sample.candidate.task_id: sample.candidate for sample in read_samples([arguments.tasks])}
    rows = []
    for sample in read_samples([arguments.functions], to_run=False):
        if not (task := tasks.get(sample.candidate.task_id)):
            raise InputError(f"{sample.place}: {arguments.tasks} has no task of this id; remove the row")
        named = [f"{span['path']}:{name}" for span in sample.candidate.spans for name in span["definitions"]]
        rows.append(
            {"id": task.task_id, "repo": task.repo, "base_commit": task.base_commit}
            | {"query": query_text(task.title, task.body, ""), "files": task.gold, "functions": named}
        )
    write_tasks(task_file(read_config(arguments.config), arguments.config), rows)


if __name__ == "__main__":
    run(main)
