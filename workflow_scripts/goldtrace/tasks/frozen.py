"""A frozen set: its tasks and plan under one hash, its split by quota, and the log of its test runs."""

import hashlib
import json
import tempfile
from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from goldtrace.errors import InputError
from goldtrace.io.ids import stable_id
from goldtrace.io.parquet import Row, group_rows
from goldtrace.io.text import decode
from goldtrace.io.version import FORMAT_VERSION, require_readable

TASKS_FILE, PLAN_FILE, LOCATIONS_FILE = "tasks.jsonl", "plan.json", "locations.json"

LOG_FILE = "test_uses.jsonl"


@dataclass(frozen=True)
class TaskSet:
    folder: Path
    plan: dict[str, Any]
    samples: list[dict[str, Any]]
    locations: dict[str, str]
    """Where its repositories were when it was frozen: a convenience, outside the hash."""


def write_set(
    folder: Path, lines: Iterable[str], plan: Mapping[str, Any], locations: Mapping[str, str]
) -> str:
    """Write a frozen set atomically, never over anything, and return its hash."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(
            f"{folder}: already exists, and a frozen set is never overwritten; choose another --to"
        )
    text = "".join(lines)
    stamped = {"format_version": FORMAT_VERSION, **plan}
    digest = _digest(_samples(text), stamped)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".freezing-") as scratch:
        (draft := Path(scratch) / "set").mkdir()
        (draft / TASKS_FILE).write_bytes(text.encode())
        for name, content in ((PLAN_FILE, {"sha256": digest, **stamped}), (LOCATIONS_FILE, locations)):
            (draft / name).write_bytes(json.dumps(content, indent=1).encode() + b"\n")
        draft.replace(folder)
    return digest


def is_part_of_set(path: Path) -> bool:
    plan = path.with_name(PLAN_FILE)
    is_set = plan.is_file() and b'"frozen_on"' in plan.read_bytes()
    return is_set and path.name in (TASKS_FILE, PLAN_FILE, LOCATIONS_FILE)


def read_set(folder: Path) -> TaskSet:
    if not (folder / PLAN_FILE).is_file():
        raise InputError(f"{folder}: not a frozen task set; give a folder that `goldtrace freeze` wrote")
    try:
        plan = json.loads(decode((folder / PLAN_FILE).read_bytes()))
        require_readable(int(plan["format_version"]), folder)
        samples = _samples(decode((folder / TASKS_FILE).read_bytes()))
        intact = plan["sha256"] == _digest(samples, {key: plan[key] for key in plan if key != "sha256"})
    except (FileNotFoundError, ValueError, KeyError, TypeError, RecursionError):
        intact = False
    if not intact:
        raise InputError(
            f"{folder}: has drifted, as {TASKS_FILE} and {PLAN_FILE} no longer match the hash that they were "
            "frozen with; restore them, or freeze a new set"
        )
    return TaskSet(folder, plan, samples, _locations(folder / LOCATIONS_FILE))


def _samples(text: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in text.split("\n") if line.strip()]


def _digest(samples: list[dict[str, Any]], plan: Mapping[str, Any]) -> str:
    """Hash the content and not the bytes, so that a checkout which converts line ends is no drift."""
    return hashlib.sha256(json.dumps([samples, plan], sort_keys=True).encode()).hexdigest()


def _locations(path: Path) -> dict[str, str]:
    try:
        return {name: str(place) for name, place in json.loads(decode(path.read_bytes())).items()}
    except FileNotFoundError:
        return {}
    except (ValueError, AttributeError, RecursionError):
        raise InputError(f"{path}: not a JSON object of names and locations; correct or delete it") from None


def distinct_uses(folder: Path, key: str) -> int:
    """How many different set-ups have been run on the test split, counting that of `key`."""
    log, keys = folder / LOG_FILE, {key}
    for line in log.read_bytes().splitlines() if log.exists() else ():
        with suppress(ValueError, KeyError, TypeError):  # a line cut short by a kill
            keys.add(json.loads(line)["key"])
    return len(keys)


def record_use(use: Mapping[str, Any] | None) -> None:
    """Log a use of the test split, if there is one.

    Call before the run starts, so that one stopped after a peek is logged too.
    """
    if use:
        time = datetime.now(UTC).isoformat(timespec="seconds")
        entry = json.dumps({"format_version": FORMAT_VERSION, "time": time, **use["entry"]})
        log = Path(use["folder"]) / LOG_FILE
        torn = log.exists() and log.read_bytes()[-1:] not in (b"", b"\n")
        with log.open("ab") as file:
            file.write(b"\n" * torn + entry.encode() + b"\n")


def record_scoring(file: Path, scored: Set[str], runs: Sequence[str], run_hashes: Sequence[str]) -> None:
    """Log `goldtrace score` too, if `file` is a frozen set's tasks and any of its test split is scored."""
    if file.name == TASKS_FILE and (file.parent / PLAN_FILE).is_file():
        samples = read_set(file.parent).samples
        if any(sample["split"] == "test" and sample["id"] in scored for sample in samples):
            entry = {"key": stable_id(*run_hashes), "split": "test", "arms": list(runs), "command": "score"}
            record_use({"folder": file.parent, "entry": entry})


def split_by_quota(tasks: Sequence[Row], dev: int, test: int) -> dict[str, str]:
    """The split of each task that gets one. Within a repository, `tasks` must be oldest first.

    Test takes the newest changes and dev those just before, never part of a change. A repository with
    too few tasks for both quotas shares them out in the same proportion.
    """
    splits: dict[str, str] = {}
    for own in group_rows(tasks, "repo").values():
        groups = list(group_rows(own, "group_id").values())
        for split, room in (("test", min(test, round(len(own) * test / (dev + test)))), ("dev", dev)):
            while groups and len(groups[-1]) <= room:
                room -= len(groups[-1])
                splits |= {task["task_id"]: split for task in groups.pop()}
    return splits
