"""Check out a revision of a ranker, and build it. The working copy and its git folder are left alone."""

import os
import shutil
from pathlib import Path

from goldtrace.arms.external.program import Program
from goldtrace.arms.external.settings import Versioned
from goldtrace.arms.external.workspace import search_path
from goldtrace.arms.faults import Fault, Overdue, deadline
from goldtrace.io.disk import locked
from goldtrace.io.git.checkout import writable, write_tree
from goldtrace.io.git.process import user_git
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.trees import list_tree
from goldtrace.io.ids import stable_id

_SETUP_SECONDS = 3600
_MAX_SETUP_OUTPUT = 256 << 20


def run_setup(command: str, folder: Path) -> None:
    # Status 1 is passed on as 2, since to `Program` it may mean no more than "nothing found".
    line = ["/bin/sh", "-c", '/bin/sh -ec "$0" || { s=$?; exit $((s == 1 ? 2 : s)); }', command]
    program = Program(line, folder, os.environ | {"PATH": search_path()}, _MAX_SETUP_OUTPUT, has_stdin=False)
    try:
        with deadline(_SETUP_SECONDS):
            program.whole_output()
    except (Fault, Overdue) as error:
        said = str(error).partition(": ")[2] if str(error).startswith("exit status") else str(error)
        raise Fault(f"setup failed: {said or command}") from None
    finally:
        program.stop()


def built_home(settings: Versioned, builds: Path, build_id: str) -> Path:
    """The arm's `home`, in its revision's checkout if it names one, after its `setup` has run."""
    home = Path(settings.home)
    if not (settings.revision or settings.setup):
        return home
    # Built where it stays, since a virtual environment cannot be moved.
    folder = builds / stable_id(str(home), settings.revision or "", settings.setup or "")
    stamp, wanted = folder.with_suffix(".built"), settings.revision or build_id
    source = home
    if settings.revision:
        home = folder / user_git(source, "rev-parse", "--show-prefix")
    with locked(folder.with_suffix(".lock")):
        if not (stamp.is_file() and stamp.read_text() == wanted and home.is_dir()):
            stamp.unlink(missing_ok=True)
            if settings.revision:
                shutil.rmtree(folder, ignore_errors=True)
                with Repository(source) as repository:
                    write_tree(repository, writable(list_tree(repository, settings.revision)), folder)
                if not home.is_dir():
                    raise Fault(f"revision {settings.revision[:10]} has no folder {home.relative_to(folder)}")
            if settings.setup:
                run_setup(settings.setup, home)
            stamp.write_text(wanted)
    return home
