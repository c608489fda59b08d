"""For each snapshot of an index, the files whose role is not the one that their path suggests."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from goldtrace.index.arrays import Ints
from goldtrace.index.evidence import (
    ATTRIBUTES,
    SnapshotRoles,
    doubtful_folder,
    imports_of_tests,
    shipped_folders,
    unnamed_tests,
)
from goldtrace.index.roles import ROLES, Role, role_of

_UNKNOWN = -1


def recasts(
    members: Sequence[Ints],
    paths: Sequence[str],
    imports: Sequence[Sequence[str]],
    text_of: Callable[[int], str],
    attributes: Sequence[Mapping[str, str]],
    overrides: Mapping[Role, Sequence[str]],
) -> Iterator[tuple[Ints, list[Role]]]:
    """Each snapshot's recast files and their roles.

    `members` and `attributes`, the texts of the .gitattributes files, are by snapshot; the rest is by file.
    A file is judged once for all the snapshots that have the same attributes and shipped folders.
    """
    by_path = np.array([ROLES.index(role_of(path)) for path in paths], np.int8)
    of_tests = [imports_of_tests(path, own) for path, own in zip(paths, imports, strict=True)]
    is_importer = np.array(list(map(bool, of_tests)), bool)
    is_doubtful = np.array([bool(doubtful_folder(path)) for path in paths], bool)
    judges: dict[object, tuple[Callable[[int], int], Ints]] = {}
    for files, texts in zip(members, attributes, strict=True):
        importers = [(paths[file], of_tests[file]) for file in files[is_importer[files]].tolist()]
        doubtful = files[is_doubtful[files]].tolist() if importers else []
        shipped = frozenset(shipped_folders(unnamed_tests(paths[file] for file in doubtful), importers))
        texts = {path: text for path, text in texts.items() if "linguist-" in text}
        if (key := (frozenset(texts.items()), shipped)) not in judges:
            judge = _judge(paths, text_of, texts, overrides, shipped)
            judges[key] = judge, np.full(len(paths), _UNKNOWN, np.int8)
        judge, roles = judges[key]
        fresh = files[roles[files] == _UNKNOWN]
        roles[fresh] = list(map(judge, fresh.tolist()))
        recast = files[roles[files] != by_path[files]]
        yield recast, [ROLES[role] for role in roles[recast].tolist()]


def _judge(
    paths: Sequence[str],
    text_of: Callable[[int], str],
    attributes: Mapping[str, str],
    overrides: Mapping[Role, Sequence[str]],
    shipped: frozenset[str],
) -> Callable[[int], int]:
    """A function from a file to the number of its role."""
    judged = 0

    def read(path: str) -> str:
        return attributes.get(path, "") if path.endswith(ATTRIBUTES) else text_of(judged)

    roles = SnapshotRoles(read, overrides, shipped.__contains__)

    def judge(file: int) -> int:
        nonlocal judged
        judged = file
        return ROLES.index(roles.of(paths[file]))

    return judge
