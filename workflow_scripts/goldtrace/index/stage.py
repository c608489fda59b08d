"""The index stage: the tables that describe all the snapshots of a repository."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from goldtrace.index.aliases import Aliases
from goldtrace.index.blob_cache import BlobStore
from goldtrace.index.blobs import BlobKey
from goldtrace.index.contents import file_tables
from goldtrace.index.evidence import ATTRIBUTES
from goldtrace.index.languages import NOTEBOOK, find_language, language_of
from goldtrace.index.links import Aliased, link_table, may_be_alias
from goldtrace.index.recasts import recasts
from goldtrace.index.scope import Scope
from goldtrace.io import schemas
from goldtrace.io.arrow import from_columns, take
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.trees import SUBMODULE, TreeEntry, steps
from goldtrace.io.parquet import from_rows
from goldtrace.io.text import decode

NOTABLE_SHARE = 0.1  # of source files with no grammar, from which the report says so


class Listing(NamedTuple):
    files: list[tuple[str, BlobKey]]
    members: list[NDArray[np.int32]]
    """For each commit, its places in `files`."""
    skipped: Counter[str]
    json_blobs: list[dict[str, str]]
    """For each commit, by path. Those out of scope too, since a config above it may set aliases."""
    attribute_blobs: list[dict[str, str]]
    """Likewise the .gitattributes files."""


def list_snapshots(repository: Repository, commits: Sequence[str], scope: Scope) -> Listing:
    numbers: dict[tuple[str, BlobKey], int] = {}
    current: dict[str, int] = {}
    skipped: dict[str, str] = {}
    members = []
    json_blobs: list[dict[str, str]] = [{}]
    attribute_blobs: list[dict[str, str]] = [{}]
    for step in steps(repository, commits):
        json_blobs.append(_after(step, json_blobs[-1], ".json"))
        attribute_blobs.append(_after(step, attribute_blobs[-1], ATTRIBUTES))
        for path, entry in step.items():
            current.pop(path, None)
            if entry is None:
                continue
            if path not in scope:
                skipped[path] = "outside_paths"
            elif not entry.is_file:
                skipped[path] = "submodule" if entry.mode == SUBMODULE else "symlink"
            else:
                current[path] = numbers.setdefault(
                    (path, BlobKey(entry.blob, language_of(path))), len(numbers)
                )
        members.append(np.fromiter(current.values(), np.int32, len(current)))
    return Listing(list(numbers), members, Counter(skipped.values()), json_blobs[1:], attribute_blobs[1:])


def _after(step: Mapping[str, TreeEntry | None], blobs: dict[str, str], ending: str) -> dict[str, str]:
    """The blobs of the files with this ending, after a step. It is `blobs` itself if none changed."""
    changed = {p: e.blob if e and e.is_file else "" for p, e in step.items() if p.endswith(ending)}
    return {path: blob for path, blob in (blobs | changed).items() if blob} if changed else blobs


class IndexTables(NamedTuple):
    snapshots: pa.Table
    files: pa.Table
    blobs: pa.Table
    chunks: pa.Table
    functions: pa.Table
    bags: pa.Table
    words: pa.Table
    terms: pa.Table
    links: pa.Table
    notes: pa.Table


def build_index(
    repo: str, commits: Sequence[str], store: BlobStore, scope: Scope, workers: int = 1
) -> IndexTables:
    listing = list_snapshots(store.repository, commits, scope)
    keys = {key for _, key in listing.files}
    skipped = store.ensure(listing.files, workers)
    fallbacks: dict[BlobKey, str] = {}
    for table in store.columns(keys - skipped.keys(), ["blob", "language", "skipped", "fallback"]):
        for blob, language, reason, fallback in zip(*table.to_pydict().values(), strict=True):
            if reason or fallback:
                (skipped if reason else fallbacks)[BlobKey(blob, language)] = reason or fallback

    readable = keys - skipped.keys()
    kept = sorted((file, place) for place, file in enumerate(listing.files) if file[1] in readable)
    tables = file_tables([file for file, _ in kept], store.read(readable))

    file_number = np.full(len(listing.files), -1, np.int32)
    file_number[[place for _, place in kept]] = np.arange(len(kept))
    members = [np.sort(numbers[numbers >= 0]) for numbers in (file_number[m] for m in listing.members)]
    paths, blob_of = tables["files"]["path"].to_pylist(), tables["files"]["blob"].to_pylist()
    by_blob = tables["blobs"]["imports"].to_pylist()
    imports, roles = [by_blob[blob] for blob in blob_of], tables["files"]["role"].to_pylist()
    sources = [paths[file] for last in members[-1:] for file in last if roles[file] == "source"]
    read = cache(lambda blob: decode(store.repository.read(blob) or b""))
    members, variants = _with_aliases(read, listing.json_blobs, members, paths, imports)
    files = [file for file, _ in variants]
    paths, imports = [paths[file] for file in files], [imports[file] for file in files]
    attributes = [{path: read(blob) for path, blob in own.items()} for own in listing.attribute_blobs]
    blobs = [kept[file][0][1].blob for file in files]
    recast = list(recasts(members, paths, imports, lambda file: read(blobs[file]), attributes, scope.roles))
    tables["files"] = take(tables["files"], files)
    events = {
        "file_skipped": listing.skipped + _count_paths(listing.files, skipped),
        "parser_fallback": _count_paths(listing.files, fallbacks),
        "no_grammar": _without_grammar(repo, sources),
    }
    notes = (
        {"repo": repo, "event": event, "reason": reason, "count": count}
        for event, counts in events.items()
        for reason, count in sorted(counts.items())
    )
    return IndexTables(
        snapshots=from_columns(
            [list(commits), members, [own for own, _ in recast], [own for _, own in recast]],
            schemas.SNAPSHOTS,
        ),
        **tables,
        links=link_table(paths, imports, [keys for _, keys in variants]),
        notes=from_rows(notes, schemas.NOTES),
    )


def _with_aliases(
    read: Callable[[str], str],
    json_blobs: list[dict[str, str]],
    members: list[NDArray[np.int32]],
    paths: list[str],
    imports: list[list[str]],
) -> tuple[list[NDArray[np.int32]], list[tuple[int, Aliased]]]:
    """Give a file a row for each way that snapshots' aliases read its imports. Returns members and rows."""
    groups: dict[str, tuple[Aliases, list[int]]] = {}
    for at, blobs in enumerate(json_blobs):
        if not at or blobs is not json_blobs[at - 1]:
            aliases = Aliases(blobs, lambda path: read(blobs[path]))  # noqa: B023 (it reads at once)
            group = groups.setdefault(aliases.signature, (aliases, []))[1]
        group.append(at)

    def aliased(aliases: Aliases, file: int) -> Aliased:
        path = paths[file]
        keys = tuple(aliases.keys(path, one) if may_be_alias(path, one) else () for one in imports[file])
        return keys if any(keys) else ()

    readings = []
    for signature, (aliases, places) in groups.items():
        is_there = np.zeros(len(paths), bool)
        for at in places:
            is_there[members[at]] = True
        files = np.flatnonzero(is_there).tolist()
        readings.append((places, {file: aliased(aliases, file) if signature else () for file in files}))
    variants = sorted({variant for _, reading in readings for variant in reading.items()})
    number = {variant: row for row, variant in enumerate(variants)}
    members, rows = list(members), np.zeros(len(paths), np.int32)
    for places, reading in readings:
        rows[list(reading)] = [number[variant] for variant in reading.items()]
        for at in places:
            members[at] = rows[members[at]]
    return members, variants


def _without_grammar(repo: str, sources: Sequence[str]) -> Counter[str]:
    found = Counter(
        one.name for one in map(find_language, sources) if not one.grammar and one.name != NOTEBOOK
    )
    if not found or found.total() < NOTABLE_SHARE * len(sources):
        return Counter()
    names = ", ".join(name for name, _ in found.most_common(3))
    return Counter({f"{found.total() / len(sources):.0%} of those of {repo}, chiefly {names}": found.total()})


def _count_paths(files: Iterable[tuple[str, BlobKey]], reasons: dict[BlobKey, str]) -> Counter[str]:
    return Counter(reason for _, reason in {(path, reasons[key]) for path, key in files if key in reasons})
