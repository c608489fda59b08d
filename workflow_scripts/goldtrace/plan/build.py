"""The plan: for every job, the fingerprint of its code and just the settings that it uses.

It is plain JSON. A job reruns when its own spec changes, so nothing belongs in a spec that the job
does not depend on.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from goldtrace import __version__
from goldtrace.arms.catalog import description, module_name
from goldtrace.errors import InputError, nearest
from goldtrace.frozen.task_set import read_set
from goldtrace.git.clones import remote_url
from goldtrace.git.repository import Repository
from goldtrace.git.trees import list_tree
from goldtrace.judging.catalog import directions
from goldtrace.paths.scope import Scope
from goldtrace.plan.agent_logs import log_needs
from goldtrace.plan.agents import agent_baseline, seed_specs, with_agents
from goldtrace.plan.arms import Lineup, line_up
from goldtrace.plan.checking import as_plain
from goldtrace.plan.config import Config
from goldtrace.plan.embedding import model_jobs, plan_models
from goldtrace.plan.fingerprint import fingerprint, library_version, reachable
from goldtrace.plan.folder import check_folder
from goldtrace.plan.frozen import expected_counts, standing
from goldtrace.plan.locations import refuse_secret
from goldtrace.plan.outside import outside_needs
from goldtrace.plan.paid import log_folder, paid_modules, with_paid
from goldtrace.plan.questions import question_provenance, question_specs, split_tracks
from goldtrace.plan.repo_specs import Spec, job_modules, repo_specs
from goldtrace.plan.shards import shard_specs
from goldtrace.plan.sources import SAMPLE, Source, cache_folder, find_sources
from goldtrace.plan.training import arm_needs, fit_specs, trained_on
from goldtrace.score.selective import METRIC_BY_SORT
from goldtrace.score.traces import trace_directions
from goldtrace.tables.version import FORMAT_VERSION
from goldtrace.tasks import stable_id

_COMPARED = ("arms", "baseline", "primary_metric", "directions")
_NO_BEARING_ON_RESULTS = ("out", "cache", "agents", "shards")
_MERGING_JOBS = (
    "count_tasks",
    "merge_tasks",
    "merge_arm",
    "merge_traces",
    "compare",
    "summarise",
    "draw",
    "page",
)


def make_plan(config: Config, origin: str, chosen_arms: Sequence[str] | None = None) -> Spec:
    """Check everything that can be checked up front. Nothing is written to the output folder."""
    out = Path(config.out).expanduser().resolve()
    check_folder(out)
    forges = (config.forge, *(entry.forge for entry in config.repos if entry.forge))
    for url in (config.source, *(forge.api_url or "" for forge in forges)):
        refuse_secret(url)
    task_set = read_set(Path(config.frozen).expanduser()) if config.frozen else None
    if task_set and chosen_arms is None:
        only_fused = task_set.plan["arms"].keys() - task_set.plan["compared"]
        chosen_arms = [arm for arm in config.arms if arm not in only_fused]
    config, chosen_arms, answerers, has_code = split_tracks(config, chosen_arms, origin)
    questions = question_specs(config, answerers, out)
    lineup = Lineup({}, [], config.questions.baseline)
    if has_code:
        lineup = line_up(config.arms, chosen_arms, config.compare.baseline, origin)
    signs = directions(config.score) | dict.fromkeys(METRIC_BY_SORT.values(), 1)
    first_agent = agent_baseline(lineup, config.compare.agent_baseline, config.compare.variants)
    if first_agent:
        signs |= trace_directions(config.score)
    if (primary := config.compare.primary_metric) not in signs:
        raise InputError(f"{origin}: unknown compare.primary_metric '{primary}'; {nearest(primary, signs)}")
    if primary in trace_directions(config.score) and first_agent != lineup.baseline:
        raise InputError(
            f"{origin}: only agents have '{primary}'; make one the baseline, such as {first_agent}"
        )
    ours = (out, cache_folder(config), log_folder(config, out))
    outside = {name: outside_needs(name, arm, *ours) for name, arm in lineup.arms.items()}
    outside = {name: needs or log_needs(name, lineup.arms[name]) for name, needs in outside.items()}
    models = plan_models(lineup)
    sources = find_sources(config) if has_code else []
    _require_included_files(config, sources)
    if task_set:
        for source in sources:
            paths = task_set.plan["repositories"][source.name]["paths"]
            source.entry = replace(source.entry, paths=Scope(**paths))

    arms = {name: {"ranker": arm.ranker, **arm.settings} for name, arm in lineup.arms.items()}
    baselines = replace(config.compare, baseline=lineup.baseline, agent_baseline=first_agent)
    settings = as_plain(replace(config, arms=arms, compare=baselines))
    repos = repo_specs(sources, config) if has_code else {}
    modules = {job: job_modules(job) for job in chain(*repos.values(), model_jobs(models), _MERGING_JOBS)}
    modules |= {
        f"arm:{name}": [
            *job_modules(
                "run_agent" if arm.is_agent else "run_model_arm" if name in models.arms else "run_arm"
            ),
            *(job_modules("check_served") if outside[name].get("is_gated") else ()),
            *paid_modules(arm),
            module_name(arm.ranker),
        ]
        for name, arm in lineup.arms.items()
    }
    code = {job: fingerprint(*names) for job, names in modules.items()}
    for name, needs in outside.items():
        if needs.get("version"):
            code[f"arm:{name}"] = stable_id(code[f"arm:{name}"], needs["version"])
    imported = reachable(*chain.from_iterable(modules.values()))
    libraries = sorted(name for name in imported if not name.startswith("goldtrace"))
    provenance: Spec = {
        "format_version": FORMAT_VERSION,
        "goldtrace": __version__,
        "config": {key: value for key, value in settings.items() if key not in _NO_BEARING_ON_RESULTS},
        "arms": lineup.reported,
        "agents": [name for name in lineup.reported if lineup.arms[name].is_agent],
        "descriptions": {name: description(arm.ranker) for name, arm in lineup.arms.items()},
        "repositories": [
            _described(source, config) | {"trained_on": trained_on(source, lineup)} for source in sources
        ],
        "audited_out": sorted(
            {task for specs in repos.values() for task in specs["validate"]["audited_out"]}
        ),
        "code": code,
        "models": models.provenance,
        "packages": {name: library_version(name) for name in (*libraries, "snakemake")},
    }
    if answerers:
        provenance["questions"] = question_provenance(questions, answerers)
    test_use = None
    if task_set:
        provenance["frozen"], test_use = standing(task_set, provenance)
    reporting = {"provenance": provenance, "directions": signs}
    arm_specs = with_agents(_arm_specs(lineup, settings, code, outside), lineup, models, out)
    return {
        "out": str(out),
        "test_use": test_use,
        "arms": lineup.reported,
        "repos": repos,
        "run_arm": with_paid(arm_specs, config, repos, out),
        "shards": shard_specs(sources, config, lineup, models.arms),
        "questions": questions,
        "seed": seed_specs(lineup),
        "merge_traces": {"code": code["merge_traces"]},
        "embedding": {"arms": models.arms, "conversions": models.conversions, "spaces": models.spaces},
        "fit": fit_specs(config),
        "count_tasks": {
            "code": code["count_tasks"],
            "has_code": has_code,
            "frozen": task_set and expected_counts(task_set, config.splits.use),
        },
        "merge_tasks": {"code": code["merge_tasks"]},
        "merge_arm": {"code": code["merge_arm"]},
        "compare": {
            "code": code["compare"],
            "arms": lineup.reported,
            "directions": signs,
            "compare": settings["compare"],
            "questions": {key: provenance["questions"][key] for key in _COMPARED} if answerers else None,
            "planned": provenance["frozen"]["planned_arms"] if task_set else lineup.reported,
        },
        **{job: {"code": code[job], **reporting} for job in ("summarise", "draw", "page")},
    }


def _described(source: Source, config: Config) -> Spec:
    is_sample = source.entry.location == SAMPLE
    return {
        "name": source.name,
        "location": SAMPLE
        if is_sample
        else remote_url(source.folder)
        if source.is_clone
        else str(source.folder),
        "revision": source.head,
        "paths": as_plain(source.entry.paths or config.paths),
        "imported": len(source.samples),
        "sample": is_sample,
    }


def _arm_specs(lineup: Lineup, settings: Spec, code: dict[str, str], outside: Spec) -> Spec:
    return {
        name: {"arm": name, "code": code[f"arm:{name}"], "run": settings["run"], **arm._asdict()}
        | arm_needs(name, arm)
        | outside[name]
        | ({"checks_dev_files": True} if settings["one_snapshot"] and outside[name].get("is_gated") else {})
        for name, arm in lineup.arms.items()
    }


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
