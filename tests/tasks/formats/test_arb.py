import json
from collections import Counter

import pytest

from goldtrace.errors import InputError
from goldtrace.io import schemas
from goldtrace.io.parquet import from_rows
from goldtrace.tasks.formats.arb import sample_lines
from goldtrace.tasks.formats.task_files import read_samples
from support.histories import shop
from support.running import ROOT

PUBLISHED = ROOT.parent / "shared" / "data" / "arb"
ROW = {
    "id": "one",
    "repo": "owner/name",
    "base_commit": "a" * 40,
    "task_type": "issue2code",
    "query": {"text": "Größe is wrong\nIt\u2028breaks."},
    "gold": {"files": ["src/a.py"]},
}


@pytest.fixture
def read(tmp_path):
    def read(content):
        text = content if isinstance(content, bytes) else json.dumps(ROW | content).encode()
        (tmp_path / "tasks.jsonl").write_bytes(text)
        return [sample.candidate for sample in read_samples([tmp_path / "tasks.jsonl"])]

    return read


LINES = [json.dumps(row, ensure_ascii=False) for row in (ROW, ROW | {"id": 2})]


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(LINES).encode("utf-8-sig"),
        "\r\n".join(LINES).encode() + b"\r\n",
        "\r\n".join(LINES).encode("utf-16"),
        ("\n \n" + "\n\n\t\n".join(LINES) + "\n\n").encode(),
        json.dumps([ROW, ROW | {"id": 2}], indent=2).encode(),
        "\n".join(LINES * 2).encode(),
    ],
)
def test_files_are_read_however_they_were_saved(read, content):
    tasks = read(content)
    assert [(task.task_id, task.title, task.body) for task in tasks] == [
        (task_id, "Größe is wrong", "It\u2028breaks.") for task_id in ("one", "2")
    ]


@pytest.mark.parametrize(
    ("kind", "labels", "gold"),
    [
        ("code2test", {"files": ["a"], "related_tests": ["b"]}, ["a"]),
        ("code2test", {"root_cause_files": ["a"], "related_tests": ["b"]}, ["b"]),
        ("comment2context", {"root_cause_files": ["a"], "must_context_files": [{"path": "b"}]}, ["b"]),
        ("comment2context", {"context_files": ["./b", "b"]}, ["b"]),
        ("trace2code", {"root_cause_files": ["a\\b"], "related_tests": ["b"]}, ["a/b"]),
        ("trace2code", {"related_tests": ["b"]}, ["b"]),
        ("abstention", {"files": ["a"], "no_gold": True}, []),
    ],
)
def test_gold_keys_in_their_order(read, kind, labels, gold):
    assert read({"task_type": kind, "gold": labels})[0].gold == gold


def test_labels_and_the_fix_do_not_reach_the_query(read):
    query = {
        "pr_title": "Close sockets (#12)",
        "pr_body": "Done in 3fa9c1d for #12.",
        "changed_file_summary": "1 existing test files changed",
        "source": "counterfactual_wrong_repo",
        "implementation_files": ["src/a.py", "src/b.py"],
    }
    (task,) = read({"query": query, "gold": {"files": ["src/a.py"], "fix_commit": "3fa9c1d" + "0" * 33}})
    assert (task.title, task.body, task.given) == ("Close sockets", "Done in  for .", ["src/b.py"])
    assert task.group_id == task.change == "3fa9c1d" + "0" * 33


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ('{"id": "two", ', "not valid JSON"),
        ("[1]", "must be a JSON object"),
        ({"base_commit": None}, "'base_commit' is missing"),
        ({"task_type": "code2tests"}, "did you mean 'code2test'"),
        ({"query": {"line": 3}}, "'query' has no text"),
        ({"gold": {"files": []}}, "names no file"),
        ({"gold": {"files": [3]}}, "not a path"),
        ({"gold_spans": [{"path": "a", "start_line": 5, "end_line": 2}]}, "no line range"),
        ({"gold_spans": ["a"]}, "span is malformed"),
        ({"split": "train"}, "unknown split"),
        ({"tags": [1]}, "'tags'"),
        ({"id": "one", "repo": "other/name"}, r"already that of another task, at .*tasks.jsonl:1"),
        ({"goldtrace_format": 99}, "format version 99"),
    ],
)
def test_a_malformed_row_is_named_by_its_line(read, bad, message):
    row = bad if isinstance(bad, str) else json.dumps(ROW | {"id": "two"} | bad)
    with pytest.raises(InputError, match=f"tasks.jsonl:3: .*{message}"):
        read(f"{json.dumps(ROW)}\r\n\r\n{row}\r\n".encode())


def test_half_an_emoji_is_stored(read):
    (task,) = read({"query": {"text": "Cut \ud83d"}})
    assert from_rows([vars(task)], schemas.CANDIDATES)["title"].to_pylist() == ["Cut ?"]


def test_exported_tasks_come_back_the_same(tmp_path, stages, read):
    history = shop(tmp_path / "shop", 4)
    mined = stages.mine(history)
    first = stages.validate(history, mined)
    exported = "".join(sample_lines(first.tasks.to_pylist(), first.gold.to_pylist()))
    candidates = from_rows(map(vars, read(exported.encode())), schemas.CANDIDATES)
    second = stages.validate(history, mined._replace(candidates=candidates))

    assert first.tasks.num_rows == 12
    assert (second.requests, second.gold) == (first.requests, first.gold)
    assert all(second.tasks["was_mined"].to_pylist())
    origin = ["origin", "source_query", "was_mined"]
    assert second.tasks.drop_columns(origin) == first.tasks.drop_columns(origin)
    again = sample_lines(second.tasks.to_pylist(), second.gold.to_pylist())
    assert list(map(json.loads, again)) == list(map(json.loads, exported.splitlines()))


@pytest.mark.skipif(
    not PUBLISHED.is_dir(), reason="the public Agent Retrieval Bench rows are not beside this checkout"
)
def test_the_published_rows_are_read():
    tasks = [
        s.candidate for s in read_samples(PUBLISHED / f"{name}.jsonl" for name in ("dev", "test", "no_gold"))
    ]
    assert Counter(task.no_gold for task in tasks) == {None: 259, "natural": 50, "counterfactual": 32}
    assert all(task.title and bool(task.gold) != bool(task.no_gold) for task in tasks)
    assert all(task.given for task in tasks if task.kind in ("code2test", "edit2ripple", "comment2context"))
