"""Making absolute paths relative: the checkout's folder is inferred from known relative paths."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from unicodedata import normalize

from goldtrace.tasks.candidate import Candidate

_ABSOLUTE = re.compile(r"/|~/|[A-Za-z]:/")
_LEAST_INSIDE = 0.75  # of a task's paths on the same top folder; the rest may be a library's beside it


def is_absolute(path: str) -> bool:
    return bool(_ABSOLUTE.match(path))


def are_absolute(paths: Sequence[str]) -> bool:
    """Whether most of the paths are absolute. A few may be in any case, such as an installed copy's."""
    return 2 * sum(map(is_absolute, paths)) > len(paths)


def likeliest_root(paths: Iterable[str], within: Iterable[str], exists: Callable[[str], bool]) -> str:
    """The folder, above any of `within`, under which most of `paths` exist. Empty if there is none."""
    above = {root for path in within for root in _roots(path)}
    votes = Counter(r for path in paths for r in _roots(path) if r in above and exists(path[len(r) :]))
    return min(votes, key=lambda root: (-votes[root], len(root), root), default="")


def task_roots(paths: Mapping[str, Sequence[str]], known: Mapping[str, set[str]]) -> dict[str, str]:
    """The checkout's folder for each task of one repository, of which only a few files are `known`.

    Each task may have had a checkout of its own, but all lie equally deep: that keeps a namesake of a known
    file in a subfolder from passing for it.
    """
    absolute = {task: list(filter(is_absolute, own)) for task, own in paths.items() if are_absolute(own)}
    found = {task: _roots_above(own, known[task]) for task, own in absolute.items()}
    votes = Counter(root.count("/") for roots in found.values() for root in roots)
    for depth in sorted(votes, key=lambda depth: (-votes[depth], depth)):
        chosen, inside, near = {}, 0, 0
        for task, own in absolute.items():
            counts = Counter(root[0] for root in map(re.compile(f"(?:[^/]*/){{{depth}}}").match, own) if root)
            root = max(counts, key=lambda root: (root in found[task], counts[root]), default="")
            top = "/".join((root or own[0]).split("/")[:2])
            chosen[task], inside = root, inside + counts[root]
            near += sum(path.startswith(top) for path in own)
        if inside >= _LEAST_INSIDE * near:
            return chosen
    return {}


def respelt(path: str, root: str, exists: Callable[[str], bool]) -> str:
    """A path without `root`, and in the repository's Unicode form, since macOS may decompose accents."""
    path = path.removeprefix(root)
    forms = () if path.isascii() else (path, normalize("NFC", path), normalize("NFD", path))
    return next(filter(exists, forms), path)


def respelt_task(task: Candidate, root: str, exists: Callable[[str], bool] = bool) -> Candidate:
    gold, given = (
        list(dict.fromkeys(respelt(p, root, exists) for p in own)) for own in (task.gold, task.given)
    )
    spans = [span | {"path": respelt(span["path"], root, exists)} for span in task.spans]
    return replace(task, gold=gold, given=given, spans=spans)


def _roots_above(paths: Iterable[str], known: Iterable[str]) -> set[str]:
    """The folders under which one of `paths` is a `known` file."""
    ends = tuple(f"/{file}" for file in known)
    ending = (path for path in paths if path.endswith(ends))
    return {f"{path.removesuffix(end)}/" for path in ending for end in ends if path.endswith(end)}


def _roots(path: str) -> Iterator[str]:
    return (path[: slash.end()] for slash in re.finditer("/", path) if is_absolute(path))
