import csv
import io

import pytest

from goldtrace.errors import InputError
from goldtrace.tasks.audit import audit_csv, read_marks
from goldtrace.tasks.frozen import split_by_quota

TASKS = [
    {
        "task_id": task_id,
        "repo": "a/b",
        "kind": "k",
        "split": "dev",
        "query": query,
        "given": [],
        "change": None,
    }
    for task_id, query in (("0123e456", '=CMD("x"); größe\nmore'), ("Bug-2", "-1, then"), ("3", "@once"))
]


def sheet_rows():
    return list(csv.reader(io.StringIO(audit_csv(TASKS, [])[1:], newline="")))


def test_no_cell_of_the_sheet_is_a_formula_or_a_number():
    rows = sheet_rows()[1:]
    assert [(row[0], row[6][:2]) for row in rows] == [
        ("id:0123e456", "'="),
        ("id:Bug-2", "'-"),
        ("id:3", "'@"),
    ]


@pytest.mark.parametrize(
    ("delimiter", "encoding", "case"),
    [
        (",", "utf-8", str),
        (";", "utf-8-sig", str.upper),
        (";", "cp1252", str.title),
        ("\t", "utf-16", str.lower),
    ],
)
def test_marks_come_back_however_the_sheet_was_saved(tmp_path, delimiter, encoding, case):
    header, first, second, third = sheet_rows()
    first[1], second[1] = " drop ", "keep"
    text = io.StringIO()
    rows = [["Audit"], [], header, second, [""] * len(header), first, third, []]
    csv.writer(text, delimiter=delimiter).writerows([[case(cell) for cell in row] for row in rows])
    (tmp_path / "a.csv").write_bytes(text.getvalue().encode(encoding))
    assert [(m.task_id, m.drop) for m in read_marks(tmp_path / "a.csv")] == [
        ("bug-2", False),
        ("0123e456", True),
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [("a,maybe", ":2: verdict 'maybe'"), ("a,keep\na,drop", ":3: .* line 2"), (",drop", ":2: .*no task_id")],
)
def test_an_unclear_verdict_is_named_by_its_line(tmp_path, rows, message):
    (tmp_path / "a.csv").write_text(f"task_id,verdict\n{rows}\n")
    with pytest.raises(InputError, match=message):
        read_marks(tmp_path / "a.csv")


def test_quotas_take_the_newest_whole_changes_of_each_repository():
    groups = {"large": "aabbccdde", "small": "xyz"}
    tasks = [
        {"task_id": f"{group}{at}", "group_id": group, "repo": repo}
        for repo, letters in groups.items()
        for at, group in enumerate(letters)
    ]
    splits = split_by_quota(tasks, dev=2, test=4)
    assert sorted(name for name, split in splits.items() if split == "test") == ["d6", "d7", "e8", "y1", "z2"]
    assert sorted(name for name, split in splits.items() if split == "dev") == ["c4", "c5", "x0"]
