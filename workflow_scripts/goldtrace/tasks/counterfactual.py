"""Counterfactual no-gold tasks: a repository is asked the queries of the one most like it."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import cycle
from typing import NamedTuple

from goldtrace.index.languages import language_of
from goldtrace.index.roles import role_of
from goldtrace.index.words import terms
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.trees import TreeEntry, walk_trees
from goldtrace.io.ids import stable_id
from goldtrace.io.parquet import Row
from goldtrace.tasks.candidate import NO_GOLD, Candidate
from goldtrace.tasks.kinds import KINDS, Shape
from goldtrace.tasks.mine.messages import fault_of
from goldtrace.tasks.mine.stage import Mined, MinedRows

_SHARED_SOURCE = 0.5  # of the smaller one's source paths; past this they are one project, or a fork

_LINK = re.compile(r"https?://\S+")
_PATH_LIKE = re.compile(r"(?<![\w@+./\\-])(?:[A-Za-z]:)?[\w@+./\\-]*[\w/]")
_LEFT_EMPTY = re.compile(r"``|\"\"|(?<=\w)\(\)(?=!?:)|(?<!\S)\(\)")
_SHORTEST_NAME = 3

DONOR_KINDS = [kind.name for kind in KINDS if kind.is_prose]


class Profile(NamedTuple):
    language: str
    paths: frozenset[str]
    terms: frozenset[str]


def profile(tree: Mapping[str, TreeEntry]) -> Profile:
    paths = sorted(path for path in tree if role_of(path) == "source")
    languages = Counter(map(language_of, paths)).most_common(1)
    return Profile(languages[0][0] if languages else "", frozenset(paths), frozenset(terms(" ".join(paths))))


def most_alike(target: Profile, others: Mapping[str, Profile]) -> str | None:
    """The name of the repository that is most like `target`.

    The same language first, then the most words of source paths in common; never a copy of `target`.
    """

    def likeness(name: str) -> tuple[bool, float]:
        other = others[name]
        return other.language == target.language, len(other.terms & target.terms) / len(
            other.terms | target.terms
        )

    distinct = [
        name
        for name, other in sorted(others.items())
        if other.terms
        and len(other.paths & target.paths) <= _SHARED_SOURCE * min(len(other.paths), len(target.paths))
    ]
    return max(distinct, key=likeness, default=None)


class Redactor:
    """Removes a repository's name, paths and links from a query, so that they do not betray its origin."""

    def __init__(self, repo: str, paths: Iterable[str]) -> None:
        self._files: set[str] = set()
        self._folder_pairs: set[tuple[str, str]] = set()
        for path in paths:
            *folders, name = path.split("/")
            self._files.add(name)
            self._folder_pairs.update(zip(folders, [*folders[1:], name.partition(".")[0]], strict=False))
        names = [
            r"[-_ ]?".join(map(re.escape, re.split(r"[-_ ]", n)))
            for n in repo.split("/")
            if len(n) >= _SHORTEST_NAME
        ]
        # Also as part of an identifier (WidgetError, widget_init), but not of a longer word (widgetry).
        edge = r"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))"
        self._name = re.compile(rf"{edge}(?i:{'|'.join(names) or '(?!)'})(?![a-z])(?:'s|::|[._-](?=\w))?")

    def __call__(self, text: str) -> str:
        text = _PATH_LIKE.sub(lambda found: "" if self._is_path(found[0]) else found[0], _LINK.sub("", text))
        text = _LEFT_EMPTY.sub("", self._name.sub("", text))
        return re.sub(r"(?<=\S) {2,}", " ", text).strip(" :\n")

    def _is_path(self, token: str) -> bool:
        names = token.replace("\\", "/").strip("/").split("/")
        in_folder = any(pair in self._folder_pairs for pair in zip(names, names[1:], strict=False))  # noqa: RUF007
        return in_folder or ("." in names[-1] and names[-1] in self._files)


class Side(NamedTuple):
    name: str
    repository: Repository
    candidates: Sequence[Row]


def counterfactual_tasks(target: Side, donor: Side, quota: int) -> Mined:
    """Make no-gold tasks for `target` out of the queries of `donor`.

    The tasks borrow the bases of the target's own tasks, so no snapshot marks them out or costs more.
    """
    queries = list({row["task_id"]: row for row in donor.candidates if row["kind"] in DONOR_KINDS}.values())
    bases = _bases(target.candidates)
    redact = Redactor(donor.name, _all_paths(donor.repository, _bases(queries)))
    own_files = {path.rpartition("/")[2] for path in _all_paths(target.repository, bases)}
    rows, next_base = MinedRows(target.name), cycle(bases)
    for query in queries:
        title, body = redact(query["title"]), redact(query["body"])
        reason = (
            ("no_snapshot_to_ask" if not bases else None)
            or ("answer_may_exist" if any(p.rpartition("/")[2] in own_files for p in query["gold"]) else None)
            or ("vague_message" if fault_of(f"{title} {body}") == "vague_message" else None)
            or ("not_sampled" if len(rows.candidates) >= quota else None)
        )
        if reason:
            rows.reject(query["change"] or query["task_id"], NO_GOLD, reason)
        else:
            task_id, base = stable_id(target.name, query["task_id"], NO_GOLD), next(next_base)
            task = Candidate(task_id, task_id, target.name, NO_GOLD, base, [], title, body)
            rows.accept(replace(task, no_gold="counterfactual"), Shape([]))
    return rows.tables()


def _bases(candidates: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(row["base_commit"] for row in candidates))


def _all_paths(repository: Repository, commits: Sequence[str]) -> set[str]:
    paths: set[str] = set()
    for _, tree in walk_trees(repository, commits):
        paths.update(tree)
    return paths
