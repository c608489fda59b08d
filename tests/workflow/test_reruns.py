"""Only stale work reruns. Each test starts from a copy of one finished run and of the source."""

import os
import shutil
import subprocess
import sys
import time
from types import SimpleNamespace

import pandas as pd
import psutil
import pytest

from support.histories import shop
from support.running import (
    PACKAGE,
    copy_checkout,
    goldtrace,
    inputs_of,
    jobs_run,
    result_stamps,
    stamps,
    tables,
)

ARMS = "bm25,repomap,grep,rrf"
CONFIG = "arms: {bm25: , repomap: , grep: , rrf: {of: [bm25, repomap]}}\n"
REPORTING = {"compare arms", "write summaries", "draw figures", "write the report"}


def work_of(*arms, repos=("shop",)):
    per_repo = {f"{verb} {arm} on {repo}" for verb in ("run", "score") for arm in arms for repo in repos}
    return per_repo | {f"merge {arm}" for arm in arms}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    history = shop(folder / "shop", 7)
    (folder / "config.yaml").write_text(CONFIG)
    before = stamps(history.folder)
    options = ("--config", folder / "config.yaml", "--out", folder / "out")
    goldtrace("run", history.folder, *options, "--cores", 2, PYTHONHASHSEED="1")
    assert stamps(history.folder) == before
    return folder


@pytest.fixture
def again(finished, tmp_path):
    out, checkout = shutil.copytree(finished / "out", tmp_path / "out"), copy_checkout(tmp_path / "checkout")
    config = shutil.copy(finished / "config.yaml", tmp_path / "config.yaml")

    def command(*extra, status=0):
        options = ("--config", config, "--out", out)
        return goldtrace("run", finished / "shop", *options, *extra, checkout=checkout, status=status)

    def run(*extra):
        command(*extra)
        return jobs_run(out)

    def planned(*extra):
        return {line.strip() for line in command("--dry-run", *extra).stdout.splitlines()[1:]}

    def edit(name, old="\n\n", new="\n\n# An edit.\n"):
        path = checkout / PACKAGE / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new, 1))

    return SimpleNamespace(
        out=out, checkout=checkout, config=config, command=command, run=run, planned=planned, edit=edit
    )


def test_a_second_run_does_nothing_even_after_every_source_file_is_touched(again):
    before = result_stamps(again.out)
    for path in again.checkout.rglob("*"):
        os.utime(path)
    assert "Report: " in again.command().stdout
    assert jobs_run(again.out) == set()
    assert result_stamps(again.out) == before


def test_editing_a_ranker_reruns_only_its_arm_and_what_follows(again):
    before, old = result_stamps(again.out), pd.read_parquet(again.out / "rankings" / "repomap.parquet")
    again.edit("rankers/repomap.py", "FLATTEN = 0.5", "FLATTEN = 0.25")
    first = (again.out / "scores.parquet").read_bytes()
    assert "The run before is kept in history/1." in again.command().stdout
    assert jobs_run(again.out) == work_of("repomap", "rrf") | REPORTING
    assert [path.read_bytes() for path in sorted(again.out.glob("history/*/scores.parquet"))] == [
        first,
        (again.out / "scores.parquet").read_bytes(),
    ]
    assert not pd.read_parquet(again.out / "rankings" / "repomap.parquet").equals(old)
    untouched = ["tasks.parquet", "rankings/bm25.parquet", "rankings/grep.parquet"]
    assert [result_stamps(again.out)[name] for name in untouched] == [before[name] for name in untouched]


def test_changing_an_arms_setting_reruns_only_that_arm_and_what_follows(again):
    again.config.write_text(CONFIG.replace("grep: ", "grep: {max_literals: 3}"))
    assert again.planned() == work_of("grep") | REPORTING


