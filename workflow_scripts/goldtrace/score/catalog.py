"""The catalog of ranking metrics. Each is one module of goldtrace.score.metrics.

A module has `measure(case)`, which gives values by name and leaves out any that the task's gold
cannot support. One whose values are costs also sets `LOWER_IS_BETTER = True`, and is always
given the ranking as it was returned.
"""

import importlib
import pkgutil
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from types import ModuleType
from typing import NoReturn

from goldtrace.io.parquet import Row
from goldtrace.score import metrics
from goldtrace.score.case import Case
from goldtrace.score.metrics import bcy, mrr, recall
from goldtrace.score.packing import Excerpt, file_excerpt
from goldtrace.score.roles import IN_BOTH_VIEWS, VIEWS, in_view
from goldtrace.score.selective import METRIC_BY_SORT
from goldtrace.score.settings import ScoreSettings, View
from goldtrace.score.traces import trace_directions

_VIEW_BUDGET = 8000  # that of the BCY which is kept in both views
_ANY_GOLD = [{"path": "any", "start_line": 1, "end_line": 1, "definition": "any"}]


class _NeedsText(Exception):
    """A metric asked for a file where there is no repository."""


class NoFiles:
    """The snapshot of a task whose repository is not at hand."""

    def text(self, path: str) -> NoReturn:
        raise _NeedsText(path)

    excerpt = definitions = text


def measure(case: Case, returned: Case | None = None) -> Iterator[tuple[str, float]]:
    """Every metric's value for a case. Where that is condensed, costs are those of `returned`.

    With `NoFiles`, the metrics that need a file's text are left out.
    """
    for module in _modules(not isinstance(case.files, NoFiles)):
        yield from module.measure(returned if returned and _is_cost(module) else case).items()


def measure_in_view(case: Case, view: View) -> dict[str, float]:
    """The few metrics that are kept in both views, under their names in this one."""
    values = mrr.measure(case) | recall.measure(case)
    if _VIEW_BUDGET in case.settings.budgets and not isinstance(case.files, NoFiles):
        values |= bcy.measure(replace(case, settings=replace(case.settings, budgets=(_VIEW_BUDGET,))))
    return {in_view(name, view): values[name] for name in IN_BOTH_VIEWS if name in values}


def directions(settings: ScoreSettings, with_text: bool = True) -> dict[str, int]:
    """Every ranking metric's name, with 1 if higher is better and -1 if lower is."""
    unanswered = Case(_ANY_GOLD, [], _EmptyFiles(), settings, True, {("any", "any")})
    signs = {
        name: -1 if _is_cost(module) else 1
        for module in _modules(with_text)
        for name in module.measure(unanswered)
    }
    return signs | {in_view(name, view): 1 for name in IN_BOTH_VIEWS if name in signs for view in VIEWS}


def run_directions(settings: ScoreSettings, with_traces: bool) -> dict[str, int]:
    """The directions of every metric that a run on code can have, including abstention's and traces'."""
    of_traces = trace_directions(settings) if with_traces else {}
    return directions(settings) | dict.fromkeys(METRIC_BY_SORT.values(), 1) | of_traces


def _is_cost(module: ModuleType) -> bool:
    return getattr(module, "LOWER_IS_BETTER", False)


@cache
def _modules(with_text: bool) -> list[ModuleType]:
    names = (f"{metrics.__name__}.{found.name}" for found in pkgutil.iter_modules(metrics.__path__))
    modules = map(importlib.import_module, names)
    return [module for module in modules if with_text or not _needs_text(module)]


def _needs_text(module: ModuleType) -> bool:
    """Whether the metric asks for a file when it is tried on a right answer."""
    try:
        module.measure(Case(_ANY_GOLD, [{"path": "any", "spans": []}], NoFiles(), ScoreSettings()))
    except _NeedsText:
        return True
    return False


class _EmptyFiles:
    def text(self, path: str) -> str:
        return ""

    def excerpt(self, path: str) -> Excerpt:
        return file_excerpt(path, "", None)

    def definitions(self, path: str) -> list[Row]:
        return []
