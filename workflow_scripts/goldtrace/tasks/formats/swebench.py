"""Read tasks in SWE-bench's layout: an issue, and the patch that resolved it."""

import re
from typing import Any

from goldtrace.errors import InputError
from goldtrace.io.git.patches import Hunk
from goldtrace.io.rows import unquoted
from goldtrace.io.unified_diff import parse_patch
from goldtrace.tasks.candidate import Candidate
from goldtrace.tasks.formats.arb import arb_candidate, one_line
from goldtrace.tasks.queries import without_change

SWEBENCH_KEYS = ("instance_id", "id", "repo", "base_commit", "problem_statement", "patch", "split")

_PULL_NUMBER = re.compile(r"__.+-(\d+)$")


def swebench_candidate(row: dict[str, Any]) -> tuple[Candidate, dict[str, list[Hunk]]]:
    """The task, and the hunks of each gold file. Hints and the test patch came later, and are not read."""
    task_id = one_line(row, "id" if "id" in row and "instance_id" not in row else "instance_id")
    for key in ("problem_statement", "patch"):
        if not isinstance(row.get(key), str) or not row[key].strip():
            raise InputError(f"'{key}' is missing or empty; add it to the task")
    files = parse_patch(row["patch"])
    if not files:
        raise InputError("'patch' names no file; give a unified diff, as `git diff` prints it")
    hunks: dict[str, list[Hunk]] = {}
    for file in files:
        if file.hunks and not file.is_new:
            hunks.setdefault(file.path, []).extend(file.hunks)
    statement = unquoted(row["problem_statement"], is_prose=True)
    sample = {
        "id": task_id,
        "repo": row.get("repo"),
        "base_commit": row.get("base_commit"),
        "task_type": "issue2code",
        "query": without_change(statement, None, _PULL_NUMBER.findall(task_id)),
        # A patch that only adds files must not stop the whole set: validation rejects it, with a reason.
        "gold": list(hunks) or [file.path for file in files],
        "split": row.get("split") if row.get("split") in ("dev", "test") else None,
    }
    return arb_candidate(sample), hunks
