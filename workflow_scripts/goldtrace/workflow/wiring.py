"""The plan as inputs, params and commands of rules, so that the Snakefile holds wiring only."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from goldtrace.embedding.extra import require_embed_extra
from goldtrace.errors import ERROR, EXIT_BAD_INPUT, InputError
from goldtrace.io.cache import CACHE_VARIABLE
from goldtrace.report.terminal import closing_words
from goldtrace.tasks.frozen import record_use
from goldtrace.workflow.folder import (
    JOB_LOG_START,
    PLAN_KEY,
    check_job_log,
    check_run,
    claim_folder,
    load_plan,
    output_is_whole,
    save_plan,
)
from goldtrace.workflow.jobs.job import from_json
from goldtrace.workflow.kept_runs import begin_run, end_run, kept_runs, what_moved
from goldtrace.workflow.location import SOURCE_ROOT, is_checkout
from goldtrace.workflow.plan.plan import Plan, PlannedJob
from goldtrace.workflow.snakemake_internals import STATE_FOLDER, Engine

JOB = (
    f"echo '{JOB_LOG_START}' > {{log:q}}; "
    # With `exec` a job is Snakemake's own child, and so can be made to die with it.
    "GOLDTRACE_PARENT=$PPID exec {params.python:q} -P -m goldtrace.workflow.jobs "
    "{params.job} {params.spec:q} {params.files:q} {threads} "
    # What it prints goes to Snakemake as well, which is where `goldtrace run` finds its news and errors.
    "> >(tee -ai {log:q}) 2>&1"
)
"""The shell command of every rule."""

_PLAN_VARIABLE = "GOLDTRACE_PLAN"
_PARSING_THREADS = 8


class Wiring:
    """The plan, as the rules ask about it. Bare `snakemake` makes the plan here, and claims its folder."""

    def __init__(self, config: Mapping[str, Any], engine: Engine) -> None:
        self._engine, self._made_here = engine, PLAN_KEY not in config
        self._lock: IO[str] | None = None
        self._kept_before: list[Path] = []
        with one_line_errors():
            self._plan: Plan = self._make(config) if self._made_here else from_json(Plan, config[PLAN_KEY])
            answerers = [job for job in self._plan.jobs_of("answer") if job.options["environment"] == "embed"]
            for job in () if engine.uses_conda else (*self._plan.jobs_of("run_model_arm"), *answerers):
                require_embed_extra(f"arm '{job.wildcards['arm']}'")
        self.out, self.target, self.repos = str(self._plan.out), self._plan.target, list(self._plan.repos)
        os.environ[CACHE_VARIABLE] = str(self._plan.cache)
        self._python = job_python(engine, self.out)
        self._jobs = {(job.rule, frozenset(job.wildcards.items())): job for job in self._plan.jobs}

    def has(self, rule: str) -> bool:
        return bool(self._plan.jobs_of(rule))

    def pattern(self, rule: str, wildcard: str) -> str:
        """A wildcard constraint that only the rule's planned jobs meet."""
        return "|".join(map(re.escape, self._plan.values(rule, wildcard))) or "(?!)"

    def each(self, rule: str, paths: str | Sequence[str], **wildcards: str) -> list[str]:
        """`paths`, filled in for each of the rule's jobs that has these wildcards."""
        return _filled(paths, [job.wildcards for job in self._plan.jobs_of(rule, **wildcards)])

    def outputs_of(self, rules: Mapping[str, Any], table: str, repo: str) -> list[str]:
        """The output `table` of each of `rules` that has one, and a job for the repository."""
        outputs = {name: dict(rule.output.items()) for name, rule in rules.items()}
        return [path for name in rules for path in self.each(name, outputs[name].get(table, ()), repo=repo)]

    def needed(self, rule: str, name: str, paths: str | Sequence[str]) -> Callable[[Any], list[str]]:
        """An input function: `paths`, filled in for each file that the job needs under `name`."""

        def inputs(wildcards: Any) -> list[str]:
            # Snakemake also tries the rules that another one overrides.
            job = self._jobs.get((rule, frozenset(wildcards.items())))
            return _filled(paths, job.needs.get(name, ())) if job else []

        return inputs

    def option(self, rule: str, name: str) -> Callable[[Any], Any]:
        """A function from a job's wildcards to one of its options, such as `mem_mb`."""
        return lambda wildcards: self._job(rule, wildcards).options[name]

    def params(self, rule: str) -> dict[str, Any]:
        """The params that `JOB` needs. The job reruns when its spec or its version changes."""
        return {
            "job": lambda wildcards: self._job(rule, wildcards).module,
            "spec": lambda wildcards: json.dumps(self._job(rule, wildcards).spec, sort_keys=True),
            "version": lambda wildcards: self._job(rule, wildcards).version,
            "files": named_files,
            # Snakemake does not compare a param that takes `output`, so a moved Python reruns nothing.
            "python": lambda wildcards, output: self._python,
        }

    def parsing_threads(self, wildcards: Any) -> int:
        """The threads of a parsing job. One that took every core would wait for all the questions."""
        if (cores := self._engine.cores) and self.has("answer"):
            return min(_PARSING_THREADS, max(cores - 1, 1))
        return _PARSING_THREADS

    def guard(self) -> None:
        """Keep Snakemake from deleting a file that is not ours, and from trusting one that is damaged."""
        out, refusing = Path(self.out), one_line_errors()
        self._engine.guard(refusing(partial(output_is_whole, out)), refusing(partial(check_job_log, out)))

    def begin(self) -> None:
        begin_run(Path(self.out))

    def end(self) -> None:
        """Keep the run. Under bare `snakemake`, also end as `goldtrace run` does, if the report was made."""
        out, is_complete = Path(self.out), self.target == "all" and self._engine.targets() <= {"all"}
        with one_line_errors():
            end_run(out, is_complete)
        if self._made_here and is_complete:
            print(closing_words(out, what_moved(out, self._kept_before)))

    def _job(self, rule: str, wildcards: Any) -> PlannedJob:
        return self._jobs[rule, frozenset(wildcards.items())]

    def _make(self, config: Mapping[str, Any]) -> Plan:
        engine = self._engine
        # A cluster's job reads the Snakefile again, perhaps with no network, and must pin nothing anew.
        if not engine.is_main_process and (path := os.getenv(_PLAN_VARIABLE)):
            return load_plan(Path(path))

        # Imported late: with a finished plan, the Snakefile need load none of the stages.
        from goldtrace.workflow.plan.build import make_plan
        from goldtrace.workflow.plan.loading import as_written, make_config
        from goldtrace.workflow.plan.paid import require_credentials

        origin = engine.config_sources.origin
        plan = make_plan(make_config(as_written(config, engine.config_sources), origin), origin)
        check_run(plan)
        if engine.is_main_process and not engine.is_dry_run:
            require_credentials(plan)
            self._kept_before = kept_runs(plan.out)
            self._lock = claim_folder(plan.out)
            record_use(plan.test_use)
            os.environ[_PLAN_VARIABLE] = str(save_plan(plan, plan.out))
        return plan


