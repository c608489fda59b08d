"""A study: its checks, and a run of a small one."""

import csv
import json
import shutil
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
import yaml

from goldtrace.errors import InputError
from goldtrace.workflow.folder import lock_folder
from goldtrace.workflow.plan.loading import make_config, read_config
from goldtrace.workflow.plan.sources import find_sources
from goldtrace.workflow.study import Study
from support.histories import History
from support.running import ROOT, jobs_run, python

SHIPPED = yaml.safe_load((ROOT / "config" / "study.yaml").read_bytes())
COMMAND = ("-m", "snakemake", "--snakefile", ROOT / "Snakefile", "--cores", "1", "--configfile", "study.yaml")
SMALL = {"repos": ["team/app"], "arms": ["bm25"]}
HANG = """
import os, time
open("pid.tmp", "w").write(str(os.getpid()))
os.rename("pid.tmp", "pid")
time.sleep(300)
"""
PREPARE = """
import json, sys, yaml
(file,) = yaml.safe_load(open(sys.argv[1]))["tasks"]
task = {"id": "t", "repo": "team/app", "base_commit": "trunk", "query": "drain a pool", "files": ["pool.py"]}
open(file, "w").write(json.dumps(task))
"""
FINISH = "import shutil, sys; shutil.copy(sys.argv[2] + '/arms.csv', sys.argv[2] + '/copy')"


def snakemake(folder, *options, status=0):
    done = python(*COMMAND, *options, cwd=folder)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.slow
def test_a_study_publishes_each_part_and_a_rerun_restores_that_with_no_job(tmp_path):
    History(tmp_path / "my clones" / "app").commit("Start", {"pool.py": "def drain(): ...\n", "b.py": "b\n"})
    (tmp_path / "prepare.py").write_text(PREPARE)
    (tmp_path / "finish.py").write_text(FINISH)
    parts = {
        "first": {"prepare": "prepare.py", "config": {"tasks": ["{out}/t.jsonl"], "arms": ["bm25"]}},
        "second": {"needs": ["first"], "config": {"tasks": ["{out}/t.jsonl"], "arms": ["grep"]}},
        "unasked": {"config": {"tasks": ["{data}/absent.jsonl"]}},
    }
    parts["second"]["finish"] = "finish.py"
    (tmp_path / "study.yaml").write_text(yaml.safe_dump({"study": parts}, sort_keys=False))
    options = ("--config", "source=my clones/{name}", "only=second")
    snakemake(tmp_path, *options)
    published = tmp_path / "results" / "published"
    assert sorted(path.name for path in published.iterdir()) == ["first", "second"]
    for part, arm in (("first", "bm25"), ("second", "grep")):
        with (published / part / "leaderboard.csv").open() as lines:
            assert {row["arm"] for row in csv.DictReader(lines)} == {arm}
    assert (published / "second" / "copy").read_bytes() == (published / "second" / "arms.csv").read_bytes()

    before = files_in(published)
    with lock_folder(tmp_path / "results" / "study"):
        assert "another run is writing here" in snakemake(tmp_path, *options, status=2).stderr
    shutil.rmtree(published)
    snakemake(tmp_path, *options)
    assert files_in(published) == before
    assert jobs_run(tmp_path / "results" / "study" / "first") == set()

    refused = snakemake(tmp_path, status=2).stderr
    assert "absent.jsonl is missing" in refused
    assert "only=first,second" in refused
    assert "Traceback" not in refused


def test_a_killed_study_leaves_no_process_and_no_lock(tmp_path):
    (tmp_path / "prepare.py").write_text(HANG)
    (tmp_path / "study.yaml").write_text("study: {only_part: {prepare: prepare.py}}")
    with subprocess.Popen([sys.executable, *COMMAND], cwd=tmp_path, stderr=subprocess.DEVNULL) as study:
        while not (tmp_path / "pid").exists():
            assert study.poll() is None
            time.sleep(0.05)
        script = psutil.Process(int((tmp_path / "pid").read_text()))
        study.kill()
    with suppress(psutil.NoSuchProcess):
        deadline = time.monotonic() + 60
        while script.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.05)
    (tmp_path / "prepare.py").write_text("raise SystemExit('the part was started again')")
    assert "the part was started again" in snakemake(tmp_path, status=1).stderr


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"study": {}}, "has no part"),
        ({"study": {"../up": {}}}, "cannot be called '../up'"),
        ({"study": {"a b": {}}}, "cannot be called 'a b'"),
        ({"study": {"a": {"needs": ["b"]}, "b": {}}}, "part 'a' needs 'b'"),
        ({"study": {"mined": {}}, "only": "minde"}, "did you mean 'mined'"),
        ({"study": {"a": {"config": SMALL | {"mine": {"per_knd": 1}}}}}, "part 'a'.*per_knd"),
        ({"study": {"a": {"config": SMALL | {"out": "x"}}}}, "sets 'out'"),
        ({"study": {"a": {"confg": SMALL}}}, "did you mean 'config'"),
        ({"study": {"a": {}}, "arms": ["bm25"]}, "unknown key 'arms'"),
    ],
)
def test_a_bad_study_is_refused_before_any_part_runs(config, message):
    with pytest.raises(InputError, match=message):
        Study(config, "study.yaml")


