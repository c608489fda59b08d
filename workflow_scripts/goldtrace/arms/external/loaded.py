"""Record the files that an arm's Python processes loaded, so that a plan can tell when the arm is stale.

An arm's spec holds a token, not the files, which are known only once it has run. The token stays the same
until a recorded file changes, so learning of the files reruns nothing.
"""

import hashlib
import json
import os
import secrets
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib.machinery import all_suffixes
from pathlib import Path
from typing import Any

from goldtrace.arms.external.audit_hook import (
    IMPORT,
    LIST,
    LOOK,
    MAKE,
    READ,
    WRITE,
    AuditHook,
    listing,
    signature,
)
from goldtrace.io.atomic import write_text
from goldtrace.io.disk import locked
from goldtrace.io.ids import stable_id

RECORD_NAME = "loaded.json"
PACKAGE = Path(__file__).resolve().parents[2]
"""goldtrace's own code, which has fingerprints of its own."""

_ABSENT = ""
_MODULE_ENDINGS = (*all_suffixes(), "", "/__init__.py")
_EMPTY: dict[str, Any] = {
    **dict.fromkeys(("token", "source", "edits"), ""),
    "entries": {},  # by event and path, what the arm saw
    "left": {},  # likewise, how it left what it wrote
    "recent": [],  # the files that it read and that changed while it ran
    "restless": [],  # the same, under the token before: these are volatile
}


class LoadLog:
    """The log of file accesses that audit hooks write."""

    def __init__(self, file: Path) -> None:
        self.file, self._offset = file, 0
        file.touch()
        self._started_ns = file.stat().st_ctime_ns
        self.events: dict[str, dict[str, str]] = defaultdict(dict)
        """By event and path, the file's signature the first time."""

    def update(self) -> list[str]:
        """Read the log's new lines. Returns the files that have been read for the first time."""
        with self.file.open("rb") as log:
            log.seek(self._offset)
            lines = log.read().split(b"\0")[:-1]
        self._offset += sum(map(len, lines)) + len(lines)
        known = len(self.events[READ])
        for line in lines:
            event, seen, path = os.fsdecode(line).split("\t", 2)
            self.events[event].setdefault(path, seen)
        return list(self.events[READ])[known:]

    def save(self, needs: Mapping[str, str]) -> None:
        """Add to the arm's record, which all its jobs share. `needs` are those of `loaded_needs`."""
        self.update()
        file = Path(needs["file"])
        with locked(file.with_suffix(".lock")):
            record = _read(file)
            if record["token"] != needs["token"]:
                record = _EMPTY | {"restless": record["recent"]}
            recent = {path for path in self.events[READ] if self._is_recent(signature(path))}
            own = self._own_paths(recent.intersection(record["restless"]))
            entries = dict(self._entries(own))
            # The first state counts, since an earlier job's results rest on it.
            entries |= {
                key: old for key, old in record["entries"].items() if old[0] != entries.get(key, [0])[0]
            }
            left = {f"{event} {path}" for path in own for event in (READ, LIST) if signature(path)}
            left |= {f"{LIST} {parent}" for path in own if (parent := Path(path).parent).is_dir()}
            record |= {
                "entries": entries,
                "left": record["left"] | {key: _state(key) for key in left},
                "recent": sorted(recent.union(record["recent"])),
            }
            write_text(file, json.dumps(record | {key: needs[key] for key in ("token", "source", "edits")}))

    def _own_paths(self, volatile: set[str]) -> set[str]:
        """The arm's caches and temporary files. `volatile` ones changed in this run and the one before."""
        events, made = self.events, tuple(f"{folder}/" for folder in self.events[MAKE])
        # Compiled code and child programs write unseen: where the arm only looked, or in every run.
        unread = {path: was for path, was in events[LOOK].items() if path not in events[READ]}
        own = {
            path
            for path, was in unread.items()
            if signature(path) != was and not (was and Path(path).is_dir())
        }
        own |= {path for path in volatile if not path.endswith(".py")}
        own |= {path for path, was in events[READ].items() if self._is_recent(was) and not signature(path)}
        own |= {path for path, was in events[WRITE].items() if signature(path) != was or not was}
        return own | {path for paths in events.values() for path in paths if f"{path}/".startswith(made)}

    def _entries(self, own: set[str]) -> Iterator[tuple[str, tuple[str | None, str]]]:
        """The record's entries: the state that the arm saw (None if since changed), and the signature."""
        for path, was in (self.events[LOOK] | self.events[READ]).items():
            state, now = _state(f"{READ} {path}"), signature(path)
            if now or path not in own:
                is_same = now == was or (bool(was) and Path(path).is_dir())
                yield f"{READ} {path}", (state if is_same else None, now)
        for path, was in self.events[LIST].items():
            if signature(path) or path not in own:
                yield f"{LIST} {path}", (was, "")
        for path in self.events[IMPORT].keys() - own:
            files = {f"{path}.py", f"{path}/__init__.py"} - self.events[READ].keys() - own
            is_new = any(self._is_recent(signature(file)) for file in files)
            yield f"{IMPORT} {path}", (None if is_new else _state(f"{IMPORT} {path}"), "")

    def _is_recent(self, seen: str) -> bool:
        """Whether the file with this signature changed after the job began."""
        return bool(seen) and int(seen.split()[-1]) > self._started_ns


