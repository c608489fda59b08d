"""The fork server's client: it asks for a fork to run the job, and exits with that fork's status.

The process that Snakemake started stays alive as the client. To kill either one is to kill both.
"""

import json
import os
import signal
import socket
import struct
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

STREAMS = (0, 1, 2)
STARTED = b"\n"

_CREDENTIALS = struct.Struct("3i")  # process, user and group


class ForkRequest(NamedTuple):
    arguments: list[str]
    folder: str
    environment: dict[str, str]


def address(scheduler: int) -> str:
    """The server's address. It is in Linux's abstract namespace, so that no file is left behind."""
    return f"\0goldtrace-{scheduler}"


def peer(link: socket.socket) -> int:
    """The process at the other end. Anyone may use an abstract address, so both ends check this."""
    found = link.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
    return int(_CREDENTIALS.unpack(found)[0])


def run_in_fork(scheduler: int, arguments: Sequence[str]) -> int | None:
    """The job's exit status, or None if no fork started it."""
    if sys.platform != "linux":
        return None
    request = ForkRequest(list(arguments), str(Path.cwd()), dict(os.environ))
    with socket.socket(socket.AF_UNIX) as link:
        try:
            link.connect(address(scheduler))
            if peer(link) != scheduler:
                return None
            socket.send_fds(link, [b" "], STREAMS)
            link.sendall(json.dumps(request).encode() + b"\n")
            if link.recv(1) != STARTED:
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
