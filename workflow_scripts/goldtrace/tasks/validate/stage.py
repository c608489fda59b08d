"""The validation stage: candidates become tasks, gold and the requests that arms will see."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import NamedTuple

import pyarrow as pa

from goldtrace.errors import InputError
from goldtrace.index.blob_cache import BlobStore
from goldtrace.index.blobs import BlobKey
from goldtrace.index.languages import language_of
from goldtrace.index.scope import Scope
from goldtrace.io import schemas
from goldtrace.io.git.history import oldest_first
from goldtrace.io.git.patches import Hunk, diffable
from goldtrace.io.git.process import GitError
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.trees import TreeEntry, walk_trees
from goldtrace.io.parquet import Row, from_rows, group_rows
from goldtrace.io.text import split_lines
from goldtrace.tasks.candidate import NO_GOLD, Candidate, query_text
from goldtrace.tasks.kinds import WANT_BY_KIND
from goldtrace.tasks.queries import fitted_query
from goldtrace.tasks.reasons import DROPPED_IN_AUDIT
from goldtrace.tasks.validate.labels import assign_splits, joined_groups, leaks_path, rule_tags, task_language
from goldtrace.tasks.validate.settings import SplitSettings, TagRule
from goldtrace.tasks.validate.spans import Span, applies, hunk_spans, named_spans, range_spans

Hunks = Mapping[tuple[str, str], Sequence[Hunk]]
"""By (task, path)."""


@dataclass
class Verified:
    gold: dict[str, list[Row]] = field(default_factory=dict)
    """The gold rows of each task that passed."""
    faults: dict[str, str] = field(default_factory=dict)
    """Why each of the others did not."""
    blobs: dict[str, dict[str, str]] = field(default_factory=dict)
    """Every task's usable gold files, each with its blob."""
    dropped_files: Counter[str] = field(default_factory=Counter)
    """Gold files that imported tasks lost while keeping others, by reason."""


def verify(
    tasks: Sequence[Candidate], hunks: Hunks, store: BlobStore, scope: Scope, workers: int
) -> Verified:
    entries = _base_entries(tasks, store)
    keys = {
        (task.task_id, path): BlobKey(entry.blob, language_of(path))
        for task in tasks
        for path in task.gold
        if (entry := entries[task.task_id].get(path)) and entry.is_file and path in scope
    }
    unusable = store.ensure([(path, key) for (_, path), key in keys.items()], workers)
    definitions = {}
    for table in store.columns(keys.values(), ["blob", "language", "skipped", "definitions"]):
        for row in table.to_pylist():
            key = BlobKey(row["blob"], row["language"])
            definitions[key] = row["definitions"]
            if row["skipped"]:
                unusable[key] = row["skipped"]

    result = Verified()
    for task in tasks:
        files = {path: keys.get((task.task_id, path)) for path in task.gold}
        lost = {
            path: unusable[key] if key else "not_at_base" if path in scope else "outside_paths"
            for path, key in files.items()
            if key is None or key in unusable
        }
        usable = {path: key for path, key in files.items() if key and path not in lost}
        result.blobs[task.task_id] = {path: key.blob for path, key in usable.items()}
        if task.kind != NO_GOLD and lost and (task.origin == "mined" or len(lost) == len(files)):
            result.faults[task.task_id] = f"gold_{min(lost.values())}"
            continue
        outlines = {path: definitions[key] for path, key in usable.items()}
        try:
            result.gold[task.task_id] = list(_gold_rows(task, entries[task.task_id], outlines, hunks, store))
        except _Mismatch:
            result.faults[task.task_id] = "hunk_mismatch"
        result.dropped_files.update(lost.values())
    return result


class _Mismatch(Exception):
    """A hunk that does not apply to the base snapshot."""


