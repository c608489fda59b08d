"""The agent protocol: the assignment that an agent gets, and what a paid agent must offer.

An agent is a module of goldtrace.agents.builtin. Its `Settings` extend `AgentSettings`, and its
`Arm(settings, context)` is an `Agent`, or a `PaidAgent` if they extend `PaidSettings`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol, TypeVar

from goldtrace.agents.traces.records import Step, Trace
from goldtrace.arms.harness import Harness
from goldtrace.arms.protocol import Hit, Request
from goldtrace.arms.snapshot import Snapshot

T = TypeVar("T")
A_contra = TypeVar("A_contra", contravariant=True)

Search = Callable[[Snapshot, Request], Sequence[Hit]]
"""Asks the arm that an agent's `search` names. It raises `Fault` if that arm fails."""


@dataclass(frozen=True)
class Assignment:
    """The input of one run. As for a ranker, nothing betrays the answer, unless the seed is the oracle's."""

    request: Request
    snapshot: Snapshot
    repeat: int = 0
    seed: Sequence[Step] = ()
    """Files to show before the first turn. The harness puts these steps at the start of the trace."""


class OwnTools(Protocol):
    """The tools of the MCP server that an agent searches with.

    `seen_at` is where the agent has the snapshot.
    """

    @property
    def search_call(self) -> tuple[str, str]:
        """The name of its search tool, and that of the argument for the query."""

    def offer(self, snapshot: Snapshot, seen_at: str) -> dict[str, Any]:
        """Its `tools` and `instructions`."""

    def relay(
        self, snapshot: Snapshot, tool: str, arguments: Mapping[str, Any], seen_at: str
    ) -> dict[str, Any]:
        """A call's result, as MCP has it."""


@dataclass(frozen=True)
class AgentContext:
    """The services that an agent is built with."""

    harness: Harness
    search: Search | None = None
    hidden: Sequence[Path] = ()
    """Folders that an agent must not be able to read: the results, the clone and the cache."""
    own_tools: OwnTools | None = None
    """Set if the arm that it searches with is an MCP server."""


class Agent(Protocol):
    def attempt(self, assignment: Assignment) -> Trace: ...


class OnMain(Protocol):
    """Runs a function in the main thread. A snapshot's text and `search` may be used only there."""

    def __call__(self, function: Callable[[], T], /) -> T: ...


class ApiFailure(Exception):
    """A failure of the provider and not of the agent, so the run is neither kept nor scored."""

    def __init__(
        self, cause: str, usd: float | None = 0, retry_after_s: float | None = None, final: bool = False
    ) -> None:
        """Record the cause and the cost.

        `usd` is what a program spent all the same, or None if that is not known.

        `final` means that no run can succeed, as with a refused key.
        """
        super().__init__(cause)
        self.usd, self.retry_after_s, self.final = usd, retry_after_s, final


def known_cost(trace: Trace) -> float | None:
    """What a failed run cost: nothing if it had no reply, and None if it had and its log does not say."""
    return 0 if trace.usd is None and not (trace.steps or trace.usage or trace.turns) else trace.usd


class CannotPay(Exception):
    """Raised when the spending cap does not cover the run's next request."""


class RunBudget:
    """The budget that a run pays from. This base class has no cap, and keeps no account."""

    is_capped = False
    share: float | None = None
    """The dollars that a program is to take as its own limit."""

    def reserve(self, least: float, most: float) -> float:
        """Set aside as much of `most` dollars as there is for a request. Raises `CannotPay` below `least`."""
        return most

    def pay(self, usd: float | None) -> None:
        """Pay for the reserved request. If its cost is not known, it counts at what was reserved."""


Limited = Literal["by_request", "by_run", "not"]
"""How an agent keeps to a cap: it reserves each request, takes `RunBudget.share` as its limit, or cannot."""


class PaidAgent(Protocol[A_contra]):
    """An agent whose runs cost money. Its module also defines `identity`."""

    @property
    def limited(self) -> Limited: ...

    def perform(self, assignment: A_contra, log: Path, on_main: OnMain, budget: RunBudget) -> None:
        """Run the agent in a worker thread, and write its raw log even if it fails. Raises `ApiFailure`."""

    def read(self, assignment: A_contra, log: Path) -> Trace:
        """Parse a log that `perform` wrote, perhaps long ago, in the main thread and at no cost.

        It ends as `not_run` if the log shows that the API failed.
        """

    def searches_match(self, assignment: A_contra, log: Path) -> bool:
        """Replay the log's searches in the main thread, and say whether their results are the same."""

    def close(self) -> None:
        """End every run that is still going."""
