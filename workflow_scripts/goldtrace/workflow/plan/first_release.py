"""The ids under which the first release stored paid runs.

Those hold a hash of the retriever's source and libraries, and the logs do not say what else went into
them. first_release.json has what that release's hashes were made of, so they can be worked out again.
"""

import hashlib
import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from goldtrace.workflow.fingerprint import library_version


def release_fingerprint(ranker: str, libraries: Mapping[str, str]) -> str:
    """What `fingerprint` gave for the ranker, with these versions of the libraries."""
    table = _table()
    entry = table["rankers"].get(ranker, {"modules": [], "libraries": []})
    contents = {
        f"goldtrace{name}": digest for name, digest in map(table["modules"].__getitem__, entry["modules"])
    }
    contents |= {name: libraries.get(name, "") for name in entry["libraries"]}
    text = "".join(f"{name}\0{contents[name]}\0" for name in sorted(contents))
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def likely_libraries() -> list[dict[str, str]]:
    """The versions that the release locked, and those installed now."""
    locked = _table()["libraries"]
    return [locked, {name: library_version(name) for name in locked}]


def release_spec(spec: dict[str, Any], chosen: dict[str, Any]) -> dict[str, Any]:
    """A ranker's spec with that release's defaults and shipped model. `chosen` are its other settings."""
    entry = _table()["rankers"].get(spec["ranker"], {})
    models = {"model_files": [entry["model"], *spec["model_files"][1:]]} if "model" in entry else {}
    run = {key: spec["run"].get(key) for key in ("depth", "given", "candidates")}
    return spec | models | {"settings": entry.get("defaults", {}) | chosen, "run": run}


def release_defaults(ranker: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """That release's defaults, with every switch added since off; or nothing if `settings` has one on."""
    defaults: dict[str, Any] = _table()["rankers"].get(ranker, {}).get("defaults", {})
    added = {key: value for key, value in settings.items() if key not in defaults and isinstance(value, bool)}
    return {} if any(added.values()) else defaults | added


def release_plan(out: Path) -> dict[str, Any] | None:
    """The plan of the folder's last run, if the first release made it and it had a paid agent."""
    try:
        (plan,) = json.loads((out / "logs" / "plan.json").read_bytes()).values()
        is_old = any("family" not in spec["paid"] for spec in plan["run_arm"].values() if "paid" in spec)
    except (OSError, ValueError, KeyError, AttributeError):
        return None
    return plan if is_old else None


def as_text(value: Any) -> Any:
    """A request's body as that release sent it, with numbers and truth values as text."""
    if isinstance(value, Mapping):
        return {key: as_text(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(as_text, value))
    return json.dumps(value) if isinstance(value, int | float) else value


@cache
def _table() -> Any:
    return json.loads(Path(__file__).with_suffix(".json").read_bytes())
