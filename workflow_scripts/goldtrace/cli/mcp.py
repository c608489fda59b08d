"""`goldtrace mcp`: serve `goldtrace search` to an agent."""

import argparse
import os
import socket

from goldtrace.agents.mcp_server import make_server
from goldtrace.cli.search import add_folder_arguments, searcher_for
from goldtrace.errors import InputError

_LOOPBACK = "127.0.0.1"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Serve the tools `search` and `status` over MCP, on standard input and output."
    add_folder_arguments(parser)
    parser.add_argument("--text", action="store_true", help="answer in text alone, with no structured result")
    parser.add_argument(
        "--http", type=int, metavar="PORT", help=f"use streamable HTTP, at http://{_LOOPBACK}:PORT/mcp"
    )


def execute(arguments: argparse.Namespace) -> int:
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # which can share what NumPy has freed
    server = make_server(searcher_for(arguments, watch=True), structured=not arguments.text)
    if arguments.http is None:
        server.run("stdio")
    else:
        _require_free(arguments.http)
        server.run("streamable-http", host=_LOOPBACK, port=arguments.http)
    return 0


def _require_free(port: int) -> None:
    if not 0 < port < 2**16:
        raise InputError(f"--http {port}: not a port; give a number from 1 to 65535")
    try:
        socket.create_server((_LOOPBACK, port)).close()
    except OSError:
        raise InputError(f"--http {port}: the port is taken or forbidden; choose another") from None
