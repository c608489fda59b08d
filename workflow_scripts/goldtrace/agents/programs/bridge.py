"""Serve the job's retriever to an agent in a sandbox, through a Unix socket."""

import asyncio
import json
import os
import socketserver
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from io import BufferedIOBase
from pathlib import Path
from typing import TYPE_CHECKING, Any

from goldtrace import __version__
from goldtrace.agents.claude.plugin import NAME
from goldtrace.agents.programs import relay
from goldtrace.agents.programs.sandbox import AgentSandbox
from goldtrace.agents.programs.searches import ToolRelay
from goldtrace.arms.search import Searches
from goldtrace.errors import InputError

if TYPE_CHECKING:
    from mcp.server import MCPServer

Service = Callable[[BufferedIOBase], Iterator[str]]
"""Reads a connection, and gives the lines to answer with."""

PYTHON = os.path.realpath(sys.executable)
_SOCKET, _RELAY = "bridge", "relay.py"
_PROTOCOL = "2025-06-18"
_MAX_BYTES = 1 << 24
_NO_SUCH_METHOD = -32601
_POLL_SECONDS = 0.05
_MAX_FOLDER_BYTES = 96


def client(sandbox: AgentSandbox, service: str) -> list[str]:
    """The command that reaches `service` from inside the sandbox."""
    return [PYTHON, "-I", "-S", sandbox.inside(_RELAY), sandbox.inside(_SOCKET), service]


@contextmanager
def bridged(sandbox: AgentSandbox, services: Mapping[str, Service]) -> Iterator[None]:
    class Handler(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            # A hook that gives no reply lets the call go ahead.
            with suppress(OSError, ValueError, InputError):
                service = services.get(self.rfile.readline(_MAX_BYTES).decode().strip())
                for line in service(self.rfile) if service else ():
                    self.wfile.write(f"{line}\n".encode())

    sandbox.write(_RELAY, Path(relay.__file__).read_text())
    with (
        _short(sandbox.state) as folder,
        socketserver.ThreadingUnixStreamServer(f"{folder}/{_SOCKET}", Handler) as server,
    ):
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=[_POLL_SECONDS], daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


@contextmanager
def _short(folder: Path) -> Iterator[str]:
    """A name for `folder` that leaves room in a socket's address."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield str(folder) if len(bytes(folder)) <= _MAX_FOLDER_BYTES else f"/proc/self/fd/{descriptor}"
    finally:
        os.close(descriptor)


def hook_service(reply: Callable[[Any], str]) -> Service:
    def serve(connection: BufferedIOBase) -> Iterator[str]:
        if text := reply(json.loads(connection.read(_MAX_BYTES))):
            yield text

    return serve


def mcp_service(searcher: Searches) -> Service:
    """The tools of `goldtrace mcp --text`."""
    from goldtrace.agents.mcp_server import make_server

    server = make_server(searcher, structured=False, of_an_arm=True)
    return _framed(lambda method, parameters: asyncio.run(_result(server, method, parameters)))


def relay_service(tools: ToolRelay) -> Service:
    """An MCP arm's own tools."""

    def result(method: str, parameters: Mapping[str, Any]) -> dict[str, Any] | None:
        if method == "initialize":
            return _greeting() | (
                {"instructions": said} if (said := tools.offer().get("instructions")) else {}
            )
        if method == "tools/list":
            return {"tools": listed} if (listed := tools.listed().get("tools")) else None
        if method == "tools/call":
            return tools.call(parameters["name"], parameters.get("arguments") or {})
        return {} if method == "ping" else None

    return _framed(result)


def _greeting() -> dict[str, Any]:
    about = {"name": NAME, "version": __version__}
    return {"protocolVersion": _PROTOCOL, "capabilities": {"tools": {}}, "serverInfo": about}


def _framed(answer: Callable[[str, Mapping[str, Any]], dict[str, Any] | None]) -> Service:
    """A server that answers by method and parameters. The library has no transport for a socket."""

    def serve(connection: BufferedIOBase) -> Iterator[str]:
        while line := connection.readline(_MAX_BYTES):
            if "id" in (message := json.loads(line)) and "method" in message:
                result = answer(message["method"], message.get("params") or {})
                unknown = {"error": {"code": _NO_SUCH_METHOD, "message": "Method not found"}}
                reply = unknown if result is None else {"result": result}
                yield json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply})

    return serve


async def _result(server: "MCPServer", method: str, parameters: Mapping[str, Any]) -> dict[str, Any] | None:
    from mcp.server.mcpserver.exceptions import ToolError

    from goldtrace.arms.external.mcp_client import as_plain

    if method == "initialize":
        return _greeting()
    if method == "tools/list":
        return {"tools": [as_plain(tool) for tool in await server.list_tools()]}
    if method == "tools/call":
        try:
            return as_plain(await server.call_tool(parameters["name"], parameters.get("arguments") or {}))
        except ToolError as error:
            return {"content": [{"type": "text", "text": str(error)}], "isError": True}
    return {} if method == "ping" else None
