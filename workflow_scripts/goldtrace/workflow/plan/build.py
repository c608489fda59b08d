"""Make the plan of a run from its config."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, product
from pathlib import Path
from typing import Any

from goldtrace import __version__
from goldtrace.arms.catalog import description, load_arm, module_name, track_of
from goldtrace.arms.external.recipes import RECIPES, STAND_IN
from goldtrace.errors import InputError, nearest
from goldtrace.index.scope import Scope
from goldtrace.io.git.clones import remote_url
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.trees import list_tree
from goldtrace.io.ids import stable_id
from goldtrace.io.retry import Retry
from goldtrace.io.version import FORMAT_VERSION
from goldtrace.score.catalog import run_directions
from goldtrace.score.compare.settings import CompareSettings, variants_among
from goldtrace.score.traces import trace_directions
from goldtrace.tasks.frozen import TaskSet, read_set
from goldtrace.workflow.fingerprint import fingerprint, library_version, reachable
from goldtrace.workflow.folder import check_folder
from goldtrace.workflow.jobs.compare_spec import ComparedArms, CompareSpec
from goldtrace.workflow.jobs.count_tasks import CountSpec
from goldtrace.workflow.jobs.job import from_json
from goldtrace.workflow.jobs.report_spec import ReportSpec
from goldtrace.workflow.jobs.run_arm import ArmSpec, RunSpec
from goldtrace.workflow.jobs.score import ScoreSpec
from goldtrace.workflow.jobs.validate import ValidateSpec
from goldtrace.workflow.plan.agents import agent_baseline, agent_jobs, overviews, with_logs
from goldtrace.workflow.plan.arms import EXTERNAL_RANKERS, Lineup, line_up
from goldtrace.workflow.plan.checking import as_plain
from goldtrace.workflow.plan.config import Config
from goldtrace.workflow.plan.embedding import Models, model_jobs, model_needs, plan_models
from goldtrace.workflow.plan.external import with_external
from goldtrace.workflow.plan.frozen import expected_counts, standing
from goldtrace.workflow.plan.locations import refuse_secret
from goldtrace.workflow.plan.paid import log_folder, paid_agents
from goldtrace.workflow.plan.plan import Plan, PlannedJob, Wildcards, job_modules, planned
from goldtrace.workflow.plan.questions import plan_questions, split_tracks
from goldtrace.workflow.plan.repo_specs import Split, repo_jobs, split_of
from goldtrace.workflow.plan.sources import SAMPLE, Source, cache_folder, find_sources
from goldtrace.workflow.plan.training import fit_jobs, trained_on, with_model_files

_NO_BEARING_ON_RESULTS = ("out", "cache", "agents", "shards")
_RESULT_JOBS = {
    **{rule: rule for rule in ("count_tasks", "merge_arm", "compare", "summarise", "draw", "page")},
    **dict.fromkeys(("merge_tasks", "merge_traces"), "concatenate"),
}
# An arm's own fingerprint covers the job that runs it, and shards change no result.
_NOT_IN_PROVENANCE = (
    *("run_agent", "run_model_arm", "check_served", "seed"),
    *("parse_shard", "index_shards", "run_shard", "merge_shards"),
)


def make_plan(config: Config, origin: str, chosen_arms: Sequence[str] | None = None) -> Plan:
    """Plan every job, and check all that can be checked up front. Nothing is written to the output folder."""
    out = Path(config.out).expanduser().resolve()
    check_folder(out)
    _refuse_secrets(config)
    task_set = read_set(Path(config.frozen).expanduser()) if config.frozen else None
    if task_set and chosen_arms is None:
        only_fused = task_set.plan["arms"].keys() - task_set.plan["compared"]
        chosen_arms = [arm for arm in config.arms if arm not in only_fused]
    config, chosen_arms, answerers, has_code = split_tracks(config, chosen_arms, origin)
    question_jobs, questions = plan_questions(config, answerers, out) if answerers else ([], None)
    lineup = Lineup({}, [], config.questions.baseline)
    if has_code:
        lineup = line_up(config.arms, chosen_arms, config.compare.baseline, origin)
    spelt_out = _spelt_out(config, lineup, task_set)
    _require_enough_draws(spelt_out.compare, lineup, origin)
    signs = _directions(spelt_out, origin)
    arms, models = _arm_specs(lineup, config, out)

    # Last, since cloning may take long.
    sources = _sources(config, task_set) if has_code else []
    jobs = list(_code_jobs(sources, arms, lineup.reported, models, config, out)) if has_code else []

    provenance = _provenance(as_plain(spelt_out), lineup, arms, sources, jobs) | {"models": models.provenance}
    if questions:
        provenance["questions"] = questions
    if sessions := overviews(arms):
        provenance["sessions"] = sessions
    test_use = None
    if task_set:
        provenance["frozen"], test_use = standing(task_set, provenance)
    expected = expected_counts(task_set, config.splits.use) if task_set else None
    report = summary = ReportSpec(provenance, signs)
    if any(load_arm(arm.ranker).is_paid for arm in (*lineup.arms.values(), *answerers.values())):
        summary = replace(report, paid_logs=log_folder(config, out), max_usd=config.agents.max_usd)
    jobs += [
        *question_jobs,
        *fit_jobs(config),
        planned("count_tasks", CountSpec(has_code, expected)),
        planned("merge_tasks", None, module="concatenate"),
        *(planned("merge_arm", arm, arm=arm) for arm in lineup.reported),
        *(planned("merge_traces", None, module="concatenate", arm=arm) for arm in provenance["agents"]),
        planned("compare", _compare_spec(spelt_out.compare, provenance, signs)),
        planned("summarise", summary),
        planned("draw", report),
        planned("page", report),
    ]
    return Plan(
        out, cache_folder(config), {source.repo.folder: source.repo for source in sources}, jobs, test_use
    )


def _arm_specs(lineup: Lineup, config: Config, out: Path) -> tuple[dict[str, ArmSpec], Models]:
    ours, arms = (out, cache_folder(config), log_folder(config, out)), {}
    for name, (ranker, settings) in lineup.arms.items():
        arm = ArmSpec(name, ranker, settings, config.run, reads_history=load_arm(ranker).reads_history)
        arms[name] = with_model_files(with_logs(with_external(arm, *ours)))
    models = plan_models(lineup)
    for name, arm in arms.items():
        arm = replace(arm, model=models.arms.get(name))
        code = fingerprint(*_arm_modules(arm))
        arms[name] = replace(arm, code=stable_id(code, arm.version) if arm.version else code)
    return arms, models


def _arm_modules(arm: ArmSpec) -> list[str]:
    """The modules whose imports are an arm's code."""
    job = "run_model_arm" if arm.model else "run_arm"
    if track_of(arm.ranker) == "agent":
        job = "run_paid_agent" if load_arm(arm.ranker).is_paid else "run_agent"
    check = job_modules("check_served") if arm.program and arm.program.is_gated else []
    return [*job_modules(job), *check, module_name(arm.ranker)]


