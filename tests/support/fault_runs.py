"""One command that a test repeats, and the ways to disturb it."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from support.running import ROOT, tables

_PATIENCE_S = 300


@dataclass
class Case:
    repository: Path
    out: Path
    arms: str = "bm25"
    wrapper: tuple = ()

    @property
    def arguments(self):
        return ["run", str(self.repository), "--arms", self.arms, "--cores", "1", "--out", str(self.out)]

    @contextmanager
    def started(self, *module_and_arguments, **options):
        """In a process group of its own, as a shell starts it. Nothing of it outlasts the block."""
        words = module_and_arguments or ("goldtrace", *self.arguments)
        with subprocess.Popen(
            [*self.wrapper, sys.executable, "-m", *map(str, words)],
            env=os.environ | {"PYTHONPATH": str(ROOT / "workflow_scripts")},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=True,
            **options,
        ) as process:
            try:
                yield process
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, 9)

    def run(self, *module_and_arguments, status=0, **options):
        with self.started(*module_and_arguments, **options) as process:
            printed = process.communicate(timeout=_PATIENCE_S)
        assert status in (None, process.returncode), printed
        return subprocess.CompletedProcess(process.args, process.returncode, *printed)

    def jobs_begun(self):
        log = self.out / "logs" / "run.log"
        return re.findall(r"^Job \d+: (.+)\n", log.read_text("utf-8"), re.MULTILINE) if log.exists() else []


def until(condition):
    """Its first true value."""
    deadline = time.monotonic() + _PATIENCE_S
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def frozen_job(run):
    """Stop the process that does a job's work, so that it cannot end by itself.

    Returns all of the run's processes, with that one last.
    """

    def is_working(process):
        words = process.cmdline()
        if "goldtrace.workflow.jobs" in words:
            return words[-1] != "1"  # a job of one thread only waits for its fork
        return all(
            "goldtrace.workflow.launch.fork_server" in p.cmdline() for p in (process, *process.parents()[:2])
        )

    def busy_job():
        assert run.poll() is None, run.communicate()
        for process in psutil.Process(run.pid).children(recursive=True):
            with suppress(psutil.Error):
                if is_working(process):
                    return process
        return None

    (job := until(busy_job)).suspend()
    return sorted(psutil.Process(run.pid).children(recursive=True), key=lambda process: process == job)


def have_ended(processes):
    def is_alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        return False

    return not any(map(is_alive, processes))


_TIMED_ADVICE = re.compile(r"## Which should I use\?.*?\n## ", re.DOTALL)


def assert_same_results(out, expected):
    """The same files, with the same tables and figures. The summaries hold timings, so must only be whole."""
    assert _files(out) == _files(expected)
    ours, theirs = tables(out), tables(expected)
    assert [name for name in theirs if not ours[name].equals(theirs[name])] == []
    for name in ("provenance.json", *(f"figures/{path.name}" for path in (expected / "figures").iterdir())):
        assert (out / name).read_bytes() == (expected / name).read_bytes(), name
    for name, end in (("report.html", "</html>"), ("summary.json", "}")):
        assert (out / name).read_text("utf-8").rstrip().endswith(end)
    for name in ("leaderboard.csv", "summary.md"):
        texts = (_TIMED_ADVICE.sub("", (folder / name).read_text("utf-8")) for folder in (out, expected))
        shapes = (re.sub(r"[\d.e-]+", "0", text) for text in texts)
        assert len(set(shapes)) == 1, name


def _files(out):
    names = (path.relative_to(out) for path in out.rglob("*") if path.is_file())
    return sorted(str(name) for name in names if name.parts[0] not in (".snakemake", "history"))
