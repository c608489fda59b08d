"""How much of a page an answer quotes."""

import pytest

from goldtrace.answering.documents.folders import read_corpus
from goldtrace.answering.documents.library import Library
from goldtrace.answering.runner import attempt
from goldtrace.arms.catalog import load_arm


def answer(tmp_path, name, text, question):
    (tmp_path / name).write_text(text)
    return attempt(
        load_arm("verify_then_answer").build({}), Library(read_corpus(tmp_path)), question, 12
    ).answer


@pytest.mark.parametrize(
    ("text", "question", "part"),
    [
        (
            "Whether pages are compressed before upload.\n\nType: bool\n\nDefault value: `off`",
            "Are pages compressed before upload?",
            "Default value: off",
        ),
        (
            "Use a batch job when you:\n\n- have no endpoint\n- want to score a whole dataset",
            "What if I want to score a whole dataset?",
            "Use a batch job",
        ),
        (
            "Pages can be exported as text. It is quick. Run:\n\n```\ntool dump\n```",
            "Can pages be exported as text?",
            "tool dump",
        ),
    ],
)
def test_a_statement_keeps_what_completes_it(tmp_path, text, question, part):
    found = answer(tmp_path, "a.md", f"# Settings\n\nNothing else matters here.\n\n{text}\n", question).text
    assert part in found and "Nothing else" not in found


def test_an_answer_ends_within_120_words_and_closes_its_code(tmp_path):
    text = "# Guide\n\nExport pages so:\n\n```\n" + "tool dump page\n" * 60 + "```\n"
    found = answer(tmp_path, "a.md", text, "How do I export pages?").text
    assert len(found.split()) <= 120 and found.endswith("…\n```")


@pytest.mark.parametrize(
    ("rows", "question", "name"),
    [
        ("start date\nJunior,4 Mar 2024\nLead,25 Feb 2024\nChief,15 Jan 2022", "latest start date", "Junior"),
        ("start date\nLead,Feb 2024\nChief,Dec 2022", "earliest start date", "Chief"),
        ("salary\nJunior,950K\nLead,1.2M", "highest salary", "Lead"),
        ("salary\nJunior,950\nLead,1910\nTotal,2860", "highest salary", "Lead"),
        ("start date\nJunior,01/02/2024\nLead,02/01/2024", "latest start date", ""),
    ],
)
def test_an_extreme_is_the_true_one_or_none(tmp_path, rows, question, name):
    found = answer(tmp_path, "grades.csv", f"grade,{rows}\n", f"Which grade has the {question}?")
    assert (found.text.partition(";")[0], found.abstained) == (name, not name)


def test_a_setting_is_named_where_only_its_heading_has_the_name(tmp_path):
    text = "# Settings\n\n## idle_timeout\n\nSeconds before a silent worker is killed.\n"
    found = answer(tmp_path, "a.md", text, "Which setting kills a silent worker?").text
    assert found == "idle_timeout\nSeconds before a silent worker is killed."


def test_only_the_stanza_that_is_asked_for_is_quoted_of_a_long_config_file(tmp_path):
    others = "".join(
        f"# The colour of lamp {name}.\nlamp_{name}: red\n\n" for name in "abcdefghijklmnopqrstuvwxyz"
    )
    text = f"# Config\n\n```\n{others}# How many shards may be open.\nmax_shards: 50\n```\n"
    found = answer(tmp_path, "a.md", text, "How many shards may be open?").text
    assert found == "```\n# How many shards may be open.\nmax_shards: 50\n```"


@pytest.mark.parametrize(
    "note",
    ["!!! note\n\n    Backups are kept\n    for 30 days.", "{{% note %}}\nBackups are kept for 30 days."],
)
def test_a_site_generators_note_is_quoted_as_prose(tmp_path, note):
    found = answer(tmp_path, "a.md", f"# Backups\n\n{note}\n", "How long are backups kept?").text
    assert found == "Backups are kept for 30 days."
