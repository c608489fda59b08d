import subprocess
import sys
from collections import Counter

import pytest

from goldtrace.index.languages import Language, languages
from goldtrace.index.syntax.languages import go
from goldtrace.workflow.fingerprint import reachable


def test_no_two_languages_claim_an_extension():
    claims = Counter(extension for one in languages().values() for extension in one.extensions.split())
    assert claims["py"] == 1
    assert [extension for extension, count in claims.items() if count > 1] == []


def test_a_language_that_is_declared_twice_is_an_error(monkeypatch):
    monkeypatch.setattr(go, "LANGUAGES", [Language("sql", "sql")])
    with pytest.raises(ValueError, match=r"unparsed\.py declares sql"):
        languages.__wrapped__()


def test_a_family_is_a_language_with_import_rules():
    families = {one.family for one in languages().values()} - {""}
    assert families
    assert all(languages()[family].imports for family in families)


def test_naming_a_language_imports_no_parser():
    code = (
        "import sys; from goldtrace.index.languages import language_of;"
        "print(language_of('a.rs'), *(name for name in sys.modules if 'tree_sitter' in name))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["rust"]


def test_languages_are_in_the_fingerprint_of_whatever_asks_for_one():
    assert {"goldtrace.index.syntax.languages.go", "tree_sitter_go"} <= reachable("goldtrace.index.links")
