"""`relay.py SOCKET SERVICE`: join standard input and output to a service of the job's bridge.

It is copied into the sandbox, where there is nothing but Python's own library.
"""

import os
import socket
import sys
import threading

_CHUNK = 1 << 16


def _send(connection: socket.socket) -> None:
    while data := os.read(0, _CHUNK):
        connection.sendall(data)
    connection.shutdown(socket.SHUT_WR)


def main(path: str, service: str) -> None:
    connection = socket.socket(socket.AF_UNIX)
    os.chdir(os.path.dirname(path))  # noqa: PTH120 (a socket's whole path may be too long to connect to)
    connection.connect(os.path.basename(path))  # noqa: PTH119
    connection.sendall(f"{service}\n".encode())
    threading.Thread(target=_send, args=[connection], daemon=True).start()
    while data := connection.recv(_CHUNK):
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])
