"""One command on one throwaway checkout, inside bubblewrap unless the user has said otherwise."""

import os
import re
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from goldtrace.io.sandbox import CHECKOUT, bind_mounts, sandboxed, system_mounts
from goldtrace.tasks.reproduce.limits import CommandResult, Limits, run_limited

TOOL_CACHES = ("__pycache__", ".cache", ".vite")

_OWN_SETTINGS = {"hosts": "127.0.0.1 localhost\n::1 localhost\n", "passwd": "tester:x:1000:1000::/:/bin/sh\n"}
_INSIDE = {"checkout": CHECKOUT, "home": "/sandbox/home", "build": "/sandbox/build", "tmp": "/tmp"}
# A path may also follow a colour code, an ellipsis or a quoted line end.
_PATH_START = r"(?:file://|(?<![\w./-])|(?<=\dm|\\[nt])|(?<=\.\.\.))(?:\.\./)*?"
_ENVIRONMENT = {
    "HOME": "{home}",
    "TMPDIR": "{tmp}",
    "USER": "tester",
    "LANG": "C.UTF-8",
    "TZ": "UTC",
}


@dataclass(frozen=True)
class Toolchain:
    """All of this machine that a test run sees. It is plain JSON in the plan."""

    bubblewrap: str | None
    folders: Sequence[str]
    """Readable at their own paths, beside the system's."""
    environment: Mapping[str, str]
    links: Mapping[str, str]
    stamp: str
    """Changes when something is installed in `folders`."""


@dataclass(frozen=True)
class Sandbox:
    toolchain: Toolchain
    limits: Limits
    build: Path
    """Compilers' caches: the one folder that runs share."""

    def run(self, command: Sequence[str], fill: Callable[[Path], object] | None = None) -> CommandResult:
        """Run `command` in a checkout that `fill` writes. The output names no folder of this machine."""
        with tempfile.TemporaryDirectory(prefix="goldtrace-run-", ignore_cleanup_errors=True) as name:
            scratch = Path(name).resolve()
            on_host = {place: scratch / place for place in _INSIDE} | {"build": self.build}
            for folder in on_host.values():
                folder.mkdir(exist_ok=True)
            if fill:
                fill(on_host["checkout"])
            self._link(scratch)
            places = {place: str(folder) for place, folder in on_host.items()}
            if bubblewrap := self.toolchain.bubblewrap:
                command = sandboxed(bubblewrap, self._mounts(scratch, places), command, network=False)
                places = _INSIDE
            result = run_limited(command, self._environment(places), on_host["checkout"], self.limits)
        return result._replace(output=self._without_places(result.output, places))

    def _link(self, scratch: Path) -> None:
        """Entry by entry, so that tools can still write their own caches beside them."""
        for place, folder in self.toolchain.links.items():
            target = scratch / place
            # What the commit has in that place stays, and no link of its own leads the write elsewhere.
            if Path(os.path.realpath(target)) == target:
                with suppress(FileExistsError, NotADirectoryError):
                    target.mkdir(parents=True)
                    for entry in Path(folder).iterdir():
                        if not entry.name.startswith(TOOL_CACHES):
                            (target / entry.name).symlink_to(entry)

    def _environment(self, places: Mapping[str, str]) -> dict[str, str]:
        marker = re.compile(rf"\{{({'|'.join(places)})\}}")
        variables = {**_ENVIRONMENT, **self.toolchain.environment}
        return {name: marker.sub(lambda found: places[found[1]], value) for name, value in variables.items()}

    def _mounts(self, scratch: Path, on_host: Mapping[str, str]) -> list[str]:
        for name, text in _OWN_SETTINGS.items():
            (scratch / name).write_text(text)
        return [
            *system_mounts(network=False),
            *bind_mounts({f"/etc/{name}": scratch / name for name in _OWN_SETTINGS}),
            *bind_mounts({inside: on_host[place] for place, inside in _INSIDE.items()}, writable=True),
            *bind_mounts({folder: folder for folder in self.toolchain.folders}),
            *("--remount-ro", "/"),
        ]

    def _without_places(self, output: str, places: Mapping[str, str]) -> str:
        """Paths in the checkout become relative to it, and other folders get a label."""
        checkout = places["checkout"]
        tools = {
            Path(name) for folder in self.toolchain.folders for name in (folder, os.path.realpath(folder))
        }
        # Output that wraps or shortens a path leaves only the start of it whole.
        above = {parent for folder in tools for parent in folder.parents[:-2]}
        above |= {Path.home()} & {parent for folder in tools for parent in folder.parents}
        labels = {str(folder): "<toolchain>" for folder in tools | above}
        labels |= {folder: f"<{place}>" for place, folder in places.items()}
        labels |= {os.path.relpath(folder, checkout): label for folder, label in labels.items()}
        labels = {path: label for path, label in labels.items() if path.strip("./")}
        labels[f"{checkout}/"] = ""
        choices = "|".join(
            re.escape(path) + ("" if path.endswith("/") else r"(?![\w-])")
            for path in sorted(labels, key=len, reverse=True)
        )
        return re.sub(rf"{_PATH_START}({choices})", lambda found: labels[found[1]], output)
