"""Write the queries of semble's benchmark as tasks, for those of its repositories that a config lists.

    python benchmarks/semble_tasks.py BENCHMARK CONFIG

BENCHMARK is a repository with the benchmark in benchmarks/, as `owner/name@revision`. Each repository of the
config must have the benchmark's name for it, its revision, and its folder as the one path to include. The
targets and semble's published scores go to a JSON file beside the task file, for semble_scores.py.
"""

import argparse
import json
from pathlib import Path
from typing import Any

from task_writing import run, task_file, write_tasks

from goldtrace.errors import InputError
from goldtrace.index.mentions import names
from goldtrace.index.scope import Scope, subtree
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.trees import list_tree
from goldtrace.io.manifest import Manifest
from goldtrace.workflow.plan.loading import make_config, read_config
from goldtrace.workflow.plan.sources import one_source

_RESULTS = "benchmarks/results/semble-hybrid-"


def targets_file(tasks: Path) -> Path:
    return tasks.with_suffix(".targets.json")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("benchmark")
    parser.add_argument("config", type=Path)
    arguments = parser.parse_args()
    data = read_config(arguments.config)
    config, target = make_config(data, str(arguments.config)), task_file(data, arguments.config)
    benchmark = one_source(arguments.benchmark, config)
    with Repository(benchmark.folder) as repository:
        tree = list_tree(repository, str(benchmark.head))
        files: dict[str, Any] = {
            path: json.loads(repository.read(entry.blob) or b"")
            for path, entry in tree.items()
            if path.startswith(("benchmarks/repos.json", "benchmarks/annotations/", _RESULTS))
        }
    pinned = {one["name"]: one for one in files["benchmarks/repos.json"]}
    (published,) = (own["repos"] for path, own in files.items() if path.startswith(_RESULTS))
    tasks, targets = [], {}
    for entry in config.repos:
        source, scope = one_source(entry.name or entry.location, config), entry.paths or Scope()
        own = pinned.get(source.name, {})
        include = [subtree(own["benchmark_root"])] if own.get("benchmark_root") else []
        if (source.head, list(scope.include)) != (own.get("revision"), include):
            raise InputError(f"{source.name}: its name, revision or path is not the benchmark's; correct it")
        with Repository(source.folder) as repository:
            paths = [path for path in list_tree(repository, str(source.head)) if path in scope]
        for number, row in enumerate(files[f"benchmarks/annotations/{source.name}.json"]):
            wanted = [
                one if isinstance(one, dict) else {"path": one} for one in row["relevant"] + row["secondary"]
            ]
            gold = [path for path in paths if any(names(one["path"], path) for one in wanted)]
            task = {"id": f"{source.name}-{number}", "repo": source.name, "base_commit": source.head}
            targets[task["id"]] = {"repo": source.name, "category": row["category"], "targets": wanted}
            # With no such file the query cannot be run, and counts as a miss.
            tasks += [task | {"query": row["query"], "files": gold, "tags": [row["category"]]}] * bool(gold)
    beside = {"queries": targets, "published": {one["repo"]: one for one in published}}
    Manifest(target.parent, "tasks", "file under `tasks`").write(
        {targets_file(target).name: json.dumps(beside)}
    )
    write_tasks(target, tasks)


if __name__ == "__main__":
    run(main)
