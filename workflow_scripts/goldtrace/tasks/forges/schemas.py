"""The tables of a crawl, alike for every forge. Times are seconds since the epoch."""

import pyarrow as pa

_TEXT, _INT, _FLAG = pa.string(), pa.int64(), pa.bool_()

_ISSUE = {"url": _TEXT, "title": _TEXT, "body": _TEXT, "by_bot": _FLAG, "opened": _INT, "edited": _INT}

PAGE = pa.schema({"reply": _TEXT})
PULLS = pa.schema(
    {
        "label": _TEXT,
        "number": _INT,
        "title": _TEXT,
        "author": _TEXT,
        "opened": _INT,
        "merged": _INT,
        "merge_commit": _TEXT,
        "head_commit": _TEXT,
        "commits": pa.list_(pa.struct({"oid": _TEXT, "authored": _INT, "subject": _TEXT})),
        "has_more_commits": _FLAG,
        "issues": pa.list_(pa.struct(_ISSUE)),
        "has_hidden_issue": _FLAG,
    }
)
COMMENTS = pa.schema(
    {
        "pull": _INT,
        "id": _INT,
        "url": _TEXT,
        "author": _TEXT,
        "by_bot": _FLAG,
        "is_reply": _FLAG,
        "written": _INT,
        "commit": _TEXT,
        "path": _TEXT,
        "hunk": _TEXT,
        "body": _TEXT,
    }
)
ISSUES = pa.schema(
    {
        "number": _INT,
        **_ISSUE,
        "closed": _INT,
        "is_duplicate": _FLAG,
        "has_fix": _FLAG,
        "labels": pa.list_(_TEXT),
        "remarks": pa.list_(pa.struct({"url": _TEXT, "author": _TEXT, "written": _INT, "body": _TEXT})),
    }
)
EVIDENCE = pa.schema({"task_id": _TEXT, "source": _TEXT, "url": _TEXT, "author": _TEXT, "text": _TEXT})

CRAWLED = {"pulls": PULLS, "comments": COMMENTS, "issues": ISSUES}
