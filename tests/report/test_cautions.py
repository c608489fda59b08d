"""What a model was trained on, and what an arm noted, reach every form of the report."""

import json

import pytest

from goldtrace.io import schemas
from goldtrace.io.parquet import from_rows, write_table
from goldtrace.report.results import Results
from goldtrace.report.sections.incidents import incidents
from goldtrace.report.terminal import closing_words
from goldtrace.workflow.jobs import page, summarise
from goldtrace.workflow.jobs.job import Job
from goldtrace.workflow.jobs.report_spec import ReportSpec
from support.histories import shop
from support.running import goldtrace

ARMS = ("bm25", "grep")
TABLES = ("tasks", "gold", "rejects", "notes", "scores", "means", "comparisons", "timings")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cautions")
    shop(folder / "shop", 3)
    goldtrace("run", "shop", "--arms", ",".join(ARMS), cwd=folder)
    return folder / "results"


def reports(run, out, trained_on=(), notes=()):
    provenance = json.loads((run / "provenance.json").read_bytes())
    provenance["repositories"][0]["trained_on"] = trained_on
    write_table(out / "noted.parquet", from_rows(notes, schemas.NOTES), schemas.NOTES)
    inputs = {name: [run / f"{name}.parquet"] for name in TABLES} | {
        "funnel": list(run.rglob("funnel.parquet")),
        "summary": [out / "summary.json"],
        "figures": list(run.glob("figures/*.svg")),
        "arm_notes": [run / "work/arms/bm25/notes.parquet", out / "noted.parquet"],
        **{kind: [run / kind / f"{arm}.parquet" for arm in ARMS] for kind in ("rankings", "outcomes")},
    }
    names = {"markdown": "summary.md", "json": "summary.json", "page": "report.html"}
    outputs = {key: [out / names.get(key, key)] for key in (*names, "leaderboard", "ablations", "provenance")}
    metrics = json.loads((run / "summary.json").read_bytes())["leaderboard"][0]
    job = Job(ReportSpec(provenance, dict.fromkeys(metrics, 1)), inputs, outputs, 1)
    summarise.run(job)
    page.run(job)
    texts = [(out / name).read_text("utf-8") for name in ("summary.md", "report.html")]
    return [" ".join(text.split()) for text in (*texts, closing_words(out))]


def test_a_repository_that_a_model_has_seen_is_flagged(run, tmp_path):
    assert all("grep was trained on shop." in text for text in reports(run, tmp_path, ["grep", "not_run"]))
    assert not any("trained on" in text for text in reports(run, tmp_path))


def test_an_arms_notes_are_summed_under_its_name(run, tmp_path):
    note = {"event": "text_truncated", "reason": "over_max_length"}
    notes = [note | {"repo": "a", "count": 2}, note | {"repo": "b", "count": 3}]
    for text in reports(run, tmp_path, notes=notes)[:2]:
        assert "grep: text truncated (over max length): 5" in text


def test_a_variant_shows_only_notes_that_differ_from_those_of_the_arm_it_varies():
    note = {"repo": "a", "event": "cut", "reason": "long", "count": 1}
    compare = {
        "baseline": "a",
        "primary_metric": "mrr",
        "alpha": 0.05,
        "variants": {"same": "a", "more": "a"},
    }
    results = Results({}, {"config": {"compare": compare}, "arms": ["a", "same", "more"]}, {})
    results.rows, results.outcomes = lambda table: [], {}
    results.arm_notes = {"a": [note], "same": [note], "more": [note, note]}
    found = [tuple(row.values()) for row in incidents(results)["incidents"]]
    assert found == [("a: cut", "long", 1), ("more: cut", "long", 2)]
