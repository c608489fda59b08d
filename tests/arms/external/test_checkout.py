import os
import shutil

from goldtrace.arms.external.checkout import Checkout
from goldtrace.io.git.repository import Repository
from support.histories import History


def contents(folder):
    return {str(p.relative_to(folder)): p.read_text() if p.is_file() else None for p in folder.rglob("*")}


def test_it_moves_by_difference_in_either_direction(tmp_path):
    history = History(tmp_path / "repo")
    first = history.commit("One", {"same": "s", "edited": "1", "deep/er/gone": "g", "turns": "file"})
    second = history.commit("Two", {"edited": "2", "deep/er/gone": None, "turns": None, "turns/inner": "i"})
    (folder := tmp_path / "checkout").mkdir()
    with Repository(history.folder) as repository:
        checkout = Checkout(repository, folder)
        checkout.move_to(first)
        start, untouched = contents(folder), (folder / "same").stat().st_ctime_ns
        move = checkout.move_to(second)
        assert (move.written, move.removed) == (["edited", "turns/inner"], ["deep/er/gone", "turns"])
        assert contents(folder) == {"same": "s", "edited": "2", "turns": None, "turns/inner": "i"}
        assert all(path.stat().st_mode & 0o200 for path in (folder, *folder.rglob("*")))
        checkout.move_to(first)
        assert contents(folder) == start
        assert (folder / "same").stat().st_ctime_ns == untouched


def test_what_a_tool_adds_stays_and_what_it_changes_is_put_back(tmp_path):
    history = History(tmp_path / "repo")
    files = {"edited": "e", "deleted": "d", "linked/inner": "i"}
    first, second = history.commit("One", files), history.commit("Two", {"new/file": "n"})
    (folder := tmp_path / "checkout").mkdir()
    (elsewhere := tmp_path / "elsewhere").mkdir()
    with Repository(history.folder) as repository:
        checkout = Checkout(repository, folder)
        checkout.move_to(first)
        before = (folder / "edited").stat()
        (folder / "edited").write_text("x")
        os.utime(folder / "edited", ns=(before.st_atime_ns, before.st_mtime_ns))
        (folder / "deleted").unlink()
        shutil.rmtree(folder / "linked")
        (folder / "linked").symlink_to(elsewhere)
        (folder / "new").write_text("in the way")
        (folder / ".index").write_text("kept")
        checkout.move_to(second)
    assert contents(folder) == files | {"new/file": "n", ".index": "kept", "linked": None, "new": None}
    assert not any(elsewhere.iterdir())


def test_no_link_leads_out_of_it(tmp_path):
    history = History(tmp_path / "repo")
    for name, target in {"inside": "real", "up": "../repo", "absolute": str(tmp_path)}.items():
        (history.folder / name).symlink_to(target)
    history.commit("One", {"real": "r"})
    (folder := tmp_path / "checkout").mkdir()
    with Repository(history.folder) as repository:
        Checkout(repository, folder).move_to(history.head)
    assert sorted(os.listdir(folder)) == ["inside", "real"]  # noqa: PTH208
