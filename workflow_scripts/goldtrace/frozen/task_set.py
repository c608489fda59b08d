"""A frozen set on disk: its tasks, its plan, and one hash over both."""

import hashlib
import json
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from goldtrace.errors import InputError
from goldtrace.tables.version import FORMAT_VERSION, require_readable
from goldtrace.text.decoding import decode

TASKS_FILE, PLAN_FILE, LOCATIONS_FILE = "tasks.jsonl", "plan.json", "locations.json"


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
    """The folder appears whole, and never in place of anything. Returns the set's hash."""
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
    """Of the content and not the bytes, so that a checkout which converts line ends is no drift."""
    return hashlib.sha256(json.dumps([samples, plan], sort_keys=True).encode()).hexdigest()


def _locations(path: Path) -> dict[str, str]:
    try:
        return {name: str(place) for name, place in json.loads(decode(path.read_bytes())).items()}
    except FileNotFoundError:
        return {}
    except (ValueError, AttributeError, RecursionError):
        raise InputError(f"{path}: not a JSON object of names and locations; correct or delete it") from None
