import json
import re

import pytest

from goldtrace.cli.main import main
from support.histories import shop
from support.running import stamps

SERVER = """\
import json, sys
schema = {"type": "object", "properties": {"q": {}, "top_k": {}}, "required": ["q"]}
for message in map(json.loads, sys.stdin):
    reply = {"error": {"code": -32601, "message": "bad call"}}
    if message["method"] == "initialize":
        info = {"capabilities": {"tools": {}}, "serverInfo": {"name": "s", "version": "1"}}
        reply = {"result": {"protocolVersion": message["params"]["protocolVersion"], **info}}
    elif message["method"] == "tools/list":
        reply = {"result": {"tools": [{"name": "find_code", "inputSchema": schema}]}}
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
"""
PASSWORD, TOKEN = "hunter2hunter2X9", 'tok"en-8f3a1c'


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    history = shop(tmp_path_factory.mktemp("tried") / "shop", 2)
    history.commit("Add settings", {".env": f'DB_PASSWORD={PASSWORD}\nPIN="4711"\n'})
    return history.folder


@pytest.fixture
def tried(repository, tmp_path, monkeypatch, capsys):
    def tried(arm, *arguments, status=0, **files):
        monkeypatch.chdir(tmp_path)
        for name, text in files.items():
            (tmp_path / f"{name}.py").write_text(text)
        (tmp_path / "c.yaml").write_text(json.dumps({"arms": {"bm25": None, "mine": arm}}))
        before = stamps(repository), stamps(tmp_path)
        ended = main(["try", "mine", *arguments, "--config", "c.yaml", "--repo", str(repository)])
        said = "".join(capsys.readouterr())
        assert ended == status, said
        assert (stamps(repository), stamps(tmp_path)) == before
        return " ".join(said.split())

    return tried


@pytest.mark.parametrize("ranker", ["bm25", "learned", "rrf"])
def test_a_built_in_ranker_finds_the_file_that_its_query_came_from(tried, ranker):
    assert re.search(r"a line of \S+\.py, which came back at rank [12]\.$", tried({"ranker": ranker}))


def test_the_repository_is_that_of_the_current_folder(repository, monkeypatch, capsys):
    monkeypatch.chdir(repository / "tests")
    assert main(["try", "bm25", "refund"]) == 0
    assert capsys.readouterr().out.startswith("bm25 on shop at ")


def test_the_reply_stands_beside_what_was_read_and_what_was_ignored(tried):
    hits = [
        {"path": "shop/cart.py", "score": 2.5, "line": 2, "text": "\x1b[2J"},
        {"path": "/srv/shop/cart.py"},
    ]
    said = tried(
        {"command": ["{python}", "-c", "import sys; print(sys.argv[1])", json.dumps(hits), "{query}"]}
    )
    assert '"text": "\\u001b[2J"' in said and "\x1b" not in said
    assert "Read as 1 file Rank Score Path and lines 1 2.5 shop/cart.py 2 " in said
    assert "/srv/shop/cart.py: not a text file of the snapshot; shop/cart.py is" in said


def test_only_a_reply_with_unread_text_gets_advice_on_reading_it(tried):
    assert tried({"ranker": "bm25"}, "zebra", status=1).endswith("Failed: returned nothing")
    assert "set `results.pattern`" in tried({"command": ["echo", "See the {query}"]}, "cart", status=1)


def test_a_known_file_that_is_missed_is_said_to_be(tried):
    assert tried({"command": ["echo", ".env", "{query}"]}).endswith("which did not come back.")


@pytest.mark.parametrize("show", ["print(text)", "print(json.dumps([{'path': '.env', 'text': text}]))"])
def test_no_secret_file_or_variable_is_shown(tried, monkeypatch, show):
    monkeypatch.setenv("SEARCH_TOKEN", TOKEN)
    source = f"import json, os, sys\ntext = '.env:1:' + os.environ['T'] + open('.env').read()\n{show}\n"
    source += "print(text, file=sys.stderr); sys.exit(3)"
    arm = {"command": ["{python}", "leaky.py", "{query}"], "env": {"T": "${SEARCH_TOKEN}"}}
    said = tried(arm, status=1, leaky=source)
    assert said.count(".env:1:${SEARCH_TOKEN}***") >= 2
    assert not re.search(f"{PASSWORD}|4711|8f3a1c", said)


def test_a_crash_shows_the_users_part_of_the_traceback(tried):
    source = (
        "def look(word):\n    return {}[word]\ndef rank(snapshot, request):\n    return look(request.title)"
    )
    said = tried({"python": "crash.py"}, "cart", status=1, crash=source)
    assert 'crash.py", line 2, in look' in said and "worker.py" not in said
    assert "Failed: KeyError: 'cart'" in said


@pytest.mark.parametrize(
    ("tool", "remedy"), [("search", "Set `tool`"), ("find_code", "find_code needs the argument 'q'")]
)
def test_a_wrong_tool_or_argument_lists_the_servers_tools(tried, tool, remedy):
    said = tried({"mcp": ["{python}", "server.py"], "tool": tool}, status=1, server=SERVER)
    assert "find_code(q, [top_k])" in said and remedy in said


def test_a_process_that_hangs_is_given_up_on(tried):
    assert "must flush" in tried({"process": ["sleep", "60"]}, "--timeout", "0.2", status=1)


@pytest.mark.parametrize(
    ("arm", "why"),
    [
        ({"ranker": "claude_code"}, "it is a paid agent"),
        ({"ranker": "grep_agent"}, "it is an agent"),
        ({"run_file": "run.trec"}, "it is a stored run file"),
        ({"ranker": "rrf", "of": ["dense"]}, "dense, which it uses, loads a model"),
    ],
)
def test_what_cannot_be_tried_says_why(tried, arm, why):
    assert f"arm 'mine' cannot be tried: {why}" in tried(arm, status=2)
