"""The two versions of an arm: the config's own, which is the candidate, and its twin at the base."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from goldtrace.answering.settings import QuestionSettings
from goldtrace.arms.catalog import ranker_names
from goldtrace.arms.external.revisions import run_setup
from goldtrace.arms.external.settings import server_url
from goldtrace.arms.external.tracking import GATE_VARIABLE
from goldtrace.arms.faults import Fault
from goldtrace.errors import InputError, nearest
from goldtrace.io.git.process import GitError, user_git
from goldtrace.io.git.revisions import is_shallow, resolve_commits
from goldtrace.io.ids import stable_id
from goldtrace.workflow.plan.arms import (
    ASSISTANT,
    EXTERNAL_RANKERS,
    MAX_NAME_LENGTH,
    checked_arm,
    external_ranker,
)
from goldtrace.workflow.plan.config import Config
from goldtrace.workflow.plan.loading import make_config, parse_config

_SUFFIX = ".base"


class Versions(NamedTuple):
    arm: str
    base_arm: str
    base_revision: str
    """As the user wrote it."""
    base_commit: str


def with_base(config: Config, origin: str, arm: str, revision: str) -> tuple[Config, Versions]:
    """The config with just the two versions as its arms, and the base as its baseline."""
    settings = _own_settings(config, origin, arm)
    commit = _commit(_home(settings), revision, arm)
    base_arm = arm[: MAX_NAME_LENGTH - len(_SUFFIX)] + _SUFFIX
    earlier = _settings_at(commit, _home(settings), origin, arm) or settings
    base = earlier | {
        "home": settings["home"],
        "revision": commit,
        "env": {**earlier["env"], GATE_VARIABLE: "base"},
    }
    candidate = settings | {"env": {**settings["env"], GATE_VARIABLE: _edits(settings, commit)}}
    paired = replace(
        config,
        arms={base_arm: base, arm: candidate},
        ablations={},
        sweeps={},
        questions=replace(config.questions, baseline=base_arm)
        if settings["ranker"] == ASSISTANT
        else QuestionSettings(),
        compare=replace(config.compare, baseline=base_arm, variants={}),
    )
    return paired, Versions(arm, base_arm, revision, commit)


def build_working_copy(config: Config, origin: str, arm: str) -> None:
    """Run the arm's setup every time, or the gate could pass on a build from before the change."""
    settings = config.arms[arm]
    if settings["setup"] and not settings["revision"]:
        try:
            run_setup(settings["setup"], _home(settings))
        except Fault as fault:
            raise InputError(f"{origin}: in the working copy of arm '{arm}', {fault}") from None


def _own_settings(config: Config, origin: str, arm: str) -> dict[str, Any]:
    if arm not in config.arms and arm not in ranker_names():
        own = [name for name, settings in config.arms.items() if external_ranker(settings)]
        remedy = nearest(arm, own) if own else "define it in a file, and give that as --config"
        raise InputError(f"unknown arm '{arm}'; {remedy}")
    ranker, settings = checked_arm(arm, config.arms, origin)
    is_stored = ranker == "run_file" or settings.get("answers")
    if is_stored or ranker not in (*EXTERNAL_RANKERS, ASSISTANT):
        what = "a stored run file" if is_stored else "built in"
        raise InputError(
            f"arm '{arm}' is {what}, so it has no versions; gate an arm that sets python, command, process "
            "or mcp, or compare two arms with `goldtrace run --baseline`"
        )
    if server_url(settings.get("mcp", ())):
        raise InputError(
            f"{origin}: arms.{arm}.mcp is a URL, so both versions would be one server; "
            "give the command that starts it"
        )
    return {"ranker": ranker, **settings}


def _settings_at(commit: str, home: Path, origin: str, arm: str) -> dict[str, Any] | None:
    """The arm as the config file has it at `commit`, if the file and the arm were there."""
    file = os.path.relpath(Path(origin).expanduser().resolve(), home)
    try:
        text = user_git(home, "cat-file", "blob", f"{commit}:./{file}")
    except GitError:
        return None
    place = f"{origin} at {commit[:10]}"
    config = make_config(parse_config(text, place), place)
    return _own_settings(config, place, arm) if arm in config.arms else None


def _edits(settings: Mapping[str, Any], base: str) -> str:
    """A hash of a program's changes since the base, so that one which `watch` misses still reruns it."""
    if settings["ranker"] == "python" or settings["revision"]:
        return "candidate"
    return stable_id(ascii(user_git(_home(settings), "diff-index", "--patch", "--full-index", base, "--")))


def _home(settings: Mapping[str, Any]) -> Path:
    return Path(settings["home"]).expanduser().resolve()


def _commit(home: Path, revision: str, arm: str) -> str:
    try:
        user_git(home, "rev-parse", "--git-dir")
    except GitError as error:
        raise InputError(
            f"{home}: has no revisions ({error}); run the gate in the retriever's clone, "
            f"or set arms.{arm}.home to it"
        ) from None
    if commit := resolve_commits(home, [revision]).get(revision):
        return commit
    remedy = (
        "it is a shallow clone, so run `git fetch --unshallow`, or check out with fetch-depth: 0"
        if is_shallow(home)
        else "give a branch, tag or commit of the retriever's repository, and fetch it if need be"
    )
    raise InputError(f"{home}: has no revision '{revision}'; {remedy}")
