"""Plan an external retriever: check its settings, and work out what tells when it has changed."""

import json
import os
import re
import secrets
import shutil
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from goldtrace.arms.catalog import load_arm
from goldtrace.arms.external.settings import server_url
from goldtrace.arms.external.targets import Target
from goldtrace.arms.external.templates import OF_REQUEST, PLACEHOLDER, PLACES, TEXTS, VARIABLE
from goldtrace.arms.external.workspace import anchored, search_path
from goldtrace.errors import InputError, nearest
from goldtrace.io.git.process import GitError, user_git
from goldtrace.io.ids import stable_id
from goldtrace.tasks.formats.run_files import read_one_run
from goldtrace.workflow.jobs.run_arm import ArmSpec, ExternalProgram
from goldtrace.workflow.plan.arms import EXTERNAL_RANKERS
from goldtrace.workflow.plan.checking import blaming
from goldtrace.workflow.plan.locations import refuse_secret
from goldtrace.workflow.plan.recipes import with_tool
from goldtrace.workflow.plan.user_code import (
    content_digest,
    hosted_digest,
    loaded_files,
    path_files,
    python_digest,
    python_path,
    version_output,
    watched_files,
)

_MAX_VERSION_CHARS = 80
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "fish")
_SHELL_OPERATORS = {"|", "||", "&&", ">", "2>", "2>&1", "2>/dev/null"}
_CREDENTIAL = re.compile(r"authorization|cookie|(?<![a-z])(?:api)?(?:key|token|secret|password)$", re.I)


def check_hosted(ranker: str, settings: dict[str, Any]) -> None:
    if url := server_url(settings.get("mcp", ())):
        _check_url(url, settings)
    elif ranker == "mcp" and (settings["headers"] or settings["checkout"]):
        raise InputError("`headers` and `checkout` are for a server at a URL; remove them")
    elif ranker != "python":
        _check_command(settings[ranker], settings, PLACES + (OF_REQUEST if ranker == "command" else ()))
    elif settings["interpreter"]:
        _check_command([settings["interpreter"]], settings, PLACES)
    if ranker in ("command", "mcp"):
        asked = json.dumps([settings.get(key) for key in ("command", "stdin", "arguments")])
        _check_placeholders(
            [settings.get("stdin"), *settings.get("arguments", {}).values()], PLACES + OF_REQUEST
        )
        if {*TEXTS, "query_file"}.isdisjoint(PLACEHOLDER.findall(asked)):
            raise InputError("the query is not passed to it; put {query} or {words} among its arguments")
    for key in ("index", "status"):
        if call := settings[key]:
            if bool(call["command"]) == bool(call["tool"]) or (
                call["tool"] and ranker in ("command", "python")
            ):
                raise InputError(f"`{key}` needs a `command`, or for a server or process a `tool`; set one")
            if call["command"]:
                _check_command(call["command"], settings, PLACES)
    _check_variables(settings["env"] | settings.get("headers", {}))
    _check_pattern(settings["results"]["pattern"])


def _check_url(url: str, settings: dict[str, Any]) -> None:
    refuse_secret(VARIABLE.sub("", url))
    _check_variables({"": url})
    if unfit := [key for key in ("revision", "restart", "env") if settings[key]]:
        raise InputError(f"`{unfit[0]}` cannot apply to a server that is already running; give its command")
    folder = Path(settings["checkout"] or os.devnull)
    if settings["checkout"] and folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"its checkout, {folder}, is not empty; name an empty or new folder")


def _check_command(command: Sequence[str], settings: dict[str, Any], known: Sequence[str]) -> None:
    _check_placeholders(command, known)
    if operators := _SHELL_OPERATORS.intersection(command):
        raise InputError(
            f"'{min(operators)}' needs a shell, and commands run without one; "
            """write [sh, -c, 'search "$1" | head', sh, "{query}"]"""
        )
    for before, word in pairwise(command):
        is_script = re.fullmatch(r"-[a-z]*c", before) and any(Path(w).name in _SHELLS for w in command)
        if is_script and not set(TEXTS).isdisjoint(PLACEHOLDER.findall(word)):
            raise InputError(
                "a task's text would be run by the shell; pass it as an argument, as in "
                """[sh, -c, 'search "$1"', sh, "{query}"]"""
            )
    if settings["setup"] or settings["revision"]:
        return  # it may not be built yet
    program = anchored(command, Path(settings["home"]))[0].replace("{home}", settings["home"])
    if not PLACEHOLDER.search(program) and not shutil.which(
        program, path=settings["env"].get("PATH", search_path())
    ):
        raise InputError(f"cannot run '{command[0]}'; install it, or give its path and make it executable")


