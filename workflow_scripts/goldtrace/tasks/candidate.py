"""A task before it is validated."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Want = Literal["source", "tests", "related"]

NO_GOLD = "no_gold"
QUESTION = "question"
"""The kind that is asked of documents and not of code. It is never mined."""


@dataclass
class Candidate:
    """One row of candidates.parquet. Every source of tasks produces these."""

    task_id: str
    group_id: str
    repo: str
    kind: str
    base_commit: str
    gold: list[str]
    title: str = ""
    body: str = ""
    diff: str = ""
    given: list[str] = field(default_factory=list)
    change: str | None = None
    """The commit that made the change, where it is known."""
    spans: list[dict[str, Any]] = field(default_factory=list)
    """Gold line ranges that came with an imported task; mined ones are derived from hunks."""
    split: str | None = None
    tags: list[str] = field(default_factory=list)
    no_gold: str | None = None
    """`natural` or `counterfactual`, for a task whose right answer is to abstain."""
    origin: str = "mined"
    source_query: str | None = None
    """An imported task's query object as JSON, so that an export gives it back."""
    truncated: bool = False
    was_mined: bool = False
    """Whether an imported task is one that goldtrace mined, and then exported or froze."""


def is_mined(task: Mapping[str, Any]) -> bool:
    """Whether goldtrace chose the gold of a row of the tasks table, in this run or an earlier one."""
    return task["origin"] == "mined" or bool(task.get("was_mined"))


def query_text(title: str, body: str, diff: str) -> str:
    return "\n\n".join(part for part in (title, body, diff) if part)
