"""Crawl GitHub: pull requests and issues by GraphQL, review comments by REST.

Each query lists one connection, aliased `listing`, last updated first."""

from collections.abc import Collection
from typing import Any

from goldtrace.io.parquet import Row
from goldtrace.tasks.forges.pages import Page, Pages
from goldtrace.tasks.forges.schemas import Window, seconds

_ISSUE_TEXT = """
fragment text on Issue {
  url title body createdAt lastEditedAt
  author { __typename login }
  renames: timelineItems(last: 1, itemTypes: [RENAMED_TITLE_EVENT]) {
    nodes { ... on RenamedTitleEvent { createdAt } }
  }
}
"""

MERGED_PULLS = (
    """
query ($owner: String!, $name: String!, $size: Int!, $cursor: String) {
  repository(owner: $owner, name: $name) {
    listing: pullRequests(
      states: MERGED, orderBy: {field: UPDATED_AT, direction: DESC}, first: $size, after: $cursor
    ) {
      pageInfo { hasNextPage endCursor }
      nodes {
        number title createdAt updatedAt mergedAt headRefOid
        author { login }
        mergeCommit { oid }
        commits(last: 100) { totalCount nodes { commit { oid authoredDate } } }
        reviewThreads(first: 1) { totalCount }
        closingIssuesReferences(first: 20) { nodes { ...text } }
      }
    }
  }
}
"""
    + _ISSUE_TEXT
)

CLOSED_ISSUES = (
    """
query ($owner: String!, $name: String!, $size: Int!, $cursor: String) {
  repository(owner: $owner, name: $name) {
    listing: issues(
      states: CLOSED, orderBy: {field: UPDATED_AT, direction: DESC}, first: $size, after: $cursor
    ) {
      pageInfo { hasNextPage endCursor }
      nodes {
        ...text
        number updatedAt closedAt stateReason
        labels(first: 50) { nodes { name } }
        comments(last: 20) { nodes { url body createdAt authorAssociation author { __typename login } } }
        events: timelineItems(
          last: 100, itemTypes: [CLOSED_EVENT, CONNECTED_EVENT, CROSS_REFERENCED_EVENT, REFERENCED_EVENT]
        ) {
          pageInfo { hasPreviousPage }
          nodes {
            __typename
            ... on ClosedEvent { actor { login } closer { __typename } }
            ... on ConnectedEvent { isCrossRepository subject { ... on PullRequest { merged } } }
            ... on CrossReferencedEvent { isCrossRepository source { ... on PullRequest { merged } } }
            ... on ReferencedEvent { isCrossRepository }
          }
        }
      }
    }
  }
}
"""
    + _ISSUE_TEXT
)

_PAGE_SIZE = 50  # GitHub ends a query after ten seconds, and these have nested lists
_MAINTAINERS = ("OWNER", "MEMBER", "COLLABORATOR")


def crawl(pages: Pages, window: Window, kinds: Collection[str]) -> dict[str, list[Row]]:
    """Crawl what `kinds` need, and return the rows of each table by its name."""
    wants_pulls = "issue2code" in kinds or "comment2context" in kinds
    pulls = _listing(pages, MERGED_PULLS, window) if wants_pulls else []
    issues = _listing(pages, CLOSED_ISSUES, window) if "natural_no_gold" in kinds else []
    reviewed = [
        pull
        for pull in pulls
        if "comment2context" in kinds and pull["reviewThreads"]["totalCount"] and _merged(pull) in window
    ]
    root = f"/repos/{pages.client.forge.project}/pulls"
    return {
        "pulls": [_pull(pull) for pull in pulls],
        "comments": [
            _comment(comment, pull["number"])
            for pull in reviewed
            for comment in pages.whole_list(f"{root}/{pull['number']}/comments", pull["updatedAt"])
        ],
        "issues": [_closed_issue(issue) for issue in issues],
    }


def _listing(pages: Pages, query: str, window: Window) -> list[Row]:
    owner, name = pages.client.forge.project.split("/")

    def fetch(cursor: str | None) -> Page:
        reply = pages.client.query(query, {"owner": owner, "name": name, "cursor": cursor}, _PAGE_SIZE)
        listing = reply.data["repository"]["listing"]
        place = listing["pageInfo"]
        following = place["endCursor"] if place["hasNextPage"] else None
        return {"nodes": _nodes(listing), "next": following, "is_whole": reply.is_whole}

    # Pages under the bare query's key were kept whether they were whole or not.
    return pages.updated_since(f"whole {query}", fetch, window.start, id_key="number", time_key="updatedAt")


