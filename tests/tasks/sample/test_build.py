import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from goldtrace.tasks.sample import build
from goldtrace.tasks.sample.build import sample_repository


def git(repository, *arguments):
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    return subprocess.check_output(["git", f"--git-dir={repository}", *arguments], env=env, text=True)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    return sample_repository(tmp_path_factory.mktemp("sample") / "not" / "yet" / "there")


def test_builds_one_bare_repository_with_one_branch(repository):
    assert re.fullmatch(r"sample-[0-9a-f]{12}\.git", repository.name)
    assert list(repository.parent.iterdir()) == [repository]
    assert git(repository, "rev-parse", "--is-bare-repository") == "true\n"
    assert git(repository, "for-each-ref", "--format=%(HEAD)%(refname)") == "*refs/heads/main\n"


def test_head_is_the_same_under_a_hostile_git_config(repository, tmp_path, monkeypatch):
    config = tmp_path / ".gitconfig"
    config.write_text(
        "[init]\ndefaultBranch = trunk\ndefaultObjectFormat = sha256\n"
        "[core]\nautocrlf = true\n[commit]\ngpgSign = true\n[safe]\nbareRepository = explicit\n"
        "[fastimport]\nunpackLimit = not-a-number\n"
    )
    for name, value in {
        "HOME": tmp_path,
        "TZ": "Asia/Tokyo",
        "GIT_CONFIG_GLOBAL": config,
        "GIT_CONFIG_SYSTEM": config,
        "GIT_DEFAULT_HASH": "sha256",
        "GIT_DIR": tmp_path / "elsewhere",
        "GIT_OBJECT_DIRECTORY": tmp_path / "elsewhere",
        "GIT_COMMITTER_NAME": "Someone Else",
    }.items():
        monkeypatch.setenv(name, str(value))
    other = sample_repository(tmp_path / "cache")
    assert git(other, "rev-parse", "HEAD") == git(repository, "rev-parse", "HEAD")
    assert not (tmp_path / "elsewhere").exists()


def test_fsck_passes(repository):
    assert git(repository, "fsck", "--strict", "--full") == ""


def test_merges_have_two_parents_and_the_tree_of_their_branch(repository):
    merges = git(repository, "log", "--grep=^Merge ", "--format=%H %P").splitlines()
    assert len(merges) == 3
    for line in merges:
        merge, first, second = line.split()
        assert git(repository, "diff", first, merge) != ""
        assert git(repository, "diff", second, merge) == ""


def test_a_rename_with_an_edit_is_detected(repository):
    changes = git(repository, "log", "-M", "--diff-filter=R", "--name-status", "--format=")
    assert re.fullmatch(r"R0\d\d\t\S+\t\S+", changes.strip())


def test_python_files_at_the_head_compile(repository):
    paths = [p for p in git(repository, "ls-tree", "-r", "--name-only", "HEAD").split() if p.endswith(".py")]
    assert paths
    for path in paths:
        compile(git(repository, "show", f"HEAD:{path}"), path, "exec")


def test_the_sample_is_plainly_fictional(repository):
    assert "synthetic, model-written sample" in git(repository, "show", "HEAD:README.md")
    assert set(git(repository, "log", "--format=%an").splitlines()) == {"Sample Author", "dependabot[bot]"}


def test_an_existing_repository_is_reused(repository, monkeypatch):
    monkeypatch.setattr(build, "_import_stream", lambda: pytest.fail("built again"))
    assert sample_repository(repository.parent) == repository


def test_losing_the_race_keeps_the_winner(repository, tmp_path, monkeypatch):
    winner = tmp_path / repository.name
    import_stream = build._import_stream

    def finish_second():
        shutil.copytree(repository, winner)
        (winner / "first").touch()
        return import_stream()

    monkeypatch.setattr(build, "_import_stream", finish_second)
    assert sample_repository(tmp_path) == winner
    assert (winner / "first").exists()
    assert list(tmp_path.iterdir()) == [winner]


def test_a_relative_cache_works(repository, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert git(sample_repository(Path("cache")), "rev-parse", "HEAD") == git(repository, "rev-parse", "HEAD")


def test_a_git_failure_is_reported_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(build, "_import_stream", lambda: b"nonsense\n")
    with pytest.raises(RuntimeError, match="fast-import --quiet failed"):
        sample_repository(tmp_path)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ("edit: [{path: README.md, old: absent text, new: x}]", "once in README.md, but occurs 0 times"),
        ("edit: [{path: README.md, old: e, new: x}]", r"once in README.md, but occurs \d\d+ times"),
        ("edit: [{path: gone.md, old: a, new: b}]", "edits gone.md, which does not exist"),
        ("rename: {gone.md: here.md}", "renames gone.md, which does not exist"),
    ],
)
def test_a_bad_change_names_its_commit(change, error, tmp_path, monkeypatch):
    history = tmp_path / "history.yaml"
    history.write_text(f"- message: Broken\n  {change}\n")
    monkeypatch.setattr(build, "_HISTORY", history)
    with pytest.raises(ValueError, match=f"'Broken'.*{error}"):
        sample_repository(tmp_path / "cache")
