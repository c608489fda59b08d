import json

import pytest

from goldtrace.arms.external.answers import Locator, Reader
from goldtrace.arms.external.settings import ResultKeys
from goldtrace.arms.external.templates import arguments, filled, request_values
from goldtrace.arms.faults import Refusal
from goldtrace.arms.protocol import Hit, Request

FILES = {"src/a.py", "src/a b.py", "odd:1.py", "café.py", "setup.py", "x-2-y.py"}
locate = Locator(FILES.__contains__, ["/tmp/co", "C:\\work"])


def read(answer, order="output", **keys):
    return list(Reader(ResultKeys(**keys), locate)(answer).ranking(order).hits)


@pytest.mark.parametrize(
    ("written", "path", "span"),
    [
        ("./src/a.py", "src/a.py", None),
        ("/tmp/co/src/a.py", "src/a.py", None),
        (".\\src\\a.py", "src/a.py", None),
        ("C:\\work\\src\\a.py:7", "src/a.py", (7, 7)),
        ("file:///C:/work/src/a.py", "src/a.py", None),
        ("file:///tmp/co/src/a%20b.py#L3-L9", "src/a b.py", (3, 9)),
        ("file://localhost/tmp/co/caf%C3%A9.py", "café.py", None),
        ("src/a.py:12:5: x = a.b:3", "src/a.py", (12, 12)),
        ("src/a.py:3-8", "src/a.py", (3, 8)),
        ("src/a.py-4-10 = context", "src/a.py", (4, 4)),
        ("src/a.py:def f():", "src/a.py", None),
        ("src//b/../a.py\r", "src/a.py", None),
        ("odd:1.py:2:text", "odd:1.py", (2, 2)),
        ("x-2-y.py-5-text", "x-2-y.py", (5, 5)),
        ("\x1b[35msrc/a.py\x1b[0m:2", "src/a.py", (2, 2)),
        ("### 1. src/a.py (lines 10-20)", "src/a.py", (10, 20)),
        ("1. `src/a.py:4` because", "src/a.py", (4, 4)),
        ("src/a.py:1:" + "word " * 500, "src/a.py", (1, 1)),
    ],
)
def test_every_spelling_of_a_path_is_read(written, path, span):
    assert locate(written)[:2] == (path, span)


@pytest.mark.parametrize("written", ["/usr/lib/setup.py", "../co/src/a.py", "src/a.pyc", "src", "", "a.py"])
def test_a_path_outside_the_snapshot_is_not_taken_for_one_inside(written):
    assert locate(written) is None


def test_lines_of_one_file_are_gathered_and_unknown_files_kept_for_counting():
    output = "src/a.py:1:x\n--\ngone/b.py:4:y\ngone/b.py:5:y\nsetup.py:2:z\nsetup.py:9:z\n2 files match\n"
    assert read(output) == [
        Hit("src/a.py", None, [(1, 1)]),
        Hit("gone/b.py", None, []),
        Hit("setup.py", None, [(2, 2), (9, 9)]),
    ]
    assert [hit.score for hit in read(output, "matches")] == [1, 2, 2]


@pytest.mark.parametrize(
    "answer",
    [
        ["setup.py", "src/a.py"],
        '["setup.py", "src/a.py"]',
        "setup.py\0src/a.py\0",
        '{"file": "setup.py"}\n{"file": "src/a.py"}\n',
        {"result": "setup.py:1\n  src/a b.py is only quoted here\nsrc/a.py:1"},
        {"results": [{"uri": "file:///tmp/co/setup.py"}, {"file_path": "src/a.py"}]},
        "setup.py\t0.9\nsrc/a.py\t0.5",
    ],
)
def test_the_usual_shapes_need_no_mapping(answer):
    assert [hit.path for hit in read(answer)] == ["setup.py", "src/a.py"]


def test_a_mapping_reaches_into_nested_results():
    answer = json.dumps({"data": {"docs": [{"at": {"name": "setup.py", "row": 0}, "s": "2"}]}})
    keys = {"items": "data.docs", "path": "at.name", "start_line": "at.row", "score": "s", "first_line": 0}
    assert read(answer, **keys) == [Hit("setup.py", 2.0, [(1, 1)])]
    pattern = r"in (?P<path>\S+) at (?P<start_line>\d+)"
    assert read("Found in setup.py at 4", pattern=pattern) == [Hit("setup.py", None, [(4, 4)])]


