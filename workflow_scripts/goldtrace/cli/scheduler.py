"""Run Snakemake on a plan, with the chosen profile and conda options. Its log goes to a file."""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import platformdirs
import psutil

from goldtrace.cli.progress import Progress
from goldtrace.errors import ERROR, InputError
from goldtrace.io import startup
from goldtrace.io.cache import default_cache
from goldtrace.io.disk import DiskFull, writing_to
from goldtrace.io.orphans import die_with
from goldtrace.tasks.frozen import record_use
from goldtrace.workflow.folder import check_run, claim_folder, run_log, save_plan, warn_of_damage
from goldtrace.workflow.jobs.run_paid_agent import PaidAgentSpec
from goldtrace.workflow.location import workflow_root
from goldtrace.workflow.plan.forecast import forecast
from goldtrace.workflow.plan.loading import read_config
from goldtrace.workflow.plan.paid import paid_arms, requests_file, require_credentials
from goldtrace.workflow.plan.plan import Plan
from goldtrace.workflow.preflight import Preflight
from goldtrace.workflow.snakemake_internals import STATE_FOLDER, UP_TO_DATE, LogParser

_OWN_EXECUTORS = ("local", "dryrun", "touch")


def conda_options() -> list[str]:
    if not shutil.which("conda"):
        raise InputError("--sdm conda needs conda on PATH; install it, as Miniforge does, or leave that out")
    # Left to itself, Snakemake would make the environments again in every output folder.
    folder = Path(os.getenv("SNAKEMAKE_CONDA_PREFIX") or Path(default_cache(), "conda"))
    return ["--software-deployment-method", "conda", "--conda-prefix", str(folder.expanduser().absolute())]


def profile_options(name: str | None, cores: int) -> list[str]:
    if not name:
        return ["--cores", str(cores)]
    folder = _find(name)
    settings = {
        key: value for path in sorted(folder.glob("config*.yaml")) for key, value in read_config(path).items()
    }
    executor = str(settings.get("executor", "local"))
    if executor in _OWN_EXECUTORS:
        return ["--profile", str(folder), "--cores", str(cores)]
    if not find_spec(f"snakemake_executor_plugin_{executor.replace('-', '_').replace('.', '_')}"):
        raise InputError(
            f"profile '{name}' needs a plugin; run `pip install snakemake-executor-plugin-{executor}`"
        )
    if executor == "slurm" and not shutil.which("sbatch"):
        raise InputError(f"profile '{name}' needs Slurm, but there is no sbatch; run this on a login node")
    # `--cores` would hold the whole cluster to the size of this machine.
    return ["--profile", str(folder), "--local-cores", str(cores)]


def _find(name: str) -> Path:
    """A profile's folder: the one named, one of goldtrace's, or one where Snakemake keeps the user's."""
    homes = (
        workflow_root() / "profiles",
        platformdirs.user_config_path("snakemake"),
        platformdirs.site_config_path("snakemake"),
    )
    for folder in (Path(name), *(home / name for home in homes)):
        if any(folder.glob("*.yaml")):
            return folder.resolve()
    raise InputError(f"unknown profile '{name}'; give the folder that holds its config.yaml")


