"""The raw logs of finished runs, each under a key of all that shaped it."""

import json
import os
import secrets
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from goldtrace.errors import InputError
from goldtrace.io.ids import stable_id
from goldtrace.io.version import FORMAT_VERSION, require_readable

_LOG, _STAMP = "log.jsonl", "run.json"


def task_key(task: Mapping[str, Any], commit: str, scope: str, repeat: int) -> str:
    """The key of a task's content and repeat.

    `task` is a request, and `scope` stands for the settings that decide which files a snapshot has.
    """
    content = [task["title"], task["body"], task["diff"], list(task["given"]), task["want"]]
    return stable_id(json.dumps([content, commit, scope, repeat]))


def question_key(question: str, budget: int, revision: str, repeat: int) -> str:
    """The key of a question and repeat. `revision` stands for the content of the corpus."""
    return stable_id(json.dumps([question, budget, revision, repeat]))


def run_key(agent: str, task: str, seed: Iterable[str] = ()) -> str:
    return stable_id(json.dumps([agent, task, list(seed)]))


class LogStore:
    """The folder of stored runs.

    A run is written in a folder under `drafts`, which is renamed into `runs` when it has finished.
    """

    def __init__(self, folder: Path) -> None:
        self._kept, self._drafts = folder / "runs", folder / "drafts"
        self._aside, self._versions = folder / "set_aside", folder / "versions"

    def versions(self, family: str, known: Iterable[str]) -> list[str]:
        """The ids that a set-up has had, one for each version of its retriever: `known`, then the others."""
        return list(
            dict.fromkeys([*known, *sorted(path.name for path in self._versions.glob(f"{family}/*"))])
        )

    def add_versions(self, family: str, ids: Iterable[str]) -> None:
        (self._versions / family).mkdir(parents=True, exist_ok=True)
        for name in ids:
            with suppress(FileExistsError):
                (self._versions / family / name).touch(exist_ok=False)

    def find(self, key: str) -> Path | None:
        stamp = self._kept / key / _STAMP
        if not stamp.parent.is_dir():
            return None
        try:
            about = json.loads(stamp.read_bytes())
            require_readable(int(about["format_version"]), stamp)
            log_bytes = int(about.get("log_bytes", 0))
        except (OSError, ValueError, KeyError, TypeError):
            raise InputError(
                f"{stamp}: cannot be read; restore it, or remove its folder to pay anew"
            ) from None
        if _size(log := stamp.with_name(_LOG)) < log_bytes:
            raise InputError(f"{log}: has been cut short; restore it, or remove its folder to pay anew")
        return log

    def draft(self, key: str) -> Path:
        self.discard(key)
        (self._drafts / key).mkdir(parents=True)
        return self.drafted(key)

    def drafted(self, key: str) -> Path:
        return self._drafts / key / _LOG

    def keep(self, key: str, about: Mapping[str, Any]) -> None:
        stamp = {"format_version": FORMAT_VERSION, **about, "log_bytes": _size(self.drafted(key))}
        (self._drafts / key / _STAMP).write_text(json.dumps(stamp, indent=1) + "\n", encoding="utf-8")
        for path in (self.drafted(key), self._drafts / key / _STAMP):
            # Unlike a table, it cannot be made again for nothing after a power cut.
            with suppress(FileNotFoundError), path.open("rb") as file:
                os.fsync(file.fileno())
        self._kept.mkdir(exist_ok=True)
        (self._drafts / key).rename(self._kept / key)

    def set_aside(self, key: str) -> None:
        """Free the key of a stored run that is no result, and keep its log."""
        self._aside.mkdir(exist_ok=True)
        with suppress(FileNotFoundError):  # another job was first
            (self._kept / key).rename(self._aside / f"{key}-{secrets.token_hex(4)}")

    def discard(self, key: str) -> None:
        shutil.rmtree(self._drafts / key, ignore_errors=True)


def _size(log: Path) -> int:
    return log.stat().st_size if log.exists() else 0
