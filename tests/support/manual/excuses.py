"""Why a command of the manual is checked and not run. One that no rule here excuses is run."""

import re
from pathlib import PurePath

from goldtrace.agents.chat.settings import ChatSettings
from goldtrace.agents.settings import PaidSettings
from goldtrace.arms.catalog import load_ranker
from goldtrace.embedding.settings import ModelSettings
from support.claude import has_sandbox
from support.manual.commands import PIPELINES

_NETWORK = "it needs the network"
_BY_PROGRAM = {
    "goldtrace download": _NETWORK,
    "make": "it installs packages; .ci/run runs it",
    "script": "it is a benchmark",
}
_PIPE_PARTNERS = ("pytest", "cat", "echo", "head", "tail")
_OWN_PROGRAMS = ("command", "process", "mcp", "run_file", "agent_logs")
_FORGE_KINDS = {"issue2code", "comment2context", "natural_no_gold"}
_REMOTE = re.compile(r".*://.*|\w+@.*:.*|\w[\w.-]*/[\w.-]+(@.*)?")


def excuse(commands):
    """For the commands of one statement."""
    others = [command for command in commands if command.program not in _PIPE_PARTNERS]
    if not others:
        return "it calls nothing of goldtrace's"
    return next(filter(None, map(_excuse, others)), None)


def _excuse(command):
    if command.program in _BY_PROGRAM:
        return _BY_PROGRAM[command.program]
    if not command.program.startswith(("goldtrace", "snakemake")):
        return "it calls another project's program"
    if PurePath(command.words[0]).name not in ("goldtrace", "snakemake", "python", "python3"):
        return "it needs root, a cluster or a setting of the reader's shell"
    if any("$" in word or word.startswith(("/", "../../")) for word in command.words):
        return "it names a variable or a place of the reader's own"
    if getattr(command.arguments, "http", None):
        return "it serves until it is stopped"
    return _pipeline_excuse(command) if command.program in PIPELINES and command.arguments else None


def _pipeline_excuse(command):
    arguments, config = command.arguments, command.config
    if arguments.profile or getattr(arguments, "executor", None):
        return "it needs a cluster"
    if getattr(arguments, "software_deployment_method", None):
        return "it builds conda environments"
    if (command.config_file or "").startswith("config/"):
        return "it is a study of public repositories"
    if not config:
        return "the page does not show its config"
    settings = [load_ranker(arm.ranker).Settings for arm in command.arms.values()]
    if any(issubclass(one, PaidSettings | ChatSettings) for one in settings):
        return "it calls a paid model"
    if any(issubclass(one, ModelSettings) for one in settings):
        return "it downloads a model"
    if _FORGE_KINDS & set(config.mine.kinds) or any(_REMOTE.fullmatch(r.location) for r in config.repos):
        return _NETWORK
    if command.program == "goldtrace gate" or any(a.ranker in _OWN_PROGRAMS for a in command.arms.values()):
        return "it needs the reader's own retriever"
    if "trace2code" in config.mine.kinds and not has_sandbox:
        return "it needs bubblewrap"
    return None
