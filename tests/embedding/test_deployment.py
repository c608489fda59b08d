"""Getting jobs to where they run. None of this needs a model or a cluster."""

import json
from types import SimpleNamespace

import pytest

from goldtrace.cli.progress import Progress
from goldtrace.cli.scheduler import profile_options
from goldtrace.errors import InputError
from goldtrace.workflow import deployment
from goldtrace.workflow.wiring import PLAN_KEY, Plan
from support.running import ROOT


def workflow(is_main_process=True, conda=False):
    return SimpleNamespace(
        is_main_process=is_main_process,
        config_settings=SimpleNamespace(configfiles=[], config_args=[]),
        output_settings=SimpleNamespace(dryrun=False),
        deployment_settings=SimpleNamespace(deployment_method=[SimpleNamespace(name="CONDA")] * conda),
    )


def test_a_clusters_job_reuses_the_plan_that_bare_snakemake_made(tmp_path, monkeypatch):
    for variable in ("GOLDTRACE_PLAN", "PYTHONPATH"):
        monkeypatch.setenv(variable, "")
    main = Plan({"repos": ["builtin:sample"], "arms": ["bm25"], "out": str(tmp_path)}, workflow())
    job = Plan({"repos": ["out/of-reach"]}, workflow(is_main_process=False))
    assert (
        job.repos
        == main.repos
        == list(json.loads((tmp_path / "logs/plan.json").read_text())[PLAN_KEY]["repos"])
    )


def test_the_embed_extra_is_asked_for_only_by_a_model_outside_conda(monkeypatch):
    monkeypatch.setattr(deployment, "find_spec", lambda name: None)
    deployment.require_embed_extra(workflow(), [])
    deployment.require_embed_extra(workflow(conda=True), ["dense"])
    with pytest.raises(InputError, match="arm 'dense' needs the embed extra"):
        deployment.require_embed_extra(workflow(), ["dense"])


def test_cores_limit_a_local_profile_but_only_the_local_jobs_of_a_cluster(monkeypatch, tmp_path):
    assert profile_options(str(ROOT / "profiles" / "default"), 3)[-2:] == ["--cores", "3"]
    monkeypatch.setattr("goldtrace.cli.scheduler.find_spec", lambda name: None)
    with pytest.raises(InputError, match="pip install snakemake-executor-plugin-slurm"):
        profile_options("slurm", 3)
    monkeypatch.setattr("goldtrace.cli.scheduler.find_spec", lambda name: True)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="there is no sbatch"):
        profile_options("slurm", 3)
    (tmp_path / "sbatch").touch(0o700)
    assert profile_options("slurm", 3) == [
        "--profile",
        str(ROOT / "profiles" / "slurm"),
        "--local-cores",
        "3",
    ]


def test_a_job_that_slurm_ends_is_named_with_the_reason():
    progress = Progress({"shop-1a2b3c": "shop"})
    for line in (
        "Job 6: embed shard 1 with mini for shop-1a2b3c",
        "Error in rule embed:",
        "    message: SLURM-job '12' failed, SLURM status is: 'TIMEOUT'. Reason: TimeLimit.",
        "    jobid: 6",
    ):
        progress.read(line)
    assert progress.failure() == "could not embed shard 1 with mini for shop (Slurm reports TIMEOUT)"
