from statistics import fmean

import pytest

from goldtrace.answering.builtin import static_topk
from goldtrace.answering.documents.catalog import shipped_corpora, shipped_suite_files
from goldtrace.answering.documents.folders import read_corpus
from goldtrace.answering.documents.library import Library
from goldtrace.answering.documents.suites import checked_questions, read_suite_file
from goldtrace.answering.runner import answer_row, attempt
from goldtrace.score.grading.stage import grade


def test_on_the_shipped_suites_the_oracle_scores_high_and_cheap_tricks_score_below_the_baseline():
    agent, libraries, questions, answers = static_topk.Arm(static_topk.Settings()), {}, [], []
    for file in map(read_suite_file, shipped_suite_files()):
        corpus = read_corpus(shipped_corpora()[file.corpus])
        library = libraries[file.corpus] = Library(corpus)
        for one in checked_questions(file, corpus, lambda error: pytest.fail(str(error))):
            names = {"task_id": one.id, "group_id": one.id, "corpus": file.corpus}
            questions.append(vars(one) | names | {"evidence": [passage.id for passage in one.evidence]})
            answers.append(answer_row(questions[-1], "it", attempt(agent, library, one.question, one.budget)))
    grades = grade(questions, answers, [], [], libraries, "it")
    rows = [row for table in (grades.scores, grades.trials) for row in table.to_pylist()]

    def overall(arm):
        return fmean(row["value"] for row in rows if (row["arm"], row["metric"]) == (arm, "overall"))

    assert overall("oracle") >= 0.95
    assert max(map(overall, ("always_abstain", "cite_everything", "whole_document"))) < overall("it")
