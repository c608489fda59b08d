"""Read tasks in Agent Retrieval Bench's sample layout."""

import json
import re
from collections.abc import Iterator
from typing import Any

from goldtrace.errors import InputError, nearest
from goldtrace.formats.judgments import judged_files
from goldtrace.formats.rows import tidy_path
from goldtrace.tables.version import require_readable
from goldtrace.tasks import NO_GOLD, WANT_BY_KIND, Candidate
from goldtrace.text.scrubbing import without_change

_KIND_ALIASES = {"abstention": NO_GOLD, "testlog2code": "trace2code"}
_GOLD_KEYS = {"code2test": ("related_tests",), "comment2context": ("must_context_files", "context_files")}
_GIVEN_KEYS = ("given_file", "path", "anchor_file", "changed_file", "implementation_files")
_TITLE_KEYS = ("pr_title", "title", "intent")
_DIFF_KEYS = ("anchor_diff", "diff_hunk_context", "diff_hunk", "diff")
# Labels, not content: they tell where a task came from, or how many gold files it has.
_LABEL_KEYS = (
    "source",
    "source_type",
    "run_strategy",
    "changed_file_summary",
    "implementation_file_count",
    "line",
)
_SQUASH_NUMBER = re.compile(r"\(#(\d+)\)\s*$")
_MAX_LINE = 2**31 - 1


def arb_candidate(row: dict[str, Any]) -> Candidate:
    if isinstance(version := row.get("goldtrace_format"), int):
        require_readable(version, "this task")
    task_id, repo, base, kind = (one_line(row, key) for key in ("id", "repo", "base_commit", "task_type"))
    kind = _KIND_ALIASES.get(kind.lower(), kind.lower())
    if kind not in WANT_BY_KIND:
        raise InputError(f"unknown task_type '{kind}'; {nearest(kind, [*WANT_BY_KIND, 'abstention'])}")
    query = {"text": row["query"]} if isinstance(row.get("query"), str) else row.get("query")
    labels = {"files": row["gold"]} if isinstance(row.get("gold"), list) else row.get("gold")
    if not isinstance(query, dict):
        raise InputError('\'query\' is missing or not an object; write it as {"text": "..."}')
    if not isinstance(labels, dict):
        raise InputError('\'gold\' is missing or not an object; write it as {"files": ["path"]}')
    kind = NO_GOLD if labels.get("no_gold") is True else kind
    gold = [] if kind == NO_GOLD else _gold(labels, kind)
    given = _paths(labels, "given_files") or [path for key in _GIVEN_KEYS for path in _paths(query, key)]
    change = one_line(labels, "fix_commit").lower() if labels.get("fix_commit") else None
    title, body, diff = _content(query, change)
    if not (title or diff or given):
        raise InputError("'query' has no text; give it something to search for")
    return Candidate(
        task_id=task_id,
        group_id=one_line(row, "group_id") if row.get("group_id") else change or task_id,
        repo=repo,
        kind=kind,
        base_commit=base,
        gold=gold,
        title=title,
        body=body,
        diff=diff,
        given=[path for path in dict.fromkeys(given) if path not in gold],
        change=change,
        spans=_spans(row.get("gold_spans") or []),
        split=_split(row.get("split")),
        tags=_tags(row.get("tags") or []),
        no_gold=_no_gold_sort(query, labels) if kind == NO_GOLD else None,
        origin="imported",
        source_query=json.dumps(query, ensure_ascii=False, sort_keys=True, default=str),
    )


def one_line(row: dict[str, Any], key: str) -> str:
    value = row.get(key)
    name = str(value).strip() if type(value) in (str, int) else ""
    if not name or not name.isprintable():
        raise InputError(f"'{key}' is missing or not one line of text; add it to the task")
    return name


def _gold(labels: dict[str, Any], kind: str) -> list[str]:
    for key in ("files", *_GOLD_KEYS.get(kind, ()), "root_cause_files", "related_tests"):
        if paths := _relevant(labels, key):
            return paths
    raise InputError("'gold' names no file; list them in gold.files, or set gold.no_gold to true")


def _relevant(labels: dict[str, Any], key: str) -> list[str]:
    entries = labels.get(key) or []
    judged = judged_files([entries] if isinstance(entries, str) else entries)
    return [path for path, is_gold in judged.items() if is_gold]


def _paths(holder: dict[str, Any], key: str) -> list[str]:
    entries = holder.get(key) or []
    paths = [
        e.get("path") if isinstance(e, dict) else e
        for e in (entries if isinstance(entries, list) else [entries])
    ]
    if not all(isinstance(path, str) and path.strip() for path in paths):
        raise InputError(f"'{key}' holds something that is not a path; use strings, or objects with 'path'")
    return list(dict.fromkeys(tidy_path(str(path)) for path in paths))


def _content(query: dict[str, Any], change: str | None) -> tuple[str, str, str]:
    """Title, body and diff: the same three fields for every kind, so that their names betray none."""
    others = sorted(query.keys() - {*_TITLE_KEYS, *_DIFF_KEYS, *_GIVEN_KEYS, *_LABEL_KEYS})
    prose, diff = (
        "\n\n".join(text for key in keys for text in _strings(query.get(key))).replace("\r\n", "\n")
        for keys in ((*_TITLE_KEYS, *others), _DIFF_KEYS)
    )
    numbers = _SQUASH_NUMBER.findall(prose.partition("\n")[0])
    title, _, body = without_change(prose, change, numbers).strip().partition("\n")
    return title.strip(), body.strip(), without_change(diff, change, numbers)


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str) and value.strip():
        yield value.strip("\r\n")
    elif isinstance(value, list | dict):
        for item in value if isinstance(value, list) else (value[key] for key in sorted(value)):
            yield from _strings(item)


def _spans(entries: Any) -> list[dict[str, Any]]:
    spans: list[dict[str, Any]] = []
    for entry in entries if isinstance(entries, list) else [entries]:
        try:
            (path,), start, end = _paths(entry, "path"), int(entry["start_line"]), int(entry["end_line"])
        except (AttributeError, KeyError, TypeError, ValueError, OverflowError):
            raise InputError("a gold span is malformed; give each a path, start_line and end_line") from None
        if not 1 <= start <= end <= _MAX_LINE:
            raise InputError(f"gold span {start}-{end} of {path} is no line range; count lines from 1")
        names = entry.get("definitions")
        known = list(map(str, names)) if isinstance(names, list) else None
        spans.append({"path": path, "start_line": start, "end_line": end, "definitions": known})
    return spans


def _split(value: Any) -> str | None:
    split = str(value or "").strip().lower()
    if split not in ("", "dev", "test"):
        raise InputError(f"unknown split '{value}'; use dev or test, or leave it out")
    return split or None


def _tags(value: Any) -> list[str]:
    tags = [value] if isinstance(value, str) else value
    if not isinstance(tags, list) or not all(isinstance(tag, str) for tag in tags):
        raise InputError("'tags' is not a list of strings; write it as [\"name\"]")
    return [tag.strip() for tag in tags if tag.strip()]


def _no_gold_sort(query: dict[str, Any], labels: dict[str, Any]) -> str:
    return (
        "counterfactual" if "counterfactual" in f"{labels.get('reason')} {query.get('source')}" else "natural"
    )
