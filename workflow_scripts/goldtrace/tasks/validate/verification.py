"""Hold each candidate's gold to its base snapshot."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from goldtrace.index.blob_cache import BlobStore
from goldtrace.index.blobs import BlobKey
from goldtrace.index.languages import language_of
from goldtrace.index.scope import Scope
from goldtrace.io.git.patches import Hunk, diffable
from goldtrace.io.git.trees import TreeEntry, walk_trees
from goldtrace.io.parquet import Row, group_rows
from goldtrace.io.text import split_lines
from goldtrace.tasks.candidate import NO_GOLD, Candidate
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
    unusable = store.ensure(keys.values(), workers)
    definitions = {}
    for table in store.read(keys.values(), ["blob", "language", "skipped", "definitions"]):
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
        result.blobs[task.task_id] = {
            path: key.blob for path, key in files.items() if key and path not in lost
        }
        if task.kind != NO_GOLD and lost and (task.origin == "mined" or len(lost) == len(files)):
            result.faults[task.task_id] = f"gold_{min(lost.values())}"
            continue
        outlines = {path: definitions[key] for path, key in files.items() if key and path not in lost}
        try:
            result.gold[task.task_id] = list(_gold_rows(task, entries[task.task_id], outlines, hunks, store))
        except _Mismatch:
            result.faults[task.task_id] = "hunk_mismatch"
        result.dropped_files.update(lost.values())
    return result


class _Mismatch(Exception):
    """A hunk does not stand in the base as it says."""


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
