"""The Snakefile and its rules, as Snakemake itself sees them."""

import re

from goldtrace.workflow.folder import save_plan
from goldtrace.workflow.plan.build import make_plan
from goldtrace.workflow.plan.loading import make_config
from support.running import ROOT, python


def lint(folder, *options):
    done = python("-m", "snakemake", "-s", ROOT / "Snakefile", "--lint", "text", *options, cwd=folder)
    messages = re.findall(r"^ +\* (.+):$", done.stderr, re.MULTILINE)
    assert done.returncode == bool(messages), done.stderr
    return messages


def test_the_pipeline_has_no_lint(tmp_path):
    assert lint(tmp_path) == []


def test_a_study_leaves_logs_and_environments_to_its_parts(tmp_path):
    """Each part is a whole run, which writes its own logs, and whose rules name their environments."""
    (tmp_path / "c.yaml").write_text("study: {first: {}}")
    assert lint(tmp_path, "--configfile", "c.yaml", "--cores", 1) == [
        "No log directive defined",
        "Specify a conda environment or container for each rule.",
    ]


def test_a_clusters_job_reuses_the_plan_that_bare_snakemake_made(tmp_path):
    config = {"repos": ["builtin:sample"], "arms": ["bm25"], "out": str(tmp_path / "out")}
    saved = save_plan(make_plan(make_config(config, "c"), "c"), tmp_path)
    options = ("--mode", "remote", "--list-rules", "--config", "repos=[out/of-reach]")
    done = python(
        "-m", "snakemake", "-s", ROOT / "Snakefile", *options, cwd=tmp_path, GOLDTRACE_PLAN=str(saved)
    )
    assert (done.returncode, "run_arm" in done.stdout) == (0, True), done.stderr
