"""Tasks, rankings and agents' logs from other tools, read into the tables that a pipeline run makes."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from goldtrace.agents.traces.attribution import attribute, scorable
from goldtrace.agents.traces.paths import KnownPaths
from goldtrace.agents.traces.reading import NO_LOG, Log, LogSet, OwnReader
from goldtrace.agents.traces.records import Trace
from goldtrace.agents.traces.tables import Recorder
from goldtrace.errors import InputError
from goldtrace.io import schemas
from goldtrace.io.arrow import empty_table, from_columns, take, to_arrow
from goldtrace.io.parquet import Row, from_rows
from goldtrace.tasks.candidate import Candidate, query_text
from goldtrace.tasks.formats.run_answers import Answers, Hits, RunAnswer
from goldtrace.tasks.formats.run_files import read_run
from goldtrace.tasks.validate.labels import joined_groups, leaks_path, task_language
from goldtrace.tasks.validate.spans import named_spans

_NO_ANSWER = RunAnswer()
_CHUNK_ROWS = 2**15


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
        with self.file.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
        return {
            "file": str(self.file),
            "sha256": digest.hexdigest(),
            "ignored": {"no such task": len(self.answers) - len(known), "not in --ids": len(known - counted)},
        }

    def named(self, tasks: Sequence[Candidate], keep_given: bool) -> dict[str, list[tuple[str, str]]]:
        """By task on which it names functions, their paths and names."""
        return {
            task.task_id: [(path, name) for path, name in own if keep_given or path not in task.given]
            for task in tasks
            if (own := self.answers.get(task.task_id, _NO_ANSWER).named)
        }

    def tables(self, arm: str, tasks: Sequence[Candidate], keep_given: bool) -> dict[str, pa.Table]:
        """The rankings and outcomes tables. A task that the run omits counts as a failure."""
        chunks, outcomes = [empty_table(schemas.RANKINGS)], []
        waiting: dict[str, Hits] = {}
        rows = 0
        for task in tasks:
            answer = self.answers.get(task.task_id, _NO_ANSWER)
            waiting[task.task_id] = hits = _each_file_once(answer.hits, () if keep_given else task.given)
            if (rows := rows + len(hits)) >= _CHUNK_ROWS or task is tasks[-1]:
                chunks.append(_rankings(arm, waiting))
                waiting, rows = {}, 0
            names = {"task_id": task.task_id, "arm": arm}
            status = "ok" if hits else "abstained" if answer.abstain else "failed"
            cause = answer.error or (
                "returned nothing" if task.task_id in self.answers else "not in the run file"
            )
            error = cause if status == "failed" else None
            outcomes.append(
                names | {"status": status, "error": error, "confidence": answer.confidence, "unknown": 0}
            )
        return {
            "rankings": pa.concat_tables(chunks),
            "outcomes": from_rows(outcomes, schemas.OUTCOMES),
        }


def _each_file_once(hits: Hits, dropped: Sequence[str]) -> Hits:
    paths = hits.paths.tolist()
    if len(kept := set(paths).difference(dropped)) == len(paths):
        return hits
    firsts = {path: place for place, path in reversed(list(enumerate(paths)))}
    return hits.take(np.array(sorted(map(firsts.__getitem__, kept)), int))


def _rankings(arm: str, by_task: Mapping[str, Hits]) -> pa.Table:
    """Some tasks' rows of the rankings table."""
    hits, schema = by_task.values(), schemas.RANKINGS
    task = np.repeat(np.arange(len(hits)), list(map(len, hits)))
    columns = {
        "task_id": take(to_arrow(list(by_task), pa.string()), task),
        "arm": take(to_arrow([arm], pa.string()), np.zeros_like(task)),
        "rank": np.concatenate([np.arange(1, len(own) + 1) for own in hits]),
        "path": pa.array(np.concatenate([own.paths for own in hits]), pa.string()),
        "score": pa.array(np.concatenate([own.scores for own in hits]), from_pandas=True),  # NaN is null
        "spans": take(to_arrow([[]], schema.field("spans").type), np.zeros_like(task)),
    } | {name: pa.nulls(len(task), schema.field(name).type) for name in ("places", "role")}
    return from_columns(map(columns.__getitem__, schema.names), schema)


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
