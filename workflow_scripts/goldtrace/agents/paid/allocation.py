"""Allocate a spending cap and a pilot: which runs may start, and what each may spend."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean

from goldtrace.agents.paid.spending import Charge, SpendingLog
from goldtrace.agents.protocol import CannotPay, OnMain, RunBudget
from goldtrace.io.ids import stable_id

ROUNDING_USD = 1e-9
_LEAST_SHARE_USD, _FIRST_SHARE_USD = 1, 2
_SHARE_OF_REST = 0.75
SHORTFALL = "${:g} does not cover this task; raise --max-usd to go on"
NO_COST = "the agent reports no cost, so a cap cannot be kept"

_RESERVE_POLL_S = 0.05


def chosen_tasks(by_repo: Mapping[str, Sequence[str]], pilot: int | None) -> dict[str, set[str]]:
    """The tasks to run, by repository.

    A pilot is a fixed random sample of all repositories' tasks, and a larger one holds a smaller.
    """
    every = sorted(
        (stable_id("pilot", task), repo, task) for repo, tasks in by_repo.items() for task in tasks
    )
    chosen: dict[str, set[str]] = {repo: set() for repo in by_repo}
    for _, repo, task in every[:pilot]:
        chosen[repo].add(task)
    return chosen


@dataclass(frozen=True)
class Cap:
    """A spending cap, shared fairly among arms and repositories."""

    usd: float
    repeats: Mapping[str, int]
    """By the series of each paid arm."""
    tasks: Mapping[str, int]
    """By repository."""

    def refusal(self, spending: SpendingLog, entry: Charge, place: int) -> str | None:
        """Why `entry`, a run of its repository's task number `place`, cannot start now.

        It must leave enough for every other arm and repository to get equally far through its tasks.
        Jobs run in any order, and the first would otherwise take all.
        """
        own = spending.costs(entry.series)
        if not own and any(e.series == entry.series and e.state == "unpriced" for e in spending.entries):
            return NO_COST
        means = {series: fmean(spending.costs(series) or own or [0]) for series in self.repeats}
        begun = Counter((e.series, e.repo) for e in spending.entries if e.is_kept)
        live = spending.in_flight()
        begun.update((e.series, e.repo) for e in live)
        owed = sum(
            means[series] * max(count * place // self.tasks[entry.repo] * repeats - begun[series, repo], 0)
            for series, repeats in self.repeats.items()
            for repo, count in self.tasks.items()
            if (series, repo) != (entry.series, entry.repo)
        )
        # Runs that all stop halfway would spend the cap on nothing.
        owed += sum(max(spending.highest_cost(e.series) - e.amount, 0) for e in live)
        left = self.usd - spending.spent
        if left < ROUNDING_USD or spending.highest_cost(entry.series) + owed > left + ROUNDING_USD:
            return SHORTFALL.format(self.usd)
        return None

    def share(self, spending: SpendingLog, series: str, concurrency: int) -> tuple[float, float]:
        """The limit to hand to a program's run, and what to set aside for it.

        A program stops only after the request that passes its limit, so twice the limit is set aside.
        For a first run, and where that is more than there is, less is set aside and the run must go alone.
        """
        left, highest = self.usd - spending.spent, spending.highest_cost(series)
        is_first = not spending.costs(series)
        least = _FIRST_SHARE_USD if is_first else min(_LEAST_SHARE_USD, left / (4 * concurrency))
        limit = max(2 * highest, least)
        if 2 * limit <= left:
            return limit, limit if is_first else 2 * limit
        # Some is held back for that last request, unless a run like the earlier ones needs it.
        return min(max(_SHARE_OF_REST * left, 1.1 * highest), limit, left), left


class LoggedBudget(RunBudget):
    """One run's budget, which reserves money in the spending log before it is spent.

    It is called from the run's thread, and touches that log only in the main one.
    """

    def __init__(
        self, spending: SpendingLog, entry: Charge, cap: float | None, share: float | None, on_main: OnMain
    ) -> None:
        self._spending, self._cap, self._on_main = spending, cap, on_main
        self.entry, self.share, self.is_capped = entry, share, cap is not None

    def reserve(self, least: float, most: float) -> float:
        while not self._on_main(partial(self._try_to_reserve, least, most)):
            time.sleep(_RESERVE_POLL_S)
        return self.entry.reserved

    def pay(self, usd: float | None) -> None:
        self._on_main(partial(self._pay, usd))

    def _try_to_reserve(self, least: float, most: float) -> bool:
        with self._spending.locked():
            left = most if self._cap is None else self._cap - self._spending.spent + ROUNDING_USD
            if most > left and any(entry.reserved for entry in self._spending.in_flight()):
                return False  # they will mostly cost less than was set aside
            if least > left:
                raise CannotPay(SHORTFALL.format(self._cap))
            self._enter(replace(self.entry, reserved=min(most, left)))
        return True

    def _pay(self, usd: float | None) -> None:
        entry = self.entry
        with self._spending.locked():
            if usd is None:
                self._enter(replace(entry, reserved=0, doubtful=entry.doubtful + entry.reserved))
            else:
                self._enter(replace(entry, reserved=0, usd=(entry.usd or 0) + usd))

    def _enter(self, entry: Charge) -> None:
        if entry != self.entry:
            self._spending.append(entry)
            self.entry = entry
