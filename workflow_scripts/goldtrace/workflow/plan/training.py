"""Plan the learned rankers: the model files that arms read, and the jobs that train new ones."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from goldtrace.arms.catalog import load_arm
from goldtrace.errors import InputError
from goldtrace.io.git.repository import Repository
from goldtrace.io.manifest import sha256
from goldtrace.learning.model import read_model, shipped_file, shipped_model
from goldtrace.learning.ranking import LearnedSettings
from goldtrace.workflow.jobs.fit import FitSpec
from goldtrace.workflow.jobs.run_arm import ArmSpec
from goldtrace.workflow.plan.arms import Lineup
from goldtrace.workflow.plan.config import Config
from goldtrace.workflow.plan.plan import (
    PlannedJob,
    planned,
)
from goldtrace.workflow.plan.sources import Source


def with_model_files(arm: ArmSpec) -> ArmSpec:
    """The spec of a learned ranker, with the hashes of its model files. Any other arm's is unchanged."""
    name, history = arm.name, arm.reads_history
    if not _is_learned(arm.ranker):
        return arm
    files, settings = [shipped_file(history)], dict(arm.settings)
    if settings["model"]:
        files.append(Path(settings["model"]).expanduser().resolve())
        settings["model"] = str(files[-1])
        if read_model(files[-1]).reads_history and not history:
            raise InputError(
                f"{files[-1]}: this model reads git history, which arm '{name}' has none of; "
                "use the ranker `learned`, or train one without `history`"
            )
    return replace(arm, settings=settings, model_digests=[sha256(file)[:16] for file in files])


def trained_on(source: Source, lineup: Lineup) -> list[str]:
    """The arms whose shipped model has seen tasks of this repository, under whatever name."""
    learned = {
        name: load_arm(arm.ranker).reads_history
        for name, arm in lineup.arms.items()
        if _is_learned(arm.ranker)
    }
    if not learned:
        return []
    with Repository(source.folder) as repository:
        seen = {history: bool(repository.describe(_bases(history))) for history in set(learned.values())}
    trained = [name for name, history in learned.items() if seen[history]]
    return [
        *trained,
        *(n for n, arm in lineup.arms.items() if arm.track == "agent" and set(arm.uses) & set(trained)),
    ]


def fit_jobs(config: Config) -> Iterator[PlannedJob]:
    train = config.train
    for name, without in train.models.items():
        if not re.fullmatch(r"\w[\w.+-]{0,63}", name, re.ASCII):
            raise InputError(f"model name '{name}' must serve as a file name; use letters, digits and _.+-")
        if train.start == "shipped" and set(without) - {"history"}:
            raise InputError(
                f"train.models.{name} leaves out signals that the shipped model reads; "
                "set train.start: nothing"
            )
        start = sha256(shipped_file("history" not in without))[:16] if train.start == "shipped" else None
        yield planned("fit", FitSpec(sorted(set(without)), start, train.trees, train.seed), model=name)


def _is_learned(ranker: str) -> bool:
    return issubclass(load_arm(ranker).Settings, LearnedSettings)


def _bases(history: bool) -> list[str]:
    model = shipped_model(history)
    return model.bases + model.earlier_bases
