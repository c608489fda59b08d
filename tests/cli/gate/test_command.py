"""The gate on a real MCP server, kept in a repository of its own."""

import copy
import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from goldtrace.cli.gate.decision import judge
from goldtrace.cli.gate.versions import Versions
from goldtrace.cli.main import main
from goldtrace.io import schemas
from goldtrace.io.parquet import from_rows, read_rows, write_table
from goldtrace.workflow.folder import load_plan
from goldtrace.workflow.jobs.run_arm import RunSpec, opened
from support.histories import History, shop
from support.running import ROOT, goldtrace, jobs_run

pytestmark = pytest.mark.slow

SERVER = (ROOT / "tests" / "support" / "slow_server.py").read_text("utf-8")
ARM = {
    # What runs is a build, so an edit to the source counts only if the gate builds first.
    "setup": "cp server.py built.py",
    "mcp": [sys.executable, "{home}/built.py", "{checkout}", "--seconds", "0.1"],
    "watch": ["built.py"],
    "tool": "search",
    "arguments": {"query": "{query}", "limit": "{limit}"},
    "results": {"items": "results", "path": "file", "start_line": "line", "text": "snippet"},
    "index": {"tool": "reindex"},
    "status": {"tool": "status", "size": "files"},
    "ready": {"timeout_s": 60, "poll_s": 0.03},
}
GATE = ("gate", "--config", "gate.yaml", "--arm", "mine")
VERSIONS = Versions("mine", "mine.base", "HEAD^1", "")


