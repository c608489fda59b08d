"""The specs of the jobs that run once for each repository."""

from collections.abc import Sequence
from pathlib import Path

from goldtrace.errors import InputError
from goldtrace.io.git.partial import lacking
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.trees import list_tree
from goldtrace.io.ids import stable_id
from goldtrace.io.rows import warn
from goldtrace.tasks.audit import read_marks
from goldtrace.tasks.counterfactual import DONOR_KINDS, Profile, most_alike, profile
from goldtrace.tasks.formats.plain_tasks import UNSTATED
from goldtrace.tasks.kinds import kinds_from
from goldtrace.tasks.mine.settings import MineSettings
from goldtrace.workflow.fingerprint import fingerprint
from goldtrace.workflow.plan.checking import as_plain
from goldtrace.workflow.plan.config import Config
from goldtrace.workflow.plan.forges import forge_specs
from goldtrace.workflow.plan.job_code import job_code
from goldtrace.workflow.plan.reproduction import reproduction_specs
from goldtrace.workflow.plan.sources import Source, slug
from goldtrace.workflow.plan.specs import Spec, content_id

KIND = "counterfactual_no_gold"


def audited_out(sheet: str | None, repos: Sequence[str]) -> dict[str, list[str]]:
    """By repository, the ids marked drop. A row whose `repo` names none of them is tried on all."""
    marks = [mark for mark in read_marks(Path(sheet).expanduser()) if mark.drop] if sheet else []
    return {repo: sorted(m.task_id for m in marks if m.repo == repo or m.repo not in repos) for repo in repos}


def import_spec(source: Source) -> Spec:
    samples = sorted(source.samples, key=lambda sample: sample.candidate.task_id)
    rows = [[vars(sample.candidate), repr(sample.hunks)] for sample in samples]
    if loose := sum(sample.candidate.base_commit == UNSTATED for sample in samples):
        commit = source.base_commits[UNSTATED][:10]
        warn(f"{source.name}: tasks that name no base commit, and so are asked at {commit}: {loose:,}")
    return {
        "files": sorted({str(sample.file.resolve()) for sample in samples}),
        "names": sorted({sample.candidate.repo for sample in samples}),
        # Only those that could move before the job starts; a whole benchmark's would not fit a command line.
        "pinned": {name: commit for name, commit in source.base_commits.items() if name != commit},
        "content": content_id(rows, source.base_commits),
    }


def pairing_specs(sources: Sequence[Source], settings: MineSettings) -> dict[str, Spec]:
    """The `pair` job's spec, by the name of each repository for which there is a donor."""
    if KIND not in settings.kinds or not settings.per_kind:
        return {}
    mined = any(kind in settings.kinds for kind in DONOR_KINDS)
    donors = {
        source.name: source
        for source in sources
        if (source.head and mined) or any(sample.candidate.kind in DONOR_KINDS for sample in source.samples)
    }
    if not donors:
        raise InputError(
            f"{KIND} borrows the queries of {' or '.join(DONOR_KINDS)} tasks; add one to --kinds"
        )
    profiles = {source.name: _profile(source) for source in sources}
    specs = {}
    for target in sources:
        others = {name: profiles[name] for name in donors if name != target.name}
        if name := most_alike(profiles[target.name], others):
            where = {"donor": name, "donor_folder": slug(name), "donor_location": str(donors[name].folder)}
            specs[target.name] = where | {"quota": settings.per_kind}
    if not specs:
        raise InputError(f"{KIND} needs two repositories that are not copies of each other; add another")
    return specs


def _profile(source: Source) -> Profile:
    with Repository(source.folder) as repository:
        return profile(list_tree(repository, source.head or min(source.base_commits.values())))


def repo_specs(sources: Sequence[Source], config: Config) -> dict[str, Spec]:
    """By each repository's folder under work/repos, its jobs' specs by name."""
    if not config.mine.kinds and not any(source.samples for source in sources):
        raise InputError(
            "nothing to run: no kind of task is mined and none is imported; name one with --kinds"
        )
    settings = as_plain(config)
    dropped = audited_out(config.audit, [source.name for source in sources])
    pairs = pairing_specs(sources, config.mine)
    by_folder = {}
    for source in sources:
        specs = _own_specs(source, config, settings)
        specs["validate"]["audited_out"] = dropped[source.name]
        if source.name in pairs:
            specs["pair"] = pairs[source.name]
        where = {"repo": source.name, "location": str(source.folder)}
        if missing := lacking(source.folder, source.commits):
            where["lacks"] = stable_id(*missing)  # so that the jobs run again when the clone has gained some
        by_folder[slug(source.name)] = {
            job: where | {"code": job_code(job)} | spec for job, spec in specs.items()
        }
    return by_folder


def _own_specs(source: Source, config: Config, settings: Spec) -> Spec:
    entry = source.entry
    files = {"paths": as_plain(entry.paths or config.paths), "max_file_bytes": config.index.max_file_bytes}
    cache = {"blob_cache": f"cache/{slug(source.name)}/{fingerprint('goldtrace.index.blob_cache')}"}
    selection = {key: settings[key] for key in ("splits", "one_snapshot")}
    specs: Spec = {
        "validate": files | cache | selection | {"tags": settings["tags"] | {tag: {} for tag in entry.tags}},
        "index": files | cache,
        "history": {},
        "examples": files | {"split": config.train.split},
        "run_arm": {},
        "score": {"score": settings["score"]},
    }
    if source.head:
        skipped = [*config.mine.skip_commits_touching, *entry.skip_commits_touching]
        mining: Spec = files | {
            "head": source.head,
            "mine": settings["mine"] | {"skip_commits_touching": skipped},
        }
        if kinds := [kind for kind in kinds_from("history") if kind in config.mine.kinds]:
            specs["mine"] = mining | {"mine": mining["mine"] | {"kinds": kinds}}
        specs |= forge_specs(source, entry.forge or config.forge, mining, Path(config.out).expanduser())
        specs |= reproduction_specs(source, entry.reproduce or config.reproduce, mining)
    if source.samples:
        specs["import_tasks"] = import_spec(source)
    return specs
