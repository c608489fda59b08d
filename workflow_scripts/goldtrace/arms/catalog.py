"""Find built-in arms by name. Each is one module of the packages below, so adding one is adding a file."""

import importlib
import pkgutil
from functools import cache
from pathlib import Path
from types import ModuleType

_PACKAGES = ("rankers", "agents.builtin", "answering.builtin")


def ranker_names() -> list[str]:
    return sorted(_modules())


def module_name(ranker: str) -> str:
    return _modules()[ranker]


def description(ranker: str) -> str:
    return (load_ranker(ranker).__doc__ or "").partition("\n")[0]


def load_ranker(ranker: str) -> ModuleType:
    return importlib.import_module(module_name(ranker))


@cache
def _modules() -> dict[str, str]:
    root = Path(__file__).parents[1]
    return {
        module.name: f"goldtrace.{package}.{module.name}"
        for package in _PACKAGES
        for module in pkgutil.iter_modules([str(root.joinpath(*package.split(".")))])
        if module.name[0] != "_"
    }
