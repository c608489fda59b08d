"""`--sdm conda`, with a real conda and envs/base.yaml. Making the environment needs the network."""

import json
import re
from pathlib import Path

import pytest

from goldtrace.cli.main import main
from support.histories import shop
from support.running import ROOT, copy_checkout, goldtrace, jobs_run, needs_conda, python, tables

WITNESS = """
import json, pathlib, shutil, sys
import numpy

def rank(snapshot, request):
    used = [sys.executable, numpy.__file__, shutil.which("git")]
    pathlib.Path(__file__).with_name("used.json").write_text(json.dumps(used))
    return sorted(snapshot.paths)
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shop(tmp_path / "shop", 3)
    (tmp_path / "witness.py").write_text(WITNESS)
    arms = {"bm25": {}, "learned": {}, "witness": {"python": "witness.py:rank"}}
    (tmp_path / "c.yaml").write_text(json.dumps({"repos": ["shop"], "arms": arms}))
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.slow
@needs_conda
def test_every_job_runs_in_the_environment_and_gives_the_tables_of_a_plain_run(folder, monkeypatch):
    monkeypatch.delenv("SNAKEMAKE_CONDA_PREFIX", raising=False)
    monkeypatch.setenv("GOLDTRACE_CACHE", str(folder / "cache"))
    environments, out = folder / "cache" / "conda", folder / "it's here"

    def came_from_conda():
        used = json.loads((folder / "used.json").read_text())
        (folder / "used.json").unlink()
        return {Path(path).is_relative_to(environments) for path in used}

    goldtrace("run", "--config", "c.yaml", "--out", "plain")
    assert came_from_conda() == {False}

    done = goldtrace("run", "--config", "c.yaml", "--out", out, "--sdm", "conda")
    assert "Making the conda environment base.yaml" in done.stdout
    assert came_from_conda() == {True}
    log = (out / "logs" / "run.log").read_text("utf-8")
    assert len(re.findall("^Activating conda environment", log, re.MULTILINE)) == len(jobs_run(out)) > 10
    assert tables(out) == tables(folder / "plain")

    # Bare Snakemake finds the same environment, and so remakes only what is missing.
    (rankings,) = out.glob("work/repos/*/arms/witness/rankings.parquet")
    rankings.unlink()
    options = ("--cores", 1, "--sdm", "conda", "--conda-prefix", environments, "--config", f"out={out}")
    bare = python("-m", "snakemake", "-s", ROOT / "Snakefile", "--configfile", "c.yaml", *options)
    assert bare.returncode == 0, bare.stderr
    assert "Creating conda environment" not in bare.stderr and "run bm25" not in bare.stderr
    assert came_from_conda() == {True}
    assert tables(out) == tables(folder / "plain")


@pytest.mark.slow
@needs_conda
def test_an_environment_that_cannot_be_made_is_one_line(folder):
    checkout = copy_checkout(folder / "checkout")
    (checkout / "envs" / "base.yaml").write_text("channels: [conda-forge]\ndependencies: [\n")
    done = goldtrace("run", "--config", "c.yaml", "--sdm", "conda", checkout=checkout, status=1)
    (line,) = done.stderr.splitlines()
    assert "could not make the conda environment base.yaml; the log is" in line


def test_a_missing_conda_is_one_line_before_any_work(folder, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(folder))
    assert main(["run", "--config", "c.yaml", "--sdm", "conda"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "needs conda on PATH" in line
    assert not (folder / "results").exists()
