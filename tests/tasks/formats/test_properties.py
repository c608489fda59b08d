"""What is written is read back, and what is damaged gives an InputError or rows that can be stored."""

import csv
import difflib
import io
import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st

from goldtrace.errors import InputError
from goldtrace.io import schemas
from goldtrace.io.csv_rows import read_csv_rows
from goldtrace.io.parquet import from_rows
from goldtrace.io.unified_diff import parse_patch, placed
from goldtrace.score.external import RunFile, gold_table, task_table
from goldtrace.tasks.audit import audit_csv, read_marks
from goldtrace.tasks.candidate import Candidate, query_text
from goldtrace.tasks.formats import trec
from goldtrace.tasks.formats.run_files import read_run
from goldtrace.tasks.formats.task_files import check_samples, read_samples
from support.mangling import mangled, names, paths, prose, retyped

PATCH = (
    'diff --git "a/caf\\303\\251.py" "b/caf\\303\\251.py"\n'
    '--- "a/caf\\303\\251.py"\n+++ "b/caf\\303\\251.py"\n'
    "@@ -1,2 +1,2 @@\n a\n--- b\n+c\n--- a/d.py\n+++ b/d.py\n@@ -0,0 +1 @@\n+e\n"
)
PLACE = {"repo": "o/r", "base_commit": "abc1234"}
TASKS = [
    {"id": "a", **PLACE, "task_type": "edit2ripple", "split": "dev", "tags": ["t"], "group_id": "g"}
    | {"query": {"title": "Fix (#1)", "anchor_file": "a.py", "diff": "-a"}, "goldtrace_format": 1}
    | {"gold": {"files": [{"path": "b.py"}], "fix_commit": "abc", "given_files": ["c.py"]}}
    | {"gold_spans": [{"path": "b.py", "start_line": 1, "end_line": 2, "definitions": ["f"]}]},
    {"instance_id": "o__r-1", **PLACE, "problem_statement": "It fails", "patch": PATCH},
    {"id": 3, "query": "Where?", "body": "Here", "files": "a.py; b.py", "no_gold": False, "tags": "t"},
]
RUNS = [
    {"id": "a", "arm": "x", "ranked_files": ["a.py", {"path": "b.py", "score": 1}], "confidence": 0.5},
    {"id": "b", "files": {"a.py": 2, "b.py": 1}, "abstain": False},
    {"id": "c", "path": "a.py", "rank": 1, "score": 2},
    {"d": ["a.py"]},
]
TASK_CSV = b'id,query,files\na,"Two\nlines, ""quoted""","[\'a.py\', \'b.py\']"\nb,Short,a.py; b.py\n'
RUN_CSV = b"id,path,rank,score\na,a.py,1,2.5\na,b.py,2,1\n"
RUN_TREC = b"a Q0 a%20b.py 1 2.5 x\na Q0 b.py 2 1 x\n"

rankings = st.dictionaries(
    names, st.lists(paths, min_size=1, max_size=4, unique=True), min_size=1, max_size=3
)
savings = st.tuples(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), st.sampled_from(["\n", "\r\n"]))
delimiters = st.sampled_from(",;\t|")
source_lines = st.lists(
    st.sampled_from(["a", "b", "", " ", "-- a/x", "++ b/x", "@@ -1 +1 @@", "\\ n", "c\r"])
)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "file"

    def save(content, saving=("utf-8", "\n")):
        encoding, newline = saving
        path.write_bytes(
            content if isinstance(content, bytes) else content.replace("\n", newline).encode(encoding)
        )
        return path

    return save


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return text.getvalue()


def as_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def damaged(rows, *files):
    whole = st.sampled_from([as_lines(rows).encode(), *files])
    return whole.flatmap(mangled) | st.sampled_from(rows).flatmap(retyped).map(json.dumps)


def diff(path, old, new, context=3):
    lines = difflib.unified_diff(old, new, f"a/{path}", f"b/{path}", n=context, lineterm="")
    return "".join(f"{line}\n" for line in lines)


