"""Plan an agent: the arms that it searches with, its seed, or the logs that it is read from."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from goldtrace.errors import InputError
from goldtrace.io.ids import stable_id
from goldtrace.io.retry import retry_needs
from goldtrace.workflow.plan.arms import Lineup, PlannedArm
from goldtrace.workflow.plan.checking import blaming
from goldtrace.workflow.plan.embed_wiring import converted_files, space_files
from goldtrace.workflow.plan.embedding import Models
from goldtrace.workflow.plan.job_code import job_code
from goldtrace.workflow.plan.specs import Spec
from goldtrace.workflow.plan.user_code import content_digest


def log_needs(name: str, arm: PlannedArm) -> Spec:
    if arm.ranker != "agent_logs":
        return {}
    with blaming(f"arm '{name}'"):
        if not arm.settings["logs"]:
            raise InputError(f"nothing to read; set arms.{name}.logs")
        if arm.settings["search"] or arm.settings["seed"] != "none":
            raise InputError("its runs are over, so it can have no search or seed; remove them")
        path = Path(arm.settings["logs"]).expanduser().resolve()
        return {"settings": arm.settings | {"logs": str(path)}, "version": _digest(path)}


def _digest(path: Path) -> str:
    # Here, so that other runs do not load the readers.
    from goldtrace.agents.traces.reading import FORMATS, is_log, log_files

    try:
        files = log_files(path)
        if not any(map(is_log, files)):
            raise InputError(f"{path}: holds no log that goldtrace knows; give logs of {', '.join(FORMATS)}")
        # Their names count too, since those say which task a log is of.
        return stable_id(content_digest(files), *(str(file.relative_to(path.parent)) for file in files))
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read; make it readable") from None


def with_agents(specs: Mapping[str, Spec], lineup: Lineup, models: Models, out: Path) -> Spec:
    """`specs` of all arms, with what each agent needs beyond a ranker's."""
    complete = dict(specs)
    for name, arm in lineup.arms.items():
        if arm.track == "agent":
            used = list(dict.fromkeys(_searched_with(arm.settings["search"], lineup)))
            if stored := [other for other in used if lineup.arms[other].ranker == "run_file"]:
                raise InputError(
                    f"arm '{name}' cannot search with '{stored[0]}', which is a stored run; name a ranker"
                )
            retrievers = {other: specs[other] | _model_needs(other, models) for other in used}
            complete[name] = specs[name] | {
                "retrievers": retrievers,
                "history": any(spec["history"] for spec in retrievers.values()),
                **retry_needs(name, out),
            }
    return complete


def seed_specs(lineup: Lineup) -> Spec:
    """By seeded agent, the spec of the job that chooses its files."""
    return {
        name: {key: arm.settings[key] for key in ("seed", "seed_from", "seed_files")}
        | {"code": job_code("seed")}
        for name, arm in lineup.arms.items()
        if arm.track == "agent" and arm.settings["seed"] != "none"
    }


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


def _searched_with(arm: str | None, lineup: Lineup) -> Iterator[str]:
    if arm:
        yield arm
        for other in lineup.arms[arm].fuses:
            yield from _searched_with(other, lineup)


def _model_needs(arm: str, models: Models) -> Spec:
    if not (entry := models.arms.get(arm)):
        return {}
    inputs = {
        table: space_files(models.spaces, entry["space"], "{repo}", table)
        for table in ("chunk_keys", "vectors")
    }
    inputs["converted"] = converted_files(entry["conversion"])
    return dict(entry["spec"]) | {"model_inputs": inputs}
