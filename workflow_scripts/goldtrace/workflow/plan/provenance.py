"""What provenance.json says of any run: its settings, arms, repositories and libraries."""

from collections.abc import Iterable, Sequence

from goldtrace import __version__
from goldtrace.arms.catalog import description
from goldtrace.io.git.clones import remote_url
from goldtrace.io.version import FORMAT_VERSION
from goldtrace.workflow.fingerprint import library_version, reachable
from goldtrace.workflow.plan.arms import Lineup
from goldtrace.workflow.plan.checking import as_plain
from goldtrace.workflow.plan.sources import SAMPLE, Source
from goldtrace.workflow.plan.specs import Spec
from goldtrace.workflow.plan.training import trained_on

_NO_BEARING_ON_RESULTS = ("out", "cache", "agents", "shards")


def provenance_of(
    settings: Spec, lineup: Lineup, sources: Sequence[Source], repos: Spec, modules: Iterable[str]
) -> Spec:
    """`settings` is the config as JSON, `repos` has the repositories' specs, and `modules` the jobs' code."""
    libraries = sorted(name for name in reachable(*modules) if not name.startswith("goldtrace"))
    dropped = {task for specs in repos.values() for task in specs["validate"]["audited_out"]}
    return {
        "format_version": FORMAT_VERSION,
        "goldtrace": __version__,
        "config": {key: value for key, value in settings.items() if key not in _NO_BEARING_ON_RESULTS},
        "arms": lineup.reported,
        "agents": [name for name in lineup.reported if lineup.arms[name].track == "agent"],
        "descriptions": {name: description(arm.ranker) for name, arm in lineup.arms.items()},
        "repositories": [_described(source, settings, lineup) for source in sources],
        "audited_out": sorted(dropped),
        "packages": {name: library_version(name) for name in (*libraries, "snakemake")},
    }


def _described(source: Source, settings: Spec, lineup: Lineup) -> Spec:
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
