"""Write abstention tasks: issues whose fix is in the repository, and issues that have none there.

    python benchmarks/natural_abstention.py NO_GOLD_FILE ISSUES_FILE CONFIG

The tasks go to the config's task file. Only repositories with real issues on both sides are used. Both sides
lose their field labels and are cut to one length, so that neither repository nor format tells them apart.
"""

import argparse
import re
from pathlib import Path

from task_writing import run, task_file, write_tasks

from goldtrace.errors import InputError
from goldtrace.tasks.candidate import Candidate
from goldtrace.tasks.formats.task_files import read_samples
from goldtrace.workflow.plan.loading import read_config

MAX_CHARS = 1500  # below the length at which the published no-gold issues were cut
LABEL = re.compile(r"^Issue [a-z ]{1,20}: *", re.M)


def as_row(task: Candidate) -> dict[str, object]:
    text = " ".join(LABEL.sub("", task.title).split()) + "\n" + LABEL.sub("", task.body)
    return {
        "id": task.task_id,
        "repo": task.repo,
        "base_commit": task.base_commit,
        "task_type": task.kind,
        "query": {"text": text[:MAX_CHARS]},
        "gold": {"files": task.gold} if task.gold else {"no_gold": True},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs=2, type=Path)
    parser.add_argument("config", type=Path, help="a config with one task file")
    arguments = parser.parse_args()
    target = task_file(read_config(arguments.config), arguments.config)
    tasks = [sample.candidate for sample in read_samples(arguments.files)]
    fixed = [task for task in tasks if task.kind == "issue2code"]
    unfixed = [task for task in tasks if task.no_gold == "natural"]
    if not (shared := {task.repo for task in fixed} & {task.repo for task in unfixed}):
        raise InputError("no repository has issues on both sides; give files that share one")
    write_tasks(target, [as_row(task) for task in fixed + unfixed if task.repo in shared])


if __name__ == "__main__":
    run(main)
