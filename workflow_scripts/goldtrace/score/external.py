"""Tasks, rankings and agents' logs from other tools, read into the tables that a pipeline run makes."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from goldtrace.agents.traces.attribution import attribute, scorable
from goldtrace.agents.traces.paths import KnownPaths
from goldtrace.agents.traces.reading import NO_LOG, Log, LogSet, OwnReader
from goldtrace.agents.traces.records import Trace
from goldtrace.agents.traces.tables import Recorder
from goldtrace.errors import InputError
from goldtrace.io import schemas
from goldtrace.io.parquet import Row, from_rows
from goldtrace.tasks.candidate import Candidate, query_text
from goldtrace.tasks.formats.run_files import Answers, ListedFile, RunAnswer, read_run
from goldtrace.tasks.validate.labels import joined_groups, leaks_path, task_language
from goldtrace.tasks.validate.spans import named_spans


def task_table(tasks: Sequence[Candidate]) -> pa.Table:
    rows, groups = [], joined_groups(tasks)
    for task in tasks:
        query = query_text(task.title, task.body, task.diff)
        rows.append(
            vars(task)
            | {
                "query": query,
                "group_id": groups[task.group_id],
                "repo": task.repo or "an unnamed repository",
                "base_commit": task.base_commit or None,
                "tags": sorted(set(task.tags)),
                "language": task_language(task.gold, task.given),
                "leak_path": leaks_path(query, task.gold),
            }
        )
    return from_rows(rows, schemas.TASKS)


def gold_table(tasks: Sequence[Candidate]) -> pa.Table:
    rows: list[Row] = []
    for task in tasks:
        for path in task.gold:
            spans = [
                span._asdict()
                for given in task.spans
                if given["path"] == path
                for span in named_spans(given["start_line"], given["end_line"], given["definitions"] or ())
            ]
            rows += [{"task_id": task.task_id, "path": path, **span} for span in spans or [{}]]
    return from_rows(rows, schemas.GOLD)


class RunFile(NamedTuple):
    """One system's rankings, and the file that they were read from."""

    file: Path
    answers: Answers

    def description(self) -> str:
        return f"Rankings read from {self.file.name}."

    def provenance(self, every: Sequence[Candidate], chosen: Sequence[Candidate]) -> Row:
        known, counted = ({task.task_id for task in tasks} & self.answers.keys() for tasks in (every, chosen))
        return {
            "file": str(self.file),
            "sha256": hashlib.sha256(self.file.read_bytes()).hexdigest(),
            "ignored": {"no such task": len(self.answers) - len(known), "not in --ids": len(known - counted)},
        }

    def named(self, tasks: Sequence[Candidate], keep_given: bool) -> dict[str, list[tuple[str, str]]]:
        """By task on which it names functions, their paths and names."""
        return {
            task.task_id: [
                (hit.path, hit.function) for hit in own if keep_given or hit.path not in task.given
            ]
            for task in tasks
            if (own := self.answers.get(task.task_id, RunAnswer()).named)
        }

    def tables(self, arm: str, tasks: Sequence[Candidate], keep_given: bool) -> dict[str, pa.Table]:
        """The rankings and outcomes tables. A task that the run omits counts as a failure."""
        rankings: list[Row] = []
        outcomes = []
        for task in tasks:
            answer = self.answers.get(task.task_id, RunAnswer())
            by_path: dict[str, ListedFile] = {}
            for hit in answer.hits:
                if keep_given or hit.path not in task.given:
                    by_path.setdefault(hit.path, hit)
            names = {"task_id": task.task_id, "arm": arm}
            rankings += [
                names | {"rank": rank, "path": hit.path, "score": hit.score, "spans": []}
                for rank, hit in enumerate(by_path.values(), start=1)
            ]
            status = "ok" if by_path else "abstained" if answer.abstain else "failed"
            cause = answer.error or (
                "returned nothing" if task.task_id in self.answers else "not in the run file"
            )
            error = cause if status == "failed" else None
            outcomes.append(
                names | {"status": status, "error": error, "confidence": answer.confidence, "unknown": 0}
            )
        return {
            "rankings": from_rows(rankings, schemas.RANKINGS),
            "outcomes": from_rows(outcomes, schemas.OUTCOMES),
        }


def read_run_files(file: Path, task_ids: Sequence[str]) -> dict[str | None, RunFile]:
    """Each run in a file, by its name there. One that shares no id with the tasks is refused."""
    found = read_run(file)
    for answers in found.values():
        if answers.keys().isdisjoint(task_ids):
            raise InputError(
                f"{file}: none of its ids, such as {next(iter(answers))!r:.80}, is a task's, such as "
                f"{task_ids[0]!r:.80}; check --tasks"
            )
    return {tag: RunFile(file, answers) for tag, answers in found.items()}


class AgentLogs:
    """One agent's logs, each matched to its task."""

    def __init__(self, path: Path, task_ids: Sequence[str], reader: OwnReader | None = None) -> None:
        self._found, known = LogSet(path, reader), set(task_ids)
        self._by_task: dict[str, list[Log]] = {}
        logs = self._found.logs
        for log in logs:
            # A lone task and a lone log that names none leave no doubt.
            is_lone = len(task_ids) == len(logs) == 1 and not self._found.read(log).task_id
            if task_id := next((name for name in (*log.names, *task_ids[:is_lone]) if name in known), None):
                self._by_task.setdefault(task_id, []).append(log)
        if not self._by_task:
            raise InputError(
                f"{path}: no log is of a task ({logs[0].names[0]!r:.80} is no id such as "
                f"{task_ids[0]!r:.80}); name each log or its folder after its task, or check --tasks"
            )

    def description(self) -> str:
        return f"An agent's logs, read from {self._found.path.resolve().name}."

    def provenance(self, every: Sequence[Candidate], chosen: Sequence[Candidate]) -> Row:
        digest, logs = hashlib.sha256(), self._found.logs
        for file in dict.fromkeys(log.file for log in logs):
            digest.update(file.read_bytes())
        known, counted = (
            [log for task in tasks for log in self._by_task.get(task.task_id, ())]
            for tasks in (every, chosen)
        )
        ignored = Counter({"no such task": len(logs) - len(known), "not in --ids": len(known) - len(counted)})
        return {
            "file": str(self._found.path),
            "sha256": digest.hexdigest(),
            "ignored": dict(ignored + Counter(why for why, _ in self._found.passed_over)),
            "unread": dict(sum((log.unread for log in counted), Counter[str]()).most_common()),
        }

    def tables(self, arm: str, tasks: Sequence[Candidate], keep_given: bool) -> dict[str, pa.Table]:
        """The steps, runs, rankings and outcomes tables. A task with no log counts as not run."""
        recorder = Recorder(arm)
        for task in tasks:
            known, dropped = KnownPaths([*task.gold, *task.given]), () if keep_given else task.given
            for repeat, log in enumerate(self._by_task.get(task.task_id, ())):
                recorder.add(task.task_id, repeat, scorable(attribute(self._found.read(log), known)), dropped)
            if task.task_id not in self._by_task:
                recorder.add(task.task_id, 0, Trace(end="not_run", error=NO_LOG))
        return recorder.tables([task.task_id for task in tasks])._asdict()
