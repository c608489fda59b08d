"""The plan: for every job, the fingerprint of its code and just the settings that it uses.

It is plain JSON. A job reruns when its own spec changes, so nothing belongs in a spec that the job
does not depend on.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from goldtrace.arms.catalog import module_name
from goldtrace.errors import InputError, nearest
from goldtrace.index.scope import Scope
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.trees import list_tree
from goldtrace.io.ids import stable_id
from goldtrace.score.catalog import run_directions
from goldtrace.score.compare.settings import CompareSettings, variants_among
from goldtrace.score.traces import trace_directions
from goldtrace.tasks.frozen import TaskSet, read_set
from goldtrace.workflow.fingerprint import fingerprint
from goldtrace.workflow.folder import check_folder
from goldtrace.workflow.plan.agents import agent_baseline, log_needs, seed_specs, with_agents
from goldtrace.workflow.plan.arms import Lineup, line_up
from goldtrace.workflow.plan.checking import as_plain
from goldtrace.workflow.plan.config import Config
from goldtrace.workflow.plan.embedding import Models, model_jobs, plan_models
from goldtrace.workflow.plan.external import outside_needs
from goldtrace.workflow.plan.frozen import expected_counts, standing
from goldtrace.workflow.plan.job_code import job_modules
from goldtrace.workflow.plan.locations import refuse_secret
from goldtrace.workflow.plan.paid import log_folder, paid_modules, with_paid, with_spending
from goldtrace.workflow.plan.provenance import provenance_of
from goldtrace.workflow.plan.questions import question_provenance, question_specs, split_tracks
from goldtrace.workflow.plan.repo_specs import repo_specs
from goldtrace.workflow.plan.shards import shard_specs
from goldtrace.workflow.plan.sources import Source, cache_folder, find_sources
from goldtrace.workflow.plan.specs import Spec
from goldtrace.workflow.plan.training import arm_needs, fit_specs

_COMPARED = ("arms", "baseline", "primary_metric", "directions")
_REPORTING_JOBS = ("summarise", "draw", "page")
_MERGING_JOBS = ("count_tasks", "merge_tasks", "merge_arm", "merge_traces", "compare", *_REPORTING_JOBS)


def make_plan(config: Config, origin: str, chosen_arms: Sequence[str] | None = None) -> Spec:
    """Check everything that can be checked up front. Nothing is written to the output folder."""
    out = Path(config.out).expanduser().resolve()
    check_folder(out)
    _refuse_secrets(config)
    task_set = read_set(Path(config.frozen).expanduser()) if config.frozen else None
    if task_set and chosen_arms is None:
        only_fused = task_set.plan["arms"].keys() - task_set.plan["compared"]
        chosen_arms = [arm for arm in config.arms if arm not in only_fused]
    config, chosen_arms, answerers, has_code = split_tracks(config, chosen_arms, origin)
    questions = question_specs(config, answerers, out)
    lineup = Lineup({}, [], config.questions.baseline)
    if has_code:
        lineup = line_up(config.arms, chosen_arms, config.compare.baseline, origin)
    spelt_out = _spelt_out(config, lineup, task_set)
    _require_enough_draws(spelt_out.compare, lineup, origin)
    signs, settings = _directions(spelt_out, origin), as_plain(spelt_out)
    outside = _outside_specs(lineup, config, out)
    models = plan_models(lineup)

    # Last, since cloning may take long.
    sources = _sources(config, task_set) if has_code else []
    repos = repo_specs(sources, config) if has_code else {}
    modules = _modules(chain(*repos.values(), model_jobs(models), _MERGING_JOBS), lineup, models, outside)
    code = {job: fingerprint(*names) for job, names in modules.items()}
    for name, needs in outside.items():
        if needs.get("version"):
            code[f"arm:{name}"] = stable_id(code[f"arm:{name}"], needs["version"])

    provenance = provenance_of(settings, lineup, sources, repos, chain(*modules.values()))
    provenance |= {"code": code, "models": models.provenance}
    if answerers:
        provenance["questions"] = question_provenance(questions, answerers)
    test_use = None
    if task_set:
        provenance["frozen"], test_use = standing(task_set, provenance)
    arm_specs = with_agents(_arm_specs(lineup, settings, code, outside), lineup, models, out)
    plan = {
        "out": str(out),
        "test_use": test_use,
        "arms": lineup.reported,
        "repos": repos,
        "run_arm": with_paid(arm_specs, config, repos, out),
        "shards": shard_specs(sources, config, lineup, models.arms),
        "questions": questions,
        "seed": seed_specs(lineup),
        "embedding": {"arms": models.arms, "conversions": models.conversions, "spaces": models.spaces},
        "fit": fit_specs(config),
        **_merging_specs(provenance, signs, has_code, task_set),
    }
    return with_spending(plan)


def _refuse_secrets(config: Config) -> None:
    forges = (config.forge, *(entry.forge for entry in config.repos if entry.forge))
    for url in (config.source, *(forge.api_url or "" for forge in forges)):
        refuse_secret(url)


def _require_enough_draws(compare: CompareSettings, lineup: Lineup, origin: str) -> None:
    """The least p is 1 / (draws + 1), which Holm's correction multiplies by the number of rivals."""
    variants = variants_among(lineup.reported, compare.variants, lineup.baseline)
    rivals = len(lineup.reported) - len(variants) - 1
    if rivals >= compare.alpha * (compare.resamples + 1):
        raise InputError(
            f"{origin}: with {compare.resamples} draws, none of {rivals} arms could ever beat the baseline; "
            f"raise compare.resamples to {math.ceil(rivals / compare.alpha)} or more"
        )


