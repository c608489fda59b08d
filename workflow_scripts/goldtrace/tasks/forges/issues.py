"""issue2code: an issue's text, and the source files that its fix changed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from goldtrace.index.scope import Scope
from goldtrace.io.parquet import Row
from goldtrace.tasks.forges.merges import Lineage, Range
from goldtrace.tasks.forges.proposals import Dropped, Proposal, cleaned, has_hash, is_vague
from goldtrace.tasks.forges.schemas import Window
from goldtrace.tasks.forges.tracker import Ticket
from goldtrace.tasks.mine.limits import fit
from goldtrace.tasks.mine.settings import MineSettings
from goldtrace.tasks.mine.stage import change_task

KIND = "issue2code"


@dataclass(frozen=True)
class Fixes:
    repo: str
    lineage: Lineage
    settings: MineSettings
    scope: Scope

    def of_pulls(self, pulls: Sequence[Row]) -> Iterator[Proposal | Dropped]:
        window = Window.of_days(self.settings.since, self.settings.until)
        merges = {pull["merge_commit"] for pull in pulls}
        used: set[str] = set()
        for pull in sorted(pulls, key=lambda pull: pull["merged"]):
            landing: Range | str
            if pull["merged"] not in window:
                landing = "outside_dates"
            elif not pull["issues"]:
                landing = "issue_not_readable" if pull["has_hidden_issue"] else "no_closing_issue"
            else:
                landing = self.lineage.landing(pull, merges)
            if isinstance(landing, str):
                yield Dropped(pull["label"], landing)
                continue
            marks = {landing.end, *(issue["url"] for issue in pull["issues"])}
            yield Dropped(pull["label"], "repeated_issue") if marks & used else self._propose(pull, landing)
            used |= marks

    def of_tickets(self, tickets: Sequence[Ticket]) -> Iterator[Proposal | Dropped]:
        """Propose tasks from the rows of a tracker's CSV file.

        Each fix commit stands for a pull request of one commit, which closes all the rows that name it.
        """
        known = self.lineage.repository.describe(f"{c}^{{commit}}" for t in tickets for c in t.commits)
        pulls: dict[str, Row] = {}
        for ticket in tickets:
            label = ticket.key or f"line {ticket.line}"
            found = {info.oid if (info := known.get(f"{c}^{{commit}}")) else c for c in ticket.commits}
            if len(found) != 1:
                yield Dropped(label, "several_fixes" if found else "no_fix_commit")
            elif not (header := self.lineage.header(oid := found.pop())):
                yield Dropped(label, "not_in_history")
            else:
                pull = pulls.setdefault(oid, _as_pull(label, oid, header.committed))
                title, body = (_without_key(text, ticket.key) for text in (ticket.title, ticket.body))
                if all(issue["url"] != label for issue in pull["issues"]):
                    issue = {"url": label, "title": title, "body": body}
                    pull["issues"].append(issue | {"by_bot": False, "opened": 0, "edited": None})
        yield from self.of_pulls(list(pulls.values()))

    def _propose(self, pull: Row, landing: Range) -> Proposal | Dropped:
        issues = sorted(pull["issues"], key=lambda issue: issue["opened"])
        commits = {landing.end, pull["head_commit"], *(commit["oid"] for commit in pull["commits"])}
        if any(has_hash(f"{issue['title']} {issue['body']}") for issue in issues):
            # The forge does not list them all: a rebase, for one, gives new hashes.
            commits.update(self.lineage.listed(f"{landing.base}..{landing.end}"))
        title, *rest = (
            cleaned(i[part], pull["number"], commits) for i in issues for part in ("title", "body")
        )
        body = "\n\n".join(filter(None, rest))
        if all(issue["by_bot"] for issue in issues):
            return Dropped(pull["label"], "bot")
        if is_vague(title, body):
            return Dropped(pull["label"], "vague_message")
        flags = {
            "issue_edited_after_fix": any((issue["edited"] or 0) > pull["opened"] for issue in issues),
            "issue_opened_after_fix": any(issue["opened"] > pull["opened"] for issue in issues),
            "several_issues": len(issues) > 1,
        }
        task = change_task(self.repo, KIND, *landing, title, body)
        task.tags = [tag for tag, holds in flags.items() if holds]
        evidence = [{"source": "issue", "url": issue["url"], "text": issue["title"]} for issue in issues]
        shape = partial(fit, KIND, settings=self.settings, scope=self.scope)
        return Proposal(pull["label"], pull["merged"], task, evidence, landing.end, shape)


def _without_key(text: str, key: str) -> str:
    """`text` without the tracker's key for the issue.

    A key such as SHOP-12 finds the fix in the log. A bare number may mean anything in a text.
    """
    if not re.fullmatch(r"[A-Za-z]\w*-\d+", key):
        return text
    return re.sub(rf"\[?\b{key}\b\]?:?", "", text)


def _as_pull(label: str, oid: str, time: int) -> Row:
    return {
        "label": label,
        "number": None,
        "opened": time,
        "merged": time,
        "merge_commit": oid,
        "head_commit": oid,
        "commits": [],
        "issues": [],
    }
