"""A job's side of the link to the fork server: it asks for a fork, and ends as that does.

The process that Snakemake started stays as the job's stand-in. To kill either one is to kill both.
"""

import json
import os
import signal
import socket
import struct
import sys
from collections.abc import Sequence
from pathlib import Path

STREAMS = (0, 1, 2)
BEGUN = b"\n"

_CREDENTIALS = struct.Struct("3i")  # process, user and group


def address(scheduler: int) -> str:
    """In Linux's abstract namespace, so that no file is left behind."""
    return f"\0goldtrace-{scheduler}"


def peer(link: socket.socket) -> int:
    """The process at the other end. Anyone may use an abstract address, so both ends check this."""
    found = link.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
    return int(_CREDENTIALS.unpack(found)[0])


def run_in_fork(scheduler: int, arguments: Sequence[str]) -> int | None:
    """The job's exit status, or None if no fork began it."""
    if sys.platform != "linux":
        return None
    request = {"arguments": arguments, "folder": str(Path.cwd()), "environment": dict(os.environ)}
    with socket.socket(socket.AF_UNIX) as link:
        try:
            link.connect(address(scheduler))
            if peer(link) != scheduler:
                return None
            socket.send_fds(link, [b" "], STREAMS)
            link.sendall(json.dumps(request).encode() + b"\n")
            if link.recv(1) != BEGUN:
                return None
        except OSError:
            return None
        # Ctrl-C reaches the fork too, which must have time to clear up.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        status = int(link.recv(16) or -signal.SIGKILL)
    if status < 0:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    return status
