import pytest

from goldtrace.score.grading.failures import FAILURES, failure_of
from goldtrace.score.grading.metrics import Graded, agreement
from support.corpora import library_of

NEW, OLD, ANNEX, ROW = "leave.md:9", "old/leave.md:3", "annex.md:3", "desks.csv:2"
GOLD = {
    "question": "How much leave do staff get?",
    "answer": "28 days a year",
    "required": ["28"],
    "superseded": ["25"],
    "evidence": [NEW],
    "forbidden": [],
}
NO_GOLD = {"answer": "", "required": [], "evidence": []}
RIGHT = {"end": "answered", "answer": "Staff get 28 days of leave a year.", "abstained": False}
RIGHT |= {"citations": [NEW], "evidence": [], "spent": 3, "budget": 12}
SILENT = {"answer": "", "abstained": True, "citations": []}
ELSEWHERE = {"answer": "The Annex closes at 18:00", "citations": [ANNEX]}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    library = library_of(tmp_path_factory.mktemp("office"))
    return lambda given, gold=None: Graded(GOLD | (gold or {}), RIGHT | given, library)


def parts(graded):
    return [
        graded.values[name]
        for name in ("evidence", "answer", "citation_f1", "abstention_freshness", "budget")
    ]


def test_the_parts_and_their_weights(graded):
    assert parts(graded({})) == pytest.approx([1, 0.6, 1, 1, 0.75])
    assert graded({}).values["overall"] == pytest.approx(0.3 + 0.15 + 0.2 + 0.15 + 0.075)
    assert parts(graded({"citations": [NEW, OLD]})) == pytest.approx([1, 0.6, 2 / 3, 0.5, 0.75])
    assert parts(graded({"citations": [NEW, OLD]}, {"forbidden": ["old/leave.md"]}))[3] == 0


def test_a_missing_or_superseded_number_zeroes_the_answer_and_the_budget(graded):
    for text in ("Staff get days of leave a year", "28 days a year, or 25", "1.28 days a year"):
        assert parts(graded({"answer": text}))[1::3] == [0, 0]


def test_a_citation_counts_only_if_it_bears_the_answer_out(graded):
    assert parts(graded({"answer": "Contractors earn 28 bonus points"}))[2] == 0
    assert parts(graded({"citations": ["leave.md:13"]}))[2] == 0
    two_hops = {"answer": "18:00", "required": ["18:00"], "evidence": [ROW, ANNEX]}
    assert parts(graded(ELSEWHERE | {"citations": [ROW, ANNEX]}, two_hops))[2] == 1


def test_only_the_five_best_pieces_are_evidence(graded):
    others = [OLD, ANNEX, ROW, "desks.csv:3", "leave.md:13"]
    assert [parts(graded({"evidence": [*others[:count], NEW]}))[0] for count in (4, 5)] == [1, 0]


def test_abstaining_is_right_only_without_an_answer_and_failing_never_is(graded):
    assert parts(graded(SILENT, NO_GOLD)) == [1, 1, 1, 1, 0.75]
    assert parts(graded(SILENT)) == parts(graded({}, NO_GOLD)) == [0] * 5
    assert parts(graded(SILENT | {"end": "failed"}, NO_GOLD)) == [0] * 5


def test_agreement_is_the_share_of_paraphrases_answered_alike():
    assert (
        agreement(RIGHT, [RIGHT | {"answer": "28 days of leave"}, RIGHT | SILENT, RIGHT | ELSEWHERE]) == 1 / 3
    )


def saw(name, action="search_text", query="q"):
    path, _, line = name.partition(":")
    return {"action": action, "input": query, "refs": [{"path": path, "start_line": int(line)}]}


CASES = {
    None: ({}, {}, [saw(NEW)]),
    "under_abstention": ({}, NO_GOLD, []),
    "stale_source_selected": ({"answer": "25 days", "citations": [OLD]}, {}, [saw(OLD)]),
    "forbidden_source_used": (ELSEWHERE, {"forbidden": ["annex.md"]}, []),
    "budget_exhausted": (ELSEWHERE | {"spent": 12}, {}, [saw(ANNEX)]),
    "table_row_missed": (ELSEWHERE, {"evidence": [ROW]}, [saw(ANNEX)]),
    "graph_expansion_noise": (ELSEWHERE, {}, [saw(NEW), saw(ANNEX, "expand_entity")]),
    "query_decomposition_bad": (ELSEWHERE, {}, [saw(ANNEX), saw(ANNEX, query="other")]),
    "retrieval_miss": (ELSEWHERE, {}, [saw(ANNEX)]),
    "over_abstention": (SILENT, {}, [saw(NEW)]),
    "unsupported_claim": ({"answer": "Contractors earn 28 points"}, {}, [saw(NEW)]),
    "answer_extraction_error": ({"answer": "Staff get leave"}, {}, [saw(NEW)]),
    "citation_mismatch": ({"citations": [NEW, ANNEX]}, {}, [saw(NEW), saw(ANNEX)]),
    "declined": (SILENT | {"spent": None}, {}, []),
    "wrong_answer": (ELSEWHERE, {"evidence": []}, [saw(ANNEX)]),
}


@pytest.mark.parametrize("failure", [None, *FAILURES])
def test_each_class_of_failure(graded, failure):
    given, gold, steps = CASES[failure]
    assert failure_of(graded(given, gold), steps) == failure
