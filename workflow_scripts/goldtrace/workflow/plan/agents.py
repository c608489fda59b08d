"""Plan an agent: the arms that it searches with, its seed, or the logs that it is read from."""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from goldtrace.agents.paid.settings import PaidSpec
from goldtrace.arms.external.targets import Target
from goldtrace.errors import InputError
from goldtrace.io.ids import stable_id
from goldtrace.io.retry import Retry
from goldtrace.tasks import episodes
from goldtrace.workflow.jobs.job import Repo
from goldtrace.workflow.jobs.run_agent import AgentSpec
from goldtrace.workflow.jobs.run_arm import ArmSpec
from goldtrace.workflow.jobs.run_paid_agent import PaidAgentSpec
from goldtrace.workflow.jobs.seed import SeedSpec
from goldtrace.workflow.plan.arms import Lineup
from goldtrace.workflow.plan.checking import blaming
from goldtrace.workflow.plan.embedding import model_needs
from goldtrace.workflow.plan.plan import (
    PlannedJob,
    planned,
)
from goldtrace.workflow.plan.user_code import content_digest, python_digest

_STORED = {"agent_logs": "logs", "sessions": "episodes"}
"""The agents whose runs are over, with the setting that says where those are."""


def with_logs(arm: ArmSpec) -> ArmSpec:
    """The spec of an arm that reads stored agent logs, with their hash. Any other arm's is unchanged."""
    if not (key := _STORED.get(arm.ranker)):
        return arm
    with blaming(f"arm '{arm.name}'"):
        if not arm.settings[key]:
            raise InputError(f"nothing to read; set arms.{arm.name}.{key}")
        if arm.settings["search"] or arm.settings["seed"] != "none":
            raise InputError("its runs are over, so it can have no search or seed; remove them")
        path = Path(arm.settings[key]).expanduser().resolve()
        settings = arm.settings | {key: str(path)}
        if key == "episodes":
            if not all((path / name).is_file() for name in episodes.FILES):
                raise InputError(
                    f"{path}: holds no episodes; give the folder that `goldtrace sessions` wrote"
                )
            return replace(
                arm, settings=settings, version=content_digest(path / name for name in episodes.FILES)
            )
        versions = [_digest(path, settings["reader"])]
        if settings["reader"]:
            target = Target.parse(settings["reader"], Path.cwd(), "read")
            versions.append(python_digest(target, True, "reader"))
            settings["reader"] = f"{target.file or target.module}:{target.name}"
        return replace(arm, settings=settings, version=stable_id(*versions))


def overviews(arms: Mapping[str, ArmSpec]) -> dict[str, Any]:
    """By arm of sessions, what `goldtrace sessions` counted of all their requests, tasks or not."""
    folders = {name: Path(arm.settings["episodes"]) for name, arm in arms.items() if arm.ranker == "sessions"}
    return {name: json.loads((folder / episodes.OVERVIEW).read_bytes()) for name, folder in folders.items()}


def _digest(path: Path, reader: str | None) -> str:
    # Here, so that other runs do not load the readers.
    from goldtrace.agents.traces.reading import FORMATS, is_log, log_files, own_reader, parts_of

    try:
        files, own = log_files(path, any_suffix=bool(reader)), own_reader(reader)
        if not any(is_log(file, own) for file in files):
            raise InputError(f"{path}: holds no log that goldtrace knows; give logs of {', '.join(FORMATS)}")
        files += [own for file in files for own in parts_of(file)]
        # Their names count too, since those say which task a log is of.
        return stable_id(content_digest(files), *(os.path.relpath(file, path.parent) for file in files))
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read; make it readable") from None


def retrievers_of(agent: ArmSpec, arms: Mapping[str, ArmSpec]) -> dict[str, ArmSpec]:
    """The ranker that an agent searches with, and all that this fuses."""
    retrievers = {name: arms[name] for name in _searched_with(agent.settings["search"], arms)}
    if stored := [name for name, arm in retrievers.items() if arm.ranker == "run_file"]:
        raise InputError(
            f"arm '{agent.name}' cannot search with '{stored[0]}', which is a stored run; name a ranker"
        )
    return retrievers


def agent_jobs(
    arm: ArmSpec,
    arms: Mapping[str, ArmSpec],
    repo: Repo,
    out: Path,
    paid: PaidSpec | None,
    hidden: list[Path],
) -> Iterator[PlannedJob]:
    """An agent's run on one repository, and the job that chooses its seed files if it has any."""
    retrievers, here = retrievers_of(arm, arms), {"repo": repo.folder, "arm": arm.name}
    arm = replace(arm, reads_history=any(other.reads_history for other in retrievers.values()))
    models = [other.model for other in retrievers.values() if other.model]
    needs = model_needs(models, repo) | {"history": [here] if arm.reads_history else []}
    if (seed := arm.settings["seed"]) != "none":
        needs["seeds"] = [here]
        ranked = {"rankings": [here | {"arm": arm.settings["seed_from"]}]} if seed == "ranker" else {}
        choice = SeedSpec(repo, seed, arm.settings["seed_files"])
        yield planned("seed", choice, needs=ranked or {"gold": [here]}, repo=repo.folder, arm=arm.name)
    spec = AgentSpec(repo, arm, retrievers, Retry.read(out, "work", "arms", arm.name))
    if paid:
        spec = PaidAgentSpec(repo, arm, retrievers, spec.retry, replace(paid, repo=repo.folder), hidden)
        needs["all_requests"] = [{"repo": folder} for folder in paid.requests]
    options = {"environment": f"../envs/{'embed' if models else 'base'}.yaml"}
    module = "run_paid_agent" if paid else "run_agent"
    yield planned(
        "run_agent", spec, module=module, needs=needs, options=options, repo=repo.folder, arm=arm.name
    )


def agent_baseline(
    lineup: Lineup, chosen: str | None, variants: Mapping[str, str], inherited: str | None
) -> str | None:
    """The agent that the others' traces are compared with.

    `inherited` is an earlier run's or a frozen plan's. It lapses if this run leaves that arm out.
    """
    if chosen == inherited and chosen not in lineup.reported:
        chosen = None
    agents = [name for name in lineup.reported if lineup.arms[name].track == "agent"]
    if not agents:
        return None
    if chosen and chosen not in agents:
        raise InputError(f"compare.agent_baseline is '{chosen}', which is no agent of this run; name one")
    if lineup.baseline in agents:
        return lineup.baseline
    plain = [name for name in agents if name not in variants]
    unaided = [name for name in plain if not lineup.arms[name].settings["search"]]
    return chosen or next(iter((*unaided, *plain)), None)


def _searched_with(arm: str | None, arms: Mapping[str, ArmSpec]) -> Iterator[str]:
    if arm:
        yield arm
        for other in arms[arm].settings.get("of", ()):
            yield from _searched_with(other, arms)