def _check_placeholders(templates: Sequence[Any], known: Sequence[str]) -> None:
    """Refuse an unknown placeholder. Other braces stay as they are, since an awk program has them too."""
    for template in templates:
        whole = PLACEHOLDER.fullmatch(template) if isinstance(template, str) else None
        if whole and whole[1] not in (*known, "print"):
            raise InputError(f"{template} has no value there; {nearest(whole[1], known)}")


def _check_variables(values: dict[str, str]) -> None:
    for name, value in values.items():
        if _CREDENTIAL.search(name) and not VARIABLE.search(value):
            raise InputError(
                f"the value of {name} would be stored with the results; "
                "put it in the environment, and write ${NAME} in its place"
            )
        if unset := [variable for variable in VARIABLE.findall(value) if variable not in os.environ]:
            raise InputError(f"the variable {unset[0]} is not set; export it")


def _check_pattern(pattern: str | None) -> None:
    try:
        if pattern and "path" not in re.compile(pattern).groupindex:
            raise InputError("results.pattern has no group for the path; add (?P<path>...)")
    except re.error as error:
        raise InputError(f"results.pattern is no regular expression ({error}); correct it") from None


def with_external(arm: ArmSpec, out: Path, cache: Path, *written: Path) -> ArmSpec:
    """The spec of an external retriever, checked and with its version. Any other arm's is unchanged.

    `written` are other folders that goldtrace writes in.
    """
    if arm.ranker not in EXTERNAL_RANKERS:
        return arm
    with blaming(f"arm '{arm.name}'"):
        if not arm.settings[arm.ranker]:
            raise InputError(f"nothing to run; set arms.{arm.name}.{arm.ranker}")
        if arm.ranker == "run_file":
            file = Path(arm.settings["run_file"]).expanduser().resolve()
            read_one_run(file, arm.settings["run"])
            return replace(
                arm, settings=arm.settings | {"run_file": str(file)}, version=content_digest([file])
            )
        settings = _resolved(arm.settings)
        if settings["recipe"]:
            settings = with_tool(arm.name, arm.ranker, settings)
        check_hosted(arm.ranker, settings)
        source, stated = _version(arm.ranker, settings, (out, cache, *written))
    loaded = loaded_files(arm.name, source or "", out, cache, *written)
    is_gated = load_arm(arm.ranker).Settings(**settings).is_gated
    build_id = source or secrets.token_hex(8)
    program = ExternalProgram(
        str(cache / "builds"), build_id, loaded, python_path(), path_files(), is_gated, stated
    )
    version = stable_id(source, loaded["edits"]) if source and loaded["edits"] else source
    return replace(arm, settings=settings, version=version, program=program)


def _resolved(settings: dict[str, Any]) -> dict[str, Any]:
    """The settings with absolute paths and a pinned revision, since jobs run elsewhere and later."""
    home = Path(settings["home"]).expanduser().resolve()
    if not home.is_dir():
        raise InputError(f"its home, {home}, is no folder; correct `home`")
    resolved = settings | {"home": str(home)}
    if settings.get("checkout"):
        resolved["checkout"] = str(home / Path(settings["checkout"]).expanduser())
    if python := settings.get("interpreter"):
        resolved["interpreter"] = anchored([python.replace("{home}", ".")], home)[0]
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


def _version(ranker: str, settings: dict[str, Any], ours: tuple[Path, ...]) -> tuple[str | None, str]:
    """What changes when the retriever does, and the first line that its `version` command prints."""
    if settings["revision"]:
        return str(settings["revision"]), ""
    home, parts, stated = Path(settings["home"]), [], ""
    if python := settings.get("interpreter"):
        parts.append(hosted_digest(Target.parse(settings["python"], home), python, not settings["setup"]))
    elif ranker == "python":
        parts.append(python_digest(Target.parse(settings["python"], home), not settings["setup"]))
    if settings["watch"]:
        parts.append(content_digest(watched_files(settings["watch"], home, ours, not settings["setup"])))
    if settings["version"]:
        parts.append(version_output(settings["version"], home, not settings["setup"]))
        stated = parts[-1].strip().partition("\n")[0][:_MAX_VERSION_CHARS]
    return stable_id(*parts) if parts else None, stated
