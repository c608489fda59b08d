"""Clones in the cache, after a kill or a cut."""

import pytest

from goldtrace.errors import InputError
from goldtrace.io.git import clones
from goldtrace.io.git.clones import is_whole
from goldtrace.io.git.process import user_git
from goldtrace.tasks.sample.build import sample_repository
from support.harm import cut
from support.histories import shop
from support.running import stamps


@pytest.fixture
def remote(tmp_path):
    return shop(tmp_path / "shop", 1)


@pytest.fixture
def clone(remote, tmp_path):
    """One that has been fetched into since."""
    folder = tmp_path / "clones" / "shop.git"
    assert clones.ensure_clone(remote.folder.as_uri(), folder)
    remote.append("Round the total", "shop/cart.py")
    clones.update(folder)
    return folder


@pytest.mark.parametrize("share", [0, 0.9])
@pytest.mark.parametrize("part", ["HEAD", "config", "packed-refs", "refs/*/*", "**/*.pack", "**/*.idx"])
def test_a_clone_with_a_cut_file_is_cloned_again(remote, clone, part, share, capsys):
    assert not clones.ensure_clone(remote.folder.as_uri(), clone)
    cut(next(clone.glob(part)), share)
    assert clones.ensure_clone(remote.folder.as_uri(), clone)
    assert capsys.readouterr().err == f"{clone}: damaged, and cloned again\n"
    user_git(clone, "fsck")
    assert user_git(clone, "rev-parse", "HEAD") == remote.head


def test_a_fetch_leaves_no_loose_object_whose_damage_would_go_unseen(clone):
    assert list(clone.glob("objects/??/*")) == []


def test_a_damaged_clone_stays_until_another_has_been_made(remote, clone):
    cut(next(clone.glob("**/*.pack")))
    before = stamps(clone)
    with pytest.raises(InputError, match="cannot clone"):
        clones.ensure_clone((remote.folder / "gone").as_uri(), clone)
    assert stamps(clone) == before


def test_the_lock_of_a_killed_fetch_does_not_keep_the_clone_behind(remote, clone):
    (clone / "refs" / "heads" / "trunk.lock").touch()
    head = remote.append("Round the refund", "shop/refunds.py")
    assert not clones.ensure_clone(remote.folder.as_uri(), clone)
    clones.update(clone)
    assert user_git(clone, "rev-parse", "HEAD") == head


def test_a_cut_sample_is_built_again(tmp_path):
    folder = sample_repository(tmp_path)
    cut(next(folder.glob("**/*.pack")))
    assert not is_whole(folder)
    user_git(sample_repository(tmp_path), "fsck")