def _base_entries(tasks: Sequence[Candidate], store: BlobStore) -> dict[str, dict[str, TreeEntry]]:
    by_commit = group_rows(map(vars, tasks), "base_commit")
    return {
        task["task_id"]: {path: tree[path] for path in task["gold"] + task["given"] if path in tree}
        for commit, tree in walk_trees(store.repository, list(by_commit))
        for task in by_commit[commit]
    }


def _gold_rows(
    task: Candidate,
    entries: dict[str, TreeEntry],
    outlines: dict[str, list[Row]],
    hunks: Hunks,
    store: BlobStore,
) -> Iterator[Row]:
    spans: dict[str, list[Span]] = {path: [] for path in outlines}
    for path in [*outlines, *task.given]:
        if patch := hunks.get((task.task_id, path)):
            content = store.repository.read(entries[path].blob) if path in entries else None
            base = split_lines(diffable(content or b""))
            if content is None or not all(applies(hunk, base) for hunk in patch):
                raise _Mismatch
            if path in spans:
                spans[path] = [span for hunk in patch for span in hunk_spans(hunk, base, outlines[path])]
        elif task.origin == "mined" and path in spans:
            raise _Mismatch
    for given in task.spans:
        path, start, end, names = (given[key] for key in ("path", "start_line", "end_line", "definitions"))
        if path in spans:
            spans[path] += (
                named_spans(start, end, names)
                if names is not None
                else range_spans(start, end, outlines[path])
            )
    for path, found in spans.items():
        rows = [span._asdict() for span in dict.fromkeys(found)] or [{}]
        yield from ({"task_id": task.task_id, "path": path, **row} for row in rows)


def common_ancestor(repository: Repository, tasks: Sequence[Candidate]) -> str:
    """The latest commit that is every task's base or an ancestor of it, and so precedes every change."""
    try:
        bases = sorted({task.base_commit for task in tasks})
        return repository.run("merge-base", "--octopus", *bases).decode().split()[0]
    except GitError:
        raise InputError(
            f"{tasks[0].repo}: its tasks' base commits have no common ancestor; "
            "use a full clone, or leave out --one-snapshot"
        ) from None


def faults_at(
    commit: str, tasks: Sequence[Candidate], own: Verified, hunks: Hunks, store: BlobStore, scope: Scope
) -> dict[str, str]:
    """Why each task that passed at its own base cannot be asked at `commit`. Equal blobs keep spans true."""
    moved = [replace(task, base_commit=commit, gold=list(own.blobs[task.task_id])) for task in tasks]
    there = verify(moved, hunks, store, scope, workers=1)
    faults = dict.fromkeys(there.faults, "hunks_differ_at_snapshot")
    changed = (task.task_id for task in tasks if there.blobs[task.task_id] != own.blobs[task.task_id])
    return faults | dict.fromkeys(changed, "gold_differs_at_snapshot")


@dataclass(frozen=True)
class Selection:
    """Which tasks are run, and how they are labelled."""

    scope: Scope
    splits: SplitSettings
    tags: Mapping[str, TagRule]
    one_snapshot: bool = False
    audited_out: Collection[str] = ()
    """Ids, in lower case, of the tasks that an audit dropped."""


class Validated(NamedTuple):
    tasks: pa.Table
    gold: pa.Table
    requests: pa.Table
    rejects: pa.Table
    notes: pa.Table
    dev_files: pa.Table
    """In one-snapshot mode, the files that are gold in the dev split and not in the test split."""


