"""Training examples: the signals of each task's candidates, and which of them are gold.

Git yields titles and whole diffs, but people also ask with a description, about one hunk under review,
or with a failing test. So a mined change also gives such variants, which are only ever trained on.
"""

import random
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from goldtrace.arms.history import History, Past
from goldtrace.arms.protocol import Request
from goldtrace.arms.snapshot import Snapshot
from goldtrace.index.functions import gold_functions, ranked_name
from goldtrace.index.languages import split_name
from goldtrace.index.matrices import Matrices
from goldtrace.index.scope import Scope
from goldtrace.index.words import words
from goldtrace.io.arrow import empty_table
from goldtrace.io.git.patches import Hunk
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.trees import differences
from goldtrace.io.parquet import Row, from_rows, group_rows
from goldtrace.io.schemas import table
from goldtrace.io.text import decode
from goldtrace.learning.candidates import Candidates, find_candidates
from goldtrace.learning.model import shipped_model
from goldtrace.learning.prediction import columns, leading
from goldtrace.learning.query import Query
from goldtrace.learning.signals.functions import find_functions
from goldtrace.learning.statistics import SnapshotStatistics
from goldtrace.learning.statistics_builder import statistics_of
from goldtrace.tasks.kinds import WANT_BY_KIND, kinds_from
from goldtrace.tasks.mine.edits import Edit, read_diffs

EXAMPLES = table(
    task_id=pa.string(),
    repo=pa.string(),
    kind=pa.string(),
    base_commit=pa.string(),
    change=pa.string(),
    gold_count=pa.int32(),
    is_gold=pa.list_(pa.bool_()),
    from_tree=pa.list_(pa.bool_()),
    signals=pa.list_(pa.string()),
    values=pa.large_list(pa.float32()),
    function_gold_count=pa.int32(),
    function_is_gold=pa.list_(pa.bool_()),
    function_signals=pa.list_(pa.string()),
    function_values=pa.large_list(pa.float32()),
)
"""One row for each way that a task is asked. `values` holds each candidate's signals in turn.

The last four are the same for the functions of the files that the shipped model puts first. They are null
where no function is known to have changed.
"""

_MAX_DESCRIPTION_CHARS = 2000


_TEST_NAME = re.compile(
    r"\b(?:func (?:\([^)]*\) )?(?=Test)|def (?=test)|fn |void |TEST\w*\()(\w+)"
    r"|\b(?:it|test|TEST_CASE)\(['\"`]([^'\"`]+)"
)
_CHECK = re.compile(r"assert|expect|require|t\.(?:Error|Fatal)", re.I)
_DECLARED = re.compile(r"\b(?:func (?:\(\w+ \*?(\w+)[^)]*\) )?|def |fn |function |class |struct |type )(\w+)")


class TrainingQuery(NamedTuple):
    kind: str
    request: Request
    gold: list[str]


def make_examples(
    tasks: Sequence[Row],
    gold: pa.Table,
    matrices: Matrices,
    history: History,
    repository: Repository,
    scope: Scope,
    max_file_bytes: int,
) -> pa.Table:
    gold_rows = group_rows(gold.to_pylist(), "task_id")
    changes = _changes(repository, tasks, scope, max_file_bytes)
    parts = [empty_table(EXAMPLES)]
    for commit, rows in group_rows(tasks, "base_commit").items():
        snapshot = Snapshot(matrices, commit)
        stats = statistics_of(snapshot, Past(history, commit, snapshot.paths))
        for task in rows:
            own = gold_rows.get(task["task_id"], [])
            for asked in _ways_to_ask(task, sorted({row["path"] for row in own}), changes):
                found = find_candidates(stats, query := Query(asked.request))
                row = task | {
                    "kind": asked.kind,
                    "base_commit": task["own_base_commit"] or commit,
                    "gold_count": len(asked.gold),
                    "is_gold": [snapshot.paths[at] in asked.gold for at in found.files],
                    "from_tree": found.from_tree,
                    "signals": found.table.signals,
                    "values": np.ravel(found.table.values),
                }
                if asked.kind == task["kind"]:  # a simulated query has other gold
                    row |= _function_example(stats, query, found, own)
                parts.append(from_rows([row], EXAMPLES))
    return pa.concat_tables(parts).combine_chunks()


def _function_example(stats: SnapshotStatistics, query: Query, found: Candidates, gold: Sequence[Row]) -> Row:
    snapshot, model = stats.snapshot, shipped_model(True)

    def functions_of(path: str) -> list[tuple[str, int, int]]:
        file = snapshot.place(path) or 0
        own = np.arange(*stats.function_starts[file : file + 2])
        return list(zip(snapshot.function_names(own), *snapshot.function_lines[own].T.tolist(), strict=True))

    if not (len(found.files) and (changed := gold_functions(gold, functions_of))):
        return {}
    scores = model.forest.scores(columns(found.table, model.signals))
    lead = leading(found, scores)
    if not (functions := find_functions(stats, query, found, found.files[lead], scores[lead])):
        return {}
    paths = (snapshot.paths[file] for file in snapshot.function_files[functions.functions].tolist())
    named = zip(paths, functions.names, strict=True)
    return {
        "function_gold_count": len(changed),
        "function_is_gold": [(path, ranked_name(path, name)) in changed for path, name in named],
        "function_signals": functions.table.signals,
        "function_values": np.ravel(functions.table.values),
    }