def applied(hunks, old):
    lines = [line.encode() for line in old]
    for hunk in reversed(hunks):
        place = slice(hunk.old_start - 1, hunk.old_start - 1 + len(hunk.side(b" -")))
        assert lines[place] == hunk.side(b" -")
        lines[place] = hunk.side(b" +")
    return [line.decode() for line in lines]


@given(st.dictionaries(paths, st.tuples(source_lines, source_lines), max_size=3), st.integers(0, 3))
def test_a_diffs_hunks_turn_each_old_file_into_the_new(files, context):
    files = {path: (old, new) for path, (old, new) in files.items() if old != new}
    patches = parse_patch("".join(diff(path, *sides, context) for path, sides in files.items()))
    assert [patch.path for patch in patches] == list(files)
    for patch, (old, new) in zip(patches, files.values(), strict=True):
        assert applied(patch.hunks, old) == new
        assert list(placed(patch.hunks, [line.encode() for line in old])) == patch.hunks


@given(source_lines, source_lines, st.data())
def test_a_diff_that_is_cut_short_is_refused_or_loses_only_whole_changes(old, new, data):
    lines = diff("f", old, new).split("\n")
    assume(old != new)
    (whole,) = parse_patch("\n".join(lines))
    with suppress(InputError):
        (cut,) = parse_patch("\n".join(lines[: data.draw(st.integers(2, len(lines) - 1))]) + "\n")
        for part, hunk in zip(cut.hunks, whole.hunks, strict=False):
            assert (part.old_start, part.lines) == (hunk.old_start, hunk.lines[: len(part.lines)])


@pytest.mark.filterwarnings("ignore:invalid escape sequence")
@given(mangled(PATCH.encode()))
def test_a_damaged_diff_is_refused_or_has_marked_lines(data):
    with suppress(InputError):
        hunks = [hunk for file in parse_patch(data.decode(errors="surrogateescape")) for hunk in file.hunks]
        assert all(line[:1] in (b" ", b"-", b"+") for hunk in hunks for line in hunk.lines)


@given(st.lists(st.tuples(names, prose, prose | st.just("")), max_size=4), delimiters, savings)
def test_csv_cells_and_their_lines_are_read_as_written(saved, rows, delimiter, saving):
    text = as_csv([("ID", "Query", "Note"), *rows], delimiter)
    found = list(read_csv_rows(saved(text, saving), [["id"], ["query"]]))
    assert [tuple(row.values()) for _, row in found] == rows
    starts = [2 + as_csv(rows[:at]).count("\n") for at in range(len(rows))]
    assert [line for line, _ in found] == starts


@given(mangled(TASK_CSV), st.sampled_from([(), [["id"]]]))
def test_a_damaged_csv_is_refused_by_name_or_has_alike_rows(saved, data, required):
    path = saved(data)
    try:
        rows = [row for _, row in read_csv_rows(path, required)]
    except InputError as error:
        assert str(error).startswith(f"{path}:") and str(error).isprintable()
    else:
        assert all(row.keys() == rows[0].keys() for row in rows)


@given(rankings, prose, st.sampled_from(["lines", "indented", "array", "nested", *",;\t|"]), savings)
def test_tasks_are_read_as_written(saved, gold, query, layout, saving):
    query = query.replace("\n", "")
    rows = [{"id": name, "query": query, "files": files} for name, files in gold.items()]
    nested = ({**PLACE, "id": r["id"], "task_type": "issue2code", "query": {"text": query}} for r in rows)
    text = {
        "lines": as_lines(rows),
        "indented": "\n".join(json.dumps(row, indent=2, ensure_ascii=False) for row in rows),
        "array": json.dumps(rows, indent=1),
        "nested": as_lines(row | {"gold": gold[row["id"]]} for row in nested),
    }.get(layout) or as_csv([rows[0], *((name, query, json.dumps(gold[name])) for name in gold)], layout)
    tasks = [sample.candidate for sample in read_samples([saved(text, saving)])]
    assert {task.task_id: task.gold for task in tasks} == gold
    assert {query_text(task.title, task.body, task.diff) for task in tasks} == {query}


