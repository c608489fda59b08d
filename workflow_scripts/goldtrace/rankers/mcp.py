"""The search tool of an MCP server, over stdio or streamable HTTP."""

import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from goldtrace.arms.external import own_tools
from goldtrace.arms.external.answers import Order
from goldtrace.arms.external.hosting import HostedArm
from goldtrace.arms.external.settings import Hosted, server_url
from goldtrace.arms.external.templates import filled
from goldtrace.arms.external.transports import connected, tool_result
from goldtrace.arms.faults import Fault, Refusal
from goldtrace.arms.harness import Harness
from goldtrace.io.disk import locked
from goldtrace.io.ids import stable_id

if TYPE_CHECKING:
    from goldtrace.arms.external.mcp_client import Connection


@dataclass(frozen=True)
class Settings(Hosted):
    mcp: Sequence[str] = ()
    """The command that starts the server, or its URL."""
    tool: str = "search"
    """The tool to call."""
    arguments: Mapping[str, Any] = field(default_factory=lambda: {"query": "{query}"})
    """Its arguments, with placeholders. By default, `query` is `{query}`."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """For a URL: HTTP headers, with `${NAME}` for a variable of the environment."""
    checkout: str | None = None
    """For a URL: an empty folder to keep the checkout in, where the server can see it."""
    order: Order = "output"
    """How [files are ranked](own-arm.md#the-order-of-results)."""

    @property
    def url(self) -> str | None:
        return server_url(self.mcp)


class Arm(HostedArm[Settings]):
    _connection: "Connection | None" = None
    has_prose = True

    def __init__(self, settings: Settings, context: Harness) -> None:
        super().__init__(settings, context)
        self.order, self.is_remote = settings.order, bool(settings.url)
        self.is_untold = not (self.is_remote or settings.is_gated)

    def claim(self, resources: ExitStack) -> Path | None:
        """Lock the server: it holds one snapshot at a time, so the jobs of one machine take turns."""
        for shared in filter(None, (self.settings.url, self.settings.checkout)):
            name = f"goldtrace-{stable_id(str(Path.home()), shared)}.lock"
            resources.enter_context(locked(Path(tempfile.gettempdir(), name)))
        folder = Path(self.settings.checkout) if self.settings.checkout else None
        if folder and folder.exists() and any(folder.iterdir()):
            raise Fault(f"{folder} is not empty")
        return folder

    def start(self) -> None:
        garbage, settings = partial(self.context.note, "output_ignored", "not an MCP message"), self.settings
        self._connection = connected(self.workspace, settings.mcp, settings.headers, settings.tool, garbage)

    def stop(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close()

    def call(self, tool: str, arguments: Mapping[str, Any]) -> Any:
        assert self._connection
        return tool_result(self.workspace, self._connection, tool, arguments)

    def offer(self, seen_at: str) -> own_tools.Json:
        """For an agent that sees the checkout at `seen_at`: the server's `tools` and `instructions`."""
        assert self._connection
        tools = list(filter(own_tools.is_offered, self._connection.listing))
        offered = {"tools": tools, "instructions": self._connection.instructions}
        return own_tools.for_agent(offered, seen_at, self.workspace.checkout)

    def relay(self, tool: str, arguments: Mapping[str, Any], seen_at: str) -> own_tools.Json:
        """The result of an agent's call to one of those tools."""
        from goldtrace.arms.external.mcp_client import as_plain

        checkout = self.workspace.checkout
        try:
            return own_tools.for_agent(as_plain(self._result(tool, arguments, seen_at)), seen_at, checkout)
        except Refusal as refusal:  # the agent's mistake, of which it is told
            said = {"content": [{"type": "text", "text": str(refusal)}], "isError": True}
            return own_tools.for_agent(said, seen_at, checkout)

    def _result(self, tool: str, arguments: Mapping[str, Any], seen_at: str) -> Any:
        assert self._connection
        if tool not in (own["name"] for own in self.offer(seen_at)["tools"]):
            raise Refusal(f"there is no tool '{tool}'")
        workspace, takes = self.workspace, self._connection.tools[tool].get("properties", {})
        fixed = {
            name: value
            for name, value in own_tools.fixed_arguments(self.settings.arguments).items()
            if name in takes
        }
        chosen = {name: value for name, value in arguments.items() if name not in fixed}
        sent = own_tools.for_server(chosen, "", seen_at, workspace.checkout, Path(workspace.values["home"]))
        try:
            return self._connection.result(tool, sent | filled(fixed, workspace.values))
        except BaseException as error:
            if not isinstance(error, Refusal):
                self._shut_down()
            raise

    def search(self, values: Mapping[str, Any]) -> Any:
        return self.call(self.settings.tool, filled(self.settings.arguments, values))
