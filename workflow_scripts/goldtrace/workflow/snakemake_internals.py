"""All that goldtrace uses of Snakemake beyond its documented interface.

That is the attributes of `workflow`, the files under .snakemake/ and the wording of the log. Any release
may change them; tests/workflow/test_snakemake_internals.py checks each against the installed one.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from goldtrace.errors import ERROR, NEWS
from goldtrace.io.disk import tells_of_full_disk
from goldtrace.io.text import printable
from goldtrace.io.ticker import TICK

STATE_FOLDER = ".snakemake"
UP_TO_DATE = "Everything is up to date."
LOG_START = re.compile(rb"Using [^\n]*profile[^\n]* for setting default")

_DEFAULT_JOBS_A_SECOND = 100
_STARTED = re.compile(r"Job (\d+): (.+)")
_FINISHED = re.compile(r"Finished jobid: (\d+)")
_STEPS = re.compile(r"(\d+) of (\d+) steps")
_TOTAL = re.compile(r"total +(\d+)$")
_FAILED = re.compile(r"\s+jobid: (\d+)")
_EXCEPTION = re.compile(r"[\w.]*(?:Error|Exception|Invalid)\b: .+")
_WRITE_FAILED = re.compile(r"\[Errno|\.log: |echo: write error")  # Snakemake's records, or a job's log
_SLURM_REFUSED = re.compile(
    r"\s+message: SLURM sbatch failed\. The error message was '(?:sbatch: error: )?(.*)"
)
_SLURM_ENDED = re.compile(r"\s+message: SLURM-job .* SLURM status is: '(\w+)")
_CONDA_STARTED = re.compile(r"Creating conda environment .*?([^/ ]+\.yaml)")
_CONDA_FAILED = re.compile(r"Could not create conda environment from .*?([^/ ]+\.yaml)")


class ConfigSources(NamedTuple):
    """What `--configfile` and `--config` were given."""

    configfiles: Sequence[Path]
    config_args: Sequence[str]

    @property
    def origin(self) -> str:
        """What to call the config in an error."""
        return ", ".join(map(str, self.configfiles)) or "--config"


class Engine:
    """The running Snakemake, as seen through a Snakefile's `workflow` object."""

    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        methods, config = workflow.deployment_settings.deployment_method, workflow.config_settings
        self.uses_conda = any(method.name == "CONDA" for method in methods)
        self.config_sources = ConfigSources(config.configfiles, config.config_args or ())
        self.cores: int | None = workflow.resource_settings.cores
        """None on a cluster, whose profile need not give a number."""
        self.is_main_process: bool = workflow.is_main_process
        """False in a cluster's job, which reads the Snakefile again."""
        self.is_dry_run: bool = workflow.output_settings.dryrun

    def targets(self) -> set[str]:
        """The rules and files that the command line asks for."""
        return set(self._workflow.dag_settings.targets)

    def guard(self, is_whole: Callable[[str, bool], bool], check_log: Callable[[str], None]) -> None:
        """Check each job's outputs and log as it enters the DAG, since Snakemake deletes them before it runs.

        Snakemake takes any output that exists for fresh, even if it is cut short or the record of its
        params is lost. Such a job is forced. `is_whole` gets an output, and whether that is a folder.
        """
        workflow = self._workflow

        def checker(rule: Any) -> Callable[[Any], list[str]]:
            def no_input(wildcards: Any) -> list[str]:
                values = dict(wildcards.items())
                for log in rule.log:
                    check_log(str(log.apply_wildcards(values)))
                for output in rule.output:
                    file = output.apply_wildcards(values)
                    is_intact = is_whole(str(file), bool(output.is_directory))
                    if Path(file).exists() and not (is_intact and workflow.persistence.metadata(file)):
                        workflow.dag.forcefiles.add(file)
                return []

            return no_input

        for rule in workflow.rules if self.is_main_process else ():
            if rule.output:
                rule.set_input(checker(rule))

    def lift_rate_limit(self) -> None:
        """Remove the default limit on jobs a second, which no option turns off and local jobs never reach.

        With it, each finished job leaves a timer that wakes the scheduler every second for the rest of the
        run, which takes a whole core after a few hundred jobs.
        """
        scheduler = self._workflow.scheduler
        limiter = getattr(scheduler, "job_rate_limiter", None)  # a release without it only runs slower
        if limiter and self._workflow.local_exec:
            is_default = limiter.max_jobs / limiter.timespan >= _DEFAULT_JOBS_A_SECOND
            scheduler.job_rate_limiter = None if is_default else limiter


def lock_files(folder: Path) -> list[Path]:
    """Snakemake's locks in a working folder. Each lists one path a line, and outlives a run that dies."""
    return sorted((folder / STATE_FOLDER / "locks").glob("*.lock"))


class LogParser:
    """The state of a run, read line by line from what Snakemake and the jobs print."""

    def __init__(self, repo_names: Mapping[str, str]) -> None:
        """`repo_names` has each repository's name by that of its folder."""
        self._repo_names = repo_names
        self.running: dict[str, str] = {}
        """By job id, the message of each job that has started and not finished."""
        self.states: dict[str, str] = {}
        """By its message, how far a job says that it has got."""
        self.done, self.total = 0, 0
        self.is_whole_run = True
        self.bad_input: str | None = None
        self.disk_is_full = False
        self._failed_job = self._cause = self._refusal = ""

    def read(self, line: str) -> str | None:
        """Take in one line, and return any news in it for the user."""
        line = line.rstrip("\n")
        self.disk_is_full |= tells_of_full_disk(line) and bool(_WRITE_FAILED.search(line))
        if line.startswith(ERROR):
            self.bad_input = self.bad_input or line.removeprefix(ERROR)
        elif line.startswith(NEWS):
            return line.removeprefix(NEWS)
        elif tick := TICK.match(line):
            self.states[tick["job"]] = tick["state"]
        elif line.startswith("Nothing to be done"):
            return UP_TO_DATE if self.is_whole_run else None
        elif making := _CONDA_STARTED.match(line):
            return f"Making the conda environment {making[1]}, which takes minutes, once."
        elif started := _STARTED.match(line):
            words = (self._repo_names.get(word, word) for word in started[2].split())
            self.running[started[1]] = " ".join(words)
        elif finished := _FINISHED.match(line):
            self.running.pop(finished[1], None)
        elif planned := _TOTAL.match(line):
            self.done, self.total = 0, int(planned[1])
        elif steps := _STEPS.match(line):
            self.done, self.total = int(steps[1]), int(steps[2])
        else:
            self._read_failure(line)
        return None

    def failure(self) -> str:
        """What failed first, and why."""
        what = f"could not {self._failed_job}" if self._failed_job else "the workflow stopped"
        return f"{what} ({printable(self._cause[:200])})" if self._cause else what

    def _read_failure(self, line: str) -> None:
        if failed := _FAILED.match(line):
            self._failed_job = self._failed_job or self.running.get(failed[1], "")
            if self._refusal and not self.bad_input:
                self.bad_input = (
                    f"Slurm refused to {self.running.get(failed[1], 'run a job')} ({self._refusal}); "
                    "check that the profile's partition has the GPU, memory and time that the job asks for"
                )
        elif refused := _SLURM_REFUSED.match(line):
            self._refusal = refused[1].rstrip("'.")
        elif (ended := _SLURM_ENDED.match(line)) and not self._failed_job:
            self._cause = f"Slurm reports {ended[1]}"
        elif unmade := _CONDA_FAILED.match(line):
            self._failed_job = f"make the conda environment {unmade[1]}"
        elif _EXCEPTION.match(line) and not self._failed_job:
            self._cause = line