def test_distances_do_not_reverse_the_order_that_a_tool_gave():
    assert read([["setup.py", 0.1], ["src/a.py", 0.7]]) == [
        Hit("setup.py", None, []),
        Hit("src/a.py", None, []),
    ]


@pytest.mark.parametrize("answer", [{"docs": []}, [3], [{"name": "x"}], [["setup.py", "high"]], 7])
def test_an_answer_that_cannot_be_read_is_not_an_empty_ranking(answer):
    with pytest.raises(Refusal):
        read(answer)


def test_a_query_stays_one_argument_and_never_becomes_an_option():
    values = request_values(Request("id", "--pre=rm {limit} $(x); cartTotal", given=("a", "b"), limit=5))
    query = values["query"]
    assert arguments(["s", "{query}", "-g{given}", "{x}"], values) == ["s", f" {query}", "-ga", "-gb", "{x}"]
    assert arguments(["s", "--", "{query}"], values)[2] == query
    assert values["words"][0] == "cartTotal"
    assert filled({"k": "{limit}", "q": ["top {limit}"], "f": "{given}"}, values) == {
        "k": 5,
        "q": ["top 5"],
        "f": ["a", "b"],
    }


def test_the_brief_query_and_its_keywords_leave_out_the_diff():
    values = request_values(
        Request("id", 'Fix the "cartTotal" (again)', diff="-old_line", given=("src/cart.py",))
    )
    assert values["brief"] == 'Fix the "cartTotal" (again)\nsrc/cart.py'
    assert values["keywords"] == "cartTotal cart Fix src" and "old_line" in values["words"]


def scored(paths, scores, key="score", **more):
    return [{"path": path, key: score, **more} for path, score in zip(paths, scores, strict=True)]


@pytest.mark.parametrize(
    ("answer", "keys", "best"),
    [
        (scored("abcde", [2, 1, 3, 5, 4]), {}, "d"),  # in the order of the paths
        (scored("cadbe", [3, 1, 5, 4, 2]), {}, "d"),  # in no order
        (scored("abcde", [3, 2, 5, 1, 4], "distance"), {}, "d"),
        (scored("abcde", [3, 2, 5, 1, 4], "cos_distance"), {"score": "cos_distance"}, "d"),
        (scored("abcde", [3, 2, 1, 5, 4], "similarity"), {}, "d"),
        (scored("cadbe", [1, 2, 3, 4, 5]), {}, "c"),  # distances that are called scores
        (scored("cadbe", [2, 1, 3, 4, 5]), {}, "c"),  # and reranked
        (scored("cadbe", [4, 5, 3, 1, 2]), {}, "c"),  # scores, reranked
        (scored("cadbe", [3, 1, 5, 4, 2], rank=1), {}, "c"),
        (scored("cadbe", ["low"] * 5, "relevance"), {}, "c"),
    ],
)
def test_hits_go_by_their_scores_unless_their_order_is_a_ranking(answer, keys, best):
    reply = Reader(ResultKeys(**keys), Locator("abcde".__contains__, []))(answer)
    hits = reply.ranking("output").hits
    assert (hits[0] if hits[0].score is None else max(hits, key=lambda hit: hit.score)).path == best
    assert all(hit.score is None for hit in reply.ranking("printed").hits) or not reply.is_unsorted()


@pytest.mark.parametrize(
    "answer",
    [
        "Failed to index '/x': no files",
        "requests.HTTPError: 500",
        {"result": "Error: no such index"},
        {"results": [], "error": "index locked"},
    ],
)
def test_an_error_in_place_of_results_is_not_a_miss(answer):
    with pytest.raises(Refusal, match=r"index|500"):
        read(answer)


@pytest.mark.parametrize(
    "answer",
    ["No matches for 'fatal error'", {"error": "No results found."}, "Searched 30 paths", "Results:"],
)
def test_a_word_that_nothing_was_found_is_a_miss(answer):
    assert read(answer) == []


def test_lines_as_a_pair_and_confidence_as_a_word_are_read():
    answer = {"confidence": "high", "results": [{"file": "setup.py", "lines": [3, 9]}]}
    ranking = Reader(ResultKeys(), locate)(answer).ranking("output")
    assert (ranking.hits, ranking.confidence) == ([Hit("setup.py", None, [(3, 9)])], 1)
