"""Which runs a pilot and a spending cap let start."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from goldtrace.agents.paid.ledger import Entry, Ledger
from goldtrace.tasks import stable_id

_ROUNDING_USD = 1e-9


def chosen_tasks(by_repo: Mapping[str, Sequence[str]], pilot: int | None) -> dict[str, set[str]]:
    """A pilot is a fixed random sample of all repositories' tasks, and a larger one holds a smaller."""
    every = sorted(
        (stable_id("pilot", task), repo, task) for repo, tasks in by_repo.items() for task in tasks
    )
    chosen: dict[str, set[str]] = {repo: set() for repo in by_repo}
    for _, repo, task in every[:pilot]:
        chosen[repo].add(task)
    return chosen


@dataclass(frozen=True)
class Cap:
    usd: float
    repeats: Mapping[str, int]
    """By the series of each paid arm."""
    tasks: Mapping[str, int]
    """By repository."""

    def refusal(self, ledger: Ledger, entry: Entry, place: int) -> str | None:
        """Why `entry`, a run of its repository's task number `place`, cannot start now.

        It must leave enough for every other arm and repository to get equally far through its tasks.
        Jobs run in any order, and the first would otherwise take all.
        """
        own = ledger.costs(entry.series)
        if not own and any(e.series == entry.series and e.state == "unpriced" for e in ledger.entries):
            return "the agent reports no cost, so a cap cannot be kept"
        means = {series: fmean(ledger.costs(series) or own or [0]) for series in self.repeats}
        begun = Counter((e.series, e.repo) for e in ledger.entries if e.is_kept)
        begun.update((e.series, e.repo) for e in ledger.in_flight())
        owed = sum(
            means[series] * max(count * place // self.tasks[entry.repo] * repeats - begun[series, repo], 0)
            for series, repeats in self.repeats.items()
            for repo, count in self.tasks.items()
            if (series, repo) != (entry.series, entry.repo)
        )
        left = self.usd - ledger.spent
        if left < _ROUNDING_USD or entry.reserved + owed > left + _ROUNDING_USD:
            return f"${self.usd:g} does not cover this task; raise --max-usd to go on"
        return None
