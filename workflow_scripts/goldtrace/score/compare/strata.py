"""Strata: the subsets of tasks that results are given for."""

from collections.abc import Sequence

from goldtrace.io.parquet import Row

ALL = "all"
MACRO = "macro"
"""All tasks, weighted so that each repository counts the same."""

FACETS = ("kind", "repo", "language", "split", "leak_path", "tag")

Key = tuple[str, str, str]
"""An arm, a stratum and a metric, which name a mean or a comparison."""


def strata_of(task: Row) -> list[str]:
    """A task's strata, such as `kind=code2test`, `leak_path=false` and `tag=parser`."""
    return [
        *(f"{facet}={task[facet]}" for facet in ("kind", "repo", "language", "split")),
        f"leak_path={str(task['leak_path']).lower()}",
        *(f"tag={tag}" for tag in task["tags"]),
    ]


def members(tasks: Sequence[Row]) -> dict[str, list[int]]:
    """For each stratum, the positions of its tasks in `tasks`."""
    found: dict[str, list[int]] = {}
    for place, task in enumerate(tasks):
        for stratum in strata_of(task):
            found.setdefault(stratum, []).append(place)
    everything = list(range(len(tasks)))
    whole = [ALL, MACRO] if len({task["repo"] for task in tasks}) > 1 else [ALL]
    ordered = sorted(found, key=lambda stratum: (FACETS.index(stratum.partition("=")[0]), stratum))
    return dict.fromkeys(whole, everything) | {stratum: found[stratum] for stratum in ordered}