def _code_jobs(
    sources: Sequence[Source],
    arms: Mapping[str, ArmSpec],
    reported: Sequence[str],
    models: Models,
    config: Config,
    out: Path,
) -> Iterator[PlannedJob]:
    """The jobs on repositories, from mining to scoring."""
    repos = [source.repo for source in sources]
    splits = {source.repo.folder: split for source in sources if (split := split_of(source, config))}
    yield from repo_jobs(sources, splits, config)
    yield from model_jobs(models, repos)
    yield from (planned("overlap", repo, repo=repo.folder) for repo in repos)
    paid, hidden = paid_agents(arms, sources, config, out), [cache_folder(config), log_folder(config, out)]
    for repo, (name, arm) in product(repos, arms.items()):
        folder = repo.folder
        if is_agent := track_of(arm.ranker) == "agent":
            yield from agent_jobs(arm, arms, repo, out, paid.get(name), hidden)
        else:
            yield from _ranker_jobs(RunSpec(repo, arm), splits.get(folder), models, config.one_snapshot, out)
        if name in reported:
            needs = {"traces": [{"repo": folder, "arm": name}] if is_agent else []}
            scoring = ScoreSpec(repo, config.score, only_traces=arm.ranker == "sessions")
            yield planned("score", scoring, needs=needs, repo=folder, arm=name)


