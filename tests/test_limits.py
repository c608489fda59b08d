"""Each limit of docs/running.md, at it and past it."""

import gzip
import json
import os
import re

import pytest

from goldtrace.agents.policy import search_terms
from goldtrace.agents.traces.reading import read_log
from goldtrace.answering.documents import folders
from goldtrace.answering.documents.suites import MAX_QUESTION_CHARS
from goldtrace.arms.protocol import Request
from goldtrace.arms.search import checked_request
from goldtrace.cli.main import main
from goldtrace.errors import InputError
from goldtrace.index.syntax.outline import MINIFIED_BYTES, MINIFIED_LINE_BYTES, reason_to_skip
from goldtrace.index.words import MAX_WORD_LENGTH, terms
from goldtrace.io import schemas, text_files
from goldtrace.io.json_rows import MAX_BROKEN_ROWS, MAX_DEPTH
from goldtrace.io.parquet import from_rows
from goldtrace.io.yaml_reader import MAX_ALIASED, YamlError, load_lined
from goldtrace.tasks.formats.run_files import read_run
from goldtrace.tasks.formats.task_files import check_samples, read_samples
from goldtrace.tasks.mine.screening import MAX_TITLE_CHARS
from goldtrace.tasks.queries import MAX_QUERY_CHARS, fitted_query
from goldtrace.workflow.plan.loading import MAX_CONFIG_BYTES, read_config
from support.histories import SHOP, shop
from support.logs import codex, log_text
from support.stages import MAX_BYTES, by_kind, ranked

TASK = '{"id": "t", "query": "Where?", "files": ["a.py"], "more": %s}\n'
LOG = log_text(codex([("cat a.py", "one")], "a.py"))
RANKERS = ("bm25", "bm25_okapi", "lexical", "grep", "repomap", "hybrid", "learned")


