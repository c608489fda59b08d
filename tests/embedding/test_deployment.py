"""Getting jobs to where they run. None of this needs a model or a cluster."""

import pytest

from goldtrace.cli.scheduler import profile_options
from goldtrace.errors import InputError
from goldtrace.workflow import wiring
from support.running import ROOT


def test_the_embed_extra_is_asked_for_only_by_a_model_outside_conda(monkeypatch):
    monkeypatch.setattr(wiring, "find_spec", lambda name: None)
    wiring.require_embed_extra(False, [])
    wiring.require_embed_extra(True, ["dense"])
    with pytest.raises(InputError, match="arm 'dense' needs the embed extra"):
        wiring.require_embed_extra(False, ["dense"])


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
