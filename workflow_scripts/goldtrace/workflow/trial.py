"""Ask an arm outside the pipeline, through the code that a run uses, and say what to do if that fails."""

import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr
from dataclasses import dataclass, replace
from io import StringIO
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from goldtrace.arms.external import freshness
from goldtrace.arms.external.answers import as_json
from goldtrace.arms.external.hosting import HostedArm
from goldtrace.arms.external.settings import Ready
from goldtrace.arms.external.workspace import Transcript
from goldtrace.arms.faults import COULD_NOT_START, EMPTY_ANSWERS, NOT_READY
from goldtrace.arms.protocol import Hit
from goldtrace.arms.runner import RunningArm
from goldtrace.arms.snapshot import Snapshot
from goldtrace.errors import nearest
from goldtrace.index.blob_cache import blob_store
from goldtrace.index.history import read_history
from goldtrace.index.matrices import Matrices
from goldtrace.index.reader import Index
from goldtrace.index.secrets import is_secret
from goldtrace.index.stage import build_index
from goldtrace.io.parquet import Row, write_table
from goldtrace.workflow.jobs.index import IndexSpec
from goldtrace.workflow.jobs.job import Repo
from goldtrace.workflow.jobs.run_arm import ArmSpec, RunSpec, opened

_KNOWN_ANSWERS = 3
_TIMED_OUT = rf"^timeout: |^{NOT_READY}: |^{COULD_NOT_START}: no answer within"
_SAY_HOW_TO_READ = "If the reply names files, set `results.pattern` or `results.path`."
# The first pattern that an error matches gives its remedy.
_REMEDIES = {
    "ModuleNotFoundError|ImportError|No module named": "Install it for the Python that runs the arm.",
    "Cannot find module": "Install the program's packages, or correct the path of its script.",
    f"^{COULD_NOT_START}: exit status 0": "A process or server must keep running, and read standard input.",
    "has no tool": "Set `tool` to one of the server's tools.",
    "setup failed": "Run the arm's `setup` line yourself, in its `home`, to see all that it prints.",
    "cannot run": "Check the program's path, and its first line if it is a script.",
    "ConnectError": "Start the server, or correct its URL.",
    "is no JSON": "Print one line of JSON for each message, and log only to standard error.",
    r"set results\.|not a (list of )?file": "Say under `results` where the reply has its files.",
    _TIMED_OUT: "Time ran out; if it is only slow, raise --timeout. A process must flush each answer, "
    "and an `mcp` command must serve on standard input and output.",
    f"^{EMPTY_ANSWERS[1]}$": "Return paths from the checkout's root, or set `results.root` to their prefix.",
}


@dataclass(frozen=True)
class Attempt:
    """One request to an arm, and how it went. Only the outcome's error is redacted."""

    hits: list[Hit]
    outcome: Row
    transcript: Transcript
    stdout: str
    """What its program wrote and goldtrace did not take as a reply."""
    stderr: str

    @property
    def error(self) -> str:
        return self.outcome["error"] or ""

    @property
    def timed_out(self) -> bool:
        return bool(re.search(_TIMED_OUT, self.error))

    def argument_faults(self) -> list[str]:
        """Where an MCP call departs from the schema of its tool."""
        sent = self.transcript.sent
        if not (self.transcript.tools and sent and (schema := self.transcript.tools.get(sent["tool"]))):
            return []
        known = schema.get("properties") or {}
        unknown = [name for name in sent["arguments"] if known and name not in known]
        missing = [name for name in schema.get("required") or () if name not in sent["arguments"]]
        return [
            *(f"{sent['tool']} needs the argument '{name}'" for name in missing),
            *(f"{sent['tool']} has no argument '{name}'; {nearest(name, known)}" for name in unknown),
        ]

    def remedy(self) -> str:
        known = (remedy for cause, remedy in _REMEDIES.items() if re.search(cause, self.error))
        reply, is_miss = self.transcript.reply, self.error == EMPTY_ANSWERS[0]
        is_text = isinstance(reply, str) and reply.strip() and isinstance(as_json(reply), str)
        # A server's words that name no file which can be read count as its error message.
        is_prose = is_text if is_miss else self.error and self.transcript.tools and reply
        faults = "; ".join(self.argument_faults())
        remedies = (
            next(known, _SAY_HOW_TO_READ if is_prose else ""),
            faults and f"Correct `arguments`: {faults}",
        )
        return " ".join(filter(None, remedies))


class Bench(NamedTuple):
    """One commit of a repository, indexed in a temporary folder."""

    repo: Repo
    snapshot: Snapshot
    folder: Path

    def known_answers(self) -> list[freshness.Probe]:
        """A few queries, each the most distinctive line of a file that is no secret."""
        probes = freshness.sample(self.snapshot, Ready(sample=2 * _KNOWN_ANSWERS), (), lambda _: "")
        safe = (probe for probe in probes if not is_secret(probe.path, self.snapshot.text(probe.path)))
        return list(safe)[:_KNOWN_ANSWERS]

    def request(self, query: str) -> Row:
        """A row like those of the requests table."""
        texts = {"title": query, "body": "", "diff": "", "given": [], "want": "source"}
        return {"task_id": query, "base_commit": self.snapshot.commit} | texts

    @contextmanager
    def opened(
        self, arm: ArmSpec, timeout_s: float, stored: Mapping[str, pa.Table] | None = None
    ) -> Iterator[RunningArm]:
        """The arm as a run opens it, but it records nothing and the freshness gate samples no file."""
        arm = replace(arm, run=replace(arm.run, timeout_s=timeout_s))
        if arm.program:
            arm = replace(arm, program=replace(arm.program, loaded={}))
        folders = self.folder / "index", self.folder / "history"
        with opened(RunSpec(self.repo, arm), *folders, stored) as running:
            if isinstance(running.ranker, HostedArm):
                running.ranker.hurry(timeout_s)
            yield running


@contextmanager
def bench(
    spec: IndexSpec, cache: Path, commit: str, arms: Iterable[ArmSpec], workers: int = 1
) -> Iterator[Bench]:
    """Index `commit`, and read its history if any of `arms` needs that."""
    with (
        tempfile.TemporaryDirectory(prefix="goldtrace-try-") as scratch,
        blob_store(spec.repo.name, spec.repo.location, spec.max_file_bytes, cache) as store,
    ):
        repository = store.repository
        parts = {"index": build_index(spec.repo.name, [commit], store, spec.paths, workers)._asdict()}
        if any(arm.reads_history for arm in arms):
            parts["history"] = read_history(repository, [commit])._asdict()
        for part, tables in parts.items():
            for name, table in tables.items():
                write_table(Path(scratch, part, f"{name}.parquet"), table, table.schema)
        snapshot = Snapshot(Matrices(Index(Path(scratch, "index"), repository)), commit)
        yield Bench(spec.repo, snapshot, Path(scratch))


def attempt(running: RunningArm, request: Row) -> Attempt:
    with redirect_stderr(StringIO()) as own:  # where a built-in ranker's traceback goes
        hits, outcome = running.ask(request)
    hosted = running.ranker if isinstance(running.ranker, HostedArm) else None
    transcript = replace(hosted.workspace.transcript) if hosted else Transcript()
    stdout, stderr = transcript.program.last_words() if transcript.program and outcome["error"] else ("", "")
    return Attempt(hits, outcome, transcript, stdout, stderr or own.getvalue())