def _ways_to_ask(
    task: Row, gold: list[str], changes: Mapping[str, tuple[str, list[Edit]]]
) -> Iterator[TrainingQuery]:
    want = WANT_BY_KIND[task["kind"]]
    request = Request(task["task_id"], task["title"], task["body"], task["diff"], tuple(task["given"]), want)
    asked = TrainingQuery(task["kind"], request, gold)
    if _is_from_git(task) and task["change"] in changes:
        yield from variants(asked, *changes[task["change"]], random.Random(task["task_id"]))
    else:
        yield asked


def _is_from_git(task: Row) -> bool:
    return task["origin"] == "mined" and task["kind"] in kinds_from("history")


def _changes(
    repository: Repository, tasks: Sequence[Row], scope: Scope, max_bytes: int
) -> dict[str, tuple[str, list[Edit]]]:
    """The description and the edits of each mined change."""
    pairs = sorted(
        {(t["own_base_commit"] or t["base_commit"], t["change"]) for t in tasks if _is_from_git(t)}
    )
    if not pairs:
        return {}
    diffs = read_diffs(
        repository, dict(zip(pairs, differences(repository, pairs), strict=True)), scope, max_bytes
    )
    return {oid: (_description(repository, oid), diff.edits) for (_, oid), diff in diffs.items()}


def _description(repository: Repository, commit: str) -> str:
    paragraphs = decode(repository.read(commit) or b"").split("\n\n")[2:]
    return re.sub(r"(?m)^[\w-]+-by: .*", "", "\n\n".join(paragraphs)).strip()[:_MAX_DESCRIPTION_CHARS]


def variants(
    task: TrainingQuery, description: str, edits: Sequence[Edit], rng: random.Random
) -> Iterator[TrainingQuery]:
    """The task itself, more often than not with the change's description, and those that derive from it."""
    described = description and rng.random() < 0.7
    yield task._replace(request=replace(task.request, body=description)) if described else task
    code = [edit for edit in edits if edit.role in ("source", "test") and not edit.is_comment_only]
    if task.kind == "edit2ripple" and len(code) > 1:
        yield _reviewed(task.request, description, code, rng)
    if task.kind == "code2test" and (tests := [edit for edit in code if edit.role == "test"]):
        yield from _failed(task.request, rng.choice(tests), code, rng)


def _reviewed(request: Request, description: str, edits: Sequence[Edit], rng: random.Random) -> TrainingQuery:
    anchor = rng.choice(edits)
    hunk = rng.choice(anchor.hunks)
    diff = "\n".join(map(decode, (hunk.header, *hunk.lines[: rng.choice((3, 4, 8, 30))])))
    asked = replace(request, body=description[:200], diff=diff, given=(anchor.path,))
    return TrainingQuery("simulated_review", asked, [edit.path for edit in edits if edit is not anchor])


def _failed(
    request: Request, test: Edit, edits: Sequence[Edit], rng: random.Random
) -> Iterator[TrainingQuery]:
    """A simulated test failure: a name that the change brings in is missing, or its new checks fail."""
    sources = [edit for edit in edits if edit.role == "source"]
    added, removed = (_text([h for edit in sources for h in edit.hunks], mark) for mark in (b"+", b" -"))
    known = set(words(removed))
    brought = {name: owner for owner, name in _DECLARED.findall(added) if name not in known}
    shows_source = not test.path.endswith(".go") and rng.random() < 0.8
    errors, failures = [], []
    for hunk in test.hunks:
        new = _text([hunk], b"+")
        place = f"{test.path}:{hunk.old_start + 3}:"
        for name in dict.fromkeys(word for word in words(new) if word in brought):
            owner = f"{name} undefined (type {brought[name]} has no field or method {name})"
            errors.append(f"{place} {owner if brought[name] else f'undefined: {name}'}")
        names = _TEST_NAME.findall(new) or _TEST_NAME.findall(decode(hunk.header) + _text([hunk], b" "))[:1]
        if new.strip() and names:
            checks = [line for line in new.split("\n") if _CHECK.search(line)]
            quoted = " ".join(re.findall(r'"[^"\n]*"', " ".join(checks[:1])))
            shown = "\n".join(_text([hunk], b"+ ").split("\n")[:25]) if shows_source else quoted
            failures += [f"--- FAIL: {'_'.join(words(''.join(name)))}" for name in names[:3]]
            failures += [shown, f"{place} not equal"]
    compiled = not test.path.endswith((".py", ".js", ".ts", ".rb"))
    output = errors[:6] if errors and compiled else failures[:15] + errors[:1]
    if sources and output:
        command = (
            f"go test ./{split_name(test.path)[0]}" if test.path.endswith(".go") else f"pytest {test.path}"
        )
        asked = Request(request.id, command, "\n".join(output))
        yield TrainingQuery("simulated_failure", asked, [edit.path for edit in sources])


def _text(hunks: Sequence[Hunk], marks: bytes) -> str:
    return "\n".join(decode(line) for hunk in hunks for line in hunk.side(marks))
