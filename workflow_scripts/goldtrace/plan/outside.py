"""What the plan holds of an arm from outside: its checked settings, and what tells when it has changed."""

import secrets
from pathlib import Path

from goldtrace.arms.catalog import load_ranker
from goldtrace.errors import InputError
from goldtrace.formats.run_files import read_one_run
from goldtrace.git.process import GitError, user_git
from goldtrace.outside.targets import Target
from goldtrace.plan.arms import Arm
from goldtrace.plan.checking import blaming
from goldtrace.plan.outside_checks import check_hosted
from goldtrace.plan.outside_keys import OUTSIDE_RANKERS
from goldtrace.plan.specs import Spec
from goldtrace.plan.user_code import (
    content_digest,
    loaded_files,
    python_digest,
    version_output,
    watched_files,
)
from goldtrace.tasks import stable_id


def outside_needs(name: str, arm: Arm, out: Path, cache: Path, *written: Path) -> Spec:
    """What to add to the arm's spec. `version` stands for its program, and is None if nothing does.

    `written` are other folders that goldtrace writes in.
    """
    if arm.ranker not in OUTSIDE_RANKERS:
        return {}
    with blaming(f"arm '{name}'"):
        if not arm.settings[arm.ranker]:
            raise InputError(f"nothing to run; set arms.{name}.{arm.ranker}")
        if arm.ranker == "run_file":
            file = Path(arm.settings["run_file"]).expanduser().resolve()
            read_one_run(file, arm.settings["run"])
            return {"settings": arm.settings | {"run_file": str(file)}, "version": content_digest([file])}
        settings = _resolved(arm.settings)
        check_hosted(arm.ranker, settings)
        source = _version(arm.ranker, settings, (out, cache, *written))
    needs = loaded_files(name, source or "", out, cache, *written)
    edits = needs["loaded"]["edits"]
    return needs | {
        "settings": settings,
        "version": stable_id(source, edits) if source and edits else source,
        "build_id": source or secrets.token_hex(8),
        "builds": str(cache / "builds"),
        "is_gated": load_ranker(arm.ranker).Settings(**settings).is_gated,
    }


def _resolved(settings: Spec) -> Spec:
    """Jobs run in the output folder, and a branch may move while they do."""
    home = Path(settings["home"]).expanduser().resolve()
    if not home.is_dir():
        raise InputError(f"its home, {home}, is no folder; correct `home`")
    resolved = settings | {"home": str(home)}
    if settings.get("checkout"):
        resolved["checkout"] = str(home / Path(settings["checkout"]).expanduser())
    if revision := settings["revision"]:
        try:
            resolved["revision"] = user_git(
                home, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}"
            )
        except GitError:
            raise InputError(
                f"'{revision}' is no revision of a git repository at {home}; set `home` to the ranker's "
                "repository, and fetch the revision if the clone is shallow"
            ) from None
    return resolved


def _version(ranker: str, settings: Spec, ours: tuple[Path, ...]) -> str | None:
    if settings["revision"]:
        return str(settings["revision"])
    home, parts = Path(settings["home"]), []
    if ranker == "python":
        parts.append(python_digest(Target.parse(settings["python"], home), not settings["setup"]))
    if settings["watch"]:
        parts.append(content_digest(watched_files(settings["watch"], home, ours, not settings["setup"])))
    if settings["version"]:
        parts.append(version_output(settings["version"], home, not settings["setup"]))
    return stable_id(*parts) if parts else None
