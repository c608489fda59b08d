"""A searcher that watches its folder sees what one that scans it does."""

import os
import random
import shutil
import sys

import pytest

from goldtrace.serve import watching
from goldtrace.serve.folder import Folder, find_folder
from goldtrace.serve.scanning import look_at
from goldtrace.serve.searcher import Searcher
from goldtrace.serve.watching import Watcher
from support.histories import shop

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has inotify")

FOLDERS = ("", "shop/", "logs/", "new/", "new/deep/", "build/")
NAMES = ("a.py", "b.py", "cart.py", "run.log")


@pytest.fixture
def history(tmp_path, monkeypatch):
    if not watching._is_local(tmp_path):
        pytest.skip("the temporary folder is on no local file system")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "settings"))
    monkeypatch.setattr("goldtrace.serve.scanning.SETTLED_NS", 0)
    history = shop(tmp_path / "above" / "shop", 1)
    history.commit("Ignore what is made", {".gitignore": "build/\n*.log\n"})
    return history


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write(text)


def change(history, root, rng):
    one, other = (root / rng.choice(FOLDERS) / rng.choice(NAMES) for _ in range(2))
    folder, rules = root / rng.choice(FOLDERS[1:]), f"{rng.choice(('', '!'))}{rng.choice(NAMES + FOLDERS)}\n"
    rule_files = (folder / ".gitignore", root.parent / ".gitignore", history.folder / ".git/info/exclude")
    rule_files += (history.folder.parents[1] / "settings/git/ignore",)
    steps = [
        *[lambda: write(one, "x = 1\n")] * 5,
        lambda: one.unlink(missing_ok=True),
        lambda: one.replace(other) if one.exists() and other.parent.exists() else None,
        lambda: folder.mkdir(parents=True, exist_ok=True),
        lambda: shutil.rmtree(folder, ignore_errors=True),
        lambda: folder.rename(root / f"moved{rng.random()}") if folder.exists() else None,
        lambda: write(rng.choice(rule_files), rules),
        lambda: history.git("add", "--force", str(one)) if one.exists() else None,
        lambda: history.git("commit", "--allow-empty", "-m", "Go on"),
    ]
    rng.choice(steps)()


@pytest.mark.parametrize(("is_git", "ignore"), [(True, True), (True, False), (False, True)])
def test_after_any_changes_the_watcher_has_what_a_scan_finds(history, is_git, ignore):
    folder = Folder(history.folder if is_git else history.folder / "tests", is_git)
    rng, watcher = random.Random(0), Watcher(folder, ignore)
    for _ in range(70):
        for _ in range(rng.choice((0, 1, 1, 3))):
            change(history, folder.root, rng)
        seen, true = watcher.look(), look_at(folder, folder.names(ignore))
        assert (seen.scan.paths, seen.head) == (true.scan.paths, true.head)
        assert seen.scan.stamps.tolist() == true.scan.stamps.tolist()
        assert watcher.look() is seen


def first(searcher, query, **options):
    return [result.path for result in searcher.search(query, **options).results][:1]


def test_neither_a_search_nor_an_edit_lists_the_folder_again(history, monkeypatch):
    searcher = Searcher(history.folder)
    assert first(searcher, "zebra") == []
    monkeypatch.setattr(Folder, "names", lambda *_: pytest.fail("listed"))
    write(history.folder / "shop/draft", (history.folder / "shop/cart.py").read_text() + "zebra = 1\n")
    (history.folder / "shop/draft").replace(history.folder / "shop/cart.py")
    assert first(searcher, "zebra") == ["shop/cart.py"]


def test_a_write_through_a_hard_link_elsewhere_is_seen(history, tmp_path):
    searcher = Searcher(history.folder)
    searcher.files()
    (tmp_path / "link").hardlink_to(history.folder / "shop/cart.py")
    searcher.files()
    write(tmp_path / "link", "zebra = 1\n")
    assert first(searcher, "zebra") == ["shop/cart.py"]


def test_a_given_file_is_diffed_once_it_is_edited(history):
    watcher = Watcher(find_folder(history.folder), True)
    watcher.look()
    watcher.may_be_edited("README.md")
    write(history.folder / "shop/cart.py", "zebra = 1\n")
    watcher.look()
    assert (watcher.may_be_edited("shop/cart.py"), watcher.may_be_edited("gone.py")) == (True, False)


def test_an_edit_after_more_events_than_the_queue_holds_is_seen(history):
    write(history.folder / "a.log", "")
    searcher = Searcher(history.folder)
    searcher.files()
    for _ in range(int(watching._ALLOWANCE.with_name("max_queued_events").read_text()) // 2 + 1):
        write(history.folder / "a.log", "x")
    write(history.folder / "shop/cart.py", "zebra = 1\n")
    assert first(searcher, "zebra") == ["shop/cart.py"]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_leaves_its_parent_the_events(history):
    watcher = Watcher(find_folder(history.folder), True)
    before = watcher.look()
    write(history.folder / "shop/cart.py", "zebra = 1\n")
    if not (child := os.fork()):
        try:
            watcher.look()
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    assert watcher.look().scan.stamps.tolist() != before.scan.stamps.tolist()


@pytest.mark.parametrize(("name", "value"), [("_OUR_SHARE", 0), ("_LOCAL_FILE_SYSTEMS", ())])
def test_where_it_cannot_watch_it_scans(history, monkeypatch, name, value):
    monkeypatch.setattr(watching, name, value)
    watcher = Watcher(find_folder(history.folder), True)
    assert watcher.look() is not watcher.look()
