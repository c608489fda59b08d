"""What a search leaves out: secret files, ignored files and files that match nothing."""

import json
import os
import random
import shutil
import subprocess
import sys

import pytest

from goldtrace.cli.main import main
from goldtrace.serve import engine
from goldtrace.serve.folder import find_folder
from goldtrace.serve.searcher import Searcher
from support.histories import History, shop

SECRET = "DATABASE_PASSWORD=made-up-value\n"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "home"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def git(folder, *arguments):
    return subprocess.run(
        ["git", "-C", folder, *arguments], check=True, capture_output=True, text=True
    ).stdout


def paths(found):
    return {hit.path for hit in found.results}


def names(folder):
    return set(map(os.fsdecode, find_folder(folder).names(ignore=True)))


@pytest.mark.parametrize("options", [(), ("--no-ignore",)])
def test_the_command_and_the_hook_count_secrets_and_show_none(tmp_path, capsys, options):
    history = shop(tmp_path / "shop", changes=1)
    history.commit("Configure", {".env": SECRET, ".env.example": "DATABASE_PASSWORD=\n"})
    write(history.folder, {"live": SECRET})
    (history.folder / "wide").write_text(SECRET, "utf-16")
    (history.folder / "link.py").symlink_to(".env")
    options = ("--repo", str(history.folder), *options)
    assert main(["search", "DATABASE_PASSWORD", "--json", *options]) == 0
    found = json.loads(capsys.readouterr().out)
    assert ([hit["path"] for hit in found["results"]], found["withheld"]) == ([".env.example"], 3)
    event = json.dumps({"tool_name": "Grep", "tool_input": {"pattern": "DATABASE_PASSWORD"}})
    hook = [sys.executable, "-m", "goldtrace", "hook", *options]
    reply = subprocess.run(hook, input=event, capture_output=True, text=True, check=True).stdout
    assert "Withheld: 3 files" in reply
    assert "made-up" not in reply


def test_a_file_is_withheld_for_just_as_long_as_it_is_secret(tmp_path):
    write(tmp_path / "plain", {"live": "DATABASE_PASSWORD=\n"})
    searcher, seen = Searcher(tmp_path / "plain"), []
    for text in ("DATABASE_PASSWORD=\n", SECRET, "DATABASE_PASSWORD=\n"):
        write(tmp_path / "plain", {"live": text})
        found = searcher.search("database")
        seen.append((paths(found), found.withheld))
    assert seen == [({"live"}, 0), (set(), 1), ({"live"}, 0)]


def test_a_secret_written_during_a_search_is_not_shown(tmp_path, monkeypatch):
    write(tmp_path / "plain", {"live": "DATABASE_PASSWORD=\n"})
    snippets = engine.snippets
    monkeypatch.setattr(
        engine, "snippets", lambda *a: write(tmp_path, {"plain/live": SECRET}) or snippets(*a)
    )
    assert [hit.snippet for hit in Searcher(tmp_path / "plain").search("database").results] == [""]


@pytest.mark.parametrize("given", ["config/.env", "config"])
def test_the_changes_of_a_given_secret_stay_out_of_the_query(tmp_path, given):
    history = History(tmp_path / "app")
    history.commit("Start", {"config/.env": "A=1\n", "fish.py": "swordfish = 1\n"})
    write(history.folder, {"config/.env": "DB_PASSWORD=swordfish\n"})
    found = Searcher(history.folder).search(given=[given], want="related")
    assert "fish.py" not in paths(found)
    assert found.withheld == 1


def test_a_link_in_place_of_a_tracked_folder_is_not_followed(tmp_path):
    history = History(tmp_path / "app")
    history.commit("Start", {"config/site/host.py": "database = 1\n", "main.py": "database = 2\n"})
    shutil.move(history.folder / "config", tmp_path / "private")
    (history.folder / "config").symlink_to(tmp_path / "private")
    assert paths(Searcher(history.folder).search("database")) == {"main.py"}


