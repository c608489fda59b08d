"""Tools as a policy sees them, whatever they search."""

import inspect
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from goldtrace.agents.traces.records import Step, Trace


class ToolError(Exception):
    """A call that cannot be carried out. The agent gets the message as the call's output."""


class Tool(NamedTuple):
    name: str
    description: str
    parameters: Mapping[str, Any]
    """A JSON schema."""


class Toolbox(Protocol):
    """An environment for one run. It enforces the budgets and records every step."""

    trace: Trace

    @property
    def tools(self) -> Sequence[Tool]: ...

    @property
    def is_spent(self) -> bool:
        """Whether the next turn can only be the answer."""

    @property
    def is_over(self) -> bool:
        """Whether the agent has answered, or has had its last turn."""

    def next_turn(self) -> None:
        """Call it before the tool calls of each request to the model."""

    def call(self, name: str, arguments: Mapping[str, Any] | str, reason: str = "") -> Step:
        """Never raises for a wrong call: the step's output and warnings say what was wrong.

        `arguments` may be JSON text, just as a model wrote it.
        """


def offer(function: Any) -> list[str]:
    """What a model is told of a tool, in a form that no library's upgrade changes."""
    parameters = inspect.signature(function).parameters.values()
    return [
        function.__name__,
        *function.__doc__.split(),
        *(f"{one.name}={one.default}" for one in parameters),
    ]


def describe(function: Any) -> Tool:
    """From its name, docstring and annotations."""
    from pydantic import TypeAdapter

    schema = TypeAdapter(function).json_schema()
    for parameter in schema["properties"].values():
        parameter.pop("title", None)
    return Tool(function.__name__, " ".join((function.__doc__ or "").split()), schema)
