"""The settings that external arms share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeVar

from annotated_types import Ge, Gt, Le
from pydantic import ConfigDict, TypeAdapter, with_config

T = TypeVar("T")

numbers_as_text = with_config(ConfigDict(coerce_numbers_to_str=True, use_attribute_docstrings=True))
Seconds = Annotated[float, Gt(0), Le(10**8)]


@numbers_as_text
@dataclass(frozen=True)
class Call:
    """A command, or a call to the arm's own server or process."""

    command: Sequence[str] = ()
    """A program and its arguments."""
    tool: str | None = None
    """An MCP tool, or the `type` of a message to a JSON-lines process."""
    arguments: Mapping[str, Any] = field(default_factory=dict)
    """The tool's arguments."""
    size: str | None = None
    """For `status`: the dotted key of the size in a JSON answer. By default, every number in it."""


@dataclass(frozen=True)
class Ready:
    """The freshness gate."""

    timeout_s: Seconds = 600
    """How long starting, indexing and catching up may take on one snapshot."""
    poll_s: Seconds = 0.5
    """The pause between two looks at the status."""
    stable_polls: Annotated[int, Ge(1)] = 3
    """How many looks in a row must show the same size."""
    sample: Annotated[int, Ge(0)] = 40
    """How many source files are searched for."""
    share: Annotated[float, Ge(0), Le(1)] = 0.95
    """The share of them that must be found, with current content."""
    depth: Annotated[int, Ge(1)] = 20
    """How far down the results a file still counts as found."""
    give_up_after: Annotated[int, Ge(1)] = 3
    """After this many failures to start or get ready in a row, the remaining tasks are not waited for."""


@dataclass(frozen=True)
class ResultKeys:
    """Dotted keys into a JSON answer. The usual names are tried for any that is left out."""

    items: str | None = None
    """The list of results."""
    path: str | None = None
    """In a result: its file."""
    score: str | None = None
    """In a result: its score."""
    start_line: str | None = None
    """In a result: its first line."""
    end_line: str | None = None
    """In a result: its last line."""
    text: str | None = None
    """In a result: its snippet, by which current content is told from old."""
    confidence: str | None = None
    """Beside the list: how sure the retriever is."""
    first_line: Annotated[int, Ge(0), Le(1)] = 1
    """What the retriever calls a file's first line."""
    pattern: str | None = None
    """For lines of text: a regular expression with the group `path`, and any of the other keys here."""
    root: str | None = None
    """A prefix to take off paths, such as the folder where a container mounts the checkout."""


@numbers_as_text
@dataclass(frozen=True)
class Versioned:
    """The settings of any program of a user's: where it is, how it is built, and what makes it rerun."""

    home: str = "."
    """The folder that the retriever's relative paths start from."""
    revision: str | None = None
    """Run this revision of the git repository that holds `home`, not its working copy."""
    setup: str | None = None
    """A shell line that builds the retriever. It runs in `home`, once for each version."""
    watch: Sequence[str] = ()
    """Files, folders or globs. The arm reruns when their content changes."""
    version: Sequence[str] = ()
    """A command, run in `home`. The arm reruns when its output changes."""
    env: Mapping[str, str] = field(default_factory=dict)
    """Variables added to the retriever's environment. `${NAME}` takes one from yours."""
    max_output_mb: Annotated[float, Gt(0)] = 32
    """A longer answer fails its task."""


@numbers_as_text
@dataclass(frozen=True)
class Hosted(Versioned):
    recipe: str | None = None
    """A [known tool](own-arm.md#recipes), whose settings take the place of the defaults."""
    index: Call | None = None
    """What makes the retriever index a snapshot. It turns the freshness gate on."""
    status: Call | None = None
    """What reports the size of its index. It turns the freshness gate on."""
    ready: Ready | None = None
    """The freshness gate's settings. Setting any turns it on."""
    restart: bool = False
    """Start it anew for each snapshot. An MCP server with no freshness gate always is."""
    results: ResultKeys = field(default_factory=ResultKeys)
    """How to read its answers."""

    @property
    def is_gated(self) -> bool:
        return bool(self.index or self.status or self.ready)


def server_url(mcp: Sequence[str]) -> str | None:
    """The URL in an `mcp` setting, or None if the setting is a command."""
    return mcp[0] if mcp and mcp[0].lower().startswith(("http://", "https://")) else None


def typed(settings: T) -> T:
    """Convert the nested sections of `settings` from a job spec's plain JSON to their classes."""
    return TypeAdapter(type(settings)).validate_python(vars(settings))
