import pytest

from goldtrace.errors import InputError
from goldtrace.tasks.forges.settings import ForgeSettings
from goldtrace.workflow.plan.config import RepoEntry
from goldtrace.workflow.plan.forges import locate_forge
from goldtrace.workflow.plan.sources import Source
from support.forge_records import config_of, specs_of
from support.forge_server import TOKEN


def located(history, origin, **settings):
    """Only works out a URL: nothing is requested."""
    if origin:
        history.git("remote", "add", "origin", origin)
    return " ".join(
        locate_forge(Source("shop", history.folder, RepoEntry("shop")), ForgeSettings(**settings))
    )


@pytest.mark.parametrize(
    ("origin", "settings", "forge"),
    [
        ("git@github.com:acme/shop.git", {}, "github https://api.github.com acme/shop"),
        ("https://gitlab.com/a/b/shop.git", {}, "gitlab https://gitlab.com/api/v4 a/b/shop"),
        (
            "ssh://git@code.invalid:2222/a/b/shop",
            {"service": "gitlab", "api_url": "https://code.invalid/"},
            "gitlab https://code.invalid/api/v4 a/b/shop",
        ),
        (
            None,
            {"api_url": "https://code.invalid/api/graphql", "project": "acme/shop"},
            "github https://code.invalid/api/v3 acme/shop",
        ),
    ],
)
def test_the_forge_follows_from_the_origin_or_the_config(history, origin, settings, forge):
    assert located(history, origin, **settings) == forge


@pytest.mark.parametrize(
    ("origin", "settings", "message"),
    [
        ("https://gitlab.code.invalid/acme/shop.git", {}, "set forge.api_url to"),
        ("https://github.com.invalid/acme/shop.git", {}, "set forge.api_url to"),
        (None, {}, "Set forge.project"),
        (None, {"project": "acme/../shop", "service": "gitlab"}, "Set forge.project"),
        (None, {"api_url": f"https://me:{TOKEN}@code.invalid/api/v3"}, "with no user, password"),
        (None, {"api_url": "code.invalid"}, "must be like"),
    ],
)
def test_no_forge_is_guessed(history, origin, settings, message):
    with pytest.raises(InputError, match=message) as caught:
        located(history, origin, **settings)
    assert TOKEN not in str(caught.value)


def test_no_token_and_a_bad_token_say_what_to_do(server, mined, monkeypatch):
    monkeypatch.delenv("GH_TOKEN")
    with pytest.raises(InputError, match="needs a token; set GH_TOKEN or GITHUB_TOKEN to a token with read"):
        mined()
    monkeypatch.setenv("GITHUB_TOKEN", "made-up\nand-split")
    with pytest.raises(InputError, match="GITHUB_TOKEN holds characters that no token has"):
        mined()
    assert server.requests == []
    monkeypatch.setenv("GITHUB_TOKEN", "made-up-and-wrong")
    with pytest.raises(InputError, match=r"refused the token \(401 Bad credentials\); set GITHUB_TOKEN to"):
        mined()


def test_a_crawl_is_stale_only_when_the_head_or_the_window_moves(server, history, tmp_path, monkeypatch):
    def crawl(**settings):
        return specs_of(config_of(server, history.folder, tmp_path / "out", **settings)).get("crawl")

    first = crawl()
    monkeypatch.setenv("GH_TOKEN", "made-up-and-new")
    assert crawl(per_kind=5, max_files=2, sample="random") == first != crawl(since="2024-01-01")
    history.append("Later work", "shop/cart.py")
    assert crawl() != first
    monkeypatch.delenv("GH_TOKEN")
    assert crawl(kinds="commit2code") is None
