"""A blocking connection to an MCP server, through the official SDK."""

import logging
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AbstractAsyncContextManager, ExitStack, asynccontextmanager, suppress
from typing import Any

import anyio
import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, MCPError, types
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.message import SessionMessage

from goldtrace.arms.external.answers import as_json
from goldtrace.arms.external.program import Program, output_too_long
from goldtrace.arms.faults import Fault, Refusal
from goldtrace.errors import nearest


class Connection:
    """A connection to one MCP server. Like `Program`, it sets no time limit of its own."""

    def __init__(self, max_bytes: int, note_garbage: Callable[[], None], mode: str) -> None:
        # Their messages can quote a URL or a header, and every failure is reported anyway.
        for library in ("mcp", "httpx2", "client"):
            logging.getLogger(library).setLevel(logging.CRITICAL)
        self._max_bytes, self._note_garbage, self._mode = max_bytes, note_garbage, mode
        self._resources = ExitStack()
        self._portal = self._resources.enter_context(start_blocking_portal())
        self.program: Program | None = None
        self._cause: Fault | None = None
        self._received = 0
        self.tools: dict[str, Any] = {}
        """Each tool's name, and the JSON schema of its arguments."""
        self.listing: list[dict[str, Any]] = []
        """The tools as the server describes them."""

    def open_stdio(self, program: Program) -> None:
        self.program = program
        self._open(self._pipes(program))

    def open_http(self, url: str, headers: Mapping[str, str]) -> None:
        self._open(self._http(url, headers))

    def call(self, tool: str, arguments: Mapping[str, Any]) -> Any:
        """Call a tool, and return its structured content or else its text."""
        result = self.result(tool, arguments)
        parts = [text for block in result.content if (text := _text_of(block))]
        if result.is_error:
            raise Refusal(" ".join(parts) or f"{tool} failed")
        if result.structured_content is not None:
            return result.structured_content
        records = [as_json(part) for part in parts]
        return records if len(parts) > 1 and all(isinstance(r, dict) for r in records) else "\n".join(parts)

    def result(self, tool: str, arguments: Mapping[str, Any]) -> Any:
        self.require(tool)
        self._received = 0
        try:
            return self._portal.call(self._client.call_tool, tool, dict(arguments))
        except Exception as error:
            raise self._fault(error) from None

    @property
    def instructions(self) -> str | None:
        return self._client.instructions

    def require(self, tool: str) -> None:
        if tool not in self.tools:
            raise Fault(f"the server has no tool '{tool}'; {nearest(tool, self.tools)}")

    def close(self) -> None:
        if self.program:
            self.program.stop()
        with suppress(Exception):
            self._portal.call(self._portal.stop, True)
        with suppress(Exception):
            self._resources.close()

    def _open(self, transport: AbstractAsyncContextManager[Any]) -> None:
        async def hold(*, task_status: Any) -> None:
            try:
                async with Client(transport, mode=self._mode) as self._client:
                    cursor = None
                    while True:
                        page = await self._client.list_tools(cursor=cursor)
                        self.tools |= {tool.name: tool.input_schema for tool in page.tools}
                        self.listing += map(as_plain, page.tools)
                        if not (cursor := page.next_cursor):
                            break
                    task_status.started()
                    await anyio.sleep_forever()
            except Exception as error:
                self._cause = self._fault(error)

        try:
            self._portal.start_task(hold)
        except Exception as error:
            raise self._fault(error) from None

    def _fault(self, error: BaseException) -> Fault:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if self._cause:
            return self._cause
        if isinstance(error, MCPError) and error.code != types.CONNECTION_CLOSED:
            return Refusal(str(error))
        return Fault(f"{type(error).__name__}: {error}")

    def _count(self, size: int) -> None:
        self._received += size
        if self._received > self._max_bytes:
            self._cause = output_too_long(self._max_bytes)
            raise self._cause

    @asynccontextmanager
    async def _pipes(self, program: Program) -> AsyncIterator[Any]:
        """A stdio transport with a size limit. The SDK's would hold an endless line in memory."""
        from_server, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
        outgoing, to_server = anyio.create_memory_object_stream[SessionMessage]()

        def next_message() -> SessionMessage:
            while True:
                self._count(len(line := program.line()) + 1)
                try:
                    return SessionMessage(types.jsonrpc_message_adapter.validate_json(line, by_name=False))
                except ValueError:
                    self._note_garbage()

        async def read() -> None:
            with from_server, suppress(anyio.BrokenResourceError):
                try:
                    while True:
                        await from_server.send(await anyio.to_thread.run_sync(next_message))
                except Fault as fault:
                    if not tasks.cancel_scope.cancel_called:  # else it only ended because it was stopped
                        self._cause = fault

        async def write() -> None:
            async for sent in to_server:
                line = sent.message.model_dump_json(by_alias=True, exclude_unset=True)
                program.send(line.encode() + b"\n")

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(read)
            tasks.start_soon(write)
            try:
                yield incoming, outgoing
            finally:
                tasks.cancel_scope.cancel()
                program.stop()

    @asynccontextmanager
    async def _http(self, url: str, headers: Mapping[str, str]) -> AsyncIterator[Any]:
        async def watch(response: httpx2.Response) -> None:
            if response.status_code in (401, 403):
                self._cause = Fault(f"HTTP status {response.status_code}; check the arm's headers")
            assert isinstance(response.stream, httpx2.AsyncByteStream)
            response.stream = _Counted(response.stream, self._count)

        timeout = httpx2.Timeout(None, connect=30)
        async with (
            httpx2.AsyncClient(headers=headers, timeout=timeout, event_hooks={"response": [watch]}) as http,
            streamable_http_client(url, http_client=http, max_sse_event_size=None) as streams,
        ):
            yield streams


class _Counted(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, count: Callable[[int], None]) -> None:
        self._stream, self._count = stream, count

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._stream:
            self._count(len(chunk))
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


def as_plain(model: Any) -> dict[str, Any]:
    """An object of the SDK's, as it is sent."""
    return dict(model.model_dump(mode="json", by_alias=True, exclude_none=True))


def _text_of(block: Any) -> str:
    """A content block's text, or a resource's address."""
    return str(getattr(block, "text", None) or getattr(getattr(block, "resource", block), "uri", ""))
