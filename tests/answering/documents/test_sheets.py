"""Sheets of questions, and their evidence."""

import json

import pytest

from goldtrace.answering.documents.folders import read_corpus
from goldtrace.answering.documents.sheets import pages_named
from goldtrace.answering.documents.suites import checked_questions, read_suite_file
from goldtrace.errors import InputError, stop

LEAVE = "# Leave\n\nIt is 28 days.\n\n## Carry over\n\nFive days carry over.\n\n## Sick pay\n\nIn full.\n"
PATHS = ["guide/src/limits.md", "other/src/limits.md", "guide/install/index.md", "faq.rst"]


def questions(tmp_path, text, name="sheet.csv"):
    (tmp_path / "docs" / "staff").mkdir(parents=True, exist_ok=True)
    (tmp_path / "docs" / "staff" / "leave.md").write_text(LEAVE)
    (tmp_path / name).write_text(text, "utf-8")
    found = checked_questions(read_suite_file(tmp_path / name), read_corpus(tmp_path / "docs"), stop)
    return [(one.question, one.answer, [own.id for own in one.evidence]) for one in found]


@pytest.mark.parametrize(
    ("columns", "cells", "evidence"),
    [
        ("page", "", []),
        ("page", "staff/leave.md", ["staff/leave.md:3-11"]),
        ("Source", "https://example.org/docs/staff/leave/#carry-over", ["staff/leave.md:7"]),
        ("page,section", "leave,Carry over", ["staff/leave.md:7"]),
        ("quote", "five days carry", ["staff/leave.md:7"]),
        ("evidence", "Five days carry over.", ["staff/leave.md:7"]),
        ("evidence", "leave.md", ["staff/leave.md:3-11"]),
    ],
)
def test_evidence_is_a_page_a_section_a_quotation_or_nothing(tmp_path, columns, cells, evidence):
    text = f"question,answer,{columns}\nHow many?,5 of them,{cells}\n"
    assert questions(tmp_path, text) == [("How many?", "5 of them", evidence)]


def test_a_sheet_reads_alike_however_it_was_saved(tmp_path):
    clean = questions(tmp_path, "question,answer,page\nHow many?,5,leave.md\nIs there a gym?,unanswerable,\n")
    assert clean[1] == ("Is there a gym?", "", [])
    saved = "\ufeffOur questions;;\n\nQuestion;Expected Answer;Document\n"
    saved += "How many?;5;.\\staff\\leave.md\n;;\nIs there a gym?;N/A;\n"
    rows = [
        {"query": "How many?", "ground_truth": 5, "sources": ["leave.md"]},
        {"query": "Is there a gym?", "answerable": False},
    ]
    assert (
        questions(tmp_path, saved)
        == questions(tmp_path, "\n".join(map(json.dumps, rows)), "sheet.jsonl")
        == clean
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("question,answer\nHow many?,\n", r"sheet.csv:2: it has no answer"),
        ("question,answer,page\nHow many?,5,pay.md\n", r"sheet.csv:2: the corpus has no document 'pay.md'"),
        ("question,answer,page\nHow many?,5,leave.md#holidays\n", "has no section 'holidays'"),
        ("question,answer,abstain\nHow many?,5,yes\n", "remove one or the other"),
        ("question,notes\nHow many?,5\n", "the header lacks 'answer'"),
        ("question,answer\n", "has no questions"),
    ],
)
def test_a_bad_row_is_refused_with_its_line_and_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        questions(tmp_path, text)


@pytest.mark.parametrize(
    ("written", "found"),
    [
        ("guide/limits.md", PATHS[:1]),
        ("/home/dev/docs/guide/src/Limits.md", PATHS[:1]),
        ("limits", PATHS[:2]),
        ("third/limits.md", []),
        ("https://example.org/en/guide/install/", PATHS[2:3]),
        ("https://example.org/faq.html?x=1", PATHS[3:]),
        ("", []),
    ],
)
def test_a_page_is_found_by_the_folders_that_it_names(written, found):
    assert pages_named(written, PATHS) == found
