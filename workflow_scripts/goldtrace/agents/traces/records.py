"""A trace: the steps of one run of an agent. It holds no gold."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Literal, NamedTuple

LINES_TO_READ = 5
SEED, HOOK = "seed", "hook"
"""The actions of steps that the agent did not ask for."""
UNREAD = "log_events_not_understood"
"""The note that counts `Trace.unread` for the report."""

CENSORED = (
    *("tokens_to_gold", "turns_to_gold", "steps_to_gold"),
    *("tokens_to_named", "tokens_to_glimpsed", "tokens_to_gold_line"),
)
"""Metrics that are null when it never happens. They have medians, and no means or paired tests."""

Shown = Literal["named", "glimpsed", "read"]
End = Literal["answered", "turn_limit", "token_limit", "cut_off", "failed", "not_run"]
"""`failed` is the agent's own failure. A run that an API or a spending cap prevented is `not_run`."""


class Ref(NamedTuple):
    """A file that a step's output showed. Lines count from 1, and are None where they are not known."""

    path: str
    shown: Shown = "named"
    start_line: int | None = None
    end_line: int | None = None


@dataclass
class Step:
    action: str
    """The tool's name, or SEED or HOOK."""
    input: str = ""
    output: str = ""
    """What the agent received, cut as it was for the agent."""
    turn: int = 0
    """The request to the model that made the call, from 1. Seeds are turn 0."""
    refs: list[Ref] = field(default_factory=list)
    reason: str = ""
    """What the agent said before the call."""
    ms: float | None = None
    warnings: list[str] = field(default_factory=list)
    is_retriever: bool = False
    """Whether the output came from the retriever under test."""
    is_attributed: bool = True
    """False if the output may hold a file's content, but which file could not be told."""
    cost: float = 1
    """What it took of a budget of calls."""
    arguments: dict[str, Any] = field(default_factory=dict)
    """The arguments of a call read from a log, for attribution."""
    cwd: str | None = None
    """Where the call ran. None is wherever the last command left the shell, and `.` is the root."""
    context: str = field(default="", compare=False)
    """Shared by the steps that the model saw together.

    A subagent has its own, and a compaction starts anew.
    """
    times_sent: int | None = None
    """How many requests carried its output to the model. None is all those after its turn."""
    command: str = ""
    """For a shell's step, the program that did the work, such as `ls -R`.

    Attribution sets this and the rest.
    """
    edited: list[str] = field(default_factory=list)
    """The repository's files that it wrote."""
    replaced: dict[str, str] = field(default_factory=dict)
    """By such a file, the text that the edit took out, if the call says."""
    is_reread: bool = False
    """Whether it read a file, and all of its lines were already in the context."""
    tokens: int | None = None
    """Those of the whole output, if `output` is no longer whole."""


@dataclass
class Usage:
    """Tokens as the provider billed them. `input` leaves out those read from or written to its cache."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0


class Prompt(NamedTuple):
    """What the user asked, and what the log says of the moment."""

    text: str
    turn: int
    """How many requests to the model came before it."""
    time: float | None = None
    folder: str | None = None
    branch: str | None = None
    commit: str | None = None


class Bill(NamedTuple):
    """What one request to the model cost. A subagent's counts toward the turn that started it."""

    turn: int
    usage: Usage
    usd: float | None = None


@dataclass
class Trace:
    steps: list[Step] = field(default_factory=list)
    answer: list[str] = field(default_factory=list)
    """The files of its final answer, best first."""
    end: End = "answered"
    error: str | None = None
    turns: int = 0
    usage: Usage | None = None
    usd: float | None = None
    ms: float | None = None
    flags: list[str] = field(default_factory=list)
    """What a reader must know, such as `network`, `fix` or `cut_off`."""
    abstain: bool = False
    final_text: str = ""
    """Its last message. This and the rest are set only by the readers of logs."""
    patch: str = ""
    root: str | None = None
    """The folder that it worked in, if the log says."""
    task_id: str | None = None
    unread: Counter[str] = field(default_factory=Counter)
    """By kind, the log's events that were not understood."""
    prompts: list[Prompt] = field(default_factory=list)
    bills: list[Bill] = field(default_factory=list)
    is_from_log: bool = False


def line_refs(path: str, lines: Iterable[int], length: int | None = None) -> Iterator[Ref]:
    """A ref for each run of `lines`. Five in a row are a read, as is all of a file of `length` lines."""
    for _, run in groupby(enumerate(sorted(set(lines))), lambda pair: pair[1] - pair[0]):
        numbers = [number for _, number in run]
        is_read = len(numbers) >= min(LINES_TO_READ, length or LINES_TO_READ)
        yield Ref(path, "read" if is_read else "glimpsed", numbers[0], numbers[-1])
