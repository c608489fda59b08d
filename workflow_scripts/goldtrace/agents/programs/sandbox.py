"""The workspace of one run of an agent's program: a throwaway copy of a snapshot, and a fresh home."""

import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from goldtrace.arms.external.workspace import Workspace
from goldtrace.io.git.checkout import writable, write_tree
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.trees import list_tree
from goldtrace.io.sandbox import CHECKOUT, bind_mounts, sandboxed, system_mounts

ROOT, STATE = CHECKOUT, "/sandbox"
"""Where a sandbox has the snapshot, and the run's own files."""
MAX_LOG_BYTES = 1 << 28

_AGENT_SETTINGS = {".claude", ".mcp.json"}


class Exit(NamedTuple):
    status: int | None
    """None if it ran out of time."""
    output: str
    errors: str


class AgentSandbox(Workspace):
    """An agent's sandboxed workspace. Closing it, or the job's death, ends its processes and files."""

    def __init__(self, bubblewrap: str | None, readable: Sequence[Path], hidden: Sequence[Path]) -> None:
        # Without `bubblewrap` there is no sandbox. `readable` is shown beside the system's folders.
        super().__init__(Path(), {}, MAX_LOG_BYTES)
        self._bubblewrap, self._readable, self._hidden = bubblewrap, readable, hidden
        self.private = self._scratch
        """`private` is a folder that a sandbox does not show."""
        self.root = ROOT if bubblewrap else str(self.checkout)
        for name in ("home", "tmp"):
            (self.state / name).mkdir()

    def fill(
        self, location: Path, commit: str, overlay: Mapping[str, Path] = {}, left_out: Sequence[str] = ()
    ) -> None:
        """Check out `commit`, without the hooks and servers that it has for agents, and add `overlay`.

        Files with a name in `left_out` go too.
        """
        # A link in the snapshot must not lead the overlay's files elsewhere.
        in_the_way = {str(place) for path in overlay for place in (Path(path), *Path(path).parents)}
        with Repository(location) as repository:
            tree = writable(list_tree(repository, commit))
            kept = {
                path: entry
                for path, entry in tree.items()
                if path.partition("/")[0] not in _AGENT_SETTINGS
                if path not in in_the_way and path.rpartition("/")[2] not in left_out
            }
            write_tree(repository, kept, self.checkout)
        for path, file in overlay.items():
            (self.checkout / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, self.checkout / path)

    def inside(self, name: str) -> str:
        """The path by which the agent finds one of the run's own files."""
        return f"{STATE if self._bubblewrap else self.state}/{name}"

    def write(self, name: str, text: str) -> None:
        (self.state / name).parent.mkdir(parents=True, exist_ok=True)
        (self.state / name).write_text(text, "utf-8", "replace")

    def left(self, name: str) -> str:
        """A file that the agent wrote. A link could lead out of the sandbox, so none is followed."""
        path = self.state / name
        return self._text(path) if path.is_file() and not path.is_symlink() else ""

    def run(self, command: Sequence[str], variables: Mapping[str, str], stdin: str, timeout_s: float) -> Exit:
        environment = {"HOME": self.inside("home"), "TMPDIR": self.inside("tmp"), "PWD": self.root}
        environment |= {"USER": "agent", "LANG": "C.UTF-8", "TZ": "UTC", self._mark: "1", **variables}
        if self._bubblewrap:
            # The agent needs the network for its API.
            command = sandboxed(self._bubblewrap, self._mounts(), command, network=True)
        given, output, errors = (self._scratch / name for name in ("stdin", "stdout", "stderr"))
        given.write_text(stdin, "utf-8", "replace")
        with given.open("rb") as source, output.open("wb") as out, errors.open("wb") as err:
            process = subprocess.Popen(
                command,
                cwd=self.checkout,
                env=environment,
                stdin=source,
                stdout=out,
                stderr=err,
                start_new_session=True,
            )
        try:
            status = process.wait(timeout_s)
        except subprocess.TimeoutExpired:
            status = None
        finally:
            self.end_processes()
            process.kill()
            process.wait()
        return Exit(status, self._text(output), self._text(errors))

    def _text(self, path: Path) -> str:
        """A log's text with folders named as in the sandbox, so it reads the same with or without one."""
        with path.open("rb") as file:
            text = file.read(MAX_LOG_BYTES).decode(errors="replace")
        return text.replace(str(self.checkout), ROOT).replace(str(self.state), STATE)

    def _mounts(self) -> Iterator[str]:
        (users := self._scratch / "passwd").write_text(f"agent:x:1000:1000::{STATE}/home:/bin/sh\n")
        yield from bind_mounts({"/tmp": self.state / "tmp"}, writable=True)
        yield from bind_mounts({"/etc/passwd": users})
        yield from system_mounts(self._readable, self._hidden, network=True)
        yield from bind_mounts({ROOT: self.checkout, STATE: self.state}, writable=True)
