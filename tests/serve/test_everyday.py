"""Searches as people type them: a name, or a question about code, usage or settings."""

import pytest

from goldtrace.serve.searcher import Searcher
from support.histories import SHOP, History

FILES = SHOP | {
    "shop/checkout.py": '"""Takes a Voucher. Each Voucher is checked, and a used Voucher is refused."""\n'
    "from shop.models import Voucher\n\n\ndef redeem(voucher: Voucher):\n    return Voucher(voucher)\n",
    "shop/models.py": "import dataclasses\n\n\nclass Parcel:\n    def redeem(self):\n        pass\n\n\n"
    "@dataclasses.dataclass\nclass Voucher:\n    code: str\n\n    def redeem(self):\n        pass\n",
    "tests/test_vouchers.py": "class Voucher:\n    pass\n\n\ndef test_redeem_voucher():\n    Voucher()\n",
    "docs/vouchers.md": "# Redeeming a voucher\n\nCall redeem with the voucher that the customer has.\n",
    "ruff.toml": "# Lint rules\nline-length = 100\n",
    "web/a.ts": "export class GitHubWebhook {}\n",
    "web/b.ts": "export function parseIPv6Address(text) { return text }\n",
    "web/c.ts": "export class OAuth2Client {}\n",
    "shop/worker.py": "# 获取分布式锁失败时重试\ndef work():\n    pass\n",
    "shop/framing.py": "def split_frames(data):\n    return data.split('\0')\n",
}


@pytest.fixture(scope="module")
def searcher(tmp_path_factory):
    history = History(tmp_path_factory.mktemp("everyday"))
    history.commit("Start", FILES)
    return Searcher(history.folder)


def places(searcher, query, **options):
    return [
        f"{hit.path}:{hit.snippet.partition(':')[0]}" for hit in searcher.search(query, **options).results
    ]


@pytest.mark.parametrize(
    ("query", "place"),
    [
        *(
            (name, "shop/models.py:10")
            for name in ("Voucher", "class Voucher", "where is `Voucher` defined?")
        ),
        ("Voucher.redeem", "shop/models.py:13"),
        ("Parcel::redeem()", "shop/models.py:5"),
        ("checkout.redeem", "shop/checkout.py:5"),
        ("githubwebhook", "web/a.ts:1"),
        ("split_frames", "shop/framing.py:1"),
        ("ruff.toml", "ruff.toml:1"),
    ],
)
def test_a_name_lands_on_its_definition(searcher, query, place):
    assert places(searcher, query)[0] == place
    assert not searcher.search(query).unsure


@pytest.mark.parametrize(
    ("query", "path"),
    [
        ("how do I redeem a voucher", "docs/vouchers.md"),
        ("a used voucher is not refused", "shop/checkout.py"),
        ("where is the line length configured", "ruff.toml"),
        ("tests for redeeming a voucher", "tests/test_vouchers.py"),
        ("github", "web/a.ts"),
        ("ipv6", "web/b.ts"),
        ("oauth", "web/c.ts"),
        ("锁", "shop/worker.py"),
    ],
)
def test_a_question_finds_the_sort_of_file_that_it_is_about(searcher, query, path):
    results = searcher.search(query).results
    assert results[0].path == path
    scores = [hit.score for hit in results]
    assert scores == sorted(set(scores), reverse=True)


def test_what_is_wanted_comes_first_and_docs_and_config_come_alone(searcher):
    def paths(query, want):
        return [hit.path for hit in searcher.search(query, want=want).results]

    assert paths("how do I redeem a voucher", "source")[0].startswith("shop/")
    assert paths("Voucher", "docs") == ["docs/vouchers.md"]
    assert paths("voucher line length", "config") == ["ruff.toml"]
    assert paths("voucher", "config") == []


@pytest.mark.parametrize("want", ["any", "source", "docs", "config"])
def test_a_query_that_matches_nothing_says_so(searcher, want):
    found = searcher.search("zebra_crossing", want=want)
    assert (found.render(), found.confidence) == ("No file matches the query.", 0)


@pytest.mark.parametrize("is_submodule", [False, True])
def test_a_repository_inside_is_searched_under_its_own_ignore_rules(tmp_path, is_submodule):
    outer, inner = History(tmp_path / "outer"), History(tmp_path / "outer" / "billing")
    inner.commit("Start", {"api.py": "def settle_invoice():\n    pass\n", ".gitignore": "built.py\n"})
    (inner.folder / "built.py").write_text("def settle_invoice():\n    pass\n")
    (inner.folder / ".env").write_text("PASSWORD=settle_invoice\n")
    (outer.folder / "main.py").write_text("x = 1\n")
    if is_submodule:
        outer.commit("Start", {".gitmodules": '[submodule "billing"]\npath = billing\nurl = ./billing\n'})
    assert places(Searcher(outer.folder), "settle_invoice") == ["billing/api.py:1"]
