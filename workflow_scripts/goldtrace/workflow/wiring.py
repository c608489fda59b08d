"""What the Snakefile and the rules need, so that they hold wiring only."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from goldtrace.errors import EXIT_BAD_INPUT, InputError
from goldtrace.report.terminal import closing_words
from goldtrace.tasks.frozen import record_use
from goldtrace.workflow.deployment import require_embed_extra
from goldtrace.workflow.folder import check_run, claim_folder, output_is_whole, write_plan
from goldtrace.workflow.jobs.signals import ERROR
from goldtrace.workflow.plan.agent_wiring import AgentPlan
from goldtrace.workflow.plan.embed_wiring import EmbedPlan
from goldtrace.workflow.plan.question_wiring import QuestionPlan
from goldtrace.workflow.plan.shard_wiring import ShardPlan

PLAN_KEY = "goldtrace_plan"
"""A config with this key is a finished plan, which is how `goldtrace run` calls the Snakefile."""

_PLAN_VARIABLE = "GOLDTRACE_PLAN"
_PARSING_THREADS = 8


class Plan:
    """The plan of one run. Under bare `snakemake` it is made here, and the output folder is claimed."""

    def __init__(self, config: Mapping[str, Any], workflow: Any) -> None:
        self._lock: IO[str] | None = None
        self._made_here = PLAN_KEY not in config
        with one_line_errors():
            self._specs = self._make(config, workflow) if self._made_here else config[PLAN_KEY]
            self.embed = EmbedPlan(self._specs)
            self.agents = AgentPlan(self._specs)
            self.shards = ShardPlan(self._specs)
            self.questions = QuestionPlan(self._specs)
            require_embed_extra(workflow, self.embed.arms)
        self.out: str = self._specs["out"]
        self.arms: list[str] = self._specs["arms"]
        self.arms_run: list[str] = list(self._specs["run_arm"])
        self.repos: list[str] = list(self._specs["repos"])
        self.models: list[str] = list(self._specs["fit"])
        self.trains_only: bool = self._specs.get("trains_only", False)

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

    def parsing_threads(self, cores: int | None) -> int:
        """A job that claimed every core would wait for all the questions, and then leave cores idle."""
        if cores and self.questions.corpora:  # a cluster's profile need not give a number of cores
            return min(_PARSING_THREADS, max(cores - 1, 1))
        return _PARSING_THREADS

    def repos_with(self, job: str) -> list[str]:
        return [repo for repo in self.repos if job in self._specs["repos"][repo]]

    def donor_of(self, repo: str) -> str:
        return str(self._specs["repos"][repo]["pair"]["donor_folder"])

    def fused_by(self, arm: str) -> list[str]:
        return list(self._specs["run_arm"][arm]["settings"].get("of", []))

    def reads_history(self, arm: str) -> bool:
        return bool(self._specs["run_arm"][arm]["history"])

    def checks_dev_files(self, arm: str) -> bool:
        return bool(self._specs["run_arm"][arm].get("checks_dev_files"))

    def guard(self, workflow: Any) -> None:
        """Check each job's outputs as it enters the DAG, since Snakemake deletes them before it runs.

        Snakemake also takes any output that exists for fresh, even if it is cut short or the record of
        its params is lost. Such a job is forced.
        """

        def checker(rule: Any) -> Callable[[Any], list[str]]:
            def no_input(wildcards: Any) -> list[str]:
                for output in rule.output:
                    file = output.apply_wildcards(dict(wildcards.items()))
                    with one_line_errors():
                        is_whole = output_is_whole(Path(self.out), str(file), bool(output.is_directory))
                    if Path(file).exists() and not (is_whole and workflow.persistence.metadata(file)):
                        workflow.dag.forcefiles.add(file)
                return []

            return no_input

        for rule in workflow.rules if workflow.is_main_process else ():
            if rule.output:
                rule.set_input(checker(rule))

    def say_goodbye(self, targets: Iterable[str]) -> None:
        """Under bare `snakemake`, end as `goldtrace run` does, unless the report was not asked for."""
        if self._made_here and set(targets) <= {"all"}:
            print(closing_words(Path(self.out)))

    def _make(self, config: Mapping[str, Any], workflow: Any) -> dict[str, Any]:
        # A cluster's job reads the Snakefile again, perhaps with no network, and must pin nothing anew.
        if not workflow.is_main_process and (path := os.getenv(_PLAN_VARIABLE)):
            return dict(json.loads(Path(path).read_bytes())[PLAN_KEY])

        # Imported late: with a finished plan, the Snakefile need load none of the stages.
        from goldtrace.workflow.plan.build import make_plan
        from goldtrace.workflow.plan.loading import as_written, make_config
        from goldtrace.workflow.plan.paid import require_credentials

        origin = origin_of(workflow)
        specs = make_plan(make_config(as_written(config, workflow.config_settings), origin), origin)
        check_run(specs)
        if workflow.is_main_process and not workflow.output_settings.dryrun:
            require_credentials(specs)
            self._lock = claim_folder(Path(specs["out"]))
            record_use(specs)
            os.environ[_PLAN_VARIABLE] = str(save_plan(specs, Path(specs["out"])))
        return specs


def save_plan(plan: Mapping[str, Any], out: Path) -> Path:
    """As a config file for Snakemake."""
    return write_plan(out, json.dumps({PLAN_KEY: plan}, indent=1))


def origin_of(workflow: Any) -> str:
    """What to call the config in an error."""
    return ", ".join(map(str, workflow.config_settings.configfiles)) or "--config"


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
