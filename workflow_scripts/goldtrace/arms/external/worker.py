"""The process in which a Python retriever runs, so that nothing it does can stop the job.

`python worker.py TARGET HOME OPTIONS` speaks JSON lines. An arm may name an interpreter of its own, so this
file suits Python 3.8 and imports nothing of goldtrace. indexed_worker.py adds the index to it.
"""

from __future__ import annotations

import importlib
import importlib.util
import inspect
import json
import os
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

_REQUEST_KEYS = ("id", "title", "body", "diff", "want", "limit")


class FolderSnapshot:
    """A snapshot without its index."""

    def __init__(self, message: Mapping[str, Any]) -> None:
        self.commit, self.folder = message["commit"], Path(message["checkout"])
        self.paths = tuple(message["paths"])

    def __len__(self) -> int:
        return len(self.paths)

    def text(self, path: str) -> str:
        content = (self.folder / path).read_bytes()
        return content.decode(
            "utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace"
        )

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"with `interpreter`, a snapshot has commit, folder, paths and text, not {name}")


def load(module: str, name: str, file: Any, roots: Sequence[Any], options: Mapping[str, Any]) -> Any:
    """Import what the fields of a `Target` name."""
    for value in options.values():
        if isinstance(value, str):
            os.path.isfile(value)  # noqa: PTH113 (so the audit hook sees a file that compiled code reads)
    sys.path[:0] = map(str, roots)
    if file is None:
        return getattr(importlib.import_module(module), name)
    # Under another name if its own is taken, as that of `random.py` would be.
    module = f"_{module}_arm" if module in sys.modules else module
    spec = importlib.util.spec_from_file_location(module, file)
    assert spec and spec.loader
    loaded = sys.modules[module] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(loaded)
    return getattr(loaded, name)


class Retriever:
    """A user's retriever: a function `(snapshot, request)`, or a class with `rank` and perhaps `prepare`."""

    def __init__(self, target: Mapping[str, Any], options: Mapping[str, Any]) -> None:
        found = load(**target, options=options)
        self.rank: Any
        self.prepare: Callable[[Any], object] | None = None
        if inspect.isclass(found):
            found = found(**options)
            self.rank, self.prepare = getattr(found, "rank", found), getattr(found, "prepare", None)
        else:
            self.rank = partial(found, **options)
        if not callable(self.rank):
            raise TypeError(f"{target['name']} has no method rank(snapshot, request)")


def _as_reply(result: Any) -> dict[str, Any]:
    if hasattr(result, "hits") and hasattr(result, "abstain"):
        return {"hits": list(result.hits), "confidence": result.confidence, "abstain": bool(result.abstain)}
    if isinstance(result, Mapping):
        return dict(result) if "hits" in result or "abstain" in result else {"hits": list(result.items())}
    if isinstance(result, (str, Path)) or not isinstance(result, Iterable):
        raise TypeError(f"it returned {result!r:.40}, not a list of paths")
    return {"hits": list(result)}


def _plain(value: Any) -> Any:
    """Convert numpy's numbers and arrays, and paths, to JSON values."""
    return value.tolist() if hasattr(value, "tolist") else os.fspath(value)


def serve(
    target: str,
    home: str,
    options: str,
    snapshot_of: Callable[[Mapping[str, Any]], Any] = FolderSnapshot,
    request_of: Callable[..., Any] = SimpleNamespace,
) -> None:
    # The retriever's prints go to standard error, and its reads get nothing.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    # Bytecode goes by whole seconds and size, and would hide a quick edit of one character.
    sys.dont_write_bytecode = True
    sys.argv[1:] = []
    os.chdir(home)
    retriever = Retriever(json.loads(target), json.loads(options))
    for message in map(json.loads, requests):
        try:
            if message["type"] == "snapshot":
                snapshot, reply = snapshot_of(message), "{}"
                if retriever.prepare:
                    retriever.prepare(snapshot)
            else:
                asked = {key: message[key] for key in _REQUEST_KEYS}
                request = request_of(**asked, given=tuple(message["given"]), text=message["query"])
                reply = json.dumps(_as_reply(retriever.rank(snapshot, request)), default=_plain)
        except Exception as error:
            traceback.print_exc()
            reply = json.dumps({"error": f"{type(error).__name__}: {error}{_where(error)}"})
        print(reply, file=replies, flush=True)


def _where(error: Exception) -> str:
    """The place of an error in the retriever's code, which is the first frame past this file."""
    frame = error.__traceback__ and error.__traceback__.tb_next
    file = frame.tb_frame.f_code.co_filename if frame else __file__
    return f" ({Path(file).name}:{frame.tb_lineno})" if frame and file != __file__ else ""


if __name__ == "__main__":
    # Python puts a script's folder on the path, where this one's neighbours would hide the user's modules.
    sys.path[:] = [entry for entry in sys.path if Path(entry) != Path(__file__).resolve().parent]
    serve(sys.argv[1], sys.argv[2], sys.argv[3])
