"""The roles of files at a commit, read from git, since mining comes before any index."""

from collections.abc import Callable, Iterator
from functools import cache, lru_cache, partial

from goldtrace.index.evidence import (
    TEST_FOLDER_WORDS,
    Importer,
    SnapshotRoles,
    imports_of_tests,
    shipped_folders,
    unnamed_tests,
)
from goldtrace.index.languages import language_of
from goldtrace.index.roles import Role, role_of
from goldtrace.index.scope import Scope
from goldtrace.index.syntax.outline import outline
from goldtrace.io.git.process import GitError
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.trees import decode_path
from goldtrace.io.text import decode

# A line that may import a folder of tests. In Go's lists of imports, a line holds only a quoted path.
_IMPORT_LINE = (
    rf'((import|from|require|include|use|using|source|alias)[ (_]|^[[:space:]]*([a-z]+ )?"[^ "]*/)'
    rf".*({TEST_FOLDER_WORDS})s?([^[:alnum:]_]|$)"
)
_KEPT_COMMITS = 128


class CommitRoles:
    def __init__(self, repository: Repository, scope: Scope) -> None:
        self._repository, self._scope = repository, scope
        self._at = lru_cache(_KEPT_COMMITS)(self._snapshot)

    def of(self, commit: str, path: str) -> Role:
        # git reads a name only to the end of its line.
        return self._at(commit)(path) if path.isprintable() else role_of(path)

    def _snapshot(self, commit: str) -> Callable[[str], Role]:
        read, is_shipped = partial(self._text, commit), partial(self._is_shipped, commit)
        return cache(SnapshotRoles(read, self._scope.roles, is_shipped).of)

    def _text(self, commit: str, path: str) -> str:
        return decode(self._repository.read(f"{commit}:{path}") or b"")

    def _is_shipped(self, commit: str, folder: str) -> bool:
        try:
            listing = self._repository.run("ls-tree", "-r", "-z", "--name-only", f"{commit}:{folder}")
            folders = unnamed_tests(folder + decode_path(name) for name in listing.split(b"\0")[:-1])
            return folder in shipped_folders(folders, self._importers(commit))
        except GitError:  # the folder is new, or grep found nothing
            return False

    def _importers(self, commit: str) -> Iterator[Importer]:
        found = self._repository.run("grep", "-I", "-l", "-z", "-E", _IMPORT_LINE, commit)
        for path in (decode_path(name.partition(b":")[2]) for name in found.split(b"\0")[:-1]):
            if role_of(path) == "source" and path in self._scope:
                imports = outline(self._text(commit, path).encode(), language_of(path)).imports
                yield path, imports_of_tests(path, imports)