def _spelt_out(config: Config, lineup: Lineup, task_set: TaskSet | None) -> Config:
    """With both baselines, and just the arms that run, each with every setting."""
    planned = task_set.plan["compare"].get("agent_baseline") if task_set else None
    first_agent = agent_baseline(lineup, config.compare.agent_baseline, config.compare.variants, planned)
    return replace(
        config,
        arms={name: {"ranker": arm.ranker, **arm.settings} for name, arm in lineup.arms.items()},
        compare=replace(config.compare, baseline=lineup.baseline, agent_baseline=first_agent),
    )


def _directions(config: Config, origin: str) -> dict[str, int]:
    """Of the run's metrics, among which its primary one must be."""
    primary, first_agent = config.compare.primary_metric, config.compare.agent_baseline
    signs = run_directions(config.score, with_traces=bool(first_agent))
    if primary not in signs:
        raise InputError(f"{origin}: unknown compare.primary_metric '{primary}'; {nearest(primary, signs)}")
    if primary in trace_directions(config.score) and first_agent != config.compare.baseline:
        raise InputError(
            f"{origin}: only agents have '{primary}'; make one the baseline, such as {first_agent}"
        )
    return signs


def _outside_specs(lineup: Lineup, config: Config, out: Path) -> Spec:
    """By arm, what its spec holds of a program or of logs that are not goldtrace's."""
    ours = (out, cache_folder(config), log_folder(config, out))
    return {
        name: outside_needs(name, arm, *ours) or log_needs(name, arm) for name, arm in lineup.arms.items()
    }


def _sources(config: Config, task_set: TaskSet | None) -> list[Source]:
    sources = find_sources(config)
    _require_included_files(config, sources)
    if task_set:
        for source in sources:
            paths = task_set.plan["repositories"][source.name]["paths"]
            source.entry = replace(source.entry, paths=Scope(**paths))
    return sources


def _require_included_files(config: Config, sources: Sequence[Source]) -> None:
    """A mistyped --path would otherwise show only after every history had been read."""
    if (
        not (config.paths.include and sources)
        or config.mine.until
        or any(s.samples or s.entry.paths for s in sources)
    ):
        return
    for source in sources:
        with Repository(source.folder) as repository:
            if any(path in config.paths for path in list_tree(repository, str(source.head))):
                return
    patterns = ", ".join(pattern.lstrip("/") for pattern in config.paths.include)
    raise InputError(f"no file is in the included paths ({patterns}); give --path from the repository's root")


def _modules(jobs: Iterable[str], lineup: Lineup, models: Models, outside: Spec) -> dict[str, list[str]]:
    """By job, and by `arm:NAME`, the modules whose imports are its code."""
    modules = {job: job_modules(job) for job in jobs}
    for name, arm in lineup.arms.items():
        job = "run_agent" if arm.track == "agent" else "run_model_arm" if name in models.arms else "run_arm"
        check = job_modules("check_served") if outside[name].get("is_gated") else []
        modules[f"arm:{name}"] = [*job_modules(job), *check, *paid_modules(arm), module_name(arm.ranker)]
    return modules


def _arm_specs(lineup: Lineup, settings: Spec, code: dict[str, str], outside: Spec) -> Spec:
    return {
        name: {"arm": name, "code": code[f"arm:{name}"], "run": settings["run"], **arm._asdict()}
        | arm_needs(name, arm)
        | outside[name]
        | ({"checks_dev_files": True} if settings["one_snapshot"] and outside[name].get("is_gated") else {})
        for name, arm in lineup.arms.items()
    }


def _merging_specs(provenance: Spec, signs: dict[str, int], has_code: bool, task_set: TaskSet | None) -> Spec:
    config, arms, questions = provenance["config"], provenance["arms"], provenance.get("questions")
    specs = {job: {"code": provenance["code"][job]} for job in _MERGING_JOBS}
    specs["count_tasks"] |= {
        "has_code": has_code,
        "frozen": task_set and expected_counts(task_set, config["splits"]["use"]),
    }
    specs["compare"] |= {
        "arms": arms,
        "directions": signs,
        "compare": config["compare"],
        "questions": questions and {key: questions[key] for key in _COMPARED},
        "planned": provenance["frozen"]["planned_arms"] if task_set else arms,
    }
    for job in _REPORTING_JOBS:
        specs[job] |= {"provenance": provenance, "directions": signs}
    return specs
