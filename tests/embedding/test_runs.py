"""Whole runs with a model: local, killed, and through a real Slurm."""

import json
import os
import re
import subprocess
import sys
import time
from collections import Counter

import psutil
import pytest

from goldtrace.io.cache import STORES
from goldtrace.io.parquet import read_rows, read_table
from support.histories import shop
from support.running import ROOT, goldtrace, jobs_run, needs_conda, python
from support.slurm import slurm_shell

# All of them, so that the one local run serves Slurm's tests too.
pytestmark = pytest.mark.slow


def config(folder, rerank=False, **dense):
    arms = {"bm25": {}, "dense": {"max_length": 96} | dense}
    if rerank:
        arms["rerank"] = {"of": ["dense"], "depth": 4}
    settings = {
        "repos": ["builtin:sample"],
        "mine": {"per_kind": 2},
        "arms": arms,
        "out": str(folder / "out"),
        "cache": str(folder / "cache"),
    }
    (folder / "config.yaml").write_text(json.dumps(settings))
    return folder / "config.yaml"


def rankings(folder, arm):
    return read_table(folder / "out" / "rankings" / f"{arm}.parquet")


def newly_embedded(done):
    return sum(map(int, re.findall(r"(\d+) newly embedded", done.stdout)))


@pytest.fixture(scope="module")
def local(bi_encoder, cross_encoder, tmp_path_factory):
    """A finished run's folder, and how many passages it embedded."""
    folder = tmp_path_factory.mktemp("local")
    done = goldtrace("run", "--config", config(folder, rerank=True), "--cores", 2)
    assert not done.stderr
    return folder, newly_embedded(done)


@pytest.fixture(scope="module")
def with_slurm(bi_encoder):
    return slurm_shell()


def test_a_run_answers_every_task_and_records_models_and_truncation(local, bi_encoder, cross_encoder):
    out = local[0] / "out"
    for arm in ("dense", "rerank"):
        assert {row["status"] for row in read_rows(out / "outcomes" / f"{arm}.parquet")} == {"ok"}
    models = json.loads((out / "provenance.json").read_text())["models"]
    assert (models["dense"]["revision"], models["rerank"]["revision"]) == (
        bi_encoder.revision,
        cross_encoder.revision,
    )
    assert "dense: chunks truncated" in (out / "report.html").read_text()


def test_a_killed_shard_resumes_to_the_same_rankings_and_new_pooling_embeds_nothing(local, tmp_path):
    arguments = ["run", "--config", config(tmp_path, shards=1, batch_size=2), "--cores", "1"]
    cache = tmp_path / "cache"
    run = psutil.Popen([sys.executable, "-m", "goldtrace", *arguments], stderr=subprocess.PIPE, text=True)
    while len(list(cache.glob("vectors/*/*.parquet"))) < 3:
        assert run.poll() is None
        time.sleep(0.01)
    next(
        job for job in run.children(True) if job.cmdline()[3:5] == ["goldtrace.workflow.jobs", "embed"]
    ).kill()
    assert "could not embed shard 1" in run.communicate()[1]
    kept = sum(read_table(path).num_rows for path in cache.glob("vectors/*/*.parquet"))

    assert 0 < newly_embedded(goldtrace(*arguments)) == local[1] - kept
    assert rankings(tmp_path, "dense") == rankings(local[0], "dense")

    goldtrace("run", "--config", config(tmp_path, shards=1, batch_size=2, pooling="mean"))
    assert {job for job in jobs_run(tmp_path / "out") if job.startswith(("run", "embed", "convert"))} == {
        "run dense on sample"
    }


def test_an_agent_that_searches_with_dense_is_shown_its_best_files(bi_encoder, tmp_path):
    arms = {"dense": {"dtype": "float32", "shards": 1}, "search_agent": {"search": "dense", "rows": 3}}
    (tmp_path / "c.yaml").write_text(json.dumps({"arms": arms, "mine": {"kinds": ["commit2code"]}}))
    goldtrace("run", shop(tmp_path / "shop", 2).folder, "--config", "c.yaml", "--out", "out", cwd=tmp_path)

    firsts = [step for step in read_rows(tmp_path / "out/steps/search_agent.parquet") if step["step"] == 1]
    shown = [(step["task_id"], ref["path"]) for step in firsts for ref in step["refs"]]
    best = [
        (row["task_id"], row["path"]) for row in rankings(tmp_path, "dense").to_pylist() if row["rank"] <= 3
    ]
    assert len(shown) == 6
    assert shown == best


