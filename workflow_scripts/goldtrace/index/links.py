"""The LINKS table: the keys that each file offers, and those that its imports and its name try."""

import posixpath
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
import pyarrow as pa

from goldtrace.index.languages import Language, find_language, languages, split_name
from goldtrace.index.roles import role_of
from goldtrace.index.words import parts, words
from goldtrace.io import schemas
from goldtrace.io.arrow import from_columns, take, to_arrow

_TEST_WORDS = frozenset({"test", "tests", "spec", "specs", "unittest", "it"})
_FOLDER_STEMS = frozenset({"index", "mod", "init", "lib", "main"})
RELATIONS = ("offers", "imports", "tests")
ALIAS_MARK = "@"
"""With an import after it, a key that no file offers. It stands for the keys that aliases give the import."""

Aliased = tuple[tuple[str, ...], ...]
"""For each import of a file, the keys that aliases give it; or nothing, if they give none."""


def may_be_alias(path: str, statement: str) -> bool:
    return not statement.startswith(".") and _family(path).name == "javascript"


def link_table(
    paths: Sequence[str], imports: Sequence[Sequence[str]], aliased: Sequence[Aliased]
) -> pa.Table:
    """Build the LINKS table of a set of files.

    The arguments are by file. Within a statement, rows are in the order to be tried.
    """
    offers = {path: offered_keys(path) for path in set(paths)}
    number = {key: place for place, key in enumerate(sorted({k for keys in offers.values() for k in keys}))}

    def known(keys: list[str]) -> list[int]:
        return [number[key] for key in dict.fromkeys(keys) if key in number]

    @cache
    def tries(path: str, statement: str, first: tuple[str, ...]) -> list[int]:
        return known([*first, *tried_keys(path, statement)])

    def rows() -> Iterator[tuple[int, int, int, int]]:
        for file, path in enumerate(paths):
            yield from ((file, 0, 0, key) for key in known(offers[path]))
            for place, statement in enumerate(imports[file]):
                first = aliased[file][place] if aliased[file] else ()
                yield from ((file, 1, place, key) for key in tries(path, statement, first))
            yield from ((file, 2, 0, key) for key in known(_subject_keys(path, "test")))

    file, relation, statement, key = np.fromiter(rows(), np.dtype((np.int32, 4))).T
    names = take(to_arrow(RELATIONS, pa.string()), relation)
    return from_columns([file, names, statement, key], schemas.LINKS)


def links_of(path: str, imports: Sequence[str]) -> Iterator[tuple[int, int, str]]:
    """One file's links as (relation, statement, key), including keys that no file offers yet."""
    tries = (
        (1, place, [ALIAS_MARK + statement] * may_be_alias(path, statement) + tried_keys(path, statement))
        for place, statement in enumerate(imports)
    )
    for relation, place, keys in ((0, 0, offered_keys(path)), *tries, (2, 0, _subject_keys(path, "test"))):
        yield from ((relation, place, key) for key in dict.fromkeys(keys))


def _family(path: str) -> Language:
    language = find_language(path)
    return languages()[language.family or language.name]


def offered_keys(path: str) -> list[str]:
    family = _family(path)
    rules = find_language(path).imports or family.imports
    keys = rules.offered(path) if rules else []
    return [family.name + key for key in keys] + _subject_keys(path, "source")


def tried_keys(path: str, statement: str) -> list[str]:
    family = _family(path)
    rules = find_language(path).imports or family.imports
    return [family.name + key for key in rules.tried(path, statement)] if rules else []


def _subject_keys(path: str, role: str) -> list[str]:
    """The keys that pair a test with its source file: `sync_mpsc.rs` finds `sync/mpsc/mod.rs`."""
    if role_of(path) != role:
        return []
    folder, stem, _ = split_name(path)
    above = [part for word in words(folder) for part in parts(word) if part not in _TEST_WORDS]
    name = [
        part for word in words(stem) for part in parts(word) if role == "source" or part not in _TEST_WORDS
    ]
    keys = [posixpath.join(".", folder, "_".join(name))]
    if len(name) == 1 and name[0] in _FOLDER_STEMS and above:
        name = [above.pop()]
    keys += ["_".join(above[-1:] + name), "_".join(name)]
    if role == "test":
        keys += ["_".join(name[:end]) for end in range(len(name) - 1, 0, -1)]
    return [f"{_family(path).name}?{key}" for key in keys if key]