def _filled(paths: str | Sequence[str], each: Sequence[Mapping[str, str]]) -> list[str]:
    listed = [paths] if isinstance(paths, str) else paths
    return list(dict.fromkeys(str(path).format(**values) for values in each for path in listed))


def host_python() -> list[str]:
    """This Python, made to import this very goldtrace."""
    if is_checkout():
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, (str(SOURCE_ROOT), os.getenv("PYTHONPATH"))))
    return [sys.executable]


def job_python(engine: Engine, out: str) -> list[str]:
    """The command that starts a job's Python, which imports this very goldtrace, installed there or not."""
    if not engine.uses_conda:
        return host_python()
    # A folder with goldtrace alone: the whole of site-packages would shadow the environment's libraries.
    folder = Path(out, STATE_FOLDER, "source")
    if engine.is_main_process and not engine.is_dry_run:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "goldtrace").unlink(missing_ok=True)
        (folder / "goldtrace").symlink_to(SOURCE_ROOT / "goldtrace")
    # Snakemake takes PYTHONPATH out of a conda job's environment.
    return ["env", f"PYTHONPATH={folder}", "python"]


@contextmanager
def one_line_errors() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        print(f"{ERROR}{error}", file=sys.stderr, flush=True)
        raise SystemExit(EXIT_BAD_INPUT) from None


def named_files(wildcards: object, input: Any, output: Any) -> str:
    """A job's inputs and outputs by name, as JSON. Snakemake passes these arguments by their names."""
    return json.dumps(
        [
            {name: [value] if isinstance(value, str) else list(value) for name, value in files.items()}
            for files in (input, output)
        ]
    )
