"""A repository that is split gives the tables of one that is not."""

import json
import re

import pytest

from goldtrace.workflow.plan.build import make_plan
from goldtrace.workflow.plan.loading import make_config
from goldtrace.workflow.plan.sources import slug
from support.running import ROOT, goldtrace, python, tables
from support.slurm import slurm_shell

# `hybrid` counts events, `learned` reads the history, and `rrf` waits for the joined shards of others.
SETTINGS = {"repos": ["builtin:sample"], "mine": {"per_kind": 4}, "arms": ["hybrid", "learned", "rrf"]}


def config(folder, **changes):
    folder.mkdir(exist_ok=True)
    (folder / "config.yaml").write_text(json.dumps(SETTINGS | {"out": str(folder / "out")} | changes))
    return folder / "config.yaml"


def results(folder):
    """Without the shards' own tables."""
    found = tables(folder / "out").items()
    return {name: table for name, table in found if "/shards/" not in name}


def planned(folder, **changes):
    return make_plan(make_config(SETTINGS | {"out": str(folder)} | changes, "test"), "test")


def counts(folder, **changes):
    plan = planned(folder, **changes)
    found = tuple(len(plan.values(rule, "shard")) for rule in ("parse_shard", "run_shard"))
    return [found] if any(found) else []


def rank(folder, **changes):
    """Run as far as the arms' rankings, and return all that was printed."""
    target = f"work/repos/{slug('sample')}/arms/rrf/rankings.parquet"
    file = config(folder, cache=str(folder / "cache"), **changes)
    done = python("-m", "snakemake", target, "-c1", "--configfile", file, cwd=ROOT)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    return folder, rank(folder)


def test_a_small_repository_gains_no_job(whole):
    jobs = re.findall(r"^Job \d+: (\w+)", whole[1], re.MULTILINE)
    assert sorted(jobs) == ["index", "mine", "read", "run", "run", "run", "validate"]


def test_shards_give_the_same_tables_and_parse_each_blob_once(whole, tmp_path):
    printed = rank(tmp_path, shards={"count": 2})

    assert "run shard 2 of learned on sample" in printed
    assert results(tmp_path) == results(whole[0])
    assert results(tmp_path)[f"work/repos/{slug('sample')}/arms/hybrid/notes.parquet"].num_rows
    first, second = map(int, re.findall(r"(\d+) blobs parsed in shard", printed))
    assert min(first, second) > 0
    assert f"({first + second} newly parsed)" in whole[1]
    assert "(0 newly parsed)" in printed


def test_a_repository_is_split_once_it_has_enough_files_under_study(tmp_path):
    assert counts(tmp_path) == []
    ((files, run),) = counts(tmp_path, shards={"files": 1, "tasks": 5}, paths={"include": ["*.py"]})
    assert 1 < files < 32
    assert run == 3  # for up to 12 tasks
    assert counts(tmp_path, shards={"files": files}, paths={"include": ["*.py"]}) == []
    assert counts(tmp_path, shards={"files": files - 1}, paths={"include": ["*.py"]}) == [(2, 1)]


def test_count_overrides_size_either_way(tmp_path):
    assert counts(tmp_path, shards={"count": 40}) == [(40, 40)]
    assert counts(tmp_path, shards={"count": 1, "files": 1}) == []


def test_agents_and_retrievers_from_outside_are_not_split(tmp_path):
    arms = {"bm25": {}, "grep_agent": {}, "own": {"command": ["echo", "{query}"]}}
    assert planned(tmp_path, arms=arms, shards={"count": 2}).values("run_shard", "arm") == ["bm25"]


@pytest.mark.slow
def test_slurm_gets_the_shards_and_gives_the_local_tables(tmp_path):
    with_slurm = slurm_shell()
    local, cluster = tmp_path / "local", tmp_path / "cluster"
    goldtrace("run", "--config", config(local, arms=["bm25"]), "--cores", 1)
    script = '"$0" -m goldtrace run --config "$1" --profile slurm && sacct -XPno state > "$2"'
    done = with_slurm(script, config(cluster, arms=["bm25"], shards={"count": 2}), tmp_path / "states")

    assert done.returncode == 0, done.stdout + done.stderr
    log = (cluster / "out" / "logs" / "run.log").read_text()
    submitted = re.findall(r"submitted with SLURM jobid .*/rule_(\w+)/", log)
    assert submitted == ["parse_shard"] * 2 + ["index_shards"] + ["run_shard"] * 2
    assert (tmp_path / "states").read_text().split() == ["COMPLETED"] * 5
    assert results(cluster) == results(local)
