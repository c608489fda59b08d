"""Serve a searcher as an MCP server."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Annotated

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations

from goldtrace import __version__
from goldtrace.arms.search import (
    BUDGET,
    DESCRIPTION,
    EVERYDAY_DESCRIPTION,
    LIMIT,
    Found,
    Searches,
    SearchWant,
)
from goldtrace.errors import InputError
from goldtrace.tasks.candidate import Want

_READS_ONLY = ToolAnnotations(read_only_hint=True, open_world_hint=False)


def make_server(searcher: Searches, structured: bool = True, *, of_an_arm: bool = False) -> MCPServer:
    """An MCP server with the tools `search` and `status`.

    With `structured`, some clients show the model a result's structure in place of its far shorter text.
    The search `of_an_arm` can want only what tasks do.
    """
    description, wants, usual = (
        (DESCRIPTION, Want, "source") if of_an_arm else (EVERYDAY_DESCRIPTION, SearchWant, "any")
    )
    server = MCPServer("goldtrace", version=__version__, log_level="WARNING")

    @server.tool(description=description, annotations=_READS_ONLY, structured_output=structured)
    def search(
        query: str = "",
        body: str | None = None,
        diff: str = "",
        given: tuple[str, ...] = (),
        want: wants = usual,  # type: ignore[valid-type]
        limit: int = LIMIT,
        budget: int = BUDGET,
    ) -> Annotated[CallToolResult, Found]:
        with _as_tool_error():
            found = searcher.search(query, body, diff, given, want, limit, budget)
        structure = asdict(found) if structured else None
        return CallToolResult(content=[TextContent(text=found.render())], structured_content=structure)

    @server.tool(description="Bring the index up to date, and count its files.", annotations=_READS_ONLY)
    def status() -> dict[str, int]:
        with _as_tool_error():
            return {"files": searcher.files()}

    return server


@contextmanager
def _as_tool_error() -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        raise ToolError(str(error)) from None
