"""An agent's program on this machine: where it is, what it needs to run, and its version."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from goldtrace.arms.external.workspace import search_path
from goldtrace.errors import InputError
from goldtrace.io.sandbox import SYSTEM_PATH, find_bubblewrap

_SECONDS = 60
_FIRST_LINE_BYTES = 512


def located(program: str, remedy: str) -> Path:
    if not (found := shutil.which(program, path=search_path())):
        raise InputError(f"the program '{program}' was not found; {remedy}")
    return Path(found).absolute()


def entry_point(program: Path) -> Path:
    """The file to execute: the real one, except that a virtual environment's Python must keep its place."""
    return program if (program.parents[1] / "pyvenv.cfg").is_file() else program.resolve()


def needs(program: Path) -> Iterator[Path]:
    """The paths that a program needs: its file, its Node or Python installation, and its interpreter's."""
    yield (real := program.resolve())
    yield from [folder for folder in real.parents if folder.name == "node_modules"][-1:]
    for prefix in {program.parent.parent, real.parent.parent}:
        if (prefix / "pyvenv.cfg").is_file():
            yield prefix
            if real != (python := (prefix / "bin" / "python").resolve()):
                yield from needs(python)
        elif real.name.startswith("python"):
            yield from (prefix / "lib", prefix / "lib64", *prefix.glob("bin/python*"))
    if found := _interpreter(real):
        yield found
        yield from needs(found)


def unneeded_libraries(python: Path, needed: Sequence[Path]) -> Iterator[Path]:
    """Folders of installed Python packages, which may hold a later version of the project under study."""
    for prefix in {python.parents[1], Path("/usr"), Path("/usr/local")}:
        for folder in prefix.glob("lib*/python*/*-packages"):
            if not any(folder.is_relative_to(path) for path in needed):
                yield folder


def path_for(program: Path) -> str:
    """The agent's PATH."""
    found = _interpreter(program.resolve())
    return os.pathsep.join(dict.fromkeys((*([str(found.parent)] if found else []), *SYSTEM_PATH)))


@cache
def version_of(command: Sequence[str], *variables: tuple[str, str]) -> str:
    """The output of a version command, run with an empty home and none of the user's environment."""
    with tempfile.TemporaryDirectory(prefix="goldtrace-home-") as home:
        try:
            done = subprocess.run(
                command,
                cwd=home,
                env={"HOME": home, "PATH": search_path(), **dict(variables)},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_SECONDS,
                check=True,
            )
        except (OSError, subprocess.SubprocessError):
            raise InputError(f"`{' '.join(command)}` failed; check that the program is installed") from None
    return (done.stdout or done.stderr).decode(errors="replace").strip()


@cache
def bubblewrap() -> str:
    """The path of bubblewrap, without which an agent could read and change all that the user can."""
    return find_bubblewrap("give the agent `sandbox: false`", network=True)


def _interpreter(script: Path) -> Path | None:
    with script.open("rb") as file:
        line = os.fsdecode(file.readline(_FIRST_LINE_BYTES))
    words = [word for word in line[2:].split() if not word.startswith("-") and not word.endswith("/env")]
    found = line.startswith("#!") and words and shutil.which(words[0], path=search_path())
    return entry_point(Path(found).absolute()) if found else None
