from goldtrace.workflow.jobs.report_spec import remove_stale
from support.corpora import written
from support.running import stamps


def test_what_summed_up_earlier_questions_goes_and_their_answers_stay(tmp_path):
    kept = {"answers/deep.parquet", "figures/forest.svg", "summary.md"}
    stale = {"questions.parquet", "trials.parquet", "failure_analysis.md", "figures/budget_sweep.svg"}
    remove_stale(written(tmp_path, dict.fromkeys(kept | stale, "")))
    assert stamps(tmp_path).keys() == kept


def test_a_file_of_the_users_stays_where_no_question_was_asked(tmp_path):
    remove_stale(written(tmp_path, {"traces.jsonl": ""}))
    assert stamps(tmp_path).keys() == {"traces.jsonl"}
