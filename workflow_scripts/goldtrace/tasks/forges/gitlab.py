"""Crawl GitLab by REST: merged merge requests and the issues that they close."""

import re
from urllib.parse import quote

from goldtrace.io.parquet import Row
from goldtrace.tasks.forges.pages import Page, Pages
from goldtrace.tasks.forges.schemas import Window, seconds

_EDIT_NOTE = re.compile(r"(?:<p>)?changed (?:the description|title from)")
_BOT_NAME = re.compile(r"(?:project|group)_\d+_bot|(?:alert|security)-bot$")


def crawl(pages: Pages, window: Window) -> dict[str, list[Row]]:
    """Crawl the merge requests in `window`, and return the rows of each table by its name."""
    root = f"/projects/{quote(pages.client.forge.project, safe='')}/merge_requests"

    def fetch(number: int | None) -> Page:
        return pages.client.page(root, number or 1, state="merged", order_by="updated_at", sort="desc")

    requests = pages.updated_since(root, fetch, window.start, id_key="iid", time_key="updated_at")
    return {"pulls": [_pull(pages, f"{root}/{request['iid']}", request, window) for request in requests]}


def _pull(pages: Pages, path: str, request: Row, window: Window) -> Row:
    version = request["updated_at"]
    merged = seconds(request.get("merged_at") or version)  # old and imported ones lack it
    closed = pages.whole_list(f"{path}/closes_issues", version) if merged in window else []
    # An outside tracker's issue comes as a bare key, with no text.
    issues = [issue for issue in closed if issue.get("iid")]
    end = request.get("merge_commit_sha") or request.get("squash_commit_sha") or request["sha"]
    # A fast-forward makes no commit of its own, so its base is found from those that it brought.
    # GitLab names no merge commit for one, or the head itself if someone pushed it.
    commits = pages.whole_list(f"{path}/commits", version) if issues and end == request["sha"] else []
    return {
        "label": f"merge_requests/{request['iid']}",
        "number": request["iid"],
        "title": request["title"],
        "author": (request.get("author") or {}).get("username"),
        "opened": seconds(request["created_at"]),
        "merged": merged,
        "merge_commit": end,
        "head_commit": request["sha"],
        "commits": [_commit(commit) for commit in commits],
        "has_more_commits": False,
        "issues": [_issue(pages, issue) for issue in issues],
        "has_hidden_issue": len(issues) < len(closed),
    }


def _commit(commit: Row) -> Row:
    subject = (commit.get("message") or "").strip().partition("\n")[0].strip()
    return {"oid": commit["id"], "authored": seconds(commit["authored_date"]), "subject": subject or None}


def _issue(pages: Pages, issue: Row) -> Row:
    """An issue's row.

    REST has no time of the last edit, but each edit leaves a system note.
    """
    path = f"/projects/{issue['project_id']}/issues/{issue['iid']}/notes"
    notes = pages.whole_list(path, issue["updated_at"]) if issue["project_id"] else []
    edits = [seconds(n["created_at"]) for n in notes if n["system"] and _EDIT_NOTE.match(n["body"])]
    return {
        "url": issue["web_url"],
        "title": issue["title"],
        "body": issue["description"] or "",
        "by_bot": bool(_BOT_NAME.match((issue.get("author") or {}).get("username", ""))),
        "opened": seconds(issue["created_at"]),
        "edited": max(edits, default=None),
    }