def validate(
    repo: str, candidates: pa.Table, hunks: pa.Table, store: BlobStore, selection: Selection, workers: int = 1
) -> Validated:
    """Verify, split and label the candidates. Of two with one id, the first is kept."""
    unique: dict[str, Candidate] = {}
    rejects = []
    for row in candidates.to_pylist():
        if unique.setdefault(row["task_id"], candidate := Candidate(**row)) is not candidate:
            rejects.append(_reject(candidate, "already_imported"))
    times = oldest_first(store.repository, (task.base_commit for task in unique.values()))
    age = {commit: place for place, commit in enumerate(times)}
    # Within a snapshot, one task's given files can be another's gold, so those that give less come first.
    ordered = sorted(
        unique.values(),
        key=lambda task: (age[task.base_commit], len(task.given), task.kind == "code2test", task.task_id),
    )
    by_file = _by_file(hunks)
    verified = verify(ordered, by_file, store, selection.scope, workers)
    sound = [task for task in ordered if task.task_id in verified.gold]
    # The split and the shared snapshot are settled first, so that no later choice of tasks moves them.
    splits = assign_splits(sound, selection.splits.dev_share)
    groups = joined_groups(sound)
    faults, moved = dict(verified.faults), {}
    if selection.one_snapshot and sound:
        moved["base_commit"] = commit = common_ancestor(store.repository, sound)
        faults |= faults_at(commit, sound, verified, by_file, store, selection.scope)

    tasks: list[Row] = []
    gold: list[Row] = []
    for task in ordered:
        if fault := faults.get(task.task_id) or _unwanted(task, splits[task.group_id], selection):
            rejects.append(_reject(task, fault))
        else:
            gold += verified.gold[task.task_id]
            files = list(verified.blobs[task.task_id])
            row = _task_row(task, files, splits[task.group_id], times[task.base_commit], selection)
            tasks.append(row | moved | {"group_id": groups[task.group_id]})
    by_split: dict[str, set[str]] = defaultdict(set)
    for task in sound if selection.one_snapshot else ():
        if task.task_id not in faults:
            by_split[splits[task.group_id]].update(verified.blobs[task.task_id])
    dev_files = sorted(by_split["dev"] - by_split["test"])
    counts = {
        ("gold_file_dropped", reason): count for reason, count in sorted(verified.dropped_files.items())
    }
    counts["query_truncated", "too_long"] = sum(task["truncated"] for task in tasks)
    notes = [{"repo": repo, "event": e, "reason": r, "count": n} for (e, r), n in counts.items() if n]
    return Validated(
        from_rows(tasks, schemas.TASKS),
        from_rows(gold, schemas.GOLD),
        from_rows(({**task, "want": WANT_BY_KIND[task["kind"]]} for task in tasks), schemas.REQUESTS),
        from_rows(rejects, schemas.REJECTS),
        from_rows(notes, schemas.NOTES),
        from_rows(({"path": path, **moved} for path in dev_files), schemas.DEV_FILES),
    )


def _unwanted(task: Candidate, split: str, selection: Selection) -> str | None:
    if task.task_id.lower() in selection.audited_out:
        return DROPPED_IN_AUDIT
    return None if selection.splits.use in ("all", split) else "other_split"


def _by_file(hunks: pa.Table) -> dict[tuple[str, str], list[Hunk]]:
    by_file: dict[tuple[str, str], list[Hunk]] = {}
    for row in hunks.to_pylist():
        by_file.setdefault((row["task_id"], row["path"]), []).append(Hunk(row["old_start"], row["lines"]))
    return by_file


def _reject(task: Candidate, reason: str) -> Row:
    change = task.change if task.change and task.origin == "mined" else task.task_id
    return {"repo": task.repo, "change": change, "kind": task.kind, "reason": reason}


def _task_row(task: Candidate, gold: Sequence[str], split: str, time: int, selection: Selection) -> Row:
    title, body, diff = parts = fitted_query(task.title, task.body, task.diff)
    query = query_text(*parts)
    return vars(task) | {
        "title": title,
        "body": body,
        "diff": diff,
        "truncated": task.truncated or parts != (task.title, task.body, task.diff),
        "own_base_commit": task.base_commit,
        "query": query,
        "split": split,
        "tags": sorted({*task.tags, *rule_tags(selection.tags, query, gold)}),
        "language": task_language(gold, task.given),
        "leak_path": leaks_path(query, gold),
        "base_date": datetime.fromtimestamp(time, UTC).date().isoformat(),
    }
