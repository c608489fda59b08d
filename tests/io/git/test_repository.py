import os
import tracemalloc

import pytest

from goldtrace.io.git.history import oldest_first
from goldtrace.io.git.process import GitError
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.revisions import resolve_commits
from goldtrace.io.git.trees import differences, list_tree, walk_trees
from goldtrace.tasks.mine.merges import changes_until
from support.histories import History, shop
from support.running import stamps
from support.stages import by_kind


def test_a_merged_branch_is_one_change_that_knows_its_commits(tmp_path):
    history = shop(tmp_path)
    history.merge("Merge branch 'topic'", ("First step", "shop/cart.py"), ("Second step", "shop/prices.py"))
    with Repository(history.folder) as repository:
        root, merge = changes_until(repository, "shop", history.head)
    assert root.parents == []
    assert [change.path for change in merge.files] == ["shop/cart.py", "shop/prices.py"]
    assert [commit.message.strip() for commit in merge.branch] == ["First step", "Second step"]


def test_walking_by_difference_gives_each_commits_own_tree(tmp_path):
    history = History(tmp_path)
    first = history.commit("One", {"a": "1", "b/c": "2", "d": "3"})
    (tmp_path / "d").unlink()
    second = history.commit("Two", {"a": "4", "b/c": None, "d/e": "5", ":colon": "6"})
    commits = [second, first, history.commit("Nothing"), second]
    with Repository(history.folder) as repository:
        walked = [dict(tree) for _, tree in walk_trees(repository, commits)]
        assert walked == [list_tree(repository, commit) for commit in commits]
    assert sorted(walked[0]) == [":colon", "a", "d/e"]


def test_walking_back_and_forth_between_branches_holds_one_step_at_a_time(tmp_path):
    history = History(tmp_path)
    sides = [history.commit(side, {f"src/file{n}": side for n in range(500)}) for side in ("old", "new")]

    def peak_bytes(turns):
        tracemalloc.start()
        try:
            with Repository(history.folder) as repository:
                sizes = [len(tree) for _, tree in walk_trees(repository, sides * turns)]
            assert sizes == [500] * 2 * turns
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak_bytes(20) < 1.5 * peak_bytes(4)


def test_a_difference_that_git_cannot_finish_is_an_error_and_not_a_shorter_list(tmp_path):
    history = History(tmp_path)
    commits = [history.commit(text, {"a": text, "z/b": text}) for text in ("1", "2", "3")]
    lost = history.git("rev-parse", "HEAD:z").strip()
    (tmp_path / ".git" / "objects" / lost[:2] / lost[2:]).unlink()
    with Repository(history.folder) as repository:
        assert list(differences(repository, [])) == []
        seen = []
        with pytest.raises(GitError, match=lost):
            seen.extend(differences(repository, [(commits[0], commits[1]), (commits[1], commits[2])]))
    assert all([change.path for change in changes] == ["a", "z/b"] for changes in seen)


def test_ancestors_come_first_even_when_clocks_were_wrong(tmp_path):
    history = History(tmp_path)
    history.day = 100
    parent = history.commit("Parent")
    history.day = 0
    child = history.commit("Child")
    with Repository(history.folder) as repository:
        assert list(oldest_first(repository, [child, parent])) == [parent, child]


def test_no_git_config_or_attribute_changes_what_is_mined(tmp_path, stages, monkeypatch):
    history = shop(tmp_path / "shop", 3)
    expected = stages.mine(history)
    hostile = (
        "[diff]\nnoprefix = true\nexternal = false\nalgorithm = patience\ncontext = 0\n"
        "suppressBlankEmpty = true\n[color]\nui = always\n[log]\nshowSignature = true\nshowRoot = false\n"
        "[i18n]\nlogOutputEncoding = UTF-16\n"
    )
    (tmp_path / "gitconfig").write_text(hostile)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("GIT_DIFF_OPTS", "-u9")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "elsewhere"))
    with (history.folder / ".git" / "config").open("a") as config:
        config.write(hostile)
    (history.folder / ".gitattributes").write_text("* -diff\n")
    assert expected.candidates.num_rows == 9
    assert stages.mine(history) == expected


def test_a_partial_clone_is_read_without_fetching_or_writing(tmp_path, stages):
    origin = shop(tmp_path / "origin")
    origin.commit("Keep a long table of rates", {"shop/rates.py": "rate = 1\n" * 500})
    lacking = origin.append("Extend the table of rates", "shop/rates.py")
    whole = origin.append("Round the cart total down", "shop/cart.py")
    origin.git("config", "uploadpack.allowFilter", "true")
    origin.git("clone", "--quiet", "--bare", "--filter=blob:limit=2k", origin.folder.as_uri(), "../partial")
    origin.folder = tmp_path / "partial"
    before = stamps(origin.folder)

    mined = stages.mine(origin)
    notes = stages.index(origin.folder, [whole]).index.column("notes", "reason").to_pylist()

    assert by_kind(mined, lacking)["commit2code"] == "missing_blob"
    assert by_kind(mined, whole)["commit2code"]["gold"] == ["shop/cart.py"]
    assert notes == ["missing_blob"]
    assert resolve_commits(origin.folder, ["1" * 40, "trunk"]) == {"trunk": whole}
    assert stamps(origin.folder) == before


@pytest.mark.parametrize("layout", ["worktree", "shared", "sha256"])
def test_other_layouts_of_a_repository_are_read(tmp_path, stages, layout):
    history = History(tmp_path / "main", "trunk", *(["--object-format=sha256"] if layout == "sha256" else []))
    history.commit("Start", {"app.py": "x = 1\n"})
    change = history.append("Double the retry delay", "app.py")
    if layout != "sha256":
        history.git(
            *(["worktree", "add"] if layout == "worktree" else ["clone", "--shared", "."]), "../other"
        )
        history.folder = tmp_path / "other"
    assert stages.validate(history).tasks["change"].to_pylist() == [change]


def test_a_name_that_is_not_utf8_stays_distinct(tmp_path):
    history = History(tmp_path)
    head = history.commit("Start", {os.fsdecode(b"caf\xe9.py"): "1", "café.py": "2"})
    with Repository(history.folder) as repository:
        assert set(list_tree(repository, head)) == {"caf\\xe9.py", "café.py"}