def _ranker_jobs(
    spec: RunSpec, split: Split | None, models: Models, one_snapshot: bool, out: Path
) -> Iterator[PlannedJob]:
    """The jobs that run one ranker on one repository."""
    repo, arm = spec.repo, spec.arm
    here: dict[str, Any] = {"repo": repo.folder, "arm": arm.name}
    needs: dict[str, list[Wildcards]] = {
        "history": [here] if arm.reads_history else [],
        "fused": [here | {"arm": other} for other in arm.settings.get("of", ())],
    }

    def retry(*subfolder: str) -> list[str]:
        # Not in the spec, which a second try must share with the first to keep its answers.
        return [Retry.read(out, "work", "repos", repo.folder, "arms", arm.name, *subfolder).token]

    if arm.model:
        # A bi-encoder's arm embeds one query at a time.
        options = models.options[arm.name] | ({"threads": 1} if arm.model.space else {})
        needs |= model_needs([arm.model], repo)
        yield planned("run_model_arm", spec, version=retry(), needs=needs, options=options, **here)
    elif split and arm.ranker not in EXTERNAL_RANKERS:  # which keep state from one snapshot to the next
        for shard in range(1, split.run + 1):
            part, options = replace(spec, shard=shard, shards=split.run), {"mem_mb": split.mem_mb}
            token, own = retry("shards", str(shard)), here | {"shard": str(shard)}
            yield planned(
                "run_shard", part, module="run_arm", version=token, needs=needs, options=options, **own
            )
        yield planned("merge_shards", repo, **here)
    else:
        if one_snapshot and arm.program and arm.program.is_gated:
            needs["served"] = [here]
            yield planned("check_served", spec, version=retry(), **here)
        yield planned("run_arm", spec, version=retry(), needs=needs, **here)


def _compare_spec(
    settings: CompareSettings, provenance: Mapping[str, Any], signs: dict[str, int]
) -> CompareSpec:
    arms, asked = provenance["arms"], provenance.get("questions")
    code = ComparedArms(arms, signs, str(settings.baseline), settings.primary_metric) if arms else None
    questions = asked and ComparedArms(
        asked["arms"], asked["directions"], asked["baseline"], asked["primary_metric"]
    )
    return CompareSpec(settings, code, questions, provenance.get("frozen", {}).get("planned_arms", arms))


def _provenance(
    settings: dict[str, Any],
    lineup: Lineup,
    arms: Mapping[str, ArmSpec],
    sources: Sequence[Source],
    jobs: Sequence[PlannedJob],
) -> dict[str, Any]:
    """What provenance.json says of any run. `settings` is the config as JSON."""
    rules = {job.rule: job.module for job in jobs if job.rule not in _NOT_IN_PROVENANCE} | _RESULT_JOBS
    modules = {rule: job_modules(module) for rule, module in rules.items()}
    if jobs:
        modules["run_arm"] = job_modules("run_arm")
    reached = reachable(*chain(*modules.values(), *map(_arm_modules, arms.values())))
    libraries = sorted(name for name in reached if not name.startswith("goldtrace"))
    validations = (from_json(ValidateSpec, job.spec) for job in jobs if job.rule == "validate")
    return {
        "format_version": FORMAT_VERSION,
        "goldtrace": __version__,
        "config": {key: value for key, value in settings.items() if key not in _NO_BEARING_ON_RESULTS},
        "arms": lineup.reported,
        "agents": [name for name in lineup.reported if lineup.arms[name].track == "agent"],
        "descriptions": {name: _description(arm) for name, arm in arms.items()},
        "versions": {
            name: arm.program.stated_version
            for name, arm in arms.items()
            if arm.program and arm.program.stated_version
        },
        "repositories": [_described(source, settings, lineup) for source in sources],
        "audited_out": sorted({task for spec in validations for task in spec.audited_out}),
        "packages": {name: library_version(name) for name in (*libraries, "snakemake")},
        "code": {rule: fingerprint(*names) for rule, names in modules.items()}
        | {f"arm:{name}": arm.code for name, arm in arms.items()},
    }


