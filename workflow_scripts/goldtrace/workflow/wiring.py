"""What the Snakefile and the rules need, so that they hold wiring only."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any

from goldtrace.errors import ERROR, EXIT_BAD_INPUT, InputError
from goldtrace.report.terminal import closing_words
from goldtrace.tasks.frozen import record_use
from goldtrace.workflow.folder import (
    JOB_LOG_START,
    check_job_log,
    check_run,
    claim_folder,
    output_is_whole,
    write_plan,
)
from goldtrace.workflow.location import SOURCE_ROOT, is_checkout
from goldtrace.workflow.plan.agent_wiring import AgentPlan
from goldtrace.workflow.plan.embed_wiring import EmbedPlan
from goldtrace.workflow.plan.question_wiring import QuestionPlan
from goldtrace.workflow.plan.shard_wiring import ShardPlan
from goldtrace.workflow.snakemake_internals import STATE_FOLDER, Engine

PLAN_KEY = "goldtrace_plan"
"""A config with this key is a finished plan, which is how `goldtrace run` calls the Snakefile."""

JOB = (
    f"echo '{JOB_LOG_START}' > {{log:q}}; "
    # With `exec` a job is Snakemake's own child, and so can be made to die with it.
    "GOLDTRACE_PARENT=$PPID exec {params.python:q} -P -m goldtrace.workflow.jobs "
    "{params.job} {params.spec:q} {params.files:q} {threads} "
    # What it prints goes to Snakemake as well, which is where `goldtrace run` finds its news and errors.
    "> >(tee -ai {log:q}) 2>&1"
)
"""The shell command of every rule."""

_EMBED_MODULES = ("sentence_transformers", "onnx", "onnxruntime")
_PLAN_VARIABLE = "GOLDTRACE_PLAN"
_PARSING_THREADS = 8


class Plan:
    """The plan of one run. Under bare `snakemake` it is made here, and the output folder is claimed."""

    def __init__(self, config: Mapping[str, Any], engine: Engine) -> None:
        self._engine = engine
        self._lock: IO[str] | None = None
        self._made_here = PLAN_KEY not in config
        with one_line_errors():
            self._specs = self._make(config) if self._made_here else config[PLAN_KEY]
            self.embed = EmbedPlan(self._specs)
            self.agents = AgentPlan(self._specs)
            self.shards = ShardPlan(self._specs)
            self.questions = QuestionPlan(self._specs)
            require_embed_extra(engine.uses_conda, self.embed.arms)
        self.out: str = self._specs["out"]
        self.arms: list[str] = self._specs["arms"]
        self.arms_run: list[str] = list(self._specs["run_arm"])
        self.repos: list[str] = list(self._specs["repos"])
        self.models: list[str] = list(self._specs["fit"])
        self.trains_only: bool = self._specs.get("trains_only", False)
        self._python = job_python(engine, self.out)

    def params(self, job: str, spec: Any = None) -> dict[str, Any]:
        """The params that `JOB` needs. A job reruns when `spec` changes."""
        # Snakemake does not compare a param whose function takes `output`, so a moved Python reruns nothing.
        untracked = {"files": named_files, "python": lambda wildcards, output: self._python}
        return {"job": job, "spec": spec or self.spec_of(job), **untracked}

    def spec_of(self, job: str) -> Callable[[Any], str]:
        """The params function of a rule: from wildcards to that job's spec, as JSON."""

        def spec(wildcards: Any) -> str:
            repo, arm = wildcards.get("repo"), wildcards.get("arm")
            found = self._specs["repos"][repo][job] if repo else self._specs[job]
            if arm:
                found = found | (self._specs[job][arm] if job == "run_arm" else {"arm": arm})
            if model := wildcards.get("model") if job == "fit" else None:
                found = found[model]
            return json.dumps(found, sort_keys=True)

        return spec

    def parsing_threads(self, wildcards: Any) -> int:
        """A job that claimed every core would wait for all the questions, and then leave cores idle."""
        if (cores := self._engine.cores) and self.questions.corpora:
            return min(_PARSING_THREADS, max(cores - 1, 1))
        return _PARSING_THREADS

    def outputs_of(self, rules: Mapping[str, Any], table: str, repo: str) -> list[str]:
        """The output `table` of each of `rules` that has one, and a job for the repository."""
        outputs = (dict(rules[name].output.items()) for name in rules if name in self._specs["repos"][repo])
        return [output[table].format(repo=repo) for output in outputs if table in output]

    def donor_of(self, repo: str) -> str:
        return str(self._specs["repos"][repo]["pair"]["donor_folder"])

    def fused_by(self, arm: str) -> list[str]:
        return list(self._specs["run_arm"][arm]["settings"].get("of", []))

    def reads_history(self, arm: str) -> bool:
        return bool(self._specs["run_arm"][arm]["history"])

    def checks_dev_files(self, arm: str) -> bool:
        return bool(self._specs["run_arm"][arm].get("checks_dev_files"))

    def guard(self) -> None:
        """Keep Snakemake from deleting a file that is not ours, and from trusting one that is damaged."""
        out, refusing = Path(self.out), one_line_errors()
        self._engine.guard(refusing(partial(output_is_whole, out)), refusing(partial(check_job_log, out)))

    def say_goodbye(self) -> None:
        """Under bare `snakemake`, end as `goldtrace run` does, unless the report was not asked for."""
        if self._made_here and self._engine.targets() <= {"all"}:
            print(closing_words(Path(self.out)))

    def _make(self, config: Mapping[str, Any]) -> dict[str, Any]:
        engine = self._engine
        # A cluster's job reads the Snakefile again, perhaps with no network, and must pin nothing anew.
        if not engine.is_main_process and (path := os.getenv(_PLAN_VARIABLE)):
            return dict(json.loads(Path(path).read_bytes())[PLAN_KEY])

        # Imported late: with a finished plan, the Snakefile need load none of the stages.
        from goldtrace.workflow.plan.build import make_plan
        from goldtrace.workflow.plan.loading import as_written, make_config
        from goldtrace.workflow.plan.paid import require_credentials

        origin = engine.config_sources.origin
        specs = make_plan(make_config(as_written(config, engine.config_sources), origin), origin)
        check_run(specs)
        if engine.is_main_process and not engine.is_dry_run:
            require_credentials(specs)
            self._lock = claim_folder(Path(specs["out"]))
            record_use(specs)
            os.environ[_PLAN_VARIABLE] = str(save_plan(specs, Path(specs["out"])))
        return specs


def save_plan(plan: Mapping[str, Any], out: Path) -> Path:
    """As a config file for Snakemake."""
    return write_plan(out, json.dumps({PLAN_KEY: plan}, indent=1))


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


def require_embed_extra(uses_conda: bool, arms: list[str]) -> None:
    if arms and not uses_conda and not all(map(find_spec, _EMBED_MODULES)):
        raise InputError(
            f"arm '{arms[0]}' needs the embed extra; in goldtrace's folder, run `make embed` "
            "or `pip install '.[embed]'`"
        )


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
