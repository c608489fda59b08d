"""An agent's tools: how they are described to a model, and how calls are checked, budgeted and recorded."""

import inspect
import json
import time
from collections.abc import Mapping, Sequence
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ArgsKwargs

from goldtrace.agents.traces.records import Step, Trace
from goldtrace.errors import nearest
from goldtrace.index.tokens import count_tokens

_LAST_CALL = "The budget is spent. Give your answer now, with {closers}."
_tokens_in = lru_cache(maxsize=256)(count_tokens)  # a sweep makes the same calls again
_checked = cache(TypeAdapter[None])  # of a function: it checks the arguments, and then makes the call


class ToolError(Exception):
    """A call that cannot be carried out. The agent gets the message as the call's output."""


class Tool(NamedTuple):
    name: str
    description: str
    parameters: Mapping[str, Any]
    """A JSON schema."""


def offer(function: Any) -> list[str]:
    """A tool's name, description and defaults, for paid runs' keys. No library's upgrade changes them."""
    parameters = inspect.signature(function).parameters.values()
    return [
        function.__name__,
        *function.__doc__.split(),
        *(f"{one.name}={one.default}" for one in parameters),
    ]


def describe(function: Any) -> Tool:
    """A tool's definition for a model, from its name, docstring and annotations."""
    schema = TypeAdapter(function).json_schema()
    for parameter in schema["properties"].values():
        parameter.pop("title", None)
    return Tool(function.__name__, " ".join((function.__doc__ or "").split()), schema)


class Toolbox:
    """The base class of one run's tools, which checks, budgets and records each call.

    A tool is a method that fills in `self.step`. Once a budget is spent, only `closers` can be called.
    """

    def __init__(self, names: Sequence[str], closers: Sequence[str], max_turns: int, max_tokens: int) -> None:
        self._names, self._closers = names, closers
        self._max_turns, self.tokens_left = max_turns, max_tokens
        self.trace = Trace(end="cut_off")
        self._has_answered = False
        self._last_turn = max_turns + 1

    @cached_property
    def tools(self) -> Sequence[Tool]:
        return [describe(getattr(self, name)) for name in self._names]

    @property
    def is_spent(self) -> bool:
        """Whether the next turn can only be the answer."""
        return self.trace.turns >= self._max_turns or self.tokens_left <= 0

    @property
    def is_answer_due(self) -> bool:
        """Whether a model is to be told to answer now."""
        return self.is_spent

    @property
    def is_over(self) -> bool:
        """Whether the agent has answered, or has had its last turn."""
        return self._has_answered or self.trace.turns >= self._last_turn

    def next_turn(self) -> None:
        """Begin a turn: call it before the tool calls of each request to the model."""
        if self.is_spent:
            self._last_turn = self.trace.turns + 1
            self.trace.end = "token_limit" if self.tokens_left <= 0 else "turn_limit"
        self.trace.turns += 1

    def call(self, name: str, arguments: Mapping[str, Any] | str, reason: str = "") -> Step:
        """Call a tool. A wrong call never raises: the step's output and warnings say what was wrong.

        `arguments` may be JSON text, just as a model wrote it.
        """
        started = time.perf_counter()
        written = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
        self.step = step = Step(name, written, turn=self.trace.turns, reason=reason)
        try:
            self._perform(name, arguments)
        except ToolError as error:
            step.output, step.refs = f"Error: {error}", []
            step.warnings.append(str(error))
        self.tokens_left -= _tokens_in(step.output)
        step.ms = (time.perf_counter() - started) * 1000
        self.trace.steps.append(step)
        return step

    def _perform(self, name: str, arguments: Mapping[str, Any] | str) -> None:
        if name not in self._names:
            raise ToolError(f"there is no tool '{name}'; {nearest(name, self._names)}")
        if self._has_answered:
            raise ToolError("the answer has been given")
        if name not in self._closers and (self.trace.turns > self._max_turns or self.tokens_left <= 0):
            raise ToolError(_LAST_CALL.format(closers=" or ".join(self._closers)))
        try:
            _checked(getattr(type(self), name)).validate_python(ArgsKwargs((self,), _keywords(arguments)))
        except ValidationError as error:
            first = error.errors()[0]
            raise ToolError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None
        if name in self._closers:
            self._has_answered = True
            self.trace.end = "answered" if self.trace.end == "cut_off" else self.trace.end


def _keywords(arguments: Mapping[str, Any] | str) -> dict[str, Any]:
    try:
        given = json.loads(arguments or "{}") if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError):
        raise ToolError("the arguments are not valid JSON") from None
    if not isinstance(given, Mapping):
        raise ToolError("the arguments must be a JSON object")
    # Models often write null for an argument that they mean to leave out.
    return {name: value for name, value in given.items() if value is not None}
