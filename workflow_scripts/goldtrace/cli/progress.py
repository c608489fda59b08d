"""Turn Snakemake's log into a few lines of news and, on a terminal, a progress bar."""

import re
import shutil
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Self

from goldtrace.io.disk import tells_of_full_disk
from goldtrace.io.text import printable
from goldtrace.workflow.jobs.signals import ERROR, NEWS

_STARTED = re.compile(r"Job (\d+): (.+)")
_FINISHED = re.compile(r"Finished jobid: (\d+)")
_STEPS = re.compile(r"(\d+) of (\d+) steps")
_FAILED = re.compile(r"\s+jobid: (\d+)")
_EXCEPTION = re.compile(r"[\w.]*(?:Error|Exception|Invalid)\b: .+")
_SLURM_REFUSED = re.compile(
    r"\s+message: SLURM sbatch failed\. The error message was '(?:sbatch: error: )?(.*)"
)
_SLURM_ENDED = re.compile(r"\s+message: SLURM-job .* SLURM status is: '(\w+)")
_CONDA_STARTED = re.compile(r"Creating conda environment .*?([^/ ]+\.yaml)")
_CONDA_FAILED = re.compile(r"Could not create conda environment from .*?([^/ ]+\.yaml)")
_BAR_WIDTH = 20

UP_TO_DATE = "Everything is up to date."


def job_in(line: str, names: Mapping[str, str]) -> str | None:
    """The job that this line of the log announces. `names` has each repository's name by its folder's."""
    started = _STARTED.match(line)
    return " ".join(names.get(word, word) for word in started[2].split()) if started else None


class Progress:
    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = names
        self.bad_input: str | None = None
        self.disk_is_full = False
        """Whether a line said so, as those do that Snakemake prints when it cannot keep its records."""
        self._running: dict[str, str] = {}
        self._done, self._total = 0, 0
        self._failed_job = self._cause = self._refusal = self._shown = ""
        self._draw()

    def read(self, line: str) -> None:
        line = line.rstrip("\n")
        self.disk_is_full |= "[Errno" in line and tells_of_full_disk(line)
        if line.startswith(ERROR):
            self.bad_input = self.bad_input or line.removeprefix(ERROR)
        elif line.startswith(NEWS):
            self._say(line.removeprefix(NEWS))
        elif line.startswith("Nothing to be done"):
            self._say(UP_TO_DATE)
        elif started := _STARTED.match(line):
            self._running[started[1]] = job_in(line, self._names) or ""
        elif finished := _FINISHED.match(line):
            self._running.pop(finished[1], None)
        elif steps := _STEPS.match(line):
            self._done, self._total = int(steps[1]), int(steps[2])
        elif failed := _FAILED.match(line):
            self._failed_job = self._failed_job or self._running.get(failed[1], "")
            if self._refusal and not self.bad_input:
                self.bad_input = (
                    f"Slurm refused to {self._running.get(failed[1], 'run a job')} ({self._refusal}); "
                    "check that the profile's partition has the GPU, memory and time that the job asks for"
                )
        elif refused := _SLURM_REFUSED.match(line):
            self._refusal = refused[1].rstrip("'.")
        elif (ended := _SLURM_ENDED.match(line)) and not self._failed_job:
            self._cause = f"Slurm reports {ended[1]}"
        elif making := _CONDA_STARTED.match(line):
            self._say(f"Making the conda environment {making[1]}, which takes minutes, once.")
        elif unmade := _CONDA_FAILED.match(line):
            self._failed_job = f"make the conda environment {unmade[1]}"
        elif _EXCEPTION.match(line) and not self._failed_job:
            self._cause = line
        self._draw()

    def failure(self) -> str:
        what = f"could not {self._failed_job}" if self._failed_job else "the workflow stopped"
        return f"{what} ({printable(self._cause[:200])})" if self._cause else what

    def _say(self, text: str) -> None:
        self._erase()
        with suppress(BrokenPipeError):  # a reader that has seen enough is no reason to stop the run
            print(printable(text), flush=True)

    def _draw(self) -> None:
        filled = _BAR_WIDTH * self._done // max(self._total, 1)
        count = f" {self._done}/{self._total}" if self._total else ""
        line = f"[{'#' * filled:-<{_BAR_WIDTH}}]{count} {', '.join(self._running.values())}"
        if sys.stderr.isatty() and line != self._shown:
            self._shown = line
            width = shutil.get_terminal_size().columns - 1
            print(f"\r{line[:width]}\x1b[K", end="", file=sys.stderr, flush=True)

    def _erase(self) -> None:
        self._shown = ""
        if sys.stderr.isatty():
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._erase()
