"""Where an agent's tokens went: by tool, and by the habits that spend them to no end.

An output is *received* once, and *sent* to the model with each later request until the context is compacted.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from goldtrace.agents.traces.records import Usage
from goldtrace.io.parquet import Row

LONG_TOKENS = 2000
COLUMNS = ("action", "command", "tokens", "times_sent", "refs", "warnings", "is_reread", "edited")
"""Those of the steps table that a tally needs."""

_LISTINGS = ("ls -R", "tree", "find", "fd")
_MOST_TOOLS = 12
_OTHER_TOOLS = "all others"


class Tally:
    def __init__(self) -> None:
        self._whole = Counter[str]()
        self._tools: dict[str, Counter[str]] = defaultdict(Counter)
        self._habits: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self._usd = 0.0

    def add(self, steps: Sequence[Row], gold: Collection[str], answer: Collection[str] = ()) -> int:
        """Count one run, and give its tokens before gold.

        Without `gold` it has none, and no file is unused.
        """
        earlier = self._whole["before_gold"]
        used = {*gold, *answer, *(path for step in steps for path in step["edited"] or ())}
        is_before = bool(gold)
        self._whole.update(runs=1)
        for step in steps:
            read = {ref["path"] for ref in step["refs"] if ref["shown"] == "read"}
            is_before = is_before and read.union(step["edited"] or ()).isdisjoint(gold)
            tokens, tool = step["tokens"], ": ".join(filter(None, (step["action"], step["command"])))
            counts = {"calls": 1, "tokens": tokens, "sent": tokens * step["times_sent"]}
            for own in (self._whole, self._tools[tool]):
                own.update(counts, before_gold=tokens * is_before)
            if habit := _habit(step, tool, read, bool(gold and read) and read.isdisjoint(used)):
                self._habits[habit].update(counts)
        return self._whole["before_gold"] - earlier

    def bill(self, usage: Usage | None, usd: float | None) -> None:
        if usage:
            self._whole.update(billed=(billed := sum(vars(usage).values())), priced=billed * bool(usd))
            self._usd += usd or 0

    def as_row(self) -> Row:
        """The totals, with `tools` and `habits` by tokens sent.

        `usd` is at the mean price of a billed token.
        """
        price = self._usd / self._whole["priced"] if self._whole["priced"] else None

        def costed(counts: Counter[str], *names: str) -> Row:
            usd = None if price is None else round(price * counts["sent"], 6)
            return {name: counts[name] for name in ("calls", "tokens", "sent", *names)} | {"usd": usd}

        ranked = sorted(self._tools.items(), key=lambda pair: (-pair[1]["sent"], pair[0]))
        rest = sum((counts for _, counts in ranked[_MOST_TOOLS:]), Counter[str]())
        tools = ranked[:_MOST_TOOLS] + [(_OTHER_TOOLS, rest)] * bool(rest)
        habits = sorted(self._habits.items(), key=lambda pair: (-pair[1]["sent"], pair[0]))
        return costed(self._whole, "runs", "before_gold", "billed", "priced") | {
            "tools": [{"tool": tool} | costed(counts, "before_gold") for tool, counts in tools],
            "habits": [
                {"habit": habit, "tool": tool} | costed(own) for (habit, tool), own in habits[:_MOST_TOOLS]
            ],
        }


def _habit(step: Row, tool: str, read: Collection[str], is_unused: bool) -> tuple[str, str] | None:
    """A step's first habit, so that none counts twice, and the tool if that is part of the habit."""
    if step["is_reread"]:
        return "reread", ""
    if step["command"] in _LISTINGS:
        return "listing", ""
    if is_unused:
        return "unused", ""
    if step["tokens"] > LONG_TOKENS:
        return ("long_read", "") if read or "read" in step["action"].lower() else ("long_output", tool)
    return ("failed", "") if "error" in (step["warnings"] or ()) else None
