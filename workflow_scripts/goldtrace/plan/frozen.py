"""Run a frozen set: its plan gives the defaults, and whatever departs from it is marked."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from goldtrace.errors import InputError
from goldtrace.frozen.task_set import TASKS_FILE, TaskSet, read_set
from goldtrace.frozen.uses import distinct_uses
from goldtrace.plan.specs import content_id

PLANNED_SECTIONS = ("index", "run", "score", "compare")

_WOULD_CHANGE_THE_SET = ("tasks", "mine", "paths", "audit", "one_snapshot")


def over_frozen_plan(data: Mapping[str, Any], origin: str) -> dict[str, Any]:
    """A user's config, in long form, laid over the plan of the set that it names."""
    task_set = read_set(Path(str(data["frozen"])).expanduser())
    if keys := [key for key in _WOULD_CHANGE_THE_SET if data.get(key)]:
        raise InputError(
            f"{origin}: '{keys[0]}' would change a frozen set's tasks; leave it out, or freeze anew"
        )
    defaults = {section: task_set.plan[section] for section in (*PLANNED_SECTIONS, "arms")}
    merged = defaults | dict(data)
    for section, planned in (defaults | {"splits": {"use": "dev"}}).items():
        if isinstance(own := data.get(section) or {}, Mapping):
            # An arm that is only named keeps its planned settings.
            named = {key for key in own if section == "arms" and key in planned and not own[key]}
            merged[section] = {**planned, **{key: own[key] for key in own if key not in named}}
    if not (data.get("repos") or data.get("source")):
        merged["repos"] = [{"name": name, "location": place} for name, place in task_set.locations.items()]
    return merged | {"tasks": [str(task_set.folder / TASKS_FILE)], "mine": {"per_kind": 0}}


def expected_counts(task_set: TaskSet, split: str) -> dict[str, int]:
    """What validation must leave, or the repositories no longer support the set."""
    samples = [sample for sample in task_set.samples if split in ("all", sample["split"])]
    if not samples:
        raise InputError(
            f"{task_set.folder}: has no task in the {split} split; choose the other with --split"
        )
    return {"tasks": len(samples), "gold_files": sum(len(sample["gold"]["files"]) for sample in samples)}


def standing(
    task_set: TaskSet, provenance: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, Any] | None]:
    """How this run stands to the plan; and its entry in the log, if it uses the test split."""
    plan, config, arms = task_set.plan, provenance["config"], provenance["arms"]
    departures = [
        f"{section}.{key} is {config[section][key]}, not {value}"
        for section in PLANNED_SECTIONS
        for key, value in plan[section].items()
        # Variants and traces are exploratory anyway, and leave the planned comparison as it was.
        if config[section][key] != value and key not in ("variants", "agent_baseline")
    ]

    def as_planned(arm: str) -> bool:
        # Only what the plan spells out counts, so a setting that a later version adds is no departure.
        planned = plan["arms"].get(arm)
        same = planned is not None and planned.items() <= config["arms"][arm].items()
        own = config["arms"][arm]
        return same and all(map(as_planned, [*own.get("of", []), *filter(None, [own.get("search")])]))

    if demoted := [
        arm
        for arm in plan["compared"]
        if arm in config["compare"]["variants"] and arm not in plan["compare"].get("variants", {})
    ]:
        departures.append(f"{', '.join(demoted)} of the planned arms ran only as a variant")
    if not as_planned(baseline := config["compare"]["baseline"]) and baseline == plan["compare"]["baseline"]:
        departures.append(f"the baseline, {baseline}, has other settings")
    # Fewer arms mean a milder correction of p than the one planned.
    variants = plan["compare"].get("variants", {})
    if left_out := [arm for arm in plan["compared"] if arm not in arms and arm not in variants]:
        departures.append(f"{', '.join(left_out)} of the planned arms did not run")
    facts = {
        "name": task_set.folder.resolve().name,
        "sha256": plan["sha256"],
        "departures": departures,
        "planned_arms": []
        if departures
        else [arm for arm in arms if arm in plan["compared"] and as_planned(arm)],
        "test_uses": None,
    }
    if config["splits"]["use"] == "dev":
        return facts, None
    tried = {arm: [config["arms"][arm], provenance["code"][f"arm:{arm}"]] for arm in config["arms"]}
    key = content_id(tried, [config[section] for section in PLANNED_SECTIONS])
    entry = {"key": key, "split": config["splits"]["use"], "arms": arms, "departures": departures}
    use = {"folder": str(task_set.folder.resolve()), "entry": entry}
    return facts | {"test_uses": distinct_uses(task_set.folder, key)}, use
