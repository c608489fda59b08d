"""Where each rule's jobs run, and with which software."""

import json
import os
import sys
from collections.abc import Collection, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from goldtrace.errors import InputError
from goldtrace.workflow.location import SOURCE_ROOT, is_checkout, workflow_root

_EMBED_MODULES = ("sentence_transformers", "onnx", "onnxruntime")
_DEFAULT_JOBS_A_SECOND = 100


def uses_conda(workflow: Any) -> bool:
    return any(method.name == "CONDA" for method in workflow.deployment_settings.deployment_method)


def place_rules(workflow: Any, with_model: Collection[str], sharded: Collection[str]) -> None:
    """A cluster gets the rules that load a model and those of large repositories; the rest are too light."""
    for rule in workflow.rules:
        if rule.name not in (*with_model, *sharded):
            workflow.localrules(rule.name)
        if rule.shellcmd and uses_conda(workflow):
            fixed = _environment(has_model=rule.name in with_model)
            rule.conda_env = _agent_environment if rule.name == "run_agent" else fixed


def _environment(has_model: bool) -> str:
    return str(workflow_root() / "envs" / ("embed.yaml" if has_model else "base.yaml"))


def _agent_environment(wildcards: object, params: Any) -> str:
    """An agent runs its retrievers in its own job. Snakemake passes these arguments by their names."""
    retrievers = json.loads(params.spec)["retrievers"].values()
    return _environment(has_model=any("model_inputs" in spec for spec in retrievers))


def lift_rate_limit(workflow: Any) -> None:
    """Snakemake's limit on jobs a second cannot be turned off by an option, and local jobs never reach it.

    With it, each finished job leaves a timer that wakes the scheduler every second for the rest of the
    run, which takes a whole core after a few hundred jobs.
    """
    limiter = getattr(workflow.scheduler, "job_rate_limiter", None)
    if limiter and workflow.local_exec and limiter.max_jobs / limiter.timespan >= _DEFAULT_JOBS_A_SECOND:
        workflow.scheduler.job_rate_limiter = None


def host_python() -> list[str]:
    """This Python, made to import this very goldtrace."""
    if is_checkout():
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, (str(SOURCE_ROOT), os.getenv("PYTHONPATH"))))
    return [sys.executable]


def job_python(workflow: Any, out: str) -> list[str]:
    """The command that starts a job's Python, which imports this very goldtrace, installed there or not."""
    if not uses_conda(workflow):
        return host_python()
    # A folder with goldtrace alone: the whole of site-packages would shadow the environment's libraries.
    folder = Path(out, ".snakemake", "source")
    if workflow.is_main_process and not workflow.output_settings.dryrun:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "goldtrace").unlink(missing_ok=True)
        (folder / "goldtrace").symlink_to(SOURCE_ROOT / "goldtrace")
    # Snakemake takes PYTHONPATH out of a conda job's environment.
    return ["env", f"PYTHONPATH={folder}", "python"]


def require_embed_extra(workflow: Any, arms: Sequence[str]) -> None:
    if arms and not uses_conda(workflow) and not all(map(find_spec, _EMBED_MODULES)):
        raise InputError(
            f"arm '{arms[0]}' needs the embed extra; in goldtrace's folder, run `make embed` "
            "or `pip install '.[embed]'`"
        )
