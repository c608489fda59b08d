"""Bare clones of remote repositories, kept in the cache folder and checked for damage.

git would take the objects of a damaged pack for missing ones, which are skipped and counted.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path

from goldtrace.errors import InputError
from goldtrace.io.disk import locked
from goldtrace.io.git.process import GitError, user_git

KEEP_PACKED = ("-c", "fetch.unpackLimit=1", "-c", "fastimport.unpackLimit=0")
"""Options for whatever adds objects, since a loose one can be checked only by reading it."""

# Housekeeping in the background would go on after the lock is released.
_IN_FOREGROUND = ("-c", "gc.autoDetach=false", "-c", "maintenance.autoDetach=false")
_STALE_FILES = ("*.lock", "refs/**/*.lock", "objects/*.lock", "objects/pack/tmp_*")


def is_whole(folder: Path) -> bool:
    texts = [folder / "HEAD", folder / "config", *folder.glob("packed-refs"), *folder.glob("refs/**/*")]
    ends = {path: (b"\n", 0) for path in texts if path.suffix != ".lock" and not path.is_dir()}
    for path in folder.glob("objects/pack/pack-*"):
        # A pack ends in the hash that it is named after. Its indexes have one more hash after that.
        if path.suffix in (".pack", ".idx", ".rev"):
            name = bytes.fromhex(path.stem.removeprefix("pack-"))
            ends[path] = name, 0 if path.suffix == ".pack" else len(name)
    return (folder / "HEAD").is_file() and all(_ends_in(path, *end) for path, end in ends.items())


def _ends_in(path: Path, wanted: bytes, before: int) -> bool:
    # A file that has gone was repacked by another run meanwhile.
    with suppress(FileNotFoundError), path.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - len(wanted) - before, 0))
        return file.read(len(wanted)) == wanted
    return True


def ensure_clone(url: str, folder: Path) -> bool:
    """Clone, unless `folder` is a whole clone already. True if it is new."""
    if _is_usable(folder):
        return False
    with locked(folder.with_suffix(".lock")):
        if _is_usable(folder):  # another run got there first
            return False
        if folder.exists():
            print(f"{folder}: damaged, and cloned again", file=sys.stderr)
        elif sys.stderr.isatty():
            print(f"Cloning {url}", file=sys.stderr)
        _clone(url, folder)
    return True


def remote_url(folder: Path) -> str:
    return user_git(folder, "config", "--get", "remote.origin.url")


def update(folder: Path) -> None:
    """Bring branches and tags up to date. Raises GitError when the remote is out of reach."""
    _fetch(folder, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")


def fetch_commits(folder: Path, commits: Iterable[str]) -> None:
    """Fetch by hash, where the remote allows it, commits that no branch reaches (a pull request's, say)."""
    for commit in commits:
        with suppress(GitError):
            _fetch(folder, f"{commit}:refs/pinned/{commit}")


def _is_usable(folder: Path) -> bool:
    config = folder / "config"
    return config.is_file() and b"\turl = " in config.read_bytes() and is_whole(folder)


def _clone(url: str, folder: Path) -> None:
    prefix = f".cloning-{folder.stem}-"
    for abandoned in folder.parent.glob(f"{prefix}*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=prefix) as name:
        scratch = Path(name)
        try:
            user_git(scratch, "clone", "--quiet", "--bare", "--origin=origin", "--", url, "clone")
        except GitError as error:
            raise InputError(
                f"cannot clone {url} ({error}); check the name and your git credentials, "
                "or point --source at local clones"
            ) from None
        if folder.exists():
            folder.rename(scratch / "damaged")
        (scratch / "clone").rename(folder)


def _fetch(folder: Path, *refspecs: str) -> None:
    with locked(folder.with_suffix(".lock")):
        for stale in list(chain.from_iterable(map(folder.glob, _STALE_FILES))):
            stale.unlink(missing_ok=True)
        user_git(folder, *KEEP_PACKED, *_IN_FOREGROUND, "fetch", "--quiet", "--", "origin", *refspecs)
