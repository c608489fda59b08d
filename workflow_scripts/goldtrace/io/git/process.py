"""Start git with the user's own settings: for finding, cloning and naming things, never for parsing."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from goldtrace.errors import InputError
from goldtrace.io.disk import DiskFull, tells_of_full_disk

# Set inside git hooks, these would point every command at the hook's repository.
_REPOSITORY_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_NAMESPACE",
    "GIT_PREFIX",
)


class GitError(Exception):
    """An error exit of git, with its most informative line as the message."""

    def __init__(self, stderr: bytes) -> None:
        lines = [line.strip() for line in stderr.decode(errors="replace").splitlines() if line.strip()]
        fatal = [line for line in lines if line.startswith(("fatal:", "error:"))]
        super().__init__((fatal or lines or ["git failed"])[0].removeprefix("fatal: "))


def run_git(arguments: list[str], environment: dict[str, str], stdin: bytes = b"") -> bytes:
    try:
        done = subprocess.run(["git", *arguments], env=environment, input=stdin, capture_output=True)
    except FileNotFoundError:
        raise InputError("git is not on PATH; install git 2.31 or newer") from None
    if done.returncode:
        if arguments[0] == "-C" and tells_of_full_disk(done.stderr.decode(errors="replace")):
            raise DiskFull(arguments[1])
        raise GitError(done.stderr)
    return done.stdout


def git_fields(arguments: list[str], environment: dict[str, str], stdin: bytes) -> Iterator[bytes]:
    """The NUL-terminated fields of git's output as they come, for an output too large to hold."""
    # Files, not pipes, so that git never waits on one stream while another is being read.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as stderr:
        given.write(stdin)
        given.seek(0)
        with subprocess.Popen(
            ["git", *arguments], env=environment, stdin=given, stdout=subprocess.PIPE, stderr=stderr
        ) as git:
            assert git.stdout
            unfinished = b""
            while block := git.stdout.read(1 << 16):
                *fields, unfinished = (unfinished + block).split(b"\0")
                yield from fields
        if git.returncode:
            stderr.seek(0)
            raise GitError(stderr.read())


def user_git(folder: Path, *arguments: str, stdin: str = "") -> str:
    environment = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    environment |= {"GIT_TERMINAL_PROMPT": "0", "GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"}
    return os.fsdecode(
        run_git(["-C", str(folder), *arguments], environment, os.fsencode(stdin))
    ).removesuffix("\n")
