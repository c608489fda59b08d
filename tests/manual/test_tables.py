"""docs/formats.md is true of the declared schemas, and of a real output folder."""

import json
import re

import pyarrow.parquet as pq
import pytest

from goldtrace.answering import tables as question_schemas
from goldtrace.io import schemas
from goldtrace.io.version import FORMAT_VERSION
from goldtrace.report.sections.ablations import ABLATIONS
from goldtrace.tasks.forges.schemas import EVIDENCE
from goldtrace.tasks.reproduce.stage import ATTEMPTS
from support.manual.pages import page_at
from support.running import ROOT

PAGE = page_at(ROOT / "docs" / "formats.md")
SCHEMAS = vars(question_schemas) | vars(schemas) | {"ABLATIONS": ABLATIONS, "EVIDENCE": EVIDENCE}
SCHEMAS["ATTEMPTS"] = ATTEMPTS


def documented_columns():
    """By file. A column is a code span that is neither in brackets nor in a sentence after the list."""
    found = {}
    for file, *_, cell in PAGE.rows("File"):
        if file.endswith(".parquet"):
            listed = re.sub(r"\((?:[^()]|\([^()]*\))*\)", "", cell).partition(". ")[0]
            borrowed = re.match(r"those of (\S+),", listed)
            found[file] = set(re.findall(r"`(\w+)`", listed)) | (found[borrowed[1]] if borrowed else set())
    return found


def test_each_table_has_the_documented_columns_and_the_version_is_the_documented_one():
    documented = documented_columns()
    names = {
        file: file.removesuffix(".parquet").removesuffix("/ARM").rpartition("/")[2] for file in documented
    }
    assert "tasks.parquet" in documented
    assert documented == {file: set(SCHEMAS[name.upper()].names) for file, name in names.items()}
    assert f"The format version is {FORMAT_VERSION}." in PAGE.text


@pytest.mark.slow
def test_a_run_writes_the_documented_tables_and_stamps_all_that_it_stores(finished_run):
    out, documented, written = finished_run(), documented_columns(), set()
    for path in out.rglob("*.parquet"):
        schema, file = pq.read_schema(path), path.relative_to(out)
        assert schema.metadata[b"goldtrace.format_version"] == str(FORMAT_VERSION).encode(), file
        if file.parts[0] not in ("work", "cache", "history"):
            written.add(name := re.sub(r"/.*", "/ARM.parquet", file.as_posix()))
            assert set(schema.names) == documented.get(name), file
    assert written == {file for file in documented if not file.startswith("work/")}
    records = [json.loads(path.read_bytes()) for path in out.glob("*.json")]
    records += [json.loads(line) for path in out.glob("*.jsonl") for line in path.read_bytes().splitlines()]
    assert {record.get("format_version") for record in records} == {FORMAT_VERSION}
    assert [path.name for path in out.glob("[!.]*") if path.name not in PAGE.text] == []
