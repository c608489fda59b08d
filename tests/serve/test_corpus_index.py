"""The cached index of a folder of documents."""

import os
import shutil

import pytest

from goldtrace.answering.documents.catalog import shipped_corpora
from goldtrace.answering.documents.folders import read_corpus
from goldtrace.answering.documents.library import Library
from goldtrace.answering.runner import attempt
from goldtrace.arms.catalog import load_arm
from goldtrace.serve import corpus_index
from goldtrace.serve.corpus_index import indexed_corpus

QUESTION = "How often are the brakes of the 12 vans inspected?"


@pytest.fixture
def docs(tmp_path, monkeypatch):
    monkeypatch.setenv("GOLDTRACE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(corpus_index, "_CLOCK_TICK_NS", 0)
    return shutil.copytree(shipped_corpora()["fleet"], tmp_path / "docs")


def steps(library):
    result = attempt(load_arm("verify_then_answer").build({}), library, QUESTION, 12)
    return result.answer, [step.output for step in result.trace.steps]


def parsed_and_checked(docs):
    found = indexed_corpus(docs)
    assert steps(found.library) == steps(Library(read_corpus(docs)))
    assert found.corpus.problems == read_corpus(docs).problems
    return found.parsed


def test_only_changed_pages_are_parsed_again(docs):
    assert parsed_and_checked(docs) > 10
    assert parsed_and_checked(docs) == 0
    (docs / "new.md").write_text("# Brakes\n\nThe brakes of the 12 vans are inspected every 3 days.\n")
    assert parsed_and_checked(docs) == 1
    before = (docs / "new.md").stat()
    (docs / "new.md").write_text("# Brakes\n\nThe brakes of the 12 vans are inspected every 4 days.\n")
    os.utime(docs / "new.md", ns=(before.st_atime_ns, before.st_mtime_ns + 1))
    assert parsed_and_checked(docs) == 1
    (docs / "new.md").unlink()
    assert parsed_and_checked(docs) == 0


def test_a_file_that_was_just_written_is_not_trusted_to_stay(docs, monkeypatch):
    monkeypatch.setattr(corpus_index, "_CLOCK_TICK_NS", 10**12)
    assert indexed_corpus(docs).parsed == indexed_corpus(docs).parsed > 0


def test_a_damaged_cache_is_rebuilt_and_no_secret_is_in_it(docs, tmp_path):
    key = "MIIEowIBAAKCAQEA" + "x7Kq9Lm2Zp4Rt8Vw" * 8
    (docs / "key.md").write_text(f"-----BEGIN RSA PRIVATE KEY-----\n{key}\n-----END RSA PRIVATE KEY-----\n")
    assert indexed_corpus(docs).corpus.withheld == indexed_corpus(docs).corpus.withheld == 1
    for file in filter(os.path.isfile, (tmp_path / "cache").rglob("*")):
        assert key.encode() not in file.read_bytes()
        file.write_bytes(file.read_bytes()[:-9])
    assert parsed_and_checked(docs) > 10


def test_a_cache_that_cannot_be_written_costs_only_time(docs, tmp_path):
    (tmp_path / "cache").write_text("a file in the way")
    assert parsed_and_checked(docs) == parsed_and_checked(docs) > 10