def loaded_needs(file: Path, source: str, is_ours: Callable[[Path], bool]) -> dict[str, str]:
    """The part of an arm's spec that stands for its record in `file`.

    `source` is the arm's version as known without the record.

    `token` changes whenever a loaded file has. So does `edits`, but that starts anew with each `source`.
    """
    record = _read(file)
    token, edits = record["token"], record["edits"]
    changed = {}
    for key, (was, seen) in record["entries"].items():
        path = key.partition(" ")[2]
        is_untouched = was and seen and signature(path) == seen
        if not is_untouched and (state := _state(key)) != was and not is_ours(Path(path)):
            changed[key] = state
    # Arms and jobs may share a cache, so it is as it should be if any of them left it so.
    for other in file.parent.parent.glob(f"*/{RECORD_NAME}") if changed else ():
        left = _read(other)["left"]
        changed = {
            key: now for key, now in changed.items() if key not in left or now not in (left[key], _ABSENT)
        }
    if changed:
        changes = json.dumps(changed, sort_keys=True)
        token, edits = stable_id(token, changes), stable_id(edits, changes)
    return {
        "file": str(file),
        "token": token,
        "source": source,
        "edits": edits * (source == record["source"]),
    }


@contextmanager
def recording(loaded: Mapping[str, str] | None) -> Iterator[None]:
    """Record what this process loads, if it runs a user's own code, whose record is `loaded`."""
    if loaded is None:
        yield
        return
    with tempfile.TemporaryDirectory(prefix="goldtrace-arm-") as scratch:
        log = LoadLog(Path(scratch, "log"))
        hook = AuditHook(str(log.file), [scratch, str(PACKAGE)])
        hook.start()
        try:
            yield
        finally:
            hook.stop()
        log.save(loaded)


def _read(file: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_bytes()))
    except FileNotFoundError:
        return dict(_EMPTY)
    except ValueError:  # damaged, so nothing is known to be fresh
        return _EMPTY | {"token": secrets.token_hex(8)}


def _state(key: str) -> str:
    """A digest of all that an event could have learnt of its path. File times play no part."""
    event, _, name = key.partition(" ")
    path = Path(name)
    with suppress(OSError):
        if event == IMPORT:
            return " ".join(f"*{ending}" for ending in _MODULE_ENDINGS if signature(name + ending))
        if event == LIST:
            return listing(name)
        if path.is_dir():
            return f"folder {path.resolve()}"
        if path.is_file():  # reading a pipe would wait
            with path.open("rb") as content:
                return hashlib.file_digest(content, "sha256").hexdigest()[:32]
    return _ABSENT
