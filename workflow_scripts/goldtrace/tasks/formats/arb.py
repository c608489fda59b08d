"""Read and write tasks in Agent Retrieval Bench's sample layout."""

import json
import re
from collections.abc import Iterator
from typing import Any

from goldtrace.errors import InputError, nearest
from goldtrace.io.parquet import Row, group_rows
from goldtrace.io.rows import tidy_path
from goldtrace.io.version import FORMAT_VERSION, require_readable
from goldtrace.tasks.candidate import NO_GOLD, Candidate, is_mined, query_text
from goldtrace.tasks.formats.judgments import judged_files
from goldtrace.tasks.kinds import WANT_BY_KIND
from goldtrace.tasks.queries import without_change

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

_OWN_GOLD_KEY = {"code2test": "related_tests", "comment2context": "must_context_files"}
_NO_GOLD_REASON = {"natural": "resolved_outside_repository", "counterfactual": "counterfactual_wrong_repo"}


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
        was_mined=row.get("goldtrace_mined") is True,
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
    """A query's title, body and diff: the same fields for every kind, so that their names betray none."""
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


def sample_lines(tasks: list[Row], gold: list[Row]) -> Iterator[str]:
    gold_by_task = group_rows(gold, "task_id")
    for task in tasks:
        yield json.dumps(_sample(task, gold_by_task.get(task["task_id"], []))) + "\n"


def _sample(task: Row, gold: list[Row]) -> dict[str, Any]:
    return {
        "id": task["task_id"],
        "repo": task["repo"],
        "base_commit": task["base_commit"],
        "task_type": "abstention" if task["kind"] == NO_GOLD else task["kind"],
        "query": json.loads(task["source_query"]) if task["source_query"] else _query(task),
        "gold": _labels(task, list(dict.fromkeys(map(_gold_entry, gold)))),
        "gold_spans": _written_spans(gold),
        "candidate_corpus": {"type": "repo_at_base_commit", "base_commit": task["base_commit"]},
        "version": 2,
        "group_id": task["group_id"],
        "split": task["split"],
        "tags": task["tags"],
        "goldtrace_format": FORMAT_VERSION,
        "goldtrace_mined": is_mined(task),
    }


def _gold_entry(row: Row) -> str:
    """A gold file. A function that was given without lines has no span to be written in, so it goes here."""
    is_named = row["definition"] and not row["start_line"]
    return f"{row['path']}:{row['definition']}" if is_named else str(row["path"])


def _written_spans(gold: list[Row]) -> list[dict[str, Any]]:
    """Gold spans with their definitions, which for an insertion cannot be told from the line it marks."""
    spans: dict[tuple[Any, ...], dict[str, Any]] = {}
    for row in gold:
        if row["start_line"]:
            place = {key: row[key] for key in ("path", "start_line", "end_line")}
            span = spans.setdefault(tuple(place.values()), place | {"definitions": []})
            span["definitions"] += filter(None, [row["definition"]])
    return list(spans.values())


def _query(task: Row) -> dict[str, Any]:
    if task["kind"] == "code2test":
        return {"pr_title": task["title"], "implementation_files": task["given"]}
    if task["kind"] == "edit2ripple":
        return {"intent": task["title"], "anchor_file": task["given"][0], "anchor_diff": task["diff"]}
    prose = {"text": query_text(task["title"], task["body"], "")}
    return prose | ({"diff_hunk_context": task["diff"]} if task["diff"] else {})


def _labels(task: Row, files: list[str]) -> dict[str, Any]:
    labels: dict[str, Any] = {"files": files, "given_files": task["given"]}
    if task["change"]:
        labels["fix_commit"] = task["change"]
    if task["kind"] == NO_GOLD:
        return labels | {"no_gold": True, "reason": _NO_GOLD_REASON[task["no_gold"]]}
    return labels | {_OWN_GOLD_KEY.get(task["kind"], "root_cause_files"): files}
