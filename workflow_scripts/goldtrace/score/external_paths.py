"""Path matching for rankings that come without a repository: their paths are spelt as the gold's are."""

import posixpath
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial

from goldtrace.errors import InputError
from goldtrace.io.rows import warn
from goldtrace.score.external import RunFile
from goldtrace.tasks.candidate import Candidate
from goldtrace.tasks.formats.roots import are_absolute, is_absolute, respelt, respelt_task, task_roots
from goldtrace.tasks.formats.run_answers import RunAnswer

_PLACE_IN_FILE = re.compile(r"(?<=\.)(\w+)(?::[^/]*|#L\d[^/]*)$")


def match_paths(tasks: Sequence[Candidate], runs: Mapping[str, RunFile]) -> list[Candidate]:
    """Make the tasks' and the runs' paths relative to the repository. The runs are changed in place."""
    odd = {name: _odd_paths(run) for name, run in runs.items()}
    if not any(_PLACE_IN_FILE.search(path) for task in tasks for path in task.gold):
        for name, run in runs.items():
            if placed := {path for path in odd[name] if _without_line(path) != path}:
                for answer in run.answers.values():
                    _respell(answer, placed, _without_line)
                odd[name] = _odd_paths(run)
    returned = {
        task.task_id: {path for run in runs.values() for path in _paths(run, task)}
        for task in tasks
        if are_absolute(task.gold + task.given)
    }
    roots = _roots(tasks, lambda task: task.gold + task.given, returned)
    tasks = [respelt_task(task, roots.get(task.task_id, "")) for task in tasks]
    known = {task.task_id: {*task.gold, *task.given} for task in tasks}
    for name, run in runs.items():
        roots = _roots(tasks, partial(_paths, run), known) if any(map(is_absolute, odd[name])) else {}
        for task_id in known.keys() & run.answers.keys() if odd[name] else ():
            spell = partial(_relative, roots.get(task_id, ""), known[task_id])
            _respell(run.answers[task_id], odd[name], spell)
        if folders := sorted(set(roots.values()) - {""}):
            others = f" and {len(folders) - 1:,} like it" * (len(folders) > 1)
            warn(f"{name}: its paths were read as relative to {folders[0]}{others}")
        _check_spelling(name, run, tasks)
    return tasks


def _odd_paths(run: RunFile) -> set[str]:
    """The run's paths that may need respelling. In most runs there are none."""
    paths: set[str] = set()
    for answer in run.answers.values():
        for hits in filter(None, (answer.hits, answer.functions)):
            paths.update(hits.paths.tolist())
    return {
        path
        for path in paths
        if is_absolute(path) or not path.isascii() or path != posixpath.normpath(_without_line(path))
    }


def _respell(answer: RunAnswer, odd: set[str], spell: Callable[[str], str]) -> None:
    for hits in filter(None, (answer.hits, answer.functions)):
        hits.paths[:] = [sys.intern(spell(path)) if path in odd else path for path in hits.paths.tolist()]


def _without_line(path: str) -> str:
    return _PLACE_IN_FILE.sub(r"\1", path) if ":" in path or "#" in path else path


def _relative(root: str, known: set[str], path: str) -> str:
    path = respelt(path, root, known.__contains__)
    return path if path in known else posixpath.normpath(path)


def _paths(run: RunFile, task: Candidate) -> list[str]:
    return run.answers[task.task_id].hits.paths.tolist() if task.task_id in run.answers else []


def _roots(
    tasks: Sequence[Candidate], paths: Callable[[Candidate], list[str]], known: Mapping[str, set[str]]
) -> dict[str, str]:
    by_repo: dict[str, dict[str, Sequence[str]]] = {}
    for task in tasks:
        by_repo.setdefault(task.repo, {})[task.task_id] = paths(task)
    return {task: root for own in by_repo.values() for task, root in task_roots(own, known).items()}


def _check_spelling(name: str, run: RunFile, tasks: Sequence[Candidate]) -> None:
    """Refuse a run that misses gold files by their spelling far more often than it finds them."""
    answered = [(task.gold, paths) for task in tasks if task.gold and (paths := _paths(run, task))]
    missed = [(gold, paths) for gold, paths in answered if set(gold).isdisjoint(paths)]
    misspelt, found = _near_misses(missed), len(answered) - len(missed)
    mixed = _near_misses([task for task in missed if are_absolute(task[0]) != are_absolute(task[1])])
    if len(mixed) > 1 or len(misspelt) > max(1, 3 * found, len(answered) / 10):
        path, gold = (mixed or misspelt)[0]
        raise InputError(
            f"{run.file}: on {len(misspelt):,} tasks {name} has a path that is only nearly a gold file, as "
            f"{path!r:.120} is {gold!r:.120}; write paths from the repository's root in both files"
        )
    if answered and not found:
        gold_files, paths = answered[0]
        warn(
            f"{name}: scores 0, as none of its paths, such as {paths[0]!r:.120}, is a gold file, such as "
            f"{gold_files[0]!r:.120}; check that both are paths from the repository's root"
        )


def _near_misses(missed: Sequence[tuple[list[str], list[str]]]) -> list[tuple[str, str]]:
    """The first (path, gold file) that nearly match on each task, given as its gold and its paths."""
    names_of, near = cache(_names), []
    for gold, paths in missed:
        names = {name for file in gold for name in (_names(file)[0], _as_module(_folded(file)))}
        alike = (path for path in paths if not names.isdisjoint(names_of(path)))
        near.append(next(((path, file) for path in alike for file in gold if _is_near(path, file)), None))
    return list(filter(None, near))


def _names(path: str) -> tuple[str, str]:
    """A path's last part, and the whole as a module. It is near a file only if one is that file's."""
    folded = _folded(path)
    return folded.rpartition("/")[2], folded.replace("/", ".")


def _folded(path: str) -> str:
    return f"/{_without_line(path).casefold()}"


def _as_module(file: str) -> str:
    return posixpath.splitext(file)[0].replace("/", ".")


def _is_near(path: str, gold: str) -> bool:
    """Whether two paths differ only in case, a leading folder, a line number, or as module and file."""
    one, other = _folded(path), _folded(gold)
    if is_absolute(path) and is_absolute(gold):
        return posixpath.basename(one) == posixpath.basename(other)
    return one.endswith(other) or other.endswith(one) or one.replace("/", ".") == _as_module(other)
