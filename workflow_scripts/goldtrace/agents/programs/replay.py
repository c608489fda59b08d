"""The searches of an agent program's stored run, and whether the retriever still answers them so."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from goldtrace.agents.claude import hooks
from goldtrace.agents.claude.hooks import searched_for
from goldtrace.agents.programs.arm_searcher import SEARCHES, ArmSearcher
from goldtrace.agents.traces.records import HOOK, Trace
from goldtrace.errors import InputError

Searched = tuple[dict[str, Any], str | None]
"""A search's arguments, and its results as text: empty if there were none, and None if it failed."""

_ARGUMENTS = ("query", "body", "diff", "given", "want", "limit", "budget")
_NO_RESULTS = "No file to suggest."  # as the logs that have no file of searches say it


def recorded_searches(log: Path) -> list[Searched] | None:
    """None if the run was stored without them, as the first release did."""
    file = log.with_name(SEARCHES)
    return [tuple(json.loads(line)) for line in file.read_bytes().splitlines()] if file.is_file() else None


def called_searches(trace: Trace) -> Iterator[Searched]:
    """The calls to the search tool that a log shows."""
    for step in trace.steps:
        if step.is_retriever and step.action.endswith("__search"):
            arguments = {key: value for key, value in step.arguments.items() if key in _ARGUMENTS}
            yield arguments, None if "error" in step.warnings else step.output.replace(_NO_RESULTS, "")


def hooked_searches(trace: Trace) -> Iterator[Searched]:
    """The searches that the hook made for a log's greps. It said nothing where it found nothing."""
    opening = hooks.HANDED.partition("{")[0]
    parts = (step.output.partition("\n") for step in trace.steps if step.action == HOOK)
    handed = [(first.removeprefix(opening), rest) for first, _, rest in parts if first.startswith(opening)]
    greps = {searched_for(step.action, step.arguments) for step in trace.steps if not step.warnings}
    silent = [(query, "") for query in sorted(greps - {"", *dict(handed)})]
    for query, results in (*handed, *silent):
        yield {"query": query, "limit": hooks.RESULTS, "budget": hooks.BUDGET}, results


def answers_as_before(searcher: ArmSearcher, searches: list[Searched]) -> bool:
    for arguments, before in searches:
        try:
            found = searcher.search(**arguments)
        except (InputError, TypeError, AttributeError):  # a model may write arguments of any type
            if before is not None:
                return False
        else:
            if before is None or before.strip() != (found.render().strip() if found.results else ""):
                return False
    return True
