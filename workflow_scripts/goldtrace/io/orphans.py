"""End a process when its parent ends, so that no orphan holds the output folder or writes into it."""

import ctypes
import os
import signal
import sys

PARENT_VARIABLE = "GOLDTRACE_PARENT"
"""The Snakefile gives a job its scheduler's process id in this."""

_PR_SET_PDEATHSIG = 1
_LIBC = ctypes.CDLL(None)


def die_with(parent: int) -> None:
    """Have this process killed when the thread that started it ends, even by `kill -9`."""
    if sys.platform == "linux":
        _LIBC.prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if os.getppid() != parent:  # it went before that took hold
        os.kill(os.getpid(), signal.SIGKILL)
