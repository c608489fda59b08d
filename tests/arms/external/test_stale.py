"""Retrievers that keep an index, and are not told or do not notice that the checkout has moved."""

import pytest

from support.histories import History
from support.running import ROOT

SERVER = ["{python}", str(ROOT / "tests" / "support" / "plain_server.py")]
UNCHECKED = {"ready": {"sample": 0}}  # so that the server is left running


@pytest.fixture
def history(tmp_path):
    return History(tmp_path / "repo")


@pytest.fixture
def renamed(history):
    """Three snapshots, with the same line in another file each time."""
    files = (
        {f"v{n}.py": "total = price\n"} | {f"v{n - 1}.py": None for _ in range(min(n, 1))} for n in range(3)
    )
    return [(history.commit("Move", change), "total") for change in files]


@pytest.fixture
def edited(history):
    before = history.commit("One", {"a.py": "total = price_of(cart)\n", "b.py": "pass\n"})
    after = history.commit("Two", {"a.py": "pass\n", "b.py": "total = sum_of(cart)\n"})
    return [(before, "total"), (after, "total")]


def test_a_stale_index_that_would_give_no_sign_is_not_scored(ask, history, edited):
    assert [one.paths for one in ask(history, {"mcp": [*SERVER, "paths"]}, *edited)] == [["a.py"], ["b.py"]]


def test_an_outdated_snippet_restarts_a_server(ask, history, edited):
    assert [one.paths for one in ask(history, {"mcp": SERVER} | UNCHECKED, *edited)] == [["a.py"], ["b.py"]]
    assert ask.notes["stale_index", "it was restarted for each snapshot from then on"] == 1


@pytest.mark.parametrize("cache", ["{state}/index", ".index"])
def test_a_stale_index_on_disk_is_removed(ask, history, renamed, cache):
    answers = ask(history, {"mcp": [*SERVER, "paths", f"cache={cache}"]}, *renamed)
    assert [(one.paths, one.unknown) for one in answers] == [([f"v{n}.py"], 0) for n in range(3)]
    assert ask.notes == {("stale_index", "its index was removed for each snapshot from then on"): 1}


def test_an_index_that_stays_stale_is_not_scored(ask, history, renamed):
    answers = ask(history, {"mcp": [*SERVER, "cache={home}/index"]}, *renamed)
    assert [one.status for one in answers] == ["ok", "not_run", "not_run"]
    assert answers[2].error == (
        "not ready: its index is stale (it returned v0.py, a file of another snapshot); "
        "set `index` to what updates it, or have it keep its index in {state}"
    )


def test_a_line_that_a_tool_joins_as_it_once_stood_is_no_sign(ask, history):
    before = history.commit("One", {"a.py": "total = add(price, tax,)\n"})
    after = history.commit("Two", {"a.py": "total = add(\n    price,\n    tax,\n)\n"})
    arm = {"command": ["sh", "-c", "echo 'a.py:1:total = add(price, tax,)'", "{query}"]}
    assert [one.status for one in ask(history, arm, (before, "q"), (after, "q"))] == ["ok", "ok"]
    assert not ask.notes


def test_a_server_that_indexes_in_the_background_is_waited_for_after_each_start(ask, history):
    files = {f"m{n:02}.py": f"only_here_{n:02} = value\n" for n in range(10)}
    commits = [history.commit("One", files), history.commit("Two", {"m00.py": "another_name = value\n"})]
    answers = ask(history, {"mcp": [*SERVER, "slow"]}, *((commit, "value") for commit in commits))
    assert [len(one.paths) for one in answers] == [10, 10]
