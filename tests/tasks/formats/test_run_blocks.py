"""A run is read a block or a batch at a time, and where those end must change nothing."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from goldtrace.errors import InputError
from goldtrace.io.text_files import read_text, read_text_blocks
from goldtrace.tasks.formats import run_files
from goldtrace.tasks.formats.run_files import is_plainly_trec, read_run

PIECES = st.sampled_from(["a", "é", " ", "\n", "\r\n", "\r", "\r\r\n", "\n\ufeffb"])
TREC = [f"t{line % 3} Q0 src/f{line}.py {line} {100 - line} mine" for line in range(1, 41)]
CSV = ["id,path,rank,score", *(f"t{line % 3},src/f{line}.py,{line},{100 - line}" for line in range(2, 41))]


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("blocks") / "run"


@pytest.fixture(params=[1, 7, 1000])
def read(request, file, monkeypatch):
    monkeypatch.setattr(run_files, "_BLOCK_BYTES", 30 * request.param)
    monkeypatch.setattr(run_files, "_BATCH_ROWS", request.param)

    def with_lines(lines, changed):
        file.write_text("\n".join(changed.get(number, line) for number, line in enumerate(lines, start=1)))
        (answers,) = read_run(file).values()
        return answers

    return with_lines


@given(st.lists(PIECES), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), st.integers(1, 9))
def test_blocks_make_up_the_text(file, pieces, encoding, size):
    file.write_bytes("".join(pieces).encode(encoding))
    assert "\n".join(read_text_blocks(file, size)) == read_text(file)


def test_unusual_lines_keep_their_place_among_the_usual(read):
    changed = {
        3: "# 0 a.py 3 97 mine",
        6: "",
        9: "t0 7 my file.py 9 91,5 mine",
        12: "\tt0\tQ0 a%20b 12 88 mine ",
    }
    assert [tuple(hit) for hit in read(TREC, changed)["t0"].hits][:3] == [
        ("my file.py", 91.5, 9, ""),
        ("a b", 88, 12, ""),
        ("src/f15.py", 85, 15, ""),
    ]


@pytest.mark.parametrize(
    ("lines", "changed", "message"),
    [
        (TREC, {5: "", 31: "junk", 32: "t0 Q0 a.py 1 x mine"}, ":31: not a line of a TREC run"),
        (TREC, {5: "", 31: "t0 Q0 a.py 1 nan mine", 32: "junk"}, ":31: 'score' is 'nan'"),
        (TREC, {31: "t0 Q0 a.py x 1 mine", 32: "t0 Q0 %20 1 x mine"}, ":31: 'rank' is 'x'"),
        (CSV, {31: "t0,a.py,x,1", 32: "t0,a.py,1,x", 33: "t0,a,b,c,d"}, ":31: 'rank' is 'x'"),
        (CSV, {31: "t1,a.py,31,", 33: "t2,a.py,,1"}, ":31: only some of the task's files"),
    ],
)
def test_the_first_fault_is_reported_with_its_line(read, lines, changed, message):
    with pytest.raises(InputError, match=message):
        read(lines, changed)


def test_a_log_after_a_line_like_a_runs_is_not_taken_for_one(file):
    file.write_text("\n".join(TREC))
    assert is_plainly_trec(file)
    file.write_text('Loaded 0 of the 3 plugins\n{"type": "turn.started"}\n')
    assert not is_plainly_trec(file)