@pytest.mark.parametrize(
    ("module", "jobs"),
    [
        ("matching/pagerank.py", work_of("repomap", "rrf") | REPORTING),
        (
            "matching/query.py",
            work_of(*ARMS.split(","))
            | REPORTING
            | {"match the queries with the gold of shop", "merge tasks"},
        ),
        (
            "score/metrics/ndcg.py",
            {job for job in work_of(*ARMS.split(",")) if not job.startswith("run")} | REPORTING,
        ),
        ("score/compare/statistics.py", REPORTING),
        ("report/templates/report.css", REPORTING - {"compare arms"}),
        ("rankers/lexical.py", set()),
        ("cli/progress.py", set()),
    ],
)
def test_editing_a_shared_module_reruns_what_imports_it(again, module, jobs):
    before = result_stamps(again.out)
    again.edit(module)
    assert again.planned() == jobs
    assert result_stamps(again.out) == before


@pytest.mark.slow
def test_editing_the_parser_parses_again_and_mines_again_since_imports_decide_roles(again):
    again.edit("index/syntax/chunks.py")
    done = again.command("--arms", "bm25")
    assert {"mine shop", "validate shop", "index shop"} <= jobs_run(again.out)
    assert "(0 newly parsed)" not in done.stdout


@pytest.mark.slow
def test_adding_a_repository_reruns_no_other(again, tmp_path):
    before = result_stamps(again.out)
    jobs = again.run(shop(tmp_path / "annex", 2).folder)
    own = {"mine annex", "validate annex", "index annex", "count tasks", "merge tasks"}
    own.add("match the queries with the gold of annex")
    assert jobs == own | work_of(*ARMS.split(","), repos=["annex"]) | REPORTING
    parts = {name: time for name, time in before.items() if name.startswith("work/repos/")}
    assert parts.items() <= result_stamps(again.out).items()
    assert pd.read_parquet(again.out / "tasks.parquet")["repo"].value_counts().to_dict() == {
        "shop": 21,
        "annex": 6,
    }
    assert "merge tasks" in again.planned()


def test_a_new_ranker_and_a_new_metric_are_one_file_each(again):
    (again.checkout / PACKAGE / "rankers" / "broken.py").write_text(
        '"""Fails."""\nfrom dataclasses import dataclass\n\n@dataclass\nclass Settings: ...\n\n'
        "class Arm:\n    def __init__(self, settings, context): ...\n"
        "    def rank(self, snapshot, request):\n        raise RuntimeError('<no luck>')\n"
    )
    (again.checkout / PACKAGE / "score" / "metrics" / "length.py").write_text(
        "def measure(case):\n    return {'length': len(case.hits)}\n"
    )
    done = again.command("--arms", "bm25,broken")
    means = (
        pd.read_parquet(again.out / "scores.parquet")
        .groupby(["arm", "metric"])["value"]
        .agg(["mean", "size"])
    )
    assert "run bm25 on shop" not in jobs_run(again.out)
    assert means.loc["bm25", "length"]["mean"] > 1
    assert means.loc["broken", "mrr"].tolist() == [0, 21]
    assert "broken failed on 21 tasks" in done.stdout
    assert "(RuntimeError: &lt;no luck&gt;): 21" in (again.out / "report.html").read_text("utf-8")


def test_later_commits_change_no_ranking(finished, tmp_path):
    options = ("--config", finished / "config.yaml", "--out", tmp_path)
    goldtrace("run", f"{finished / 'shop'}@HEAD~3", *options)
    for arm in ARMS.split(","):
        early, late = (
            pd.read_parquet(out / "rankings" / f"{arm}.parquet") for out in (tmp_path, finished / "out")
        )
        assert (early["task_id"].nunique(), late["task_id"].nunique()) == (12, 21)
        pd.testing.assert_frame_equal(early, late[late["task_id"].isin(early["task_id"])])


