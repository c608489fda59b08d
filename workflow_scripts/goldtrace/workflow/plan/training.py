"""What the plan holds of trained models: the files that arms read, and the jobs that make new ones."""

import hashlib
import re
from functools import cache
from pathlib import Path

from goldtrace.arms.catalog import load_arm
from goldtrace.errors import InputError
from goldtrace.io.git.repository import Repository
from goldtrace.learning.model import read_model, shipped_file
from goldtrace.learning.ranking import LearnedSettings
from goldtrace.workflow.plan.arms import Lineup, PlannedArm
from goldtrace.workflow.plan.config import Config
from goldtrace.workflow.plan.job_code import job_code
from goldtrace.workflow.plan.sources import Source
from goldtrace.workflow.plan.specs import Spec


def arm_needs(name: str, arm: PlannedArm) -> Spec:
    """What to add to an arm's spec: whether it reads the history, and the content of its model files."""
    history = _reads_history(arm)
    if not _is_learned(arm):
        return {"history": history}
    files, settings = [shipped_file(history)], dict(arm.settings)
    if settings["model"]:
        files.append(Path(settings["model"]).expanduser().resolve())
        settings["model"] = str(files[-1])
        if read_model(files[-1]).reads_history and not history:
            raise InputError(
                f"{files[-1]}: this model reads git history, which arm '{name}' has none of; "
                "use the ranker `learned`, or train one without `history`"
            )
    return {"history": history, "settings": settings, "model_files": list(map(_digest, files))}


def trained_on(source: Source, lineup: Lineup) -> list[str]:
    """The arms whose shipped model has seen tasks of this repository, under whatever name."""
    learned = {name: _reads_history(arm) for name, arm in lineup.arms.items() if _is_learned(arm)}
    if not learned:
        return []
    with Repository(source.folder) as repository:
        seen = {history: bool(repository.describe(_bases(history))) for history in set(learned.values())}
    trained = [name for name, history in learned.items() if seen[history]]
    return [
        *trained,
        *(n for n, arm in lineup.arms.items() if arm.track == "agent" and set(arm.uses) & set(trained)),
    ]


def fit_specs(config: Config) -> Spec:
    """By model, the spec of the job that trains it."""
    train, specs = config.train, {}
    for name, without in train.models.items():
        if not re.fullmatch(r"\w[\w.+-]{0,63}", name, re.ASCII):
            raise InputError(f"model name '{name}' must serve as a file name; use letters, digits and _.+-")
        if train.start == "shipped" and set(without) - {"history"}:
            raise InputError(
                f"train.models.{name} leaves out signals that the shipped model reads; "
                "set train.start: nothing"
            )
        specs[name] = {
            "code": job_code("fit"),
            "without": sorted(set(without)),
            "start": _digest(shipped_file("history" not in without)) if train.start == "shipped" else None,
            "trees": train.trees,
            "seed": train.seed,
        }
    return specs


def _reads_history(arm: PlannedArm) -> bool:
    return load_arm(arm.ranker).reads_history


def _is_learned(arm: PlannedArm) -> bool:
    return issubclass(load_arm(arm.ranker).Settings, LearnedSettings)


@cache
def _bases(history: bool) -> list[str]:
    return read_model(shipped_file(history)).bases


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]
