"""The specs of the jobs that run once for each repository."""

from collections.abc import Sequence
from pathlib import Path

from goldtrace.errors import InputError
from goldtrace.git.partial import lacking
from goldtrace.mine.kinds import SHAPES
from goldtrace.plan.audit import audited_out
from goldtrace.plan.checking import as_plain
from goldtrace.plan.config import Config
from goldtrace.plan.fingerprint import fingerprint
from goldtrace.plan.forges import forge_specs
from goldtrace.plan.imports import import_spec
from goldtrace.plan.job_code import job_code
from goldtrace.plan.pairing import pairing_specs
from goldtrace.plan.reproduction import reproduction_specs
from goldtrace.plan.sources import Source, slug
from goldtrace.plan.specs import Spec
from goldtrace.tasks import stable_id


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
    cache = {"blob_cache": f"cache/{slug(source.name)}/{fingerprint('goldtrace.blobs.store')}"}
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
        if kinds := [kind for kind in SHAPES if kind in config.mine.kinds]:
            specs["mine"] = mining | {"mine": mining["mine"] | {"kinds": kinds}}
        specs |= forge_specs(source, entry.forge or config.forge, mining, Path(config.out).expanduser())
        specs |= reproduction_specs(source, entry.reproduce or config.reproduce, mining)
    if source.samples:
        specs["import_tasks"] = import_spec(source)
    return specs
