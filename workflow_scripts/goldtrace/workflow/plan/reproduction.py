"""Plan the job that reproduces a repository's test failures."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from goldtrace.errors import InputError
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.trees import list_tree
from goldtrace.tasks.mine.settings import MineSettings
from goldtrace.tasks.reproduce.settings import ReproduceSettings
from goldtrace.tasks.reproduce.toolchain import PRESETS, find_toolchain, likeliest
from goldtrace.workflow.fingerprint import fingerprint
from goldtrace.workflow.jobs.mine import MineSpec
from goldtrace.workflow.jobs.reproduce import ReproduceSpec
from goldtrace.workflow.plan.checking import blaming
from goldtrace.workflow.plan.plan import (
    PlannedJob,
    planned,
)


def reproduction_job(settings: ReproduceSettings, mining: MineSpec) -> PlannedJob:
    repo, defaults = mining.repo, MineSettings()
    with blaming(repo.name):
        _check_command(settings)
        preset = _preset(settings, mining)
        toolchain = find_toolchain(settings, PRESETS.get(preset))
    used = replace(mining.settings, kinds=defaults.kinds, max_diff_chars=defaults.max_diff_chars)
    settings = replace(settings, preset=preset)
    cache = Path("cache", repo.folder, f"runs-{fingerprint('goldtrace.tasks.reproduce.runs')}")
    spec = ReproduceSpec(
        repo, mining.head, used, mining.paths, mining.max_file_bytes, settings, toolchain, cache
    )
    return planned("reproduce", spec, repo=repo.folder)


def _check_command(settings: ReproduceSettings) -> None:
    if len(settings.command) == 1 and " " in settings.command[0]:
        raise InputError('no shell reads reproduce.command; write it as a list, like [make, test, "{tests}"]')
    if any("{tests}" in part and part != "{tests}" for part in settings.command):
        raise InputError("reproduce.command has {tests} inside an argument; make it an argument of its own")
    for name in settings.environment:
        if not name or "=" in name:
            raise InputError(f"reproduce.environment: '{name}' is no variable's name; write NAME: value")


def _preset(settings: ReproduceSettings, mining: MineSpec) -> Any:
    """The test runner's preset. It stays `auto` only for the user's own command where no preset suits."""
    if settings.preset != "auto":
        return settings.preset
    with Repository(mining.repo.location) as repository:
        paths = list_tree(repository, mining.head)
    found = likeliest(path for path in paths if path in mining.paths) or likeliest(paths)
    if not found and not settings.command:
        raise InputError(f"no test file is for {', '.join(PRESETS)}; set reproduce.command to run its tests")
    return found or "auto"
