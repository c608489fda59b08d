"""Find metrics. Each is a module of goldtrace.score.metrics, so adding one is adding a file.

A module has `measure(case)`, which gives values by name and leaves out any that the task's gold
cannot support. One whose values are costs also sets `LOWER_IS_BETTER = True`.
"""

import importlib
import pkgutil
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import ModuleType

from goldtrace.io.parquet import Row
from goldtrace.score.case import Case
from goldtrace.score.packing import Excerpt, file_excerpt
from goldtrace.score.settings import ScoreSettings


def module_names() -> list[str]:
    folder = Path(__file__).parent / "metrics"
    return sorted(f"goldtrace.score.metrics.{module.name}" for module in pkgutil.iter_modules([str(folder)]))


def measure(case: Case) -> Iterator[tuple[str, float]]:
    for module in _modules():
        yield from module.measure(case).items()


def directions(settings: ScoreSettings) -> dict[str, int]:
    """Every metric's name under `settings`: with 1 if higher is better, and -1 if lower is."""
    gold = [{"path": "", "start_line": 1, "end_line": 1, "definition": "any"}]
    unanswered = Case(gold, [], _NoFiles(), settings, failed=True)
    return {
        name: -1 if getattr(module, "LOWER_IS_BETTER", False) else 1
        for module in _modules()
        for name in module.measure(unanswered)
    }


@cache
def _modules() -> list[ModuleType]:
    return [importlib.import_module(name) for name in module_names()]


class _NoFiles:
    def text(self, path: str) -> str:
        return ""

    def excerpt(self, path: str) -> Excerpt:
        return file_excerpt(path, "", None)

    def definitions(self, path: str) -> list[Row]:
        return []
