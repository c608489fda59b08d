"""Read a plain table of queries and the files that answer them, such as a tracker exports."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

from goldtrace.errors import InputError
from goldtrace.io.csv_rows import snake_case
from goldtrace.io.ids import stable_id
from goldtrace.io.rows import HIT_KEYS, as_flag, as_id, as_list, first_key, unquoted
from goldtrace.tasks.candidate import NO_GOLD, Candidate
from goldtrace.tasks.formats.arb import arb_candidate
from goldtrace.tasks.formats.judgments import grade_key, judged_files
from goldtrace.tasks.formats.named_functions import split_function

UNSTATED = ""
"""The `repo` or `base_commit` of a row that leaves it to the run."""

OWN_ID_KEYS = ("id", "task_id", "instance_id", "sample_id", "query_id", "qid")
TRACKER_ID_KEYS = ("issue_key", "key", "identifier", "issue_number", "number", "iid", "issue_id", "ticket_id")
ID_KEYS = OWN_ID_KEYS + TRACKER_ID_KEYS

_WHOLE_QUERY_KEYS = ("query", "question", "problem_statement", "query_text")
_TITLE_KEYS = ("title", "issue_title", "pr_title", "summary", "subject")
_BODY_KEYS = ("text", "body", "description", "issue_body", "issue_description", "issue_text", "pr_body")
QUERY_KEYS = _WHOLE_QUERY_KEYS + _TITLE_KEYS + _BODY_KEYS

_ONE_FILE_KEYS = ("file", *HIT_KEYS, "gold_file", "relevant_file", "expected_file")
_FUNCTION_KEYS = ("functions", "gold_functions", "edit_functions", "changed_functions")
FILE_KEYS = (
    *("files", "gold", "gold_files", "relevant_files", "expected_files", "paths", *_ONE_FILE_KEYS),
    *("file_paths", "changed_files", "files_changed", "modified_files", "fixed_files", "affected_files"),
    *_FUNCTION_KEYS,
)

_REPO_KEYS = ("repo", "repository", "repo_name", "repository_name")
_HASH_WORDS = ("commit", "revision", "rev", "sha", "commit_sha", "commit_hash", "commit_id", "ref_oid")
_BASE_KEYS = tuple(f"{which}_{word}" for which in ("base", "parent", "buggy") for word in _HASH_WORDS)
_FIX_KEYS = tuple(f"{which}_{word}" for which in ("fix", "fixing") for word in _HASH_WORDS)
_COMMIT_KEYS = (*_HASH_WORDS, "git_commit", "git_sha")
_LABEL_KEYS = {
    "kind": ("task_type", "kind"),
    "given": ("given", "given_files"),
    "tags": ("tags", "tag"),
    **{key: (key,) for key in ("no_gold", "gold_spans", "group_id", "split")},
}

_COMMIT_URL = re.compile(r"https?://\S+/commits?/([0-9a-f]{7,64})/?", re.IGNORECASE)
_HASH = re.compile(r"[0-9a-f]{7,64}", re.IGNORECASE)
_LIKELY_HASH = re.compile(r"(?=.*\d)(?=.*[a-f])(?:[0-9a-f]{7,12}|[0-9a-f]{40})", re.IGNORECASE)
_COMMIT_COLUMN = re.compile(
    r"(?:^|_)(?:commits?|sha1?|revision|changeset|oid|(?:git|base)_(?:ref|tag))(?:_id|_hash|_column_\d+)?$|^base$"
)


class PlainRow(NamedTuple):
    candidate: Candidate
    judged: dict[str, bool]
    """Whether each file that the row lists is gold."""
    read: set[str | None]
    """The columns that were used."""


def plain_row(row: dict[str, Any]) -> PlainRow:
    """Read a task from a row with snake_case keys. Judgments alone, as in qrels, give one with no query."""
    keys = {name: first_key(row, names) for name, names in _LABEL_KEYS.items()}
    keys |= {"id": first_key(row, ID_KEYS), "repo": first_key(row, _REPO_KEYS)}
    keys |= {"files": first_key(row, FILE_KEYS), "fix": first_key(row, _FIX_KEYS)}
    # Beside a column that is called the base, a mere `commit` is likelier to be the fix.
    keys["base"] = first_key(row, _COMMIT_KEYS if row.keys().isdisjoint(_BASE_KEYS) else _BASE_KEYS)
    keys["grade"] = grade_key(row, keys["files"] in _ONE_FILE_KEYS)
    keys["functions"] = first_key(row, _FUNCTION_KEYS)
    cell = {name: row[key] if key else None for name, key in keys.items()}

    text_keys = _text_keys(row)
    query = "\n\n".join(dict.fromkeys(unquoted(str(row[key])) for key in text_keys))
    is_qrel = (
        (keys["grade"] or keys["functions"]) and keys["id"] and row.keys().isdisjoint((*QUERY_KEYS, "rank"))
    )
    if not is_qrel and not any(isinstance(row[key], str) and row[key].strip() for key in text_keys):
        raise InputError("'query' is missing or not text; give it something to search for")

    several = isinstance(cell["grade"], list) or len(as_list(cell["files"])) > 1
    grades = (several and as_list(cell["grade"])) or [cell["grade"]] * bool(keys["grade"])
    judged = judged_files(cell["files"], grades)
    functions = judged_files(cell["functions"])
    if bare := next((entry for entry in functions if not split_function(entry)[1]), None):
        raise InputError(f"'{keys['functions']}' has {bare!r:.80}; write a function as path:Class.method")
    judged = judged | functions if keys["functions"] != keys["files"] else judged
    gold = [path for path, is_gold in judged.items() if is_gold]
    kind = str(cell["kind"] or "issue2code").strip()
    no_gold = as_flag(cell["no_gold"], "no_gold") or kind.lower() in (NO_GOLD, "abstention")
    if not judged and not no_gold:
        raise InputError("'files' names no file; list those that answer the query, or set no_gold to true")
    if gold and no_gold:
        raise InputError(f"the task is marked as having no gold, but lists {gold[0]}; remove either")

    fix = _commit(cell["fix"])
    if not (isinstance(fix, str) and _HASH.fullmatch(fix)):
        fix = keys["fix"] = None
    base = _commit(cell["base"]) if keys["base"] else fix and f"{fix}^"
    place = {"repo": cell["repo"], "base_commit": base}
    sample = {
        "id": as_id(cell["id"]) if keys["id"] else stable_id("plain", *map(str, place.values()), query),
        **{name: "unstated" if value is None else value for name, value in place.items()},
        "task_type": kind,
        "query": query or "none",
        "gold": {"files": gold or list(judged), "no_gold": no_gold, "fix_commit": fix}
        | {"given_files": as_list(cell["given"])},
        "tags": as_list(cell["tags"]),
        **{key: cell[key] for key in ("gold_spans", "group_id", "split")},
    }
    absent: dict[str, Any] = {name: UNSTATED for name, value in place.items() if value is None}
    absent |= {"title": "", "source_query": None} if is_qrel else {}
    return PlainRow(replace(arb_candidate(sample), gold=gold, **absent), judged, {*keys.values(), *text_keys})


def may_be_commit(header: str, value: Any) -> bool:
    """Whether a cell that was not read looks, by its column's name or by its value, like a commit."""
    key, text = snake_case(header), str(value).strip()
    if _COMMIT_COLUMN.search(key) and not (text.isdigit() and len(text) < 7):
        return True
    is_id = key.endswith(("id", "key")) and "commit" not in key
    return bool(_COMMIT_URL.search(text) or (_LIKELY_HASH.fullmatch(text) and not is_id))


def _text_keys(row: dict[str, Any]) -> list[str]:
    """The columns that make up the query.

    Beside a column for the whole query, a summary or a description is a remark, which may give the answer
    away.
    """
    if row.keys().isdisjoint(_WHOLE_QUERY_KEYS) and ("text" not in row or row.keys() & _TITLE_KEYS):
        return [key for key in _TITLE_KEYS + _BODY_KEYS if first_key(row, (key,))]
    main = first_key(row, (*_WHOLE_QUERY_KEYS, "text", "title"))
    return [key for key in ("title", main, "body") if key and first_key(row, (key,))] if main else []


def _commit(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    link = _COMMIT_URL.fullmatch(value.strip())
    return link[1] if link else value.strip()
