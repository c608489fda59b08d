"""Benchmark code retrievers on the history of any git repository."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

_FOR_NOTEBOOKS = ("evaluate", "load", "Evaluation", "InputError")


def __getattr__(name: str) -> Any:
    # By name, since every job's fingerprint covers this file and all that its import statements reach.
    if name in _FOR_NOTEBOOKS:
        return getattr(import_module("goldtrace.notebook"), name)
    raise AttributeError(f"module 'goldtrace' has no attribute '{name}'")


def __dir__() -> list[str]:
    return [*globals(), *_FOR_NOTEBOOKS]