def workflow_steps():
    manual = (ROOT / "docs" / "experiments.md").read_text("utf-8")
    return yaml.safe_load(manual.split("```yaml\n")[-1].split("```")[0])["jobs"]["gate"]["steps"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gate")
    config = {
        "repos": [str(shop(folder / "shop", changes=7).folder)],
        "mine": {"kinds": ["commit2code"]},
        "score": {"roles": "all"},  # a query here matches only one source file, so no order of those is wrong
        "arms": {"mine": ARM, "stored": {"run_file": "run.trec"}, "remote": {"mcp": "http://127.0.0.1/mcp"}},
    }
    history = History(folder / "retriever")
    history.commit("Serve", {"server.py": SERVER, "gate.yaml": yaml.safe_dump(config)})
    history.commit("Describe it", {"README.md": "A server.\n"})
    return history.folder


def edit(project, old="", new=""):
    assert old in SERVER
    (project / "server.py").write_text(SERVER.replace(old, new), "utf-8")


def gate(project, *options, status):
    options = ("--base", "HEAD^1", "--json", "--latency-tasks", 0, *options)
    done = goldtrace(*GATE, *options, cwd=project, status=status)
    return json.loads(done.stdout)


@pytest.fixture(scope="module")
def unchanged(project, tmp_path_factory):
    """The two shell steps of the manual's workflow, with a `gh` that keeps what it is given."""
    runner = tmp_path_factory.mktemp("runner")
    scripts = {"goldtrace": f'exec "{sys.executable}" -m goldtrace "$@"', "gh": 'echo "$@" > "$0.arguments"'}
    for name, line in scripts.items():
        (runner / name).write_text(f"#!/bin/sh\n{line}\n")
        (runner / name).chmod(0o755)
    variables = os.environ | {
        "PATH": f"{runner}:{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT / "workflow_scripts"),
        "RUNNER_TEMP": str(runner),
        "GITHUB_STEP_SUMMARY": str(runner / "summary"),
        "NUMBER": "7",
        "OWN_BRANCH": "true",
    }
    edit(project)
    for step in workflow_steps()[-2:]:
        done = subprocess.run(["bash", "-ec", step["run"]], cwd=project, env=variables, capture_output=True)
        assert done.returncode == 0, (done.stdout + done.stderr).decode()
    plan = load_plan(project / "results" / "gate" / "logs" / "plan.json")
    return SimpleNamespace(runner=runner, plan=replace(plan, out=shutil.copytree(plan.out, runner / "out")))


def test_an_unchanged_server_passes(project, unchanged):
    comment = (unchanged.runner / "summary").read_text("utf-8")
    assert comment.startswith("### Inconclusive: `mine` against its version at `HEAD^1`")
    assert "the same MRR on all 7 tasks" in comment
    rows = {line.split(" | ")[0][2:]: line for line in comment.splitlines() if line.startswith("| ")}
    for label in ("MRR", "Tokens@8k", "Duplicate rate@10", "Mean latency, ms"):
        assert " to " in rows[label]
    assert rows["MRR"].startswith("| MRR | 1.000 | 1.000 |")
    posted = (unchanged.runner / "gh.arguments").read_text().split()
    assert posted[:3] == ["pr", "comment", "7"]
    assert Path(posted[-1]).read_text("utf-8") == comment
    assert [path.name for path in (project / "results").iterdir()] == ["gate"]


def test_a_server_that_ranks_backwards_fails_though_its_old_build_was_good(project, unchanged):
    edit(project, "-score, name", "score, name")
    result = gate(project, status=1)
    assert (result["outcome"], result["regression"], result["failures"]) == ("worse", True, [])
    assert (result["measures"][0]["metric"], result["measures"][0]["losses"]) == ("mrr", 7)
    ran = {job.split()[1] for job in jobs_run(project / "results" / "gate") if job.startswith("run ")}
    assert ran == {"mine"}


def test_a_server_that_crashes_on_one_query_is_a_failure_and_is_not_kept(project, unchanged):
    line = '        return {"results"'
    edit(project, line, f'        if "receipt" in query:\n            os._exit(3)\n{line}')
    result = gate(project, status=2)
    assert (result["outcome"], result["measures"]) == ("failed", [])
    assert [(row["arm"], row["status"], row["tasks"]) for row in result["failures"]] == [
        ("mine", "failed", 1)
    ]
    retried = (project / "results" / "gate").glob("work/repos/*/arms/*/retry")
    assert [path.parent.name for path in retried] == ["mine"]


def test_a_server_that_never_finishes_its_index_is_not_ready(project, unchanged, tmp_path):
    edit(project, "for path in paths:", "for path in paths[:2]:")
    config = yaml.safe_load((project / "gate.yaml").read_text())
    config["arms"]["mine"]["ready"] |= {"timeout_s": 4, "give_up_after": 1}
    (tmp_path / "hasty.yaml").write_text(yaml.safe_dump(config))
    result = gate(project, "--config", tmp_path / "hasty.yaml", status=2)
    # On a busy machine the base may miss so short a deadline too.
    own = [row for row in result["failures"] if row["arm"] == "mine"]
    assert [(row["status"], row["tasks"]) for row in own] == [("not_run", 7)]


def test_without_the_freshness_gate_the_good_server_misses(project, unchanged):
    """The server that has an MRR of 1 above, asked as soon as it has been told to index."""
    plan = unchanged.plan
    (repo,) = plan.repos
    folder, spec = plan.out / "work" / "repos" / repo, plan.spec(RunSpec, "run_arm", arm="mine.base")
    row = read_rows(folder / "requests.parquet")[0]
    slower = {"mcp": [*ARM["mcp"][:-1], "1.5"]}

    def first_file(**changes):
        changed = replace(spec.arm, settings=spec.arm.settings | slower | changes)
        with opened(replace(spec, arm=changed), folder / "index", None) as arm:
            return [hit.path for hit in arm.ask(row)[0][:1]]

    assert first_file() == ["shop/cart.py"]
    assert first_file(status=None, ready={"sample": 0}) == []


def test_finding_nothing_is_a_miss_until_the_base_finds_nothing(unchanged, tmp_path):
    out = shutil.copytree(unchanged.plan.out, tmp_path / "out")

    def silenced(arm, tasks):
        path = out / "outcomes" / f"{arm}.parquet"
        rows = read_rows(path)
        rows[tasks] = [row | {"status": "failed", "error": "returned nothing"} for row in rows[tasks]]
        write_table(path, from_rows(rows, schemas.OUTCOMES), schemas.OUTCOMES)
        return judge(replace(unchanged.plan, out=out), VERSIONS, 0.01, 0)

    one = silenced("mine", slice(2))
    assert (one.failures, one.cautions) == ([], ["mine found no file, and gets the worst score, on 2 tasks."])
    assert [failure.arm for failure in silenced("mine.base", slice(None)).failures] == ["mine.base"]


def test_a_version_that_breaks_while_it_is_timed_fails_the_gate(unchanged):
    broken = copy.deepcopy(unchanged.plan)
    for job in broken.jobs_of("run_arm"):
        job.spec["arm"]["settings"]["mcp"] = ["false"]
    decision = judge(broken, VERSIONS, 0.01, 1)
    assert decision.exit_status == 2
    assert decision.failures[0].error.startswith("could not start")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--arm", "bm25"), "arm 'bm25' is built in"),
        (("--arm", "stored"), "is a stored run file"),
        (("--arm", "remote"), "both versions would be one server"),
        (("--arm", "mien"), "did you mean 'mine'?"),
        (("--base", "nowhere"), "has no revision 'nowhere'"),
        (("--margin", "nan"), "--margin is nan"),
        (("--latency-tasks", "-1"), "--latency-tasks is -1"),
        (("--markdown", "."), "not a plain file"),
    ],
)
def test_bad_input(project, monkeypatch, capsys, options, words):
    monkeypatch.chdir(project)
    assert main([*GATE, "--base", "HEAD", *options]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line


def test_a_shallow_clone_and_a_broken_build_are_named(project, tmp_path, monkeypatch, capsys):
    History(tmp_path).git("clone", "--quiet", "--depth=1", project.as_uri(), "clone")
    monkeypatch.chdir(tmp_path / "clone")
    assert main([*GATE, "--base", "HEAD^1"]) == 2
    assert "shallow clone" in capsys.readouterr().err
    Path("server.py").unlink()
    assert main([*GATE, "--base", "HEAD"]) == 2
    assert "working copy of arm 'mine', setup failed" in capsys.readouterr().err
