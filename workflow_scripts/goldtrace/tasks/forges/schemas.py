"""The tables of a crawl, alike for every forge, and its date window. Times are seconds since the epoch."""

import math
from dataclasses import dataclass
from datetime import datetime
from typing import Self

import pyarrow as pa

from goldtrace.io.schemas import records, table

_TEXT, _INT, _FLAG = pa.string(), pa.int64(), pa.bool_()

_ISSUE = {"url": _TEXT, "title": _TEXT, "body": _TEXT, "by_bot": _FLAG, "opened": _INT, "edited": _INT}

PAGE = table(reply=_TEXT)
PULLS = table(
    label=_TEXT,
    number=_INT,
    title=_TEXT,
    author=_TEXT,
    opened=_INT,
    merged=_INT,
    merge_commit=_TEXT,
    head_commit=_TEXT,
    commits=records(oid=_TEXT, authored=_INT, subject=_TEXT),
    has_more_commits=_FLAG,
    issues=records(**_ISSUE),
    has_hidden_issue=_FLAG,
)
COMMENTS = table(
    pull=_INT,
    id=_INT,
    url=_TEXT,
    author=_TEXT,
    by_bot=_FLAG,
    is_reply=_FLAG,
    written=_INT,
    commit=_TEXT,
    path=_TEXT,
    hunk=_TEXT,
    body=_TEXT,
)
ISSUES = table(
    number=_INT,
    **_ISSUE,
    closed=_INT,
    is_duplicate=_FLAG,
    has_fix=_FLAG,
    labels=pa.list_(_TEXT),
    remarks=records(url=_TEXT, author=_TEXT, written=_INT, body=_TEXT),
)
EVIDENCE = table(task_id=_TEXT, source=_TEXT, url=_TEXT, author=_TEXT, text=_TEXT)

CRAWLED = {"pulls": PULLS, "comments": COMMENTS, "issues": ISSUES}

_DAY = 86_400


def seconds(stamp: str) -> int:
    """An ISO 8601 time with a zone, as seconds since the epoch."""
    return int(datetime.fromisoformat(stamp).timestamp())


@dataclass(frozen=True)
class Window:
    start: float = -math.inf
    end: float = math.inf

    @classmethod
    def of_days(cls, since: object, until: object) -> Self:
        """The window from one day to another, both included, in UTC. Each is a date, its ISO text or None."""
        return cls(
            seconds(f"{since}T00:00Z") if since else -math.inf,
            seconds(f"{until}T00:00Z") + _DAY if until else math.inf,
        )

    def __contains__(self, time: int) -> bool:
        return self.start <= time < self.end
