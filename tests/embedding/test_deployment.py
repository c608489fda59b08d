"""Getting jobs to where they run. None of this needs a model or a cluster."""

import pytest

from goldtrace.cli.main import main
from goldtrace.cli.scheduler import profile_options
from goldtrace.errors import InputError
from support.running import ROOT


def test_a_model_asks_for_the_embed_extra(monkeypatch, capsys):
    monkeypatch.setattr("goldtrace.embedding.extra.find_spec", lambda name: None)
    assert main(["ask", "Why?", "--corpus", "api", "--models"]) == 2
    assert "--models needs the embed extra" in capsys.readouterr().err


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