def test_missing_data_rules_out_the_parts_that_need_its_part(tmp_path):
    parts = {
        "public": {"config": {"tasks": ["{data}/absent.jsonl"]}},
        "next": {"needs": ["public"]},
        "last": {"needs": ["next"]},
        "apart": {},
    }
    with pytest.raises(InputError, match="`--config only=apart`"):
        Study({"study": parts, "data": str(tmp_path)}, "study.yaml")


def test_a_part_that_lacks_a_tool_is_left_out_unless_it_was_asked_for(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    parts = {"tools": {"config": {"arms": ["probe", "ripgrep"]}}, "next": {"needs": ["tools"]}, "apart": {}}
    study = Study({"study": parts}, "study.yaml")
    assert list(study.parts) == ["apart"]
    assert "npm install" in study.left_out[0] and "package `ripgrep`" in study.left_out[0]
    with pytest.raises(InputError, match="part 'tools': probe: cannot run 'probe'; install it with npm"):
        Study({"study": parts, "only": "tools"}, "study.yaml")


def test_goldtrace_run_says_how_a_study_is_run():
    with pytest.raises(InputError, match="snakemake --cores"):
        make_config(read_config(ROOT / "config" / "study.yaml"), "config/study.yaml")


def test_the_shipped_study_is_valid_and_pinned(tmp_path):
    lite = ("swebench/lite", "swebench/lite_274_functions")
    for name in ("arb/dev", "arb/test", "arb/no_gold", *lite, "issues_for_tuning"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.jsonl").touch()
    assert Study(SHIPPED | {"data": str(tmp_path)}, "study.yaml").parts
    for name, part in SHIPPED["study"].items():
        repos = part["config"].get("repos", [])
        locations = [repo if isinstance(repo, str) else repo["location"] for repo in repos]
        # The tasks of `lite` name their commits, and it mines none.
        assert all(len(one.partition("@")[2]) == 40 for one in locations) or name == "lite"


def test_tasks_of_keeps_the_tasks_of_some_repositories_and_needs_no_other(tmp_path):
    History(tmp_path / "app").commit("Start", {"pool.py": "def drain(): ...\n"})
    task = {"base_commit": "trunk", "query": "drain a pool", "files": ["pool.py"]}
    rows = [task | {"id": name, "repo": f"team/{name}"} for name in ("app", "unreachable")]
    (tmp_path / "t.jsonl").write_text("\n".join(map(json.dumps, rows)))
    config = {"tasks": [str(tmp_path / "t.jsonl")], "source": str(tmp_path / "{name}")}
    (source,) = find_sources(make_config(config | {"tasks_of": ["team/app"]}, "c.yaml"))
    assert [sample.candidate.task_id for sample in source.samples] == ["app"]
    with pytest.raises(InputError, match="did you mean 'team/app'"):
        find_sources(make_config(config | {"tasks_of": ["team/ap"]}, "c.yaml"))


def test_each_part_is_published_and_the_tables_of_the_docs_are_filled_from_that(tmp_path):
    published = {path.name for path in (ROOT / "results" / "published").iterdir()}
    assert published == {name for name, part in SHIPPED["study"].items() if not part.get("trains")}
    done = python(ROOT / "scripts" / "study_tables.py", "--check")
    assert done.returncode == 0, done.stderr

    for name in ("scripts", "results/published"):
        shutil.copytree(ROOT / name, tmp_path / name)
    readme = (ROOT / "README.md").read_text("utf-8")
    (tmp_path / "README.md").write_text(readme.replace("| `learned` | .", "| `learned` | .9"), "utf-8")
    assert "README.md differs" in python(tmp_path / "scripts" / "study_tables.py", "--check").stderr
