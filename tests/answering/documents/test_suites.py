import pytest

from goldtrace.answering.documents.folders import read_corpus
from goldtrace.answering.documents.suites import checked_questions, read_suite_file
from support.corpora import OFFICE, written

QUOTE = "evidence: {path: leave.md, quote: 28 days of leave}"


def checked(tmp_path, *entries):
    written(tmp_path, {"own.yaml": "corpus: office\nquestions:\n" + "".join(f"- {{{e}}}\n" for e in entries)})
    corpus, errors = read_corpus(written(tmp_path / "office", OFFICE)), []
    return list(checked_questions(read_suite_file(tmp_path / "own.yaml"), corpus, errors.append)), errors


def test_evidence_is_found_by_quote_or_by_row(tmp_path):
    row = "evidence: [{path: desks.csv, row: {Team: design}}]"
    questions, errors = checked(
        tmp_path,
        f"question: Leave, answer: 28 days a year, required: 28, {QUOTE}",
        f"question: Desks, answer: 9, {row}, budget: 3",
        "question: Parking, abstain: yes",
    )
    assert not errors
    assert [(q.id, q.suite, [e.id for e in q.evidence], q.budget) for q in questions] == [
        ("own-1", "own", ["leave.md:9"], 12),
        ("own-2", "own", ["desks.csv:3"], 3),
        ("own-3", "own", [], 12),
    ]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (
            f"answer: 30 days of leave a year for staff, {QUOTE}",
            "does not stand in its evidence, which lacks: 30",
        ),
        (f"answer: Plenty of holiday, {QUOTE}", "lacks: plenty holiday"),
        (f"answer: 28 days, required: [Annex], {QUOTE}", "'Annex' is required"),
        (f"answer: 28 days, superseded: 28, {QUOTE}", "listed as superseded"),
        (f"answer: 28 days, forbidden: leave.md, {QUOTE}", "both evidence and forbidden"),
        (f"answer: 28 days, abstain: true, {QUOTE}", "has no answer or evidence"),
        ("answer: 28, evidence: {path: leave.md, quote: 29 days}", "is in leave.md 0 times"),
        ("answer: 28, evidence: {path: leave.md, quote: days}", "is in leave.md 3 times"),
        ("answer: 28, evidence: {path: leav.md, quote: days}", "did you mean 'leave.md'"),
        ("answer: 28", "needs an `answer` and its `evidence`"),
        ("abstain: true, budget: 0", "the budget is '0'"),
        ("abstain: true, tag: x", "did you mean 'tags'"),
        ("abstain: true, id: own-1", "is used twice"),
    ],
)
def test_a_bad_question_is_named_by_its_line(tmp_path, entry, message):
    questions, (error,) = checked(tmp_path, "question: Fine, abstain: true", f"question: Bad, {entry}")
    assert len(questions) == 1
    assert "own.yaml:4: " in str(error) and message in str(error)