def _description(arm: ArmSpec) -> str:
    if not (arm.program and arm.settings["recipe"]):
        return description(arm.ranker)
    stand_in = " A stand-in replaces its model, so this is not the tool's own score." * (STAND_IN in arm.name)
    return RECIPES[arm.settings["recipe"]].about + stand_in


def _described(source: Source, settings: dict[str, Any], lineup: Lineup) -> dict[str, Any]:
    is_sample = source.entry.location == SAMPLE
    location = remote_url(source.folder) if source.is_clone else str(source.folder)
    return {
        "name": source.name,
        "location": SAMPLE if is_sample else location,
        "revision": source.head,
        "paths": as_plain(source.entry.paths) if source.entry.paths else settings["paths"],
        "imported": len(source.samples),
        "sample": is_sample,
        "trained_on": trained_on(source, lineup),
    }


def _refuse_secrets(config: Config) -> None:
    forges = (config.forge, *(entry.forge for entry in config.repos if entry.forge))
    for url in (config.source, *(forge.api_url or "" for forge in forges)):
        refuse_secret(url)


def _require_enough_draws(compare: CompareSettings, lineup: Lineup, origin: str) -> None:
    """Refuse too few resamples: the least p is 1 / (draws + 1), and Holm multiplies it by the rivals."""
    variants = variants_among(lineup.reported, compare.variants, lineup.baseline)
    rivals = len(lineup.reported) - len(variants) - 1
    if rivals >= compare.alpha * (compare.resamples + 1):
        raise InputError(
            f"{origin}: with {compare.resamples} draws, none of {rivals} arms could ever beat the baseline; "
            f"raise compare.resamples to {math.ceil(rivals / compare.alpha)} or more"
        )


def _spelt_out(config: Config, lineup: Lineup, task_set: TaskSet | None) -> Config:
    """The config with both baselines, and just the arms that run, each with every setting."""
    planned = task_set.plan["compare"].get("agent_baseline") if task_set else None
    first_agent = agent_baseline(lineup, config.compare.agent_baseline, config.compare.variants, planned)
    return replace(
        config,
        arms={name: {"ranker": arm.ranker, **arm.settings} for name, arm in lineup.arms.items()},
        compare=replace(config.compare, baseline=lineup.baseline, agent_baseline=first_agent),
    )


def _directions(config: Config, origin: str) -> dict[str, int]:
    """By metric, whether higher is better. The primary metric must be among them."""
    primary, first_agent = config.compare.primary_metric, config.compare.agent_baseline
    signs = run_directions(config.score, with_traces=bool(first_agent))
    if primary not in signs:
        raise InputError(f"{origin}: unknown compare.primary_metric '{primary}'; {nearest(primary, signs)}")
    if primary in trace_directions(config.score) and first_agent != config.compare.baseline:
        raise InputError(
            f"{origin}: only agents have '{primary}'; make one the baseline, such as {first_agent}"
        )
    return signs


def _sources(config: Config, task_set: TaskSet | None) -> list[Source]:
    sources = find_sources(config)
    _require_included_files(config, sources)
    if task_set:
        for source in sources:
            paths = task_set.plan["repositories"][source.name]["paths"]
            source.entry = replace(source.entry, paths=Scope(**paths))
    return sources


def _require_included_files(config: Config, sources: Sequence[Source]) -> None:
    """Refuse a mistyped --path, which would otherwise show only after every history had been read."""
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
