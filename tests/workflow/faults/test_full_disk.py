"""On a real tmpfs, mounted in namespaces of the test's own."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.fault_runs import Case, assert_same_results
from support.histories import shop

ADVICE = "the disk is full; make room, and run the same command again\n"


class Disk:
    def __init__(self, folder, holder):
        self.folder = folder
        self.seen = Path(f"/proc/{holder}/root{folder}")
        """`folder`, from outside the namespaces."""
        self.wrapper = ("nsenter", f"--target={holder}", "--user", "--mount", "--preserve-credentials")

    def leave(self, kilobytes):
        """Fill it but for so much, or with None, take the filling out."""
        (ballast := self.seen / "ballast").unlink(missing_ok=True)
        if kilobytes is not None:
            space = os.statvfs(self.seen)
            ballast.write_bytes(bytes(space.f_bavail * space.f_frsize - kilobytes * 1024))


@pytest.fixture
def disk(tmp_path):
    if not (shutil.which("unshare") and shutil.which("nsenter")):
        pytest.skip("needs util-linux")
    (folder := tmp_path / "disk").mkdir()
    script = 'mount -t tmpfs -o size=16m none "$0" && echo mounted && exec cat'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("needs user namespaces")
        yield Disk(folder, holder.pid)


def assert_says_so(done, disk):
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    assert done.stderr.startswith(f"goldtrace: error: {disk.folder}") and done.stderr.endswith(ADVICE)


@pytest.mark.slow
def test_a_run_that_keeps_running_out_of_room_says_so_and_in_the_end_finishes(disk, undisturbed):
    case = Case(undisturbed.repository, disk.folder / "out", wrapper=disk.wrapper)
    for kilobytes in (0, 16, 48, 100, 200, 200, 200, 200):
        disk.leave(kilobytes)
        assert_says_so(case.run(status=None), disk)
        if (disk.seen / "out" / "scores.parquet").exists():  # with more room it might now finish
            break
    assert (disk.seen / "out" / "tasks.parquet").exists()  # so the later stages ran out too
    disk.leave(None)
    case.run()
    assert_same_results(disk.seen / "out", undisturbed.out)


@pytest.mark.slow
@pytest.mark.parametrize("use", ["clone", "sample", "search"])
def test_a_full_cache_is_named_and_serves_once_there_is_room(disk, tmp_path, monkeypatch, use):
    monkeypatch.setenv("GOLDTRACE_CACHE", str(disk.folder))
    case, folder = Case(None, None, wrapper=disk.wrapper), shop(tmp_path / "shop", 3).folder
    planning = ("--arms", "bm25", "--out", tmp_path / "out", "--dry-run")
    arguments, expected = {
        "clone": (("run", folder.as_uri(), *planning), "mine shop"),
        "sample": (("run", "builtin:sample", *planning), "mine sample"),
        "search": (("search", "refund an order", "--repo", folder), "shop/refunds.py"),
    }[use]
    disk.leave(12)
    assert_says_so(case.run("goldtrace", *arguments, status=None), disk)
    disk.leave(None)
    assert expected in case.run("goldtrace", *arguments).stdout
