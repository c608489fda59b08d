"""The shipped corpora and suites are what the manual says that they are."""

import re
from collections import Counter

import pytest

from goldtrace.answering.documents.catalog import shipped_corpora, shipped_suite_files
from goldtrace.answering.documents.folders import read_corpus
from goldtrace.answering.documents.suites import read_suite_file
from support.running import ROOT, goldtrace

MANUAL = (ROOT / "docs" / "documents.md").read_text("utf-8")


def test_every_gold_answer_stands_in_its_evidence_and_nothing_is_broken():
    assert goldtrace("validate", *shipped_suite_files()).stdout.count("; 0 problems.") == 4


@pytest.mark.parametrize("name", shipped_corpora())
def test_a_corpus_is_large_enough_has_old_versions_and_says_that_it_is_synthetic(name):
    folder = shipped_corpora()[name]
    corpus = read_corpus(folder)
    pages = [folder / document.path for document in corpus.documents if not document.is_table]
    assert len(pages) >= 25
    assert sum(len(page.read_text("utf-8").split()) >= 200 for page in pages) > 0.8 * len(pages)
    assert sum(not document.is_current for document in corpus.documents) >= 4
    assert "model-written" in (folder / "README.md").read_text("utf-8")


def test_the_suites_have_the_documented_sizes_and_tags():
    entries = [entry for path in shipped_suite_files() for entry in read_suite_file(path).entries]
    sizes = {name: int(size) for name, size in re.findall(r"^\| `(\w+)` \| (\d+) \|", MANUAL, re.MULTILINE)}
    assert Counter(entry["suite"] for entry in entries) == sizes
    assert list(Counter(entry["group"] for entry in entries if "group" in entry).values()) == [3] * 12
    table = MANUAL.partition("| Tag |")[2].partition("\n\n")[0]
    assert {tag for entry in entries for tag in entry["tags"]} == set(re.findall(r"`(\w+)`", table))
    listed = goldtrace("list").stdout
    assert all(re.search(rf"{name} +{size} questions", listed) for name, size in sizes.items())
    assert all(re.search(rf"{name} +\d+ pages", listed) for name in shipped_corpora())
