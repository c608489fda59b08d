"""Choose a repository's test runner, find what it needs of this machine, and check that it works."""

import hashlib
import os
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from goldtrace.errors import InputError
from goldtrace.index.roles import role_of
from goldtrace.io.sandbox import SYSTEM_FOLDERS, SYSTEM_PATH, find_bubblewrap
from goldtrace.tasks.reproduce.presets import cargo, go, npm, pytest
from goldtrace.tasks.reproduce.presets.protocol import Preset, Tools, find_program
from goldtrace.tasks.reproduce.runner import TOOL_CACHES, CommandRunner, Limits, Toolchain
from goldtrace.tasks.reproduce.settings import ReproduceSettings

PRESETS: dict[str, Preset] = {"pytest": pytest, "go": go, "cargo": cargo, "npm": npm}

_STAMP_DEPTH = 4  # reaches lib/python3.x/site-packages/NAME and host/owner/module@version
_CHECK_LIMITS = Limits(timeout_s=60, memory_mb=4096, max_output_bytes=100_000)
_OPT_OUT = "set reproduce.unsandboxed to run the repository's code with your own rights"


def likeliest(paths: Iterable[str]) -> str | None:
    """The preset that runs most of the test files among `paths`."""
    tests = (path for path in paths if role_of(path) == "test")
    counts = Counter(name for path in tests for name, preset in PRESETS.items() if preset.runs(path))
    return max(sorted(counts), key=counts.__getitem__, default=None)


def find_toolchain(settings: ReproduceSettings, preset: Preset | None) -> Toolchain:
    """Locate and check the tools that the tests need, without running any code of the repository."""
    bubblewrap = None if settings.unsandboxed else find_bubblewrap(_OPT_OUT, network=False)
    named = [_named_folder("toolchains", folder) for folder in settings.toolchains]
    first = [str(folder / "bin" if (folder / "bin").is_dir() else folder) for folder in named]
    search_path = os.pathsep.join([*first, os.environ.get("PATH", os.defpath)])
    tools = _tools(settings, preset, search_path)
    links = {place: folder for place, folder in tools.links.items() if Path(folder).is_dir()} | {
        f"checkout/{_place(place)}": str(_named_folder("dependencies", folder))
        for place, folder in settings.dependencies.items()
    }
    hops = [hop for program in tools.programs for hop in _hops(Path(program))]
    needed = [*named, *(hop.parent for hop in hops), *map(Path, (*tools.folders, *links.values()))]
    folders = _outermost(folder for folder in needed if folder.exists() and not _is_system(folder))
    for folder in folders:
        if bubblewrap and Path.home().resolve().is_relative_to(folder.resolve()):
            raise InputError(
                f"the sandbox would have to show {folder}, which holds your home folder; "
                "keep the tools in a folder of their own, and name that in reproduce.toolchains"
            )
    # A shim in a named folder must not hide the real program that the preset found behind it.
    path = dict.fromkeys([*(str(Path(program).parent) for program in tools.programs), *first, *SYSTEM_PATH])
    environment = {"PATH": os.pathsep.join(path), **tools.environment, **settings.environment}
    installed = [
        folder for folder in map(Path, tools.folders) if len(folder.parts) > 3 and _is_system(folder)
    ]
    stamp = _stamp([*folders, *installed, *hops])
    toolchain = Toolchain(bubblewrap, [str(folder) for folder in folders], environment, links, stamp)
    if preset and not settings.command and (fault := _fault(toolchain, preset.CHECK)):
        raise InputError(
            f"`{' '.join(preset.CHECK)}` fails ({fault}); put an environment with the project's test "
            "dependencies on PATH, or name it in reproduce.toolchains"
        )
    return toolchain


def _fault(toolchain: Toolchain, command: Sequence[str]) -> str | None:
    with tempfile.TemporaryDirectory(prefix="goldtrace-build-") as build:
        result = CommandRunner(toolchain, _CHECK_LIMITS, Path(build)).run(command)
    last = result.output.strip().rpartition("\n")[2][:200]
    return (last or f"exit status {result.status}") if result.status else None


def _tools(settings: ReproduceSettings, preset: Preset | None, search_path: str) -> Tools:
    try:
        tools = preset.locate(search_path) if preset else Tools()
    except InputError:
        if not settings.command or settings.preset != "auto":
            raise
        tools = Tools()  # the preset was a guess, which the user's command need not bear out
    # A relative path, such as ./gradlew, is a file of the checkout.
    if settings.command and ("/" not in (name := settings.command[0]) or name.startswith("/")):
        beside = [str(Path(program).parent) for program in tools.programs]
        tools.programs.append(find_program(os.pathsep.join([*beside, search_path]), name))
    return tools


def _named_folder(key: str, name: str) -> Path:
    folder = Path(name).expanduser().resolve()
    if not folder.is_dir():
        raise InputError(f"reproduce.{key}: {name} is not a folder; create it, or correct the path")
    return folder


def _place(name: str) -> PurePosixPath:
    place = PurePosixPath(name)
    if place.is_absolute() or not place.parts or ".." in place.parts:
        raise InputError(
            f"reproduce.dependencies: '{name}' is not in the checkout; write it like node_modules"
        )
    return place


def _hops(program: Path) -> Iterator[Path]:
    """A program, and each place that its chain of links passes through."""
    yield program
    if program.is_symlink():
        yield from _hops(Path(os.path.normpath(program.parent.resolve() / program.readlink())))


def _is_system(folder: Path) -> bool:
    return any(folder.is_relative_to(system) for system in (*SYSTEM_FOLDERS, "/etc/alternatives"))


def _outermost(folders: Iterable[Path]) -> list[Path]:
    distinct = set(folders)
    return sorted(folder for folder in distinct if distinct.isdisjoint(folder.parents))


def _stamp(paths: Iterable[Path]) -> str:
    listing = "\0".join(line for path in paths for line in _listing(str(path), _STAMP_DEPTH))
    return hashlib.sha256(os.fsencode(listing)).hexdigest()[:16]


def _listing(path: str, depth: int) -> Iterator[str]:
    """The names and sizes of files below `path`. Times are left out, since using a toolchain changes some."""
    with suppress(OSError):
        entry = Path(path)
        yield path if entry.is_dir() else f"{path} {entry.stat().st_size}"
        for child in sorted(entry.iterdir()) if depth and entry.is_dir() else ():
            if not child.name.startswith(TOOL_CACHES):
                yield from _listing(str(child), depth - 1)