def _merged(pull: Row) -> int:
    return seconds(pull["mergedAt"] or pull["updatedAt"])


def _pull(node: Row) -> Row:
    commits = [entry["commit"] for entry in _nodes(node["commits"])]
    closing = node["closingIssuesReferences"]
    return {
        "label": f"pull/{node['number']}",
        "number": node["number"],
        "title": node["title"],
        "author": _login(node["author"]),
        "opened": seconds(node["createdAt"]),
        "merged": _merged(node),
        "merge_commit": (node["mergeCommit"] or {}).get("oid"),
        "head_commit": node["headRefOid"],
        "commits": [{"oid": c["oid"], "authored": seconds(c["authoredDate"])} for c in commits],
        "has_more_commits": node["commits"]["totalCount"] > len(commits),
        "issues": [_issue(issue) for issue in _nodes(closing)],
        "has_hidden_issue": closing is None or None in (closing["nodes"] or ()),
    }


def _issue(node: Row) -> Row:
    edits = [node["lastEditedAt"], *(rename["createdAt"] for rename in _nodes(node["renames"]))]
    return {
        "url": node["url"],
        "title": node["title"],
        "body": node["body"],
        "by_bot": _is_bot(node["author"]),
        "opened": seconds(node["createdAt"]),
        "edited": max(map(seconds, filter(None, edits)), default=None),
    }


def _closed_issue(node: Row) -> Row:
    events = _nodes(node["events"])
    # An organisation's private members show as outsiders, but only a maintainer can close another's issue.
    closers = {_login(event.get("actor")) for event in events} - {None, _login(node["author"])}
    return _issue(node) | {
        "number": node["number"],
        "closed": seconds(node["closedAt"] or node["updatedAt"]),
        "is_duplicate": node["stateReason"] == "DUPLICATE",
        # A fix cannot be ruled out among events that were not read.
        "has_fix": _has_unread(node["events"]) or any(map(_is_fix, events)),
        "labels": [label["name"] for label in _nodes(node["labels"])],
        "remarks": [
            {
                "url": comment["url"],
                "author": _login(comment["author"]),
                "written": seconds(comment["createdAt"]),
                "body": comment["body"],
            }
            for comment in _nodes(node["comments"])
            if not _is_bot(comment["author"])
            and (comment["authorAssociation"] in _MAINTAINERS or _login(comment["author"]) in closers)
        ],
    }


def _has_unread(events: Row | None) -> bool:
    return not events or events["pageInfo"]["hasPreviousPage"] or None in (events["nodes"] or ())


def _is_fix(event: Row) -> bool:
    if event["__typename"] == "ClosedEvent":
        return (event["closer"] or {}).get("__typename") in ("Commit", "PullRequest")
    linked = event.get("source") or event.get("subject") or {}
    by_commit = event["__typename"] == "ReferencedEvent"
    return not event["isCrossRepository"] and bool(by_commit or linked.get("merged"))


def _comment(reply: Row, number: int) -> Row:
    return {
        "pull": number,
        "id": reply["id"],
        "url": reply["html_url"],
        "author": _login(reply["user"]),
        "by_bot": (reply["user"] or {}).get("type") == "Bot",
        "is_reply": bool(reply.get("in_reply_to_id")),
        "written": seconds(reply["created_at"]),
        # `commit_id` moves with later pushes; this is the commit that the reviewer saw.
        "commit": reply["original_commit_id"],
        "path": reply["path"],
        "hunk": reply["diff_hunk"] or "",
        "body": reply["body"] or "",
    }


def _nodes(connection: Any) -> list[Row]:
    return [node for node in (connection or {}).get("nodes") or () if node]


def _login(account: Row | None) -> str | None:
    """An account's login, or None for a deleted account."""
    return account["login"] if account else None


def _is_bot(account: Row | None) -> bool:
    return (account or {}).get("__typename") == "Bot"
