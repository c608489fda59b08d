"""Clean up after a job, however it ends: `python -m goldtrace.arms.external.cleanup MARK SCRATCH [FOLDER]`.

It waits for its standard input to close, which even `kill -9` of the job brings about. Then it ends every
process that has the variable MARK, removes SCRATCH and empties FOLDER.
"""

import os
import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path

import psutil

_ROUNDS = 20  # a process may start another while it is being ended


def end_marked(mark: str) -> None:
    """Kill every process that has the environment variable `mark`.

    A daemon keeps its environment when it leaves its parent and its process group.
    """
    for _ in range(_ROUNDS):
        ended = False
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if mark in process.environ() and process.status() != psutil.STATUS_ZOMBIE:
                    for member in (*process.children(recursive=True), process):
                        with suppress(psutil.Error):
                            member.kill()
                    ended = True
        if not ended:
            return


def empty(folder: Path) -> None:
    """Remove all that `folder` holds, read-only or not."""
    with suppress(OSError):
        folder.chmod(0o755)
        for parent, names, _ in os.walk(folder):
            for inner in (Path(parent, name) for name in names):
                if not inner.is_symlink():
                    inner.chmod(0o755)
        for entry in folder.iterdir():
            if entry.is_dir() and not entry.is_symlink():
                shutil.rmtree(entry, ignore_errors=True)
            else:
                entry.unlink()


def main(mark: str, scratch: str, *others: str) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):  # stopping a run signals all of its processes
        signal.signal(number, signal.SIG_IGN)
    sys.stdin.buffer.read()
    end_marked(mark)
    for folder in (scratch, *others):
        empty(Path(folder))
    with suppress(OSError):
        Path(scratch).rmdir()


if __name__ == "__main__":
    main(*sys.argv[1:])
