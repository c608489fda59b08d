"""What `goldtrace score` reads: the tasks to count, and a name and answers for each run."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from goldtrace.agents.traces.reading import is_log
from goldtrace.cli.scoring.logs import Logs, matched_logs
from goldtrace.errors import InputError
from goldtrace.io.csv_rows import snake_case
from goldtrace.io.text_files import read_text
from goldtrace.tasks.candidate import Candidate
from goldtrace.tasks.formats.plain_tasks import ID_KEYS
from goldtrace.tasks.formats.run_files import Answers, read_run
from goldtrace.workflow.plan.arms import ARM_NAME, MAX_NAME_LENGTH


class RunFile(NamedTuple):
    file: Path
    answers: Answers


def listed_tasks(tasks: Sequence[Candidate], path: Path) -> list[Candidate]:
    """Those whose ids stand in `path`, one a line."""
    known, wanted = {task.task_id for task in tasks}, set()
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if (name := line.strip()) in known or (name := name.strip("\"',;")) in known:
            wanted.add(name)
        elif name and not name.startswith("#") and (wanted or snake_case(name) not in ID_KEYS):
            raise InputError(
                f"{path}:{number}: no task has the id {name!r:.80}; correct it, or check --tasks"
            )
    if not wanted:
        raise InputError(f"{path}: lists no task; write one id a line")
    return [task for task in tasks if task.task_id in wanted]


def named_runs(options: Sequence[tuple[str, bool]], known: Sequence[str]) -> dict[str, RunFile | Logs]:
    """Each option is PATH or NAME=PATH, with whether it is said to be logs.

    A run is named after its file, unless the file holds several.
    """
    runs: dict[str, RunFile | Logs] = {}
    for option, are_logs in options:
        label, equals, rest = option.partition("=")
        is_named = equals and not Path(option).exists()
        file = Path(rest if is_named else option).expanduser()
        if is_named and not ARM_NAME.fullmatch(label):
            raise InputError(f"run name '{label}' must serve as a file name; use letters, digits and _.+-")
        found: dict[str | None, RunFile | Logs]
        found = {None: matched_logs(file, known)} if are_logs or is_log(file) else _rankings(file, known)
        stem = file.resolve().name if file.is_dir() else file.stem
        for place, (tag, run) in enumerate(found.items(), start=1):
            own = tag if not tag or re.search("[A-Za-z0-9]", tag) else f"{stem}-{place}"
            parts = [label] * bool(is_named) + [own or stem] * (len(found) > 1) or [stem]
            name = re.sub(r"[^A-Za-z0-9_.+-]+", "-", "-".join(parts)).strip("_.+-")[:MAX_NAME_LENGTH] or "run"
            if name.lower() in map(str.lower, runs):
                flag = "--logs" if are_logs else "--run"
                raise InputError(f"two runs are called '{name}'; name one, as in {flag} other={file}")
            runs[name] = run
    return runs


def _rankings(file: Path, known: Sequence[str]) -> dict[str | None, RunFile | Logs]:
    found = read_run(file)
    for answers in found.values():
        if answers.keys().isdisjoint(known):
            raise InputError(
                f"{file}: none of its ids, such as {next(iter(answers))!r:.80}, is a task's, such as "
                f"{known[0]!r:.80}; check --tasks"
            )
    return {tag: RunFile(file, answers) for tag, answers in found.items()}
