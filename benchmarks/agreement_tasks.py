"""Write each fix of a file of real issues as two tasks: one asks by the issue, and one by the change's title.

    python benchmarks/agreement_tasks.py ISSUES_FILE CONFIG

An issue's id must end in the number of the pull request that fixed it. The fix is looked for in the history
of the config's repositories. Both tasks have the base and the gold that mining gives that change, so only
the query differs. They go to the config's task file, and what became of each issue to a CSV file beside it.
"""

import argparse
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from task_writing import run, task_file, write_tasks

from goldtrace.errors import InputError
from goldtrace.io.git.repository import Repository
from goldtrace.io.manifest import Manifest
from goldtrace.io.parquet import Row
from goldtrace.report.wording import as_csv
from goldtrace.tasks.candidate import Candidate, query_text
from goldtrace.tasks.formats.task_files import read_samples
from goldtrace.tasks.mine.edits import read_diffs
from goldtrace.tasks.mine.limits import fit
from goldtrace.tasks.mine.screening import Change, changes_in_sampling_order
from goldtrace.tasks.queries import without_change
from goldtrace.workflow.plan.config import Config
from goldtrace.workflow.plan.loading import make_config, read_config
from goldtrace.workflow.plan.sources import find_sources

BY_TITLE, BY_ISSUE = "commit2code", "issue2code"


def outcomes_file(tasks: Path) -> Path:
    return tasks.with_suffix(".issues.csv")


def fix_of(issue: Candidate, number: str, changes: Sequence[Change]) -> Change | str:
    """The change that names the pull request and touches all the issue's gold, or else why there is none."""
    mention = re.compile(rf"#{number}\b")
    named = [change for change in changes if number in change.numbers]
    named += [change for change in changes if mention.search(change.commit.message)]
    for change in named:
        if set(issue.gold) <= {file.path for file in change.commit.files}:
            return change
    return "other_files" if named else "not_found"


def asked_twice(
    repository: Repository, repo: str, head: str, issues: Sequence[Candidate], config: Config
) -> Iterator[tuple[str, list[Row]]]:
    """For each issue, `used` and its two tasks, or else the reason that it has none."""
    changes = changes_in_sampling_order(repository, repo, head, config.mine, config.paths)[::-1]
    used = set()
    for issue in issues:
        if not (number := re.search(r"\d+$", issue.task_id)):
            raise InputError(f"the id '{issue.task_id}' must end in the number of a pull request")
        if isinstance(fix := fix_of(issue, number[0], changes), str):
            yield fix, []
            continue
        commit = fix.commit
        diffs = read_diffs(
            repository, {commit.range: commit.files}, config.paths, config.index.max_file_bytes
        )
        shape = fix.fault or fit(BY_TITLE, diffs.get(commit.range), config.mine, config.paths)
        if isinstance(shape, str) or commit.oid in used:
            yield shape if isinstance(shape, str) else "same_fix", []
            continue
        used.add(commit.oid)
        text = without_change(query_text(issue.title, issue.body, ""), commit.oid, [number[0]])
        gold = {"files": sorted(edit.path for edit in shape.gold), "fix_commit": commit.oid}
        shared = {"repo": repo, "base_commit": commit.parents[0], "gold": gold}
        yield (
            "used",
            [
                {"id": f"{issue.task_id}-{kind}", "task_type": kind, "query": {"text": query}} | shared
                for kind, query in ((BY_TITLE, fix.title), (BY_ISSUE, text))
            ],
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("issues", type=Path)
    parser.add_argument("config", type=Path, help="a config with repositories and one task file")
    arguments = parser.parse_args()
    data = read_config(arguments.config)
    target = task_file(data, arguments.config)
    config = make_config(data | {"tasks": [], "mine": {}}, str(arguments.config))
    issues = [sample.candidate for sample in read_samples([arguments.issues])]
    tasks, outcomes = [], []
    for source in find_sources(config):
        if not (own := [issue for issue in issues if issue.repo == source.name]):
            raise InputError(f"{arguments.issues} has no issue of {source.name}; remove it from `repos`")
        with Repository(source.folder) as repository:
            asked = asked_twice(repository, source.name, str(source.head), own, config)
            for issue, (outcome, pair) in zip(own, asked, strict=True):
                outcomes.append({"repo": source.name, "issue": issue.task_id, "outcome": outcome})
                tasks += pair
    Manifest(target.parent, "tasks", "file under `tasks`").write(
        {outcomes_file(target).name: as_csv(outcomes)}
    )
    write_tasks(target, tasks)


if __name__ == "__main__":
    run(main)