def test_a_missing_gpu_is_one_line_from_the_job_that_wanted_it(bi_encoder, tmp_path):
    done = goldtrace(
        "run", "--config", config(tmp_path, device="cuda", shards=1), status=2, CUDA_VISIBLE_DEVICES=""
    )
    (line,) = done.stderr.splitlines()
    assert "device is cuda, but PyTorch" in line
    assert any(job.startswith("embed shard 1") for job in jobs_run(tmp_path / "out"))


@needs_conda
def test_three_nodes_under_conda_give_the_local_rankings_though_one_is_lost(
    local, with_slurm, tmp_path, monkeypatch
):
    file, out = config(tmp_path, rerank=True, shards=3, batch_size=1), tmp_path / "out"
    # Jobs inherit this cache, and must prefer the config's.
    monkeypatch.setenv("GOLDTRACE_CACHE", str(tmp_path / "inherited"))
    environments = os.getenv("SNAKEMAKE_CONDA_PREFIX") or str(tmp_path / "conda")
    monkeypatch.setenv("SNAKEMAKE_CONDA_PREFIX", environments)
    # Compiling just the modules that jobs import, once, is quicker than pip's compiling them all.
    monkeypatch.setenv("PIP_COMPILE", "0")
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    # Not even this cluster's login node has a network.
    options = ("--sdm", "conda", "--conda-create-envs-only", "--config", f"out={tmp_path / 'unused'}")
    made = python("-m", "snakemake", "-c1", "--configfile", file, *options, cwd=ROOT)
    assert made.returncode == 0, made.stderr

    script = """
        "$0" -P tests/support/node_loss.py "$2/cache" \
            "$0" -m goldtrace run --config "$1" --profile slurm --sdm conda &&
            sacct --duplicates -XPno jobid,state,nodelist,alloccpus,timelimit > "$2/accounts"
    """
    done = with_slurm(script, file, tmp_path)

    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    for arm in ("dense", "rerank"):
        assert rankings(tmp_path, arm) == rankings(local[0], arm)

    log = (out / "logs" / "run.log").read_text()
    rules = dict(re.findall(r"submitted with SLURM jobid (\d+) .*/rule_(\w+)/", log))
    assert sorted(rules.values()) == ["convert"] * 2 + ["embed"] * 3 + ["run_model_arm"] * 2
    accounts = [line.split("|") for line in (tmp_path / "accounts").read_text().split()]
    attempts = [account for account in accounts if rules[account[0]] == "embed"]
    assert {(cpus, limit) for *_, cpus, limit in attempts} == {("4", "04:00:00")}
    assert {node for _, _, node, *_ in attempts} == {"node1", "node2", "node3"}
    lost = json.loads(done.stdout.splitlines()[-1])
    assert Counter((state, node == lost["node"]) for _, state, node, *_ in attempts) == {
        ("NODE_FAIL", True): 1,
        ("COMPLETED", False): 3,
    }

    (job_log,) = out.glob("logs/jobs/embed/*/*/1.log")
    total, anew = map(int, re.search(r"has (\d+) vectors \((\d+) newly", job_log.read_text()).groups())
    assert 0 < anew == total - lost["stored"] < total
    assert lost["python"].startswith(os.path.realpath(environments))
    assert not [kind for kind in STORES if (tmp_path / "inherited" / kind).exists()]


def test_on_slurm_a_missing_gpu_is_one_line_too(with_slurm, tmp_path):
    for name in ("refused", "started"):
        (tmp_path / name).mkdir()
    # Slurm has no GPU to grant, so it refuses `cuda`; `mps` asks for none, so that job starts and fails.
    configs = (
        config(tmp_path / "refused", device="cuda"),
        config(tmp_path / "started", device="mps", shards=1),
    )
    done = with_slurm(
        'for c; do "$0" -m goldtrace run --config "$c" --profile slurm; echo "$?"; done', *configs
    )

    refused, started = done.stderr.splitlines()
    assert "Slurm refused to embed shard" in refused
    assert "device is mps, but PyTorch" in started
    assert re.findall(r"^\d$", done.stdout, re.MULTILINE) == ["2", "2"]


def test_bare_snakemake_submits_too_and_stops_when_its_job_is_cancelled(with_slurm, tmp_path):
    script = """
        timeout 300 "$0" -m snakemake --profile profiles/slurm --configfile "$1" &
        until [ -n "$(squeue --noheader)" ] || ! kill -0 $!; do sleep 0.1; done
        scancel 1
        wait $!
    """
    done = with_slurm(script, config(tmp_path))
    assert done.returncode == 1
    assert "SLURM status is: 'CANCELLED'" in done.stderr
