"""Run a frozen set: its plan gives the defaults, and whatever departs from it is marked."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from goldtrace.errors import InputError
from goldtrace.score.roles import recorded_roles
from goldtrace.tasks.frozen import TASKS_FILE, TaskSet, distinct_uses, read_set
from goldtrace.workflow.plan.plan import (
    content_id,
)

PLANNED_SECTIONS = ("index", "run", "score", "compare")

_WOULD_CHANGE_THE_SET = ("tasks", "tasks_of", "mine", "paths", "audit", "one_snapshot")


def over_frozen_plan(data: Mapping[str, Any], origin: str) -> dict[str, Any]:
    """A user's config, in long form, laid over the plan of the set that it names."""
    task_set = read_set(Path(str(data["frozen"])).expanduser())
    if keys := [key for key in _WOULD_CHANGE_THE_SET if data.get(key)]:
        raise InputError(
            f"{origin}: '{keys[0]}' would change a frozen set's tasks; leave it out, or freeze anew"
        )
    plan = _spelt_out(task_set)
    defaults = {section: plan[section] for section in (*PLANNED_SECTIONS, "arms")}
    merged = defaults | dict(data)
    for section, planned in (defaults | {"splits": {"use": "dev"}}).items():
        if isinstance(own := data.get(section) or {}, Mapping):
            # An arm that is only named keeps its planned settings.
            named = {key for key in own if section == "arms" and key in planned and not own[key]}
            merged[section] = {**planned, **{key: own[key] for key in own if key not in named}}
    if not (data.get("repos") or data.get("source")):
        merged["repos"] = [{"name": name, "location": place} for name, place in task_set.locations.items()]
    return merged | {"tasks": [str(task_set.folder / TASKS_FILE)], "mine": {"per_kind": 0}}


def _spelt_out(task_set: TaskSet) -> dict[str, Any]:
    """The set's plan, which keeps the view that it was made in even if it does not name one."""
    score = task_set.plan["score"]
    return task_set.plan | {"score": score | {"roles": recorded_roles(score)}}


def expected_counts(task_set: TaskSet, split: str) -> dict[str, int]:
    """What validation must leave, or the repositories no longer support the set."""
    samples = [sample for sample in task_set.samples if split in ("all", sample["split"])]
    if not samples:
        raise InputError(
            f"{task_set.folder}: has no task in the {split} split; choose the other with --split"
        )
    return {"tasks": len(samples), "gold_files": sum(len(sample["gold"]["files"]) for sample in samples)}


def standing(task_set: TaskSet, provenance: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any] | None]:
    """How this run stands to the plan; and its entry in the log, if it uses the test split."""
    plan, config, arms = _spelt_out(task_set), provenance["config"], provenance["arms"]
    departures = list(_departures(plan, config, arms))
    planned = [arm for arm in arms if arm in plan["compared"] and _is_as_planned(arm, plan, config)]
    facts = {
        "name": task_set.folder.resolve().name,
        "sha256": plan["sha256"],
        "departures": departures,
        "planned_arms": [] if departures else planned,
        "test_uses": None,
    }
    if config["splits"]["use"] == "dev":
        return facts, None
    tried = {arm: [config["arms"][arm], provenance["code"][f"arm:{arm}"]] for arm in config["arms"]}
    key = content_id(tried, [config[section] for section in PLANNED_SECTIONS])
    entry = {"key": key, "split": config["splits"]["use"], "arms": arms, "departures": departures}
    use = {"folder": str(task_set.folder.resolve()), "entry": entry}
    return facts | {"test_uses": distinct_uses(task_set.folder, key)}, use


def _departures(plan: dict[str, Any], config: dict[str, Any], arms: Sequence[str]) -> Iterator[str]:
    for section in PLANNED_SECTIONS:
        for key, value in plan[section].items():
            # Variants and traces are exploratory anyway, and leave the planned comparison as it was.
            if config[section][key] != value and key not in ("variants", "agent_baseline"):
                yield f"{section}.{key} is {config[section][key]}, not {value}"
    compared = [arm for arm in plan["compared"] if arm not in plan["compare"].get("variants", {})]
    if demoted := [arm for arm in compared if arm in config["compare"]["variants"]]:
        yield f"{', '.join(demoted)} of the planned arms ran only as a variant"
    baseline = config["compare"]["baseline"]
    if baseline == plan["compare"]["baseline"] and not _is_as_planned(baseline, plan, config):
        yield f"the baseline, {baseline}, has other settings"
    # Fewer arms mean a milder correction of p than the one planned.
    if left_out := [arm for arm in compared if arm not in arms]:
        yield f"{', '.join(left_out)} of the planned arms did not run"


def _is_as_planned(arm: str, plan: dict[str, Any], config: dict[str, Any]) -> bool:
    """Whether the arm has the settings that the plan spells out. One that a later version adds is free."""
    planned, own = plan["arms"].get(arm), config["arms"][arm]
    if planned is None or not planned.items() <= own.items():
        return False
    used = [*own.get("of", []), *filter(None, [own.get("search")])]
    return all(_is_as_planned(other, plan, config) for other in used)
