"""The interface of a test runner's preset, and helpers for finding its programs."""

import os
import shutil
import subprocess
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple, Protocol

from goldtrace.errors import InputError

_PROBE_SECONDS = 60


class TestChange(NamedTuple):
    """The test files that a fix added or edited."""

    paths: Sequence[str]
    tree: Collection[str]
    """Every path of the fixed commit."""
    texts: Callable[[str], tuple[str, str]]
    """A file's text before and after the fix."""

    def first_project(self, manifest: str) -> tuple[PurePosixPath, list[str]]:
        """The nearest folder above the first file that has `manifest`, or else the root; and its `paths`."""

        def project_of(path: str) -> PurePosixPath:
            folders = PurePosixPath(path).parents
            return next((folder for folder in folders if str(folder / manifest) in self.tree), folders[-1])

        first = project_of(self.paths[0])
        return first, [path for path in self.paths if project_of(path) == first]


@dataclass
class Tools:
    """What a runner needs of this machine."""

    programs: list[str] = field(default_factory=list)
    """Their folders go on PATH."""
    folders: list[str] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)
    """In a value, `{checkout}`, `{home}` and `{build}` stand for those folders of the run."""
    links: dict[str, str] = field(default_factory=dict)
    """Folders by the place, below `checkout/` or `home/`, at which a run finds them."""


class Preset(Protocol):
    CHECK: Sequence[str]
    """A command that succeeds where the runner works."""

    def locate(self, search_path: str) -> Tools: ...

    def runs(self, path: str) -> bool:
        """Whether this test file holds tests for the runner."""

    def command(self, change: TestChange) -> list[str]: ...

    def failed(self, output: str) -> list[str]:
        """The tests that `output` reports as failed."""

    def skipping(self, tests: Sequence[str]) -> list[str]:
        """Further arguments that leave `tests` out."""


def find_program(search_path: str, *names: str) -> str:
    for name in names:
        if found := shutil.which(name, path=search_path):
            return os.path.abspath(found)  # noqa: PTH100 (a virtual environment's link must stay one)
    raise InputError(f"{names[0]} is not on PATH; install it, or name its folder in reproduce.toolchains")


def ask(program: str, *arguments: str, environment: Mapping[str, str] | None = None) -> list[str]:
    """The lines that one of the user's tools prints about itself. Version managers' shims resolve here."""
    try:
        done = subprocess.run(
            [program, *arguments],
            env={**os.environ, **(environment or {})},
            cwd="/",  # no project's own settings apply there
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_PROBE_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        raise InputError(
            f"{program} does not run; repair it, or name another in reproduce.toolchains"
        ) from None
    return os.fsdecode(done.stdout).splitlines()
