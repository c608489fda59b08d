"""A repository's objects, read in place and never written to."""

import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, Self

from goldtrace.io.git.process import git_fields, run_git, user_git


class ObjectInfo(NamedTuple):
    oid: str
    size: int


class Repository:
    """Reads objects by hash through an empty git directory that borrows the real object store.

    No config, attributes file, hook, replace ref or promisor remote of the user's is in reach, so
    none can change what is parsed, and a partial clone is never made to fetch.
    """

    def __init__(self, location: Path) -> None:
        def git_path(name: str) -> str:
            return user_git(location, "rev-parse", "--path-format=absolute", "--git-path", name)

        self.location = location
        objects, shallow = git_path("objects"), Path(git_path("shallow"))
        hash_name = user_git(location, "rev-parse", "--show-object-format")
        self._scratch = tempfile.TemporaryDirectory(prefix="goldtrace-git-")
        scratch = Path(self._scratch.name)
        (scratch / "refs").mkdir()
        (scratch / "HEAD").write_text("ref: refs/heads/none\n")
        (scratch / "config").write_text(
            "[core]\nrepositoryformatversion = 1\nbare = true\n"
            f"attributesFile = {os.devnull}\n[extensions]\nobjectFormat = {hash_name}\n"
        )
        self.is_partial = any(Path(objects, "pack").glob("*.promisor"))
        self.cuts = set(shallow.read_text().split() if shallow.exists() else ())
        """The commits whose parents a shallow clone left out."""
        if self.cuts:
            (scratch / "shallow").write_bytes(shallow.read_bytes())
        self._environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        self._environment |= {
            "GIT_DIR": str(scratch),
            "GIT_OBJECT_DIRECTORY": objects,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_ATTR_NOSYSTEM": "1",
            "HOME": str(scratch),
            "XDG_CONFIG_HOME": str(scratch),
            "LC_ALL": "C",
        }
        self._reader: subprocess.Popen[bytes] | None = None

    def run(self, *arguments: str, lines: Iterable[str] = ()) -> bytes:
        """Run one git command, with `lines` on its standard input."""
        return run_git(list(arguments), self._environment, _joined(lines))

    def fields(self, *arguments: str, lines: Iterable[str] = ()) -> Iterator[bytes]:
        """Like `run`, for a command with `-z`: its output is read a field at a time."""
        return git_fields(list(arguments), self._environment, _joined(lines))

    def describe(self, names: Iterable[str]) -> dict[str, ObjectInfo]:
        """The full hash and size of each named object; those that are missing are left out."""
        wanted = list(dict.fromkeys(names))
        replies = self.run("cat-file", "--batch-check", "--buffer", lines=wanted).decode().splitlines()
        fields = (reply.split() for reply in replies)
        return {
            name: ObjectInfo(reply[0], int(reply[2]))
            for name, reply in zip(wanted, fields, strict=True)
            if reply[-1].isdigit()
        }

    def read(self, name: str) -> bytes | None:
        """An object's content, or None if it is missing."""
        if self._reader is None:
            self._reader = subprocess.Popen(
                ["git", "cat-file", "--batch"],
                env=self._environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
        assert self._reader.stdin and self._reader.stdout
        try:
            self._reader.stdin.write(f"{name}\n".encode())
            self._reader.stdin.flush()
            size = self._reader.stdout.readline().split()[-1]
            return self._reader.stdout.read(int(size) + 1)[:-1] if size.isdigit() else None
        except BaseException:
            # Interrupted in mid-reply (by an arm's time limit, say), the pipe is out of step for good.
            self._stop_reader()
            raise

    def _stop_reader(self) -> None:
        reader, self._reader = self._reader, None
        if reader:
            reader.kill()
            reader.communicate()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop_reader()
        self._scratch.cleanup()


def _joined(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()