@pytest.fixture
def saved(tmp_path):
    def save(text, name="file"):
        (tmp_path / name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
        return tmp_path / name

    return save


def nested(depth):
    return "[" * depth + "]" * depth


def test_a_query_past_the_limit_loses_its_middle_and_is_counted(stages, tmp_path):
    history = shop(tmp_path / "shop", 2)
    mined = stages.mine(history, kinds=["commit2code"])
    fitting, long = (row | {"title": "Fix it"} for row in mined.candidates.to_pylist())
    fitting["body"] = "w" * (MAX_QUERY_CHARS - len("Fix it"))
    long["body"] = f"start {'word ' * 1_000_000}end"
    made = stages.validate(history, mined._replace(candidates=from_rows([fitting, long], schemas.CANDIDATES)))
    bodies = {row["task_id"]: row["body"] for row in made.requests.to_pylist()}
    assert bodies[fitting["task_id"]] == fitting["body"]
    assert re.fullmatch(r"start [word ]+\n...\[truncated]\n[word ]+end", bodies[long["task_id"]])
    assert [(note["event"], note["count"]) for note in made.notes.to_pylist()] == [("query_truncated", 1)]


@pytest.mark.parametrize("sizes", [(1, 0, 1), (1, 1, 1), (3, 0, 0), (0.001, 50, 0.4)])
def test_the_longest_parts_of_a_query_are_cut(sizes):
    parts = ["w" * int(size * MAX_QUERY_CHARS) for size in sizes]
    fitted = fitted_query(*parts)
    assert MAX_QUERY_CHARS - 20 < sum(map(len, fitted)) <= MAX_QUERY_CHARS and "\n" not in fitted[0]
    assert [kept == part for kept, part in zip(fitted, parts, strict=True)] == [size < 0.5 for size in sizes]
    request = checked_request(*parts, (), "source", 1, 0)
    assert (request.title, request.body, request.diff) == fitted


@pytest.mark.parametrize("filler", ["a.", "-", "a::b("])
def test_every_ranker_answers_a_huge_query_beside_a_minified_file(stages, filler):
    snapshot = stages.snapshot(SHOP | {"shop/packed.js": ("var a=b(c);" * MAX_BYTES)[:MAX_BYTES]})
    title, body, _ = fitted_query("Fix refund_order", filler * 3_000_000, "")
    assert "refund_order" in search_terms(Request("", title, body))[1]
    for ranker in RANKERS:
        assert "shop/refunds.py" in ranked(ranker, snapshot, title, body=body), ranker


def test_a_file_past_the_size_limit_is_not_indexed(stages):
    snapshot = stages.snapshot({"at.txt": "w" * MAX_BYTES, "past.txt": "w" * (MAX_BYTES + 1)})
    assert list(snapshot.paths) == ["at.txt"]


@pytest.mark.parametrize(("lines", "size"), [(1, MINIFIED_BYTES), (20, 20 * MINIFIED_LINE_BYTES)])
def test_a_file_of_long_lines_is_not_parsed(lines, size):
    reasons = [reason_to_skip(b"w" * length, [b""] * lines, "javascript") for length in (size, size + 1)]
    assert reasons == ["", "long_lines"]


def test_a_word_past_the_limit_is_no_term():
    assert terms(f"{'a' * MAX_WORD_LENGTH} {'b' * (MAX_WORD_LENGTH + 1)}") == ["a" * MAX_WORD_LENGTH]


def test_a_title_past_the_limit_is_counted_and_none_stalls_mining(stages, tmp_path):
    history = shop(tmp_path / "shop")
    title = "Round the cart total ".ljust(MAX_TITLE_CHARS - 1, "-") + "x"
    references = ",".join(f"#{number}" for number in range(60))
    commits = [history.append(message, "shop/cart.py") for message in (title, f"{title}x")]
    commits.append(
        history.merge(f"Merge branch 'b'\n\nFixes {references} by rounding cents", ("b", "shop/cart.py"))
    )
    mined = stages.mine(history, kinds=["commit2code"])
    at, past, merged = (by_kind(mined, commit)["commit2code"] for commit in commits)
    assert (at["title"], past) == (title, "title_too_long") and "rounding cents" in merged["title"]


def test_a_question_past_the_limit_is_refused(capsys, tmp_path):
    (tmp_path / "a.md").write_text("The gate opens at nine.")
    question = "When does the gate open? ".ljust(MAX_QUESTION_CHARS, "?")
    assert [main(["ask", text, "--corpus", str(tmp_path)]) for text in (question, f"{question}?")] == [0, 2]
    assert "over 10,000 characters" in capsys.readouterr().err


def test_a_document_past_the_limit_is_reported(saved, tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "MAX_FILE_BYTES", 4)
    saved("four", "at.md"), saved("fiver", "past.md")
    corpus = folders.read_corpus(tmp_path)
    assert ([one.path for one in corpus.documents], [one.path for one in corpus.problems]) == (
        ["at.md"],
        ["past.md"],
    )


def test_a_file_past_the_limit_is_refused_unread(saved):
    os.truncate(path := saved(TASK % 1), text_files.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="holds over 500 MB"):
        read_samples([path])


@pytest.mark.parametrize("name", ["log", "log.gz"])
def test_a_log_is_held_to_the_limit_as_unpacked(saved, monkeypatch, name):
    monkeypatch.setattr(text_files, "MAX_FILE_BYTES", len(LOG))
    assert read_log(saved(LOG, name)).steps
    with pytest.raises(InputError, match="split it"):
        read_log(saved(f"{LOG}\n", name))


@pytest.mark.parametrize("past", [1, 850, 100_000])
def test_deep_json_is_refused_or_flagged(saved, past):
    at, deep = nested(MAX_DEPTH - 1), nested(MAX_DEPTH - 1 + past)
    for read in (lambda path: read_samples([path]), read_run):
        assert read(saved(TASK % at))
        with pytest.raises(InputError, match=r"file:1: .*nested"):
            read(saved(TASK % deep))
    # At the limit the line is parsed, and then is no event of a log.
    assert [read_log(saved(TASK % more + LOG)).flags for more in (at, deep)] == [["unread"], ["damaged"]]
    call = {"type": "mcp_tool_call", "arguments": TASK % deep}
    assert read_log(saved(json.dumps({"type": "item.completed", "item": call}))).steps


def test_reading_stops_after_too_many_broken_rows(saved):
    broken = "{'id': 1}\n" * MAX_BROKEN_ROWS
    assert check_samples([saved(broken + TASK % 1)]).samples
    samples, errors, _ = check_samples([saved(f"{broken}{{x\n{TASK % 1}")])
    assert not samples and "the rest is unread" in str(errors[-1])
    assert read_log(saved(broken + LOG)).flags == ["damaged"]
    with pytest.raises(InputError, match="over 1,000 of its events"):
        read_log(saved(f"{broken}{{x\n{LOG}"))


def aliased(size):
    return (
        f"a: &a {'w' * (MAX_ALIASED // 10 - 1)}\nb: &b ''\nc: [{'*a, ' * 10}{'*b, ' * (size - MAX_ALIASED)}]"
    )


def test_yaml_at_the_limits_is_read(saved):
    for text in (f"c: {nested(MAX_DEPTH - 1)}", aliased(MAX_ALIASED)):
        assert read_config(saved(text))["c"] == load_lined(text)["c"] != []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"a: {nested(MAX_DEPTH)}", "nested over 100"),
        (f"a: {nested(200_000)}", "nested over 100|nesting depth"),
        (
            "k0: &k0 []\n" + "".join(f"k{n + 1}: &k{n + 1} [*k{n}]\n" for n in range(MAX_DEPTH)),
            "nested over 100",
        ),
        (aliased(MAX_ALIASED + 1), "aliases repeat over"),
        (
            "k0: &k0 x\n" + "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n}, ' * 9}]\n" for n in range(20)),
            "aliases repeat",
        ),
        ("options: &a [*a]", "inside its own anchor"),
    ],
    ids=["deep", "very deep", "deep by aliases", "aliases", "bomb", "circle"],
)
def test_yaml_past_the_limits_is_refused(saved, text, message):
    with pytest.raises(InputError, match=rf"file:\d+: .*{message}"):
        read_config(saved(text))
    with pytest.raises(YamlError, match=message):
        load_lined(text)


def test_a_config_past_the_size_limit_is_refused(saved):
    text = "out: here #".ljust(MAX_CONFIG_BYTES, "w")
    assert read_config(saved(text)) == {"out": "here"}
    with pytest.raises(InputError, match="is over 1 MB"):
        read_config(saved(f"{text}w"))


def test_an_error_that_quotes_a_huge_value_keeps_its_place_and_remedy(saved):
    row = {"query": "Where?", "files": ["a.py"], "split": "\x1b[2J" * 1_000_000}
    (error,) = map(str, check_samples([path := saved(json.dumps(row))]).errors)
    assert error.startswith(f"{path}:1: unknown split '\\x1b[2J")
    assert error.endswith("leave it out") and len(error) < 4000
