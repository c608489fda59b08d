"""Turn conversations into tasks, the traces of those tasks, and a tally of every request."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from goldtrace.agents.sessions.bases import Bases, root_of
from goldtrace.agents.sessions.episodes import Episode, Request, episodes_of, requests_of, trace_of
from goldtrace.agents.settings import Prices
from goldtrace.agents.traces.attribution import attribute, mark_rereads, not_understood
from goldtrace.agents.traces.habits import Tally
from goldtrace.agents.traces.paths import KnownPaths
from goldtrace.agents.traces.reading import NotALog, OwnReader, read_logs
from goldtrace.agents.traces.records import Trace
from goldtrace.agents.traces.tables import Recorder, step_rows
from goldtrace.errors import InputError
from goldtrace.index.redaction import redacted
from goldtrace.index.roles import NEVER_GOLD, role_of
from goldtrace.io.parquet import Row
from goldtrace.tasks.episodes import KIND
from goldtrace.tasks.queries import fitted_query

_MAX_FILES = 15


@dataclass
class Sessions:
    """What a repository's conversations come to."""

    repo: str
    bases: Bases
    trees: Sequence[str]
    prices: Prices
    tasks: list[Row] = field(default_factory=list)
    rejects: list[Row] = field(default_factory=list)
    recorder: Recorder = field(default_factory=lambda: Recorder("agent"))
    tally: Tally = field(default_factory=Tally)
    counts: Counter[str] = field(default_factory=Counter)
    passed_over: Counter[str] = field(default_factory=Counter)
    _seen: set[str] = field(default_factory=set)

    def read(self, files: Iterable[Path], own: OwnReader | None, is_ours: Callable[[Trace], bool]) -> None:
        """Add the conversations of some logs.

        Of those that repeat a request, the fullest should come first.
        """
        for file in files:
            try:
                for conversation in filter(is_ours, read_logs(file, own=own)):
                    self.add(conversation)
            except NotALog:
                continue
            except InputError as error:
                self.passed_over[redacted(str(error))] += 1

    def add(self, conversation: Trace) -> None:
        if not (requests := requests_of(conversation)):
            self.passed_over["a log holds no prompt of the user's"] += bool(conversation.steps)
            return
        new = {request.key for request in requests} - self._seen
        self.counts.update(logs=1, repeats=int(not new))
        if not new:
            return
        self.attribute(requests)
        if cause := not_understood(conversation):
            self.passed_over[cause] += 1
            return
        self._seen |= new
        for request in requests:
            request.trace.usd = request.trace.usd or self.prices.cost(request.trace.usage)
        episodes = list(episodes_of(requests))
        for episode in episodes:
            if episode.requests[0].key in new:
                self._add_episode(episode, requests[0].key)
        joined = {request.key for episode in episodes for request in episode.requests}
        for run in (*episodes, *(Episode([request]) for request in requests if request.key not in joined)):
            fresh = [request.trace for request in run.requests if request.key in new]
            self.counts.update(requests=len(fresh))
            self.tally.add([row for one in fresh for row in step_rows(one, with_text=False)], run.edited)
            for one in fresh:
                self.tally.bill(one.usage, one.usd)

    def attribute(self, requests: Sequence[Request]) -> None:
        """Work out what each step showed and edited, by paths alone, as the commits are not yet known."""
        commits = (commit for request in requests for commit in self.bases.candidates(request.prompt)[:1])
        known = KnownPaths(self.bases.files(next(commits, self.bases.head)).paths)
        paths = set(known.paths)
        for request in requests:
            trace, start = request.trace, request.trace.root
            trace.root = root_of(trace, paths, self.trees)
            attribute(trace, known, trace.root, start=start)
        mark_rereads([step for request in requests for step in request.trace.steps])

    def _add_episode(self, episode: Episode, group: str) -> None:
        first = episode.requests[0]
        self.counts.update(episodes=1)
        if reason := episode.fault or self._add_task(episode, group):
            self.rejects.append({"repo": self.repo, "change": first.key, "kind": KIND, "reason": reason})

    def _add_task(self, episode: Episode, group: str) -> str | None:
        """Add its task, or say why it makes none."""
        first = episode.requests[0]
        replaced = {path: text for step in reversed(episode.steps) for path, text in step.replaced.items()}
        if len(edited := [path for path in episode.edited if role_of(path) not in NEVER_GOLD]) > _MAX_FILES:
            return "too_many_files"
        if not (base := self.bases.best(first.prompt, edited, replaced)):
            return "no_commit_of_the_time"
        files = self.bases.files(base)
        if not (gold := sorted(set(edited).intersection(files.paths))):
            return "no_existing_file"
        title, _, body = redacted(episode.query).encode(errors="replace").decode().partition("\n")
        self.tasks.append(
            {"id": first.key, "repo": self.repo, "base_commit": base, "task_type": KIND, "group_id": group}
            | {"query": {"text": "\n".join(fitted_query(title, body, "")).strip()}, "gold": {"files": gold}}
        )
        trace = trace_of(episode)
        rereads = [step.is_reread for step in trace.steps]
        attribute(trace, files, first.trace.root, start=first.prompt.folder)
        trace.steps = [replace(step, is_reread=was) for step, was in zip(trace.steps, rereads, strict=True)]
        # Nobody had made the fix yet, so there was none to reach for.
        self.recorder.add(first.key, 0, replace(trace, flags=[], answer=gold))
        return None

    def overview(self) -> Row:
        names = ("logs", "repeats", "requests", "episodes")
        return {name: self.counts[name] for name in names} | {
            "tasks": len(self.tasks),
            "tokens": self.tally.as_row(),
        }


def fullest_first(files: Iterable[Path]) -> Iterator[Path]:
    """The files, largest first, since a log that repeats another's conversation and goes on is the larger."""
    return iter(sorted(dict.fromkeys(files), key=lambda file: (-file.stat().st_size, file)))
