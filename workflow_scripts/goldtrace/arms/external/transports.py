"""The ways to ask a user's program: as a command, in lines of JSON, or over MCP."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from goldtrace.arms.external.answers import as_json
from goldtrace.arms.external.program import Program
from goldtrace.arms.external.revisions import built_home
from goldtrace.arms.external.settings import Versioned, server_url
from goldtrace.arms.external.templates import as_text, filled
from goldtrace.arms.external.tracking import Tracker
from goldtrace.arms.external.workspace import Workspace
from goldtrace.arms.faults import Fault, Refusal
from goldtrace.arms.harness import Site

if TYPE_CHECKING:
    from goldtrace.arms.external.mcp_client import Connection


def opened_workspace(
    settings: Versioned,
    site: Site,
    resources: ExitStack,
    shared: Sequence[Path] = (),
    checkout: Path | None = None,
) -> tuple[Workspace, Tracker]:
    """Build the program's version, and make its workspace, which `resources` will close."""
    assert site.builds
    builds = Path(site.builds)
    home = built_home(settings, builds, site.build_id)
    tracker = Tracker(settings, home, builds, [*shared, builds.parent, site.index_folder])
    variables = {"PYTHONPATH": site.python_path} if site.python_path else {}
    max_bytes = int(settings.max_output_mb * 2**20)
    workspace = Workspace(home, {**variables, **settings.env}, max_bytes, checkout, tracker)
    resources.callback(workspace.close)
    if site.loaded:
        resources.callback(tracker.log.save, site.loaded)
    return workspace, tracker


@contextmanager
def stopping_on_fault(workspace: Workspace, stop: Callable[[], None]) -> Iterator[None]:
    """Stop the program after anything worse than a refusal. The next task starts a new one."""
    try:
        yield
    except BaseException as error:
        if not isinstance(error, Refusal):
            stop()
        if isinstance(error, Fault):
            raise Fault(workspace.redacted(str(error))) from None
        raise


def command_output(
    workspace: Workspace, command: Sequence[str], stdin: str | None, values: Mapping[str, Any]
) -> str:
    if any("{query_file}" in word for word in command):
        workspace.query_file.write_text(values["query"], "utf-8")
    values = {**values, "query_file": str(workspace.query_file)}
    program = workspace.start(command, values, has_stdin=stdin is not None)
    if stdin is not None:
        text = workspace.transcript.sent = as_text(filled(stdin, values))
        program.send(text.encode())
        program.send(b"")
    return program.whole_output()


def json_reply(workspace: Workspace, program: Program, kind: str, arguments: Mapping[str, Any]) -> Any:
    where = {key: workspace.values[key] for key in ("checkout", "state", "commit")}
    transcript = workspace.transcript
    transcript.program, transcript.reply = program, None
    transcript.sent = {"type": kind, **where, **arguments}
    program.send(json.dumps(transcript.sent).encode() + b"\n")
    while not (line := program.line().decode(errors="replace").strip()):
        pass
    transcript.reply = line
    if isinstance(reply := as_json(line), str):
        raise Fault(f"wrote {line[:40]!r}, which is no JSON object or list")
    if isinstance(reply, dict):
        if "id" in arguments and reply.get("id") not in (None, arguments["id"]):
            raise Fault("answered another request")
        if error := reply.get("error"):
            raise Refusal(str(error))
    return reply


def connected(
    workspace: Workspace,
    mcp: Sequence[str],
    headers: Mapping[str, str],
    tool: str,
    on_garbage: Callable[[], None] = lambda: None,
) -> "Connection":
    """A connection to an MCP server that has `tool`."""
    from goldtrace.arms.external.mcp_client import Connection

    def connect(mode: str) -> Connection:
        connection = Connection(workspace.max_bytes, on_garbage, mode)
        with ExitStack() as on_failure:
            on_failure.callback(connection.close)
            if url := server_url(mcp):
                expanded = {name: workspace.expanded(value) for name, value in headers.items()}
                connection.open_http(workspace.expanded(url), expanded)
            else:
                connection.open_stdio(workspace.start(mcp, has_stdin=True))
            workspace.transcript.tools = connection.tools
            connection.require(tool)
            on_failure.pop_all()
        return connection

    # The older handshake comes first: a server that lacks it says so, while some exit on the newer one.
    try:
        return connect("legacy")
    except Refusal:
        return connect("auto")


def tool_result(
    workspace: Workspace, connection: "Connection", tool: str, arguments: Mapping[str, Any]
) -> Any:
    workspace.transcript.program = connection.program
    workspace.transcript.sent = {"tool": tool, "arguments": arguments}
    return connection.call(tool, arguments)
