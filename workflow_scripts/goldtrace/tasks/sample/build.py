"""Turn the bundled YAML files into a bare git repository with reproducible commit hashes."""

import hashlib
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from goldtrace.io.git.clones import KEEP_PACKED, is_whole
from goldtrace.io.git.process import GitError, run_git

_HERE = Path(__file__).parent
_FILES = _HERE / "files.yaml"
_HISTORY = _HERE / "history.yaml"

_AUTHORS = {
    "sample": "Sample Author <sample@example.invalid>",
    "bot": "dependabot[bot] <dependabot@example.invalid>",
}
_FIRST_COMMIT_TIME = 1_704_186_000  # 2024-01-02 09:00 UTC
_SECONDS_BETWEEN_COMMITS = 7 * 24 * 60 * 60


def sample_repository(cache: Path) -> Path:
    """Return the bare sample repository under `cache`, building it if it is absent or damaged."""
    target = cache / f"sample-{_digest()}.git"
    if target.is_dir():
        if is_whole(target):
            return target
        shutil.rmtree(target, ignore_errors=True)
    stream = _import_stream()
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".sample-", dir=cache) as scratch:
        # The scratch folder is private to this user; a child of it gets the usual permissions.
        staged = Path(scratch) / "repository.git"
        staged.mkdir()
        _git(staged, "init", "--bare", "--template=", "--initial-branch=main", "--object-format=sha1")
        _git(staged, "--git-dir=.", *KEEP_PACKED, "fast-import", "--quiet", stdin=stream)
        try:
            staged.rename(target)
        except OSError:
            # A process that won the race has put an identical repository there.
            if not target.is_dir():
                raise
    return target


def _digest() -> str:
    digest = hashlib.sha256()
    for path in (_FILES, _HISTORY, Path(__file__)):
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:12]


def _git(folder: Path, *arguments: str, stdin: bytes = b"") -> None:
    # The user's settings could redirect the repository or change what is written to it.
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "LC_ALL": "C"}
    try:
        run_git(["-C", str(folder), *arguments], env, stdin)
    except GitError as error:
        raise RuntimeError(f"cannot build the sample: git {' '.join(arguments)} failed: {error}") from None


def _import_stream() -> bytes:
    # Imported here because most calls find the repository built and should not pay for the import.
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    history = _History()
    head = history.commit({"message": "Initial commit", "add": yaml.load(_FILES.read_bytes(), loader)}, None)
    for entry in yaml.load(_HISTORY.read_bytes(), loader):
        head = history.commit(entry, head)
    return bytes(history.stream)


class _History:
    """Writes entries of history.yaml as input for `git fast-import`."""

    def __init__(self) -> None:
        self.stream = bytearray()
        self._files: dict[str, str] = {}
        self._count = 0

    def commit(self, entry: dict[str, Any], parent: int | None) -> int:
        """Write one entry, after the commits of its branch if it has one, and return its mark."""
        before = dict(self._files)
        tip = parent
        for branch_entry in entry.get("branch", []):
            tip = self.commit(branch_entry, tip)
        _apply(entry, self._files)

        time = _FIRST_COMMIT_TIME + self._count * _SECONDS_BETWEEN_COMMITS
        identity = f"{_AUTHORS[entry.get('author', 'sample')]} {time} +0000"
        self._count += 1
        self._lines(
            "commit refs/heads/main", f"mark :{self._count}", f"author {identity}", f"committer {identity}"
        )
        self._data(entry["message"].rstrip("\n") + "\n")
        if parent is not None:
            self._lines(f"from :{parent}")
        if tip != parent:
            self._lines(f"merge :{tip}")
        # A merge starts from the tree of its first parent, so it repeats the changes of its branch.
        self._lines(*(f"D {path}" for path in before if path not in self._files))
        for path, text in self._files.items():
            if before.get(path) != text:
                self._lines(f"M 100644 inline {path}")
                self._data(text)
        return self._count

    def _lines(self, *lines: str) -> None:
        self.stream += "".join(f"{line}\n" for line in lines).encode()

    def _data(self, text: str) -> None:
        self._lines(f"data {len(text.encode())}", text)


def _apply(entry: dict[str, Any], files: dict[str, str]) -> None:
    where = f"sample commit {entry['message'].splitlines()[0]!r}"
    for old_path, new_path in entry.get("rename", {}).items():
        if old_path not in files:
            raise ValueError(f"{where} renames {old_path}, which does not exist")
        files[new_path] = files.pop(old_path)
    files.update(entry.get("add", {}))
    for edit in entry.get("edit", []):
        path, old = edit["path"], edit["old"]
        if path not in files:
            raise ValueError(f"{where} edits {path}, which does not exist")
        if (count := files[path].count(old)) != 1:
            raise ValueError(f"{where}: {old!r} must occur exactly once in {path}, but occurs {count} times")
        files[path] = files[path].replace(old, edit["new"])
