"""What the plan holds of a user's own agent on documents: its home, and what tells when it has changed."""

from collections.abc import Mapping
from pathlib import Path

from goldtrace.arms.catalog import load_ranker
from goldtrace.plan.arms import OWN_ANSWERER
from goldtrace.plan.checking import blaming
from goldtrace.plan.config import Config
from goldtrace.plan.paid import log_folder
from goldtrace.plan.sources import cache_folder
from goldtrace.plan.specs import Spec
from goldtrace.plan.user_code import content_digest, loaded_files, python_digest, watched_files
from goldtrace.tasks import stable_id


def with_own_code(specs: Mapping[str, Spec], config: Config, out: Path) -> Spec:
    """`specs` of all agents on documents."""
    ours = (out, cache_folder(config), log_folder(config, out))
    return {
        name: spec | _needs(name, spec, ours) if spec["ranker"] == OWN_ANSWERER else spec
        for name, spec in specs.items()
    }


def _needs(name: str, spec: Spec, ours: tuple[Path, ...]) -> Spec:
    settings = load_ranker(OWN_ANSWERER).Settings(**spec["settings"])
    with blaming(f"arm '{name}'"):
        source = python_digest(settings.checked_target(), True, "answerer")
        watched = content_digest(watched_files(settings.watch, settings.folder, ours, True))
    needs = loaded_files(name, stable_id(source, watched), *ours)
    return needs | {
        "code": stable_id(spec["code"], source, watched, needs["loaded"]["edits"]),
        "settings": spec["settings"] | {"home": str(settings.folder)},  # jobs run in the output folder
    }