@given(st.integers(0, len(TASKS) - 1), st.data())
def test_a_task_that_is_cut_short_is_reported_and_costs_no_other(saved, at, data):
    whole = [sample.candidate for sample in read_samples([saved(as_lines(TASKS))])]
    lines = as_lines(TASKS).splitlines()
    lines[at] = lines[at][: data.draw(st.integers(1, len(lines[at]) - 1))]
    samples, errors, _ = check_samples([path := saved("\n".join(lines))])
    assert [sample.candidate for sample in samples] == whole[:at] + whole[at + 1 :]
    assert [str(error).partition(" ")[0] for error in errors] == [f"{path}:{at + 1}:"]


@given(damaged(TASKS, TASK_CSV))
def test_damaged_tasks_are_reported_or_can_be_stored(saved, content):
    samples, errors, _ = check_samples([path := saved(content)])
    assert samples or errors
    assert all(str(error).startswith(f"{path}:") and str(error).isprintable() for error in errors)
    tasks = [sample.candidate for sample in samples]
    assert len(from_rows(map(vars, tasks), schemas.CANDIDATES)) == len(task_table(tasks))
    assert len(gold_table(tasks)) >= sum(task.kind != "no_gold" for task in tasks)


@given(
    rankings, st.sampled_from(["trec", "lists", "keyed", "scores", "hits", *",;\t|"]), savings, st.randoms()
)
def test_rankings_are_read_as_written(saved, ranked, layout, saving, chance):
    ranked = {f"t{name}": files for name, files in ranked.items()}  # a file that starts with a brace is JSON
    hits = [
        {"task_id": name, "arm": "x", "rank": rank, "path": path}
        for name, files in ranked.items()
        for rank, path in enumerate(files, start=1)
    ]
    chance.shuffle(hits)
    scores = {name: {h["path"]: -h["rank"] for h in hits if h["task_id"] == name} for name in ranked}
    text = {
        "trec": "".join(trec.run_lines(hits)),
        "lists": as_lines({"id": name, "files": files} for name, files in ranked.items()),
        "keyed": json.dumps(ranked),
        "scores": json.dumps(scores),
        "hits": as_lines(hits),
    }.get(layout) or as_csv([hits[0], *(hit.values() for hit in hits)], layout)
    (answers,) = read_run(saved(text, saving)).values()
    assert {name: [hit.path for hit in answer.hits] for name, answer in answers.items()} == ranked


@given(damaged(RUNS, RUN_CSV, RUN_TREC))
def test_a_damaged_run_is_refused_by_name_or_can_be_stored(saved, content):
    try:
        runs = read_run(path := saved(content))
    except InputError as error:
        assert str(error).startswith(f"{path}:") and str(error).isprintable()
        return
    for answers in runs.values():
        tasks = [Candidate(name, name, "r", "issue2code", "c", ["a.py"]) for name in answers]
        outcomes = RunFile(Path("run"), answers).tables("x", tasks, False)["outcomes"]
        assert outcomes["task_id"].to_pylist() == list(answers)


@given(st.lists(st.text('=+-@\t\r\n a,;"', max_size=6), min_size=4, max_size=4))
@example(texts=["", "", "", "\n="])
def test_no_cell_of_an_audit_csv_is_a_formula_and_its_marks_come_back(saved, texts):
    repo, query, first, second = texts
    task = {"task_id": "=1", "repo": repo, "kind": "k", "split": "dev", "query": query, "change": None}
    sheet = audit_csv([task | {"given": [first]}], [{"task_id": "=1", "path": second}])
    header, row = csv.reader(io.StringIO(sheet, newline=""))
    assert not any(cell.strip().startswith(tuple("=+-@")) for cell in row)
    (mark,) = read_marks(saved(sheet.replace("id:=1,", "id:=1,drop", 1).encode()))
    assert (mark.task_id, mark.drop, len(row)) == ("=1", True, len(header))
