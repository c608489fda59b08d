"""The built-in arms, and the contract of an arm's module and object.

An arm is one module in its track's package, so adding an arm is adding a file. All that is optional in
the contract is looked up here, and nowhere else.
"""

import importlib
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal

Track = Literal["ranker", "agent", "answerer"]
"""A ranker ranks files, an agent explores code with tools, and an answerer answers from documents."""

_PACKAGES: Mapping[Track, str] = {
    "ranker": "rankers",
    "agent": "agents.builtin",
    "answerer": "answering.builtin",
}
_CONSTANTS = ("READS_HISTORY", "OF_IS_OPTIONAL", "PRESETS", "REPLAYS", "TOOLS")


def _nothing(*_: object) -> None:
    return None


@dataclass(frozen=True)
class ArmModule:
    """What an arm's module defines. It writes the constants in upper case, as in `READS_HISTORY = True`."""

    Settings: type[Any]
    """A frozen dataclass, whose fields are the arm's keys in the config."""
    Arm: Callable[..., Any]
    """Called with the settings and, except for an answerer, a context."""
    reads_history: bool = False
    """Whether it calls `context.past`."""
    of_is_optional: bool = False
    """Whether an empty `of` means no arm, and not all of them."""
    presets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """Named sets of settings."""
    replays: bool = False
    """Whether it reads results that were made elsewhere, so that a retry would change nothing."""
    tools: Sequence[str] = ()
    """An answerer's tools, which the ablation takes away in turn."""
    identity: Callable[[Any], Any] = _nothing
    """For a paid agent's settings, all that shapes a run besides the task, the seed and the retriever.

    It returns JSON, and raises `InputError` for what is missing, such as a program.
    Those settings also have `credentials`: the environment variables of which one must be set.
    """

    @property
    def is_paid(self) -> bool:
        return self.identity is not _nothing

    def build(self, settings: Mapping[str, Any], *context: object) -> Any:
        return self.Arm(self.Settings(**settings), *context)


class Hooks:
    """The optional members of an `Arm` object, with defaults for those that it lacks."""

    def __init__(self, arm: object) -> None:
        self._arm = arm
        self.prepare: Callable[[Any], None] = getattr(arm, "prepare", _nothing)
        """A ranker's: called with the snapshot before each request, and counted as index time.

        An answerer's is called with each corpus before the first question.
        """
        self.close: Callable[[], None] = getattr(arm, "close", _nothing)
        """A ranker's: called after the last request."""
        self.waiting: Callable[[], str | None] = getattr(arm, "waiting", _nothing)
        """A ranker's: what `prepare` is waiting for, which another thread asks for the progress display."""
        self.repeats: Callable[[Any], int | None] = getattr(arm, "repeats", _nothing)
        """An agent's: how many runs it has of a request, in place of the setting `repeats`."""

    def latency(self, measured_ms: float) -> float | None:
        """The last task's time: the arm's `last_ms` if it has one, where None means that it is not timed."""
        return getattr(self._arm, "last_ms", measured_ms)


def ranker_names() -> list[str]:
    """The values that an arm's `ranker` key may have, on all tracks."""
    return sorted(_tracks())


def track_of(ranker: str) -> Track:
    return _tracks()[ranker]


def module_name(ranker: str) -> str:
    return f"goldtrace.{_PACKAGES[track_of(ranker)]}.{ranker}"


def description(ranker: str) -> str:
    return (importlib.import_module(module_name(ranker)).__doc__ or "").partition("\n")[0]


def load_arm(ranker: str) -> ArmModule:
    defined = vars(importlib.import_module(module_name(ranker)))
    # In a ranker, `identity` is likelier to be the matrix.
    names = _CONSTANTS if track_of(ranker) == "ranker" else (*_CONSTANTS, "identity")
    optional = {name.lower(): defined[name] for name in names if name in defined}
    return ArmModule(defined["Settings"], defined["Arm"], **optional)


@cache
def _tracks() -> dict[str, Track]:
    root = Path(__file__).parents[1]
    return {
        module.name: track
        for track, package in _PACKAGES.items()
        for module in pkgutil.iter_modules([str(root.joinpath(*package.split(".")))])
        if module.name[0] != "_"
    }
