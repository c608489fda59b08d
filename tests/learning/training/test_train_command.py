import json

import pandas as pd
import pytest

from goldtrace.learning.model import read_model, shipped_file
from goldtrace.workflow.plan import training
from goldtrace.workflow.plan.build import make_plan
from goldtrace.workflow.plan.loading import make_config
from support.histories import shop
from support.plans import provenance_of
from support.running import ROOT, goldtrace, jobs_run, python


@pytest.mark.slow
def test_a_model_trained_on_the_dev_split_ranks_only_later_tasks(tmp_path):
    out = tmp_path / "out"
    unmade = {"arms": {"own": {"ranker": "learned", "model": "unmade.npz"}}, "compare": {"baseline": "own"}}
    (tmp_path / "unmade.yaml").write_text(json.dumps(unmade))
    done = goldtrace("train", "builtin:sample", "--config", tmp_path / "unmade.yaml", "--out", out)
    model = read_model(out / "models" / "learned.npz")
    assert model.forest.size == read_model(shipped_file(history=True)).forest.size + 40

    (tmp_path / "own.yaml").write_text(done.stdout[done.stdout.index("arms:") :])
    goldtrace("run", "builtin:sample", "--config", tmp_path / "own.yaml", "--out", out)
    assert not any(job.startswith(("mine", "index", "read the history")) for job in jobs_run(out))
    tasks = pd.read_parquet(out / "tasks.parquet")
    dev = tasks[tasks["split"] == "dev"]
    assert set(model.changes) == set(dev["change"])
    shipped, own = (
        pd.read_parquet(out / "rankings" / f"{arm}.parquet").groupby("task_id")["score"].first()
        for arm in ("learned", "own_learned")
    )
    assert set(own.index[own == shipped]) == set(dev["task_id"])
    notes = pd.read_parquet(out / "work" / "arms" / "own_learned" / "notes.parquet")
    assert notes[["event", "count"]].to_numpy().tolist() == [["shipped_model_used", len(dev)]]


def test_the_snakemake_target_grows_a_model_without_some_signals(tmp_path):
    train = {"start": "nothing", "trees": 5, "models": {"thin": ["graph", "history"]}}
    config = {"repos": ["builtin:sample"], "train": train, "out": str(tmp_path / "out")}
    (tmp_path / "config.json").write_text(json.dumps(config))
    options = ("--snakefile", ROOT / "Snakefile", "--cores", 1, "--configfile", "config.json")
    done = python("-m", "snakemake", *options, "--", "train", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    model, whole = (
        read_model(tmp_path / "out" / "models" / "thin.npz"),
        read_model(shipped_file(history=True)),
    )
    assert model.signals == [name for name in whole.signals if "graph" not in name and "history" not in name]
    assert not (tmp_path / "out" / "report.html").exists()


@pytest.mark.parametrize(
    ("command", "config", "message"),
    [
        ("run", {"arms": {"learned": {"model": "absent.npz"}}}, "absent.npz: cannot be read"),
        ("run", {"arms": {"learned_nohistory": {"model": str(shipped_file(True))}}}, "reads git history"),
        ("train", {"train": {"models": {"thin": ["graph"]}}}, "set train.start: nothing"),
        ("train", {"train": {"models": {"../up": []}}}, "must serve as a file name"),
    ],
)
def test_a_bad_model_is_one_line_before_any_work(tmp_path, command, config, message):
    (tmp_path / "config.yaml").write_text(json.dumps(config))
    shop(tmp_path / "shop", 1)
    done = goldtrace(command, "shop", "--config", "config.yaml", cwd=tmp_path, status=2)
    assert message in done.stderr
    assert len(done.stderr.splitlines()) == 1
    assert not (tmp_path / "results").exists()


def test_a_repository_is_flagged_by_its_commits_and_a_new_model_reruns_its_arm(tmp_path, monkeypatch):
    seen, unseen = shop(tmp_path / "renamed", 3), shop(tmp_path / "other", 1)
    monkeypatch.setattr(training, "_bases", lambda history: [seen.head])
    file = tmp_path / "own.npz"

    def plan(history):
        file.write_bytes(shipped_file(history).read_bytes())
        arms = {"bm25": {}, "learned": {"model": str(file)}}
        config = {"repos": [str(seen.folder), str(unseen.folder)], "arms": arms, "out": str(tmp_path / "out")}
        return make_plan(make_config(config, "test"), "test")

    first, second = plan(True), plan(False)
    flags = {repo["name"]: repo["trained_on"] for repo in provenance_of(first)["repositories"]}
    assert flags == {"renamed": ["learned"], "other": []}
    assert {job.wildcards["arm"] for job in first.jobs_of("run_arm") if job not in second.jobs} == {"learned"}
