"""Search a working tree or a plain folder with the learned ranker."""

import os
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from goldtrace.arms.search import BUDGET, LIMIT, Found, SearchWant, checked_request
from goldtrace.errors import InputError
from goldtrace.index.secrets import is_secret
from goldtrace.io.text import decode
from goldtrace.serve.folder import find_folder

if TYPE_CHECKING:
    from goldtrace.serve.engine import SearchEngine
    from goldtrace.serve.scanning import Look
    from goldtrace.serve.watching import Watcher

_ONE_AT_A_TIME = threading.Lock()  # the stemmer is not safe for threads


class Searcher:
    """Searches `root`, or else the current folder, as it is at the time of each search.

    With `ignore` off, .gitignore is not read. With `watch` off, the first search is a little quicker, and
    each later one looks at every file. `announce` is told how many files are about to be indexed.
    """

    def __init__(
        self,
        root: Path | str | None = None,
        *,
        ignore: bool = True,
        watch: bool = True,
        announce: Callable[[int], None] = lambda _: None,
    ) -> None:
        self._folder = find_folder(None if root is None else Path(root))
        self.root = self._folder.root
        """What paths are relative to: the top of the working tree, if there is one."""
        self._ignore, self._watch, self._announce = ignore, watch, announce
        self._engine: SearchEngine | None = None
        self._watcher: Watcher | None = None

    def files(self) -> int:
        """How many files are indexed, once the index is up to date."""
        with _ONE_AT_A_TIME:
            engine, look = self._ready()
            return engine.files(look)

    def search(
        self,
        query: str = "",
        body: str | None = None,
        diff: str = "",
        given: Sequence[str] = (),
        want: SearchWant = "any",
        limit: int = LIMIT,
        budget: int = BUDGET,
    ) -> Found:
        """Rank the folder's files for a query.

        Without `body`, the lines of `query` after its first are the body.
        Without `diff`, the uncommitted changes of the `given` files are the diff. Secret files are
        never read into a search or returned, and `withheld` counts them.
        """
        paths = tuple(map(self._inside, given))
        request = checked_request(query, body, diff, paths, want, limit, budget)
        with _ONE_AT_A_TIME:
            engine, look = self._ready()
            edited = filter(self._watcher.may_be_edited, paths) if self._watcher else paths
            if not diff and (diff := self._folder.uncommitted(tuple(filter(self._may_be_read, edited)))):
                request = checked_request(query, body, diff, paths, want, limit, budget)
            return engine.search(look, request, want, budget)

    def _ready(self) -> tuple["SearchEngine", "Look"]:
        """The engine and the folder's state. NumPy and the ranker are first imported while git lists."""
        names = None if self._watch else self._folder.names(self._ignore)
        from goldtrace.serve.engine import SearchEngine
        from goldtrace.serve.scanning import look_at
        from goldtrace.serve.watching import Watcher

        self._engine = self._engine or SearchEngine(self._folder, self._ignore, self._announce)
        if names is not None:
            return self._engine, look_at(self._folder, names)
        self._watcher = self._watcher or Watcher(self._folder, self._ignore)
        return self._engine, self._watcher.look()

    def _may_be_read(self, path: str) -> bool:
        """Whether a given path's diff may join the query.

        A secret's changes would pick out the lines that repeat it. A folder's might be a secret's.
        """
        place = self.root / path
        try:
            text = decode(place.read_bytes()) if place.is_file() else ""
            return not (place.is_dir() or is_secret(str(place), text))
        except OSError:
            return False

    def _inside(self, given: str) -> str:
        """The path of `given` from the root. It may be absolute, and need not exist."""
        if given.strip() and "\0" not in given:
            place = Path(os.path.normpath(self.root / given))
            for spelling in (place, place.parent.resolve() / place.name):
                if self.root in spelling.parents:
                    return spelling.relative_to(self.root).as_posix()
        raise InputError(f"{given!r} is not a file in {self.root}; give one that is, or search its folder")