class Scheduler:
    """Snakemake, as the options --cores, --profile and --sdm set it up."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        # SIGTERM stops a run as Ctrl-C does. Handling SIGINT here also keeps children from inheriting a
        # background shell's order to ignore it.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.default_int_handler)
        usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        root = workflow_root()
        self._command = [
            *(sys.executable, "-P", startup.__file__, "snakemake", "--nocolor"),
            *(
                "--snakefile",
                str(root / "Snakefile"),
                "--workflow-profile",
                str(root / "profiles" / "default"),
            ),
            *profile_options(arguments.profile, arguments.cores or usable or 1),
            *(conda_options() if arguments.sdm == "conda" else ()),
        ]

    def run(self, plan: Plan, check: Preflight | None = None) -> int:
        """Run the plan. With `check`, an arm that answers nothing is refused first."""
        check_run(plan)
        require_credentials(plan)
        out = plan.out
        log_path, parsed = out / "logs" / "run.log", LogParser(_names(plan))
        with writing_to(out), claim_folder(out) as lock, Progress(parsed) as progress:
            doubted = check.on_the_sample(progress) if check else []
            command = self._command_for(plan, out, out)

            def make(*targets: str) -> bool:
                parsed.is_whole_run = not targets
                with run_log(out) as log:
                    # Snakemake inherits the lock, so the folder stays claimed until it too has gone.
                    return _follow([*command, *targets], [log.write, progress.read], inherit=[lock.fileno()])

            if succeeded := not doubted or make("--", *map(requests_file, plan.repos)):
                if check:
                    check.on_the_tasks(doubted, progress)
                record_use(plan.test_use)
                succeeded = make()
        if parsed.bad_input:
            raise InputError(parsed.bad_input)
        if not succeeded and parsed.disk_is_full:
            raise DiskFull(out)
        if not succeeded:
            print(f"{ERROR}{parsed.failure()}; the log is {log_path}", file=sys.stderr)
        return 0 if succeeded else 1

    def dry_run(self, plan: Plan) -> int:
        out = plan.out
        check_run(plan)
        warn_of_damage(out)
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            # Snakemake makes its own folder even in a dry run.
            command = self._command_for(plan, out if (out / STATE_FOLDER).is_dir() else scratch, scratch)
            if (lines := _quietly([*command, "--dry-run"])) is None:
                return 1
            parsed = LogParser(_names(plan))
            for line in lines:
                parsed.read(line)
            jobs = [f"  {job}" for job in parsed.running.values()]
            print("\n".join([f"{len(jobs)} jobs would run:", *jobs]) if jobs else UP_TO_DATE, flush=True)
            if not (paid := paid_arms(plan).values()):
                return 0
            # Runs cannot be counted without their tasks.
            is_on_code = any(isinstance(spec, PaidAgentSpec) for spec in paid)
            if is_on_code and any(job.split()[0] == "validate" for job in jobs):
                out, command = scratch, self._command_for(replace(plan, out=scratch), scratch, scratch)
                if _quietly([*command, "--", *map(requests_file, plan.repos)]) is None:
                    return 1
            print("\n".join(forecast(plan, out)))
        return 0

    def _command_for(self, plan: Plan, folder: Path, config_folder: Path) -> list[str]:
        config = save_plan(plan, config_folder)
        return [*self._command, "--configfile", str(config), "--directory", str(folder)]


def _names(plan: Plan) -> dict[str, str]:
    return {folder: repo.name for folder, repo in plan.repos.items()}


def _quietly(command: list[str]) -> list[str] | None:
    """The lines that `command` prints. If it fails, they are shown and None is returned."""
    lines = list[str]()
    if _follow(command, [lines.append]):
        return lines
    if error := next((line for line in lines if line.startswith(ERROR)), None):
        raise InputError(error.removeprefix(ERROR))
    print("".join(lines), file=sys.stderr)
    return None


def _follow(
    command: list[str], readers: Sequence[Callable[[str], object]], inherit: Sequence[int] = ()
) -> bool:
    """Run `command`, giving each line that it prints to each of `readers`. True if it succeeds."""
    with subprocess.Popen(
        command,
        env=os.environ | {"PYTHONUTF8": "1", "PYTHONUNBUFFERED": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        pass_fds=inherit,
        preexec_fn=partial(die_with, os.getpid()),
    ) as process:
        try:
            for line in process.stdout or ():
                for read in readers:
                    read(line)
        except BaseException:
            _interrupt(process.pid)
            process.communicate()
            raise
    return process.returncode == 0


def _interrupt(pid: int) -> None:
    """Interrupt Snakemake and its jobs. Ctrl-C reaches them all, but a signal to this process does not."""
    with suppress(psutil.NoSuchProcess):
        scheduler = psutil.Process(pid)
        for process in [scheduler, *scheduler.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(signal.SIGINT)
