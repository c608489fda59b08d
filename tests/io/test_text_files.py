import pytest

from goldtrace.errors import InputError
from goldtrace.io.text_files import read_spreadsheet_text, read_text

SHEET = "id,query\n1,Größe ändern – “5 €”\n"


def saved(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    return tmp_path / "file"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_sheet_opens_in_each_encoding_that_spreadsheets_save(tmp_path, encoding):
    assert read_spreadsheet_text(saved(tmp_path, SHEET.encode(encoding))) == SHEET


@pytest.mark.parametrize(
    "cell", ["├── src ── │", "the page shows Ã© for é", "\x1b[31mé\x1b[0m", "한국어", "é"]
)
def test_valid_utf8_is_never_taken_for_another_encoding(tmp_path, cell):
    assert read_spreadsheet_text(saved(tmp_path, f"id,query\n1,{cell}\n".encode())) == f"id,query\n1,{cell}\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SHEET.encode() + b"2,caf\xe9\n", "file:2: mixes encodings"),
        (SHEET.encode("utf-16")[:-1], "cut short"),
    ],
)
def test_a_sheet_that_would_be_garbled_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_spreadsheet_text(saved(tmp_path, content))


def test_a_stray_byte_costs_one_character(tmp_path):
    content = '{"path": "größe.py", "note": "caf'.encode() + b'\xe9"}'
    assert read_text(saved(tmp_path, content)) == '{"path": "größe.py", "note": "caf\ufffd"}'
