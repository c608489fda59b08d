import pytest

from goldtrace.errors import InputError
from goldtrace.io.csv_rows import read_csv_rows

NEEDED = [["id", "task_id"], ["fix_commit"]]
PLAIN = 'id,Fix commit,note\n1,abc,"café, “so”"\n2,def,\n'
ROWS = [{"id": "1", "fix_commit": "abc", "note": "café, “so”"}, {"id": "2", "fix_commit": "def", "note": ""}]


def read(tmp_path, content, required=NEEDED):
    path = tmp_path / "rows.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_csv_rows(path, required))


@pytest.mark.parametrize("required", [NEEDED, ()])
@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        *(PLAIN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        "ID;fixCommit;NOTE\n1;abc;café, “so”\n;;\n2;def\n",
        "id\tfix-commit\tnote\n 1 \tabc\tcafé, “so”\n\n2\tdef\t\t\n",
        "sep=;\nid;fix_commit;note\n1;abc;café, “so”\n2;def;\n",
        "Bugs of May,,\n,,\n" + PLAIN,
    ],
)
def test_every_way_of_saving_gives_the_same_rows(tmp_path, content, required):
    assert [row for _, row in read(tmp_path, content, required)] == ROWS


def test_a_row_is_numbered_by_its_first_line_and_cells_may_be_long(tmp_path):
    long = "x" * 200_000
    rows = read(tmp_path, f'sep=,\nid,fix_commit\n"a\nb",{long}\n\nc,d')
    assert rows == [(3, {"id": "a\nb", "fix_commit": long}), (6, {"id": "c", "fix_commit": "d"})]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("name,fix_commit\n1,2\n", r"rows.csv:1: the header lacks 'id' \(or task_id\)"),
        ("id,id,fix_commit\n1,2,3\n", "two columns are called 'id'"),
        ("id,fix_commit\n1,2\n3,4,5\n", "rows.csv:3: has 3 cells under 2 headers"),
        ('id,fix_commit\n1,"2\n3,4\n', "rows.csv:2: a quote is never closed"),
        (b"PK\x03\x04...", "save it as CSV"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)
