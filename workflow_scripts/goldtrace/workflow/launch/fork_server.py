"""Import the libraries once for a run, and fork for each job that asks.

    python -m goldtrace.workflow.launch.fork_server SCHEDULER_PID LISTENING_SOCKET

A job is a child of a minder, which reports how it ended, and which ends when the job's stand-in does.
"""

import gc
import importlib
import json
import os
import signal
import socket
import sys
import threading
import warnings
from contextlib import suppress
from typing import NoReturn

import psutil

from goldtrace.io.orphans import die_with
from goldtrace.workflow.jobs.launch import launch
from goldtrace.workflow.launch.fork_link import BEGUN, STREAMS, peer
from goldtrace.workflow.launch.libraries import load_leanly

# These bring most of what the others import.
_PRELOADED_JOBS = ("run_arm", "score", "summarise")


def serve(scheduler: int, listener: socket.socket) -> list[str]:
    """Returns only in a job's own process, with that job's arguments."""
    server = os.getpid()
    signal.signal(signal.SIGCHLD, _reap)
    while True:
        link, _ = listener.accept()
        with link:
            if _is_child(peer(link), scheduler) and _is_new_fork():
                listener.close()
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                die_with(server)
                return _begin(link)


def _reap(*_: object) -> None:
    """By waiting, since only then does a job's processor time count towards the run's."""
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _is_new_fork() -> bool:
    """Fork. A failure must not end the server, since its running jobs would go with it."""
    try:
        return not os.fork()
    except OSError:
        return False


def _is_child(process: int, parent: int) -> bool:
    try:
        return bool(psutil.Process(process).ppid() == parent)
    except psutil.Error:
        return False


def _begin(link: socket.socket) -> list[str]:
    """Take on the stand-in's streams, folder and environment."""
    try:
        _, streams, _, _ = socket.recv_fds(link, 1, len(STREAMS))
        with link.makefile("rb") as lines:
            request = json.loads(lines.readline())
        os.chdir(request["folder"])
        minder, job = os.getpid(), os.fork()
    except (OSError, ValueError):  # the stand-in has gone, or will now run the job itself
        os._exit(1)
    if job:
        _mind(job, link)
    die_with(minder)
    for theirs, ours in zip(streams, STREAMS, strict=True):
        os.dup2(theirs, ours)
        os.close(theirs)
    os.environ.clear()
    os.environ.update(request["environment"])
    signal.signal(signal.SIGINT, signal.default_int_handler)
    link.sendall(BEGUN)
    return list(request["arguments"])


def _mind(job: int, link: socket.socket) -> NoReturn:
    def end_with_stand_in() -> None:
        with suppress(OSError):
            link.recv(1)
        os._exit(1)

    threading.Thread(target=end_with_stand_in).start()
    with suppress(OSError):
        link.sendall(str(os.waitstatus_to_exitcode(os.waitpid(job, 0)[1])).encode())
    os._exit(0)


def main(scheduler: str, listener: str) -> int:
    die_with(int(scheduler))
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # it is for the jobs; this ends with the scheduler
    load_leanly()
    for name in _PRELOADED_JOBS:
        importlib.import_module(f"goldtrace.workflow.jobs.{name}")
    # The only other thread is that of Arrow's allocator, which is made to survive a fork.
    warnings.filterwarnings("ignore", ".*multi-threaded.*fork", DeprecationWarning, "__main__")
    gc.freeze()  # or a fork's first collection would copy every page
    return launch(*serve(int(scheduler), socket.socket(fileno=int(listener))))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
