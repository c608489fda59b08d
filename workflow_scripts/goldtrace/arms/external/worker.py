"""The process in which a Python retriever runs, so that nothing it does can stop the job.

`python -m goldtrace.arms.external.worker TARGET HOME OPTIONS LOCATION INDEX` speaks JSON lines.
"""

import inspect
import json
import os
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

from goldtrace.arms.external.targets import Target
from goldtrace.arms.protocol import Ranking, Request
from goldtrace.arms.snapshot import Snapshot
from goldtrace.index.matrices import Matrices
from goldtrace.index.reader import Index
from goldtrace.io.git.repository import Repository


class CheckedOut(Snapshot):
    """A snapshot that is also on disk."""

    folder: Path


class Retriever:
    """A user's retriever: a function `(snapshot, request)`, or a class with `rank` and perhaps `prepare`."""

    def __init__(self, target: Target, options: Mapping[str, Any]) -> None:
        found = target.load(options)
        self.rank: Any
        self.prepare: Callable[[Snapshot], object] | None = None
        if inspect.isclass(found):
            found = found(**options)
            self.rank, self.prepare = getattr(found, "rank", found), getattr(found, "prepare", None)
        else:
            self.rank = partial(found, **options)
        if not callable(self.rank):
            raise TypeError(f"{target.name} has no method rank(snapshot, request)")


def _as_reply(result: Any) -> dict[str, Any]:
    if isinstance(result, Ranking):
        return {"hits": list(result.hits), "confidence": result.confidence, "abstain": bool(result.abstain)}
    if isinstance(result, Mapping):
        return dict(result) if "hits" in result or "abstain" in result else {"hits": list(result.items())}
    if isinstance(result, str | Path) or not isinstance(result, Iterable):
        raise TypeError(f"it returned {result!r:.40}, not a list of paths")
    return {"hits": list(result)}


def _plain(value: Any) -> Any:
    """Convert numpy's numbers and arrays, and paths, to JSON values."""
    return value.tolist() if hasattr(value, "tolist") else os.fspath(value)


def main(target: str, home: str, options: str, location: str, index: str) -> None:
    # The retriever's prints go to standard error, and its reads get nothing.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    # Bytecode goes by whole seconds and size, and would hide a quick edit of one character.
    sys.dont_write_bytecode = True
    sys.argv[1:] = []
    os.chdir(home)
    retriever = Retriever(Target.parse(target, Path(home)), json.loads(options))
    with Repository(Path(location)) as repository:
        matrices = Matrices(Index(Path(index), repository))
        for message in map(json.loads, requests):
            try:
                if message["type"] == "snapshot":
                    snapshot = CheckedOut(matrices, message["commit"])
                    snapshot.folder, reply = Path(message["checkout"]), "{}"
                    if retriever.prepare:
                        retriever.prepare(snapshot)
                else:
                    asked = {field.name: message[field.name] for field in fields(Request)}
                    request = replace(Request(**asked), given=tuple(asked["given"]))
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
    main(*sys.argv[1:])
