from goldtrace.io.manifest import results_manifest
from goldtrace.workflow.jobs.report_spec import remove_stale

KEPT = {"answers/deep.parquet", "figures/forest.svg", "summary.md"}
STALE = {"questions.parquet", "trials.parquet", "failure_analysis.md", "figures/budget_sweep.svg"}


def left_of(out, names):
    return {name for name in names if (out / name).exists()}


def test_what_summed_up_earlier_questions_goes_and_their_answers_stay(tmp_path):
    results_manifest(tmp_path).write(dict.fromkeys(KEPT | STALE, "ours"))
    remove_stale(tmp_path)
    assert left_of(tmp_path, KEPT | STALE) == KEPT


def test_a_summary_that_the_user_wrote_or_edited_stays(tmp_path):
    results_manifest(tmp_path).write(dict.fromkeys(STALE, "ours"))
    (tmp_path / "failure_analysis.md").write_text("ours, and my notes")
    (tmp_path / "traces.jsonl").write_text("mine")
    remove_stale(tmp_path)
    assert left_of(tmp_path, {*STALE, "traces.jsonl"}) == {"failure_analysis.md", "traces.jsonl"}
