"""A spec is what one job is told: plain JSON, so that Snakemake can tell when it has changed."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from goldtrace.io.ids import stable_id

Spec = dict[str, Any]


def as_param(spec: Any) -> str:
    return json.dumps(spec, sort_keys=True)


def content_id(*parts: Any) -> str:
    """Of JSON values, whatever the order of their keys."""
    return stable_id(as_param(parts))


def whereabouts(plan: Mapping[str, Any], folder: str) -> Spec:
    """The name and the clone of the repository that has this folder under work/repos."""
    return {key: plan["repos"][folder]["index"][key] for key in ("repo", "location")}


def one_of(names: Iterable[str]) -> str:
    """A wildcard's constraint. With no names, nothing fits it."""
    return "|".join(map(re.escape, names)) or "(?!)"
