"""Specs of the jobs of goldtrace.tasks.reproduce."""

from dataclasses import asdict

from goldtrace.errors import InputError
from goldtrace.index.scope import Scope
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.trees import list_tree
from goldtrace.tasks.reproduce.settings import ReproduceSettings
from goldtrace.tasks.reproduce.toolchain import PRESETS, find_toolchain, likeliest
from goldtrace.workflow.fingerprint import fingerprint
from goldtrace.workflow.plan.checking import as_plain, blaming
from goldtrace.workflow.plan.sources import Source, slug
from goldtrace.workflow.plan.specs import Spec

_KIND = "trace2code"


def reproduction_specs(source: Source, settings: ReproduceSettings, mining: Spec) -> dict[str, Spec]:
    """Specs by job name. `mining` has `head`, `mine`, `paths` and `max_file_bytes`, as plain JSON."""
    if _KIND not in mining["mine"]["kinds"]:
        return {}
    with blaming(source.name):
        _check_command(settings)
        preset = _preset(source, settings, mining)
        toolchain = find_toolchain(settings, PRESETS.get(preset))
    mine = {key: value for key, value in mining["mine"].items() if key not in ("kinds", "max_diff_chars")}
    return {
        "reproduce": mining
        | {
            "mine": mine,
            "reproduce": as_plain(settings) | {"preset": preset},
            "toolchain": asdict(toolchain),
            "run_cache": f"cache/{slug(source.name)}/runs-{fingerprint('goldtrace.tasks.reproduce.runs')}",
        }
    }


def _check_command(settings: ReproduceSettings) -> None:
    if len(settings.command) == 1 and " " in settings.command[0]:
        raise InputError('no shell reads reproduce.command; write it as a list, like [make, test, "{tests}"]')
    if any("{tests}" in part and part != "{tests}" for part in settings.command):
        raise InputError("reproduce.command has {tests} inside an argument; make it an argument of its own")
    for name in settings.environment:
        if not name or "=" in name:
            raise InputError(f"reproduce.environment: '{name}' is no variable's name; write NAME: value")


def _preset(source: Source, settings: ReproduceSettings, mining: Spec) -> str:
    """It stays `auto` only for a command of the user's in a repository that no preset suits."""
    if settings.preset != "auto":
        return settings.preset
    scope = Scope(**mining["paths"])
    with Repository(source.folder) as repository:
        paths = list_tree(repository, mining["head"])
    found = likeliest(path for path in paths if path in scope) or likeliest(paths)
    if not found and not settings.command:
        raise InputError(f"no test file is for {', '.join(PRESETS)}; set reproduce.command to run its tests")
    return found or "auto"
