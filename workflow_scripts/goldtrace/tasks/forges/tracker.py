"""Issues from any tracker, as a CSV of their text and the commit that fixed each."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from goldtrace.errors import InputError
from goldtrace.io.csv_rows import read_csv_rows

_ID = ("issue_key", "key", "issue_id", "id", "issue", "ticket", "number")
_TITLE = ("title", "summary", "subject", "issue_title")
_BODY = ("body", "description", "text", "issue_text", "issue_body")
_COMMIT = ("fix_commit", "commit", "fix", "sha", "commit_hash", "commit_sha", "fix_sha", "revision")
_HASH = re.compile(r"(?:https?://\S+/)?([0-9a-f]{7,64})/?", re.IGNORECASE)


class Ticket(NamedTuple):
    key: str
    """The tracker's own id, or empty."""
    line: int
    title: str
    body: str
    commits: list[str]
    """Hashes as they were written, perhaps abbreviated."""


def read_tickets(path: Path) -> list[Ticket]:
    tickets = []
    for line, row in read_csv_rows(path, required=(_COMMIT, (*_TITLE, *_BODY, "issue"))):
        commits = []
        for word in re.findall(r"[^\s,;]+", cell := _cell(row, _COMMIT)):
            if not (found := _HASH.fullmatch(word.removeprefix("'"))):
                raise InputError(
                    f"{path}:{line}: the fix commit {cell!r:.60} is no commit hash; give 7 or more hex "
                    "digits, in a column formatted as text, or leave the cell empty"
                )
            commits.append(found[1].lower())
        if row.keys().isdisjoint(_TITLE + _BODY):  # `issue` is the text only where nothing else is
            row["body"] = row.pop("issue")
        tickets.append(Ticket(_cell(row, _ID), line, _cell(row, _TITLE), _cell(row, _BODY), commits))
    if not tickets:
        raise InputError(f"{path}: has no rows; add one for each issue, with its title and fix_commit")
    return tickets


def _cell(row: Mapping[str, str], names: Sequence[str]) -> str:
    return next((row[name].strip() for name in names if row.get(name, "").strip()), "")
