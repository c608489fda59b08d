"""Which files are indexed, when they are read again, and what happens when the cache is harmed."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from goldtrace.index import history as stage
from goldtrace.serve import cache as index_cache
from goldtrace.serve import parsing, scanning, updating
from goldtrace.serve.searcher import Searcher
from support.histories import History, shop

QUERY = "cart_total is wrong"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def listed(searcher):
    return {hit.path for hit in searcher.search("gitignore log py txt", limit=100).results}


@pytest.mark.parametrize("is_git", [True, False])
def test_ignore_rules_links_and_large_files(tmp_path, is_git):
    folder = tmp_path / "tree"
    files = {".gitignore": "*.log\nbuild/\n", "kept.log": "x", "sub/.gitignore": "!b.log\n", "sub/b.log": "x"}
    if is_git:
        History(folder).commit("Start", files)
    write(folder, files | {"new.py": "x", "a.log": "x", "build/c.py": "x", "big.txt": "x" * 2_000_001})
    (folder / "link.py").symlink_to("new.py")
    os.mkfifo(folder / "pipe")
    unignored = {".gitignore", "sub/.gitignore", "sub/b.log", "new.py"}
    assert listed(Searcher(folder)) == unignored | ({"kept.log"} if is_git else set())
    assert listed(Searcher(folder, ignore=False)) == unignored | {"kept.log", "a.log", "build/c.py"}


def test_a_plain_folder_takes_in_the_repositories_below_it_but_not_the_cache(tmp_path):
    History(tmp_path / "one").commit("Start", {"a.py": "x"})
    searcher = Searcher(tmp_path)
    assert listed(searcher) == listed(searcher) == {"one/a.py"}


def test_an_ignored_folder_is_no_part_of_the_tree_around_it(tmp_path, monkeypatch):
    outer = shop(tmp_path / "shop").folder
    write(outer, {".gitignore": "results/\n*.txt\n", "fresh/b.py": "x"})
    write(outer, {"results/work/a.py": "x", "results/work/b.txt": "x"})
    assert listed(Searcher(outer / "results/work")) == {"a.py"}
    assert Searcher(outer / "tests").root == outer
    for current, root in (("results/work", outer / "results/work"), ("fresh", outer)):
        monkeypatch.chdir(outer / current)
        assert Searcher().root == root


def test_an_empty_tree_with_no_commit(tmp_path):
    folder = History(tmp_path / "new").folder
    searcher = Searcher(folder)
    assert searcher.search(QUERY).results == []
    write(folder, {"empty.py": ""})
    assert listed(searcher) == {"empty.py"}
    (folder / "empty.py").unlink()
    assert searcher.files() == 0


def test_only_changed_files_and_new_commits_are_read(tmp_path, monkeypatch):
    history = shop(tmp_path / "shop", changes=2)
    monkeypatch.setattr(scanning, "SETTLED_NS", 0)
    Searcher(history.folder).files()
    parsed, commits, parse, rows = [], [], parsing.BlobParser.row, stage._rows
    monkeypatch.setattr(parsing.BlobParser, "row", lambda *given: parsed.append(given[2]) or parse(*given))
    monkeypatch.setattr(
        stage, "_rows", lambda git, nodes, paths: commits.extend(nodes) or rows(git, nodes, paths)
    )
    (history.folder / "README.md").touch()
    for number in range(6):  # enough for segments to be merged
        history.commit("Add one", {f"shop/new{number}.py": f"x = {number}\n"})
        assert Searcher(history.folder).files() == 8 + number
    assert parsed == [b"x = %d\n" % number for number in range(6)]
    assert len(commits) == 6


def test_an_edit_within_one_tick_of_the_clock_is_seen(tmp_path, monkeypatch):
    folder = tmp_path / "plain"
    write(folder, {"a.py": "def apple(): pass\n", "b.py": "def mango(): pass\n"})
    frozen, lstat = (folder / "a.py").stat(), os.lstat
    monkeypatch.setattr(scanning, "SETTLED_NS", 10**12)
    monkeypatch.setattr(
        os, "lstat", lambda name, **at: frozen if name in (b"a.py", b"b.py") else lstat(name, **at)
    )
    searcher = Searcher(folder)
    assert searcher.search("mango").results[0].path == "b.py"
    write(folder, {"b.py": "def apple(): pass\n", "a.py": "def mango(): pass\n"})
    assert searcher.search("mango").results[0].path == "a.py"


def test_a_file_that_changes_while_it_is_indexed_is_read_again(tmp_path, monkeypatch):
    folder, files = tmp_path / "plain", {"a.py": "def apple(): pass\n", "b.py": "def mango(): pass\n"}
    write(folder, files)
    parse = updating.parse_files
    with monkeypatch.context() as patch:
        patch.setattr(updating, "parse_files", lambda *job: write(folder, {"b.py": "pass\n"}) or parse(*job))
        Searcher(folder).files()
    write(folder, files)
    assert Searcher(folder).search("mango").results[0].path == "b.py"


def flip(path):
    content = bytearray(path.read_bytes())
    content[len(content) * 3 // 4] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize("harm", [flip, lambda path: path.write_bytes(b""), lambda path: path.unlink()])
def test_a_damaged_index_is_rebuilt(tmp_path, cache, harm):
    folder = shop(tmp_path / "shop", changes=1).folder
    running = Searcher(folder)
    expected = running.search(QUERY)
    for ending in ("manifest", ".terms", ".graph", ".layout", ".past"):
        (path,) = cache.rglob(f"*{ending}")
        harm(path)
        assert running.search(QUERY) == Searcher(folder).search(QUERY) == expected
        (path,) = cache.rglob(f"*{ending}")
        assert index_cache.IndexCache(path.parent).read(path.name)
    for ending in (".links", ".parsed", ".log"):  # which only an update reads
        harm(next(cache.rglob(f"*{ending}")))
        write(folder, {f"more{number}{ending}.py": "x" for number in range(1 if ending == ".links" else 9)})
        found = Searcher(folder).search(QUERY)
        shutil.rmtree(cache)
        assert found == Searcher(folder).search(QUERY)


def test_an_index_made_by_other_code_is_not_trusted(tmp_path, monkeypatch):
    folder, counts = shop(tmp_path / "shop").folder, []
    for stamp in ("1-old", "1-old", "2-new"):
        monkeypatch.setattr(index_cache, "code_stamp", lambda stamp=stamp: stamp)
        Searcher(folder, announce=counts.append).files()
    assert counts == [7, 7]


def test_a_new_index_clears_those_that_have_long_gone_unused(tmp_path, cache):
    def search(name):
        write(tmp_path / name, {"a.py": "x"})
        Searcher(tmp_path / name, announce=lambda _: built.append(name)).files()

    built = []
    for name in ("left", "used"):
        search(name)
    for lock in cache.rglob("lock"):
        os.utime(lock, (0, 0))
    for name in ("used", "new", "used", "left"):
        search(name)
    assert built == ["left", "used", "new", "left"]


def test_two_processes_build_one_index_and_the_next_imports_nothing_heavy(tmp_path):
    folder = shop(tmp_path / "shop").folder
    command = [sys.executable, "-X", "importtime", "-m", "goldtrace", "search", QUERY, "--repo", folder]
    run = partial(subprocess.run, capture_output=True, text=True, check=True, timeout=120)
    with ThreadPoolExecutor(2) as pool:
        both = list(pool.map(run, [command, command]))
    warm = run(command)
    assert both[0].stdout == both[1].stdout == warm.stdout
    assert warm.stdout.startswith("shop/cart.py:")
    assert sorted("tree_sitter" in done.stderr for done in both) == [False, True]
    imported = {line.rpartition("| ")[2].strip() for line in warm.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"scipy", "pyarrow", "tree_sitter", "pydantic", "mcp", "pandas", "lightgbm"}
    (folder / "shop" / "cart.py").write_text("def total(prices):\n    return sum(prices)\n")
    edited = run(command)
    assert "pyarrow" in edited.stderr
    assert not any(done.stderr.count(" pandas\n") for done in (*both, edited))
