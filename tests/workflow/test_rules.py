"""The Snakefile and its rules, as Snakemake itself sees them."""

import json

from support.running import ROOT, python


def lint(folder, *options):
    done = python("-m", "snakemake", "-s", ROOT / "Snakefile", "--lint", "json", *options, cwd=folder)
    found = json.loads(done.stdout)
    return [lint["title"] for item in (*found["snakefiles"], *found["rules"]) for lint in item["lints"]]


def test_the_pipeline_has_no_lint(tmp_path):
    assert lint(tmp_path) == []


def test_a_study_leaves_logs_and_environments_to_its_parts(tmp_path):
    """Each part is a whole run, which writes its own logs, and whose rules name their environments."""
    (tmp_path / "c.yaml").write_text("study: {first: {}}")
    assert lint(tmp_path, "--configfile", "c.yaml", "--cores", 1) == [
        "No log directive defined",
        "Specify a conda environment or container for each rule.",
    ]
