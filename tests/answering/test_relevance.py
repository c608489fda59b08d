"""The ranked search, and the fitted weights behind it."""

import pytest

from goldtrace.answering.documents.catalog import shipped_corpora
from goldtrace.answering.documents.folders import read_corpus
from goldtrace.answering.documents.library import Library
from goldtrace.answering.relevance import search_of
from goldtrace.answering.runner import attempt
from goldtrace.arms.catalog import load_arm
from goldtrace.workflow.fingerprint import _content
from support.corpora import library_of

PAGES = {
    "mail/limits.md": "# Limits\n\nAn attachment may have 25 MB.\n",
    "chat/limits.md": "# Limits\n\nAn attachment may have 8 MB.\n",
    "cache.md": "# Cache\n\nTo delete the cache directory, run `tool clean`.\n",
    "warming.md": "# Cache\n\nTo warm the cache at night, run `tool warm`.\n",
    "lock.md": "# Versions\n\nThe lockfile is written by `tool pin`.\n",
    "files.md": "# Versions\n\nEach file is written by `tool save`.\n",
}


@pytest.mark.parametrize(
    ("question", "path"),
    [
        ("How large may an attachment be in chat?", "chat/limits.md"),
        ("How large may an attachment be in mail?", "mail/limits.md"),
        ("How do I remove the cache folder?", "cache.md"),
        ("What writes the lock file?", "lock.md"),
    ],
)
def test_a_folder_a_synonym_or_a_compound_decides(tmp_path, question, path):
    assert search_of(library_of(tmp_path, PAGES), question, None).results[0].path == path


@pytest.mark.parametrize(
    ("question", "abstains"),
    [
        ("How many parcels can I squeeze into one shipment?", False),
        ("How many parcels can one Salesforce connector hold?", True),
    ],
)
def test_an_absent_subject_is_a_reason_to_abstain_and_an_absent_verb_is_not(question, abstains):
    library = Library(read_corpus(shipped_corpora()["api"]))
    answer = attempt(load_arm("verify_then_answer").build({}), library, question, 12).answer
    assert (answer.abstained, "25 parcels" in answer.text) == (abstains, not abstains)


def test_refitting_reruns_the_agents(monkeypatch):
    with_weights = _content.__wrapped__("goldtrace.answering")
    monkeypatch.setattr("goldtrace.workflow.fingerprint._DATA_FOLDERS", ())
    assert _content.__wrapped__("goldtrace.answering") != with_weights