@pytest.mark.slow
def test_one_core_another_hash_seed_locale_and_time_zone_give_the_same_tables(finished, tmp_path):
    options = ("--config", finished / "config.yaml", "--out", tmp_path, "--cores", 1)
    goldtrace("run", finished / "shop", *options, PYTHONHASHSEED="2", LC_ALL="C", TZ="Pacific/Kiritimati")
    ours, expected = tables(tmp_path), tables(finished / "out")
    assert ours.keys() == expected.keys()
    for name, table in ours.items():
        assert table.equals(expected[name]), name
    for name in stamps(tmp_path / "figures"):
        assert (tmp_path / "figures" / name).read_bytes() == (
            finished / "out" / "figures" / name
        ).read_bytes()


def test_every_intermediate_opens_with_read_parquet(finished):
    names = [name for name in result_stamps(finished / "out") if name.startswith("work/")]
    assert len(names) > 40
    for name in names:
        assert len(pd.read_parquet(finished / "out" / name).columns) > 0


def test_no_run_job_has_gold_or_task_labels_among_its_inputs(finished):
    inputs = [name for job in inputs_of(finished / "out", "run_arm") for name in job]
    assert any(name.endswith("requests.parquet") for name in inputs)
    assert not any(secret in name for name in inputs for secret in ("gold", "tasks.parquet", "mined"))


def test_a_run_that_finds_no_task_leaves_the_results_in_place(again):
    before = stamps(again.out, ".snakemake", ".goldtrace", "logs", "work")
    again.config.write_text(CONFIG + "mine: {since: 2030-01-01}")
    error = again.command(status=2).stderr
    assert error.count("\n") == 1
    assert "outside_dates 21" in error
    assert "widen mine.since" in error
    assert stamps(again.out, ".snakemake", ".goldtrace", "logs", "work") == before


@pytest.mark.slow
def test_a_job_that_dies_or_crashes_is_named_and_its_old_results_are_not_reported(again):
    old = pd.read_parquet(again.out / "rankings" / "grep.parquet")
    again.edit("rankers/grep.py", "        scores = exact.scores\n", "        __import__('os')._exit(9)\n")
    assert "could not run grep on shop" in again.command(status=1).stderr

    again.edit(
        "rankers/grep.py", "        __import__('os')._exit(9)\n", "        scores = exact.scores + 1\n"
    )
    again.edit("score/compare/stage.py", "    array = ScoreArray(", "    1 / 0\n    array = ScoreArray(")
    assert "could not compare arms (ZeroDivisionError: division by zero)" in again.command(status=1).stderr
    assert jobs_run(again.out) == work_of("grep") | {"compare arms"}

    again.edit("score/compare/stage.py", "    1 / 0\n", "")
    assert again.run() == REPORTING
    assert not pd.read_parquet(again.out / "rankings" / "grep.parquet").equals(old)


def test_a_terminated_run_leaves_no_job_behind(again, finished, tmp_path):
    marker = tmp_path / "pid"
    stall = f"__import__('pathlib').Path({str(marker)!r}).write_text(str(__import__('os').getpid()))"
    again.edit(
        "score/compare/stage.py",
        "    array = ScoreArray(",
        f"    {stall}\n    __import__('time').sleep(300)\n    array = ScoreArray(",
    )
    command = [
        sys.executable,
        "-m",
        "goldtrace",
        "run",
        finished / "shop",
        "--config",
        again.config,
        "--out",
        again.out,
    ]
    with subprocess.Popen(
        command, env=os.environ | {"PYTHONPATH": str(again.checkout / "workflow_scripts")}
    ) as run:
        while run.poll() is None and not (marker.exists() and marker.read_text()):
            time.sleep(0.1)
        run.terminate()
        assert run.wait(timeout=120) == 130
    assert not psutil.pid_exists(int(marker.read_text()))


@pytest.mark.slow
def test_without_snakemakes_records_nothing_old_passes_for_fresh(again):
    shutil.rmtree(again.out / ".snakemake")
    again.run("--per-kind", 2, "--arms", "bm25")
    assert len(pd.read_parquet(again.out / "tasks.parquet")) == 6
