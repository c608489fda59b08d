"""The fork server: it imports the libraries once for a run, and forks for each job that asks.

    python -m goldtrace.workflow.launch.fork_server SCHEDULER_PID LISTENING_SOCKET

The process that Snakemake starts for a job is this server's client. Each job runs under a supervisor
process, which reports its exit status to the client, and ends it if the client dies.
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
from contextlib import ExitStack, suppress
from typing import NoReturn

import psutil

from goldtrace.io.orphans import die_with
from goldtrace.io.startup import start_quickly
from goldtrace.workflow.jobs.launch import launch
from goldtrace.workflow.launch.fork_link import STARTED, STREAMS, ForkRequest, peer

# Imported at once, while Snakemake plans. It brings most of what the early jobs need.
_FIRST_JOB = "run_arm"
# Imported when first asked for, so that they share their libraries and no earlier job waits for those.
_LATER_JOBS = frozenset({"read_corpus", "answer", "score", "compare", "summarise", "page", "draw"})


def serve(scheduler: int, listener: socket.socket) -> list[str]:
    """Fork for each client. This returns only in a job's own process, with that job's arguments."""
    server = os.getpid()
    signal.signal(signal.SIGCHLD, _reap)
    while True:
        link, _ = listener.accept()
        with link, ExitStack() as received:
            try:
                if psutil.Process(peer(link)).ppid() != scheduler:
                    continue
                _, streams, _, _ = socket.recv_fds(link, 1, len(STREAMS))
                for stream in streams:
                    received.callback(os.close, stream)
                with link.makefile("rb") as lines:
                    request = ForkRequest(*json.loads(lines.readline()))
                if request.arguments[0] in _LATER_JOBS:
                    _preload(request.arguments[0])
                if os.fork():
                    continue
            except Exception:  # running jobs would end with the server; this client runs its job itself
                continue
            listener.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            die_with(server)
            _start_job(link, streams, request)
            return request.arguments


def _preload(job: str) -> None:
    importlib.import_module(f"goldtrace.workflow.jobs.{job}")
    gc.freeze()  # or a fork's first collection would copy every page


def _reap(*_: object) -> None:
    """Wait for ended supervisors. Only then does a job's processor time count towards the run's."""
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _start_job(link: socket.socket, streams: list[int], request: ForkRequest) -> None:
    """Fork the job from its supervisor, with the client's streams, folder and environment."""
    try:
        os.chdir(request.folder)
        supervisor, job = os.getpid(), os.fork()
    except OSError:  # the client will now run the job itself
        os._exit(1)
    if job:
        _supervise(job, link)
    die_with(supervisor)
    for theirs, ours in zip(streams, STREAMS, strict=True):
        os.dup2(theirs, ours)
    os.environ.clear()
    os.environ.update(request.environment)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    link.sendall(STARTED)


def _supervise(job: int, link: socket.socket) -> NoReturn:
    def end_with_client() -> None:
        with suppress(OSError):
            link.recv(1)
        os._exit(1)

    threading.Thread(target=end_with_client).start()
    with suppress(OSError):
        link.sendall(str(os.waitstatus_to_exitcode(os.waitpid(job, 0)[1])).encode())
    os._exit(0)


def main(scheduler: str, listener: str) -> int:
    die_with(int(scheduler))
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # it is for the jobs; this ends with the scheduler
    start_quickly()
    _preload(_FIRST_JOB)
    # The only other thread is that of Arrow's allocator, which is made to survive a fork.
    warnings.filterwarnings("ignore", ".*multi-threaded.*fork", DeprecationWarning, "__main__")
    return launch(*serve(int(scheduler), socket.socket(fileno=int(listener))))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
