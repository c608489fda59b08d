"""aider's repository map as a ranker. It runs in aider's own Python, and all of the ranking is aider's."""

from __future__ import annotations

from typing import Any

from aider.coders.base_coder import Coder  # type: ignore[import-not-found]
from aider.io import InputOutput  # type: ignore[import-not-found]
from aider.repomap import RepoMap  # type: ignore[import-not-found]


class Chat(Coder):  # type: ignore[misc]
    """As much of a chat as aider needs to find the files and names that a message mentions."""

    def __init__(self, paths: list[str], given: list[str]) -> None:
        self._paths, self._given = paths, given
        self.abs_read_only_fnames: set[str] = set()

    def get_all_relative_files(self) -> list[str]:
        return self._paths

    def get_inchat_relative_files(self) -> list[str]:
        return self._given


class AiderMap:
    def prepare(self, snapshot: Any) -> None:
        self._map = RepoMap(root=str(snapshot.folder), io=InputOutput(pretty=False, fancy_input=False))
        for path in snapshot.paths:
            self._map.get_tags(str(snapshot.folder / path), path)

    def rank(self, snapshot: Any, request: Any) -> list[dict[str, Any]]:
        """Files in the order in which their definitions enter the map as its budget grows."""
        chat = Chat(list(snapshot.paths), list(request.given))
        names = chat.get_ident_mentions(request.text)
        files = chat.get_file_mentions(request.text) | chat.get_ident_filename_matches(names)
        given = [str(snapshot.folder / path) for path in request.given]
        others = [str(snapshot.folder / path) for path in snapshot.paths if path not in request.given]
        lines: dict[str, list[int]] = {}
        for tag in self._map.get_ranked_tags(given, others, files, names):
            lines.setdefault(tag[0], []).extend([tag.line + 1] if len(tag) > 1 else [])
        return [{"path": path, "spans": [(n, n) for n in sorted(own)]} for path, own in lines.items()]
