"""The presets by name, and the one that suits a repository."""

from collections import Counter
from collections.abc import Iterable

from goldtrace.index.roles import role_of
from goldtrace.tasks.reproduce.presets import cargo, go, npm, pytest
from goldtrace.tasks.reproduce.presets.protocol import Preset

PRESETS: dict[str, Preset] = {"pytest": pytest, "go": go, "cargo": cargo, "npm": npm}


def likeliest(paths: Iterable[str]) -> str | None:
    """The preset that runs most of the test files among `paths`."""
    tests = (path for path in paths if role_of(path) == "test")
    counts = Counter(name for path in tests for name, preset in PRESETS.items() if preset.runs(path))
    return max(sorted(counts), key=counts.__getitem__, default=None)