def test_only_files_that_match_are_listed(tmp_path):
    history = shop(tmp_path / "shop", changes=4)
    history.commit("Survive an earthquake", {"shop/stock.py": "level = 404\n"})
    searcher = Searcher(history.folder)
    assert paths(searcher.search("level")) == paths(searcher.search("earthquake")) == {"shop/stock.py"}
    assert paths(searcher.search("404")) == {"shop/stock.py"}
    nothing = searcher.search("zeppelin altimeter")
    assert (nothing.results, nothing.confidence, nothing.unsure) == ([], 0, True)
    assert nothing.render() == "No file matches the query."
    related = paths(searcher.search(given=["shop/cart.py"], want="related"))
    assert {"shop/prices.py", "tests/test_cart.py"} <= related
    assert "shop/stock.py" not in related


@pytest.mark.parametrize("kind", ["untracked", "worktree", "copy", "stranger"])
def test_the_rules_of_enclosing_folders_hold(tmp_path, home, kind):
    top = History(tmp_path / "app")
    top.commit("Start", {".gitignore": "local.py\r\n/team/service/anchored.py\r\n*.log\r\n"})
    write(top.folder, {".git/info/exclude": "excluded.py\n"})
    write(tmp_path, {"home/.config/git/ignore": "global.py\n", "own": "own.py\n", ".gitignore": "outer.py\n"})
    git(top.folder, "config", "core.excludesFile", str(tmp_path / "own"))
    root = top.folder
    if kind == "worktree":
        git(top.folder, "worktree", "add", str(root := tmp_path / "linked"))
    hidden = ["local.py", "anchored.py", "global.py", "outer.py", "a.log"]
    if kind == "copy":
        shutil.rmtree(root / ".git")
    else:
        hidden += ["excluded.py", "own.py"]
    kept = {".gitignore": "!kept.log\n", "kept.log": "", "main.py": "", "sub/anchored.py": ""}
    write(root / "team/service", dict.fromkeys(hidden, "") | kept)
    if kind == "stranger":
        if os.geteuid():
            pytest.skip("only root can give a folder away")
        os.chown(root, 12345, 12345)
        assert not find_folder(root).is_git
        assert names(root) == {".gitignore", *(f"team/service/{name}" for name in kept)}
    assert names(root / "team/service") == set(kept)


def test_inherited_rules_ignore_what_git_does(tmp_path):
    draw, top = random.Random(0), History(tmp_path / "app").folder
    files = [f"{folder}{name}" for folder in ("", "a/", "b/", "a/b/") for name in ("x.py", "y.md")]
    write(top / "a/b", dict.fromkeys(files, ""))
    parts, compared = ["a", "b", "*", "**", "[ab]", "[^b]", "\\a", "*.py", "y.md"], 0
    for _ in range(80):
        for above in (top, top / "a"):
            lines = (
                draw.choice(["", "", "!", "/"]) + "/".join(draw.choices(parts, k=draw.randint(1, 4)))
                + draw.choice(["", "", "/"])
                for _ in range(2)
            )  # fmt: skip
            write(above, {".gitignore": "\n".join(lines)})
        if expected := set(git(top / "a/b", "ls-files", "--others", "--exclude-standard").split()):
            assert names(top / "a/b") == expected
            compared += len(expected) < len(files)
    assert compared > 10


def test_a_rule_that_ignores_everything_does_not_empty_the_folder_asked_for(tmp_path):
    write(tmp_path, {".gitignore": "*\n!.profile\n", "code/app/main.py": ""})
    assert names(tmp_path / "code/app") == {"main.py"}


def test_a_repositorys_config_runs_no_command(tmp_path):
    history = History(tmp_path / "app")
    history.commit("Start", {".gitattributes": "* filter=x diff=x\n", "a.py": "", "b.py": "mango = 1\n"})
    for key in ("core.fsmonitor", "filter.x.clean", "filter.x.process", "diff.x.textconv", "diff.external"):
        git(history.folder, "config", key, f"touch {tmp_path}/ran; cat")
    git(history.folder, "config", "filter.x.required", "true")
    write(history.folder, {"a.py": "print(mango)\n"})
    assert "b.py" in paths(Searcher(history.folder).search(given=["a.py"], want="related"))
    assert not (tmp_path / "ran").exists()
