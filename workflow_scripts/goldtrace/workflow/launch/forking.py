"""Start the fork server, which spares a run's local jobs the import of their libraries."""

import atexit
import os
import socket
import subprocess
import sys
from contextlib import suppress

from goldtrace.workflow.launch.fork_link import address

SWITCH = "GOLDTRACE_FORK"

# Snakemake sets each of these to a job's number of threads.
_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "GOTO_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMEXPR_NUM_THREADS",
)


def fork_jobs() -> None:
    """Start the server if it can be. Without one, every job starts afresh."""
    if sys.platform == "linux" and os.getenv(SWITCH) != "0":
        with suppress(OSError):
            start_server()


def start_server() -> None:
    """Start a server for this process's children, which ends with it. Early jobs wait until it is ready."""
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address(os.getpid()))
        listener.listen()
        module, number = "goldtrace.workflow.launch.fork_server", listener.fileno()
        server = subprocess.Popen(
            [sys.executable, "-P", "-m", module, str(os.getpid()), str(number)],
            env=os.environ | dict.fromkeys(_THREAD_VARIABLES, "1"),
            stdin=subprocess.DEVNULL,
            pass_fds=[number],
        )
    atexit.register(server.wait)
    atexit.register(server.kill)
