"""Why a command of the manual is checked and not run. One that no rule here excuses is run."""

import re
from contextlib import suppress
from functools import cache
from pathlib import PurePath

from goldtrace.agents.chat.settings import ChatSettings
from goldtrace.agents.settings import PaidSettings
from goldtrace.arms.catalog import load_arm
from goldtrace.embedding.settings import ModelSettings
from support.claude import has_sandbox
from support.manual.commands import PIPELINES, checked, statements
from support.manual.pages import blocks
from support.manual.parsers import RefusedError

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


def excuse(commands, block):
    """For the commands of one statement."""
    return _obstacle(commands) or _repetition(commands, block)


def _obstacle(commands):
    others = [command for command in commands if command.program not in _PIPE_PARTNERS]
    if not others:
        return "it calls nothing of goldtrace's"
    return next(filter(None, map(_excuse, others)), None)


def _repetition(commands, block):
    """A run takes seconds, so one is left out if another has all its options. The README's never are."""
    if len(commands) > 1 or str(block.page) == "README.md" or not (own := _options(commands[0], block)):
        return None
    text, place = next(((t, at) for t, at, options in _plain_runs() if options >= own), (None, None))
    if text is None or (text, place) == (commands[0].text, str(block)):
        return None
    return f"`{text}`, at {place}, is run and has all its options"


@cache
def _plain_runs():
    """The runs that nothing hinders, those with the most options first."""
    found = []
    for block in blocks("sh"):
        with suppress(RefusedError):  # that block's own test says so
            for line in statements(block.text):
                if len(line.commands) == 1 and "goldtrace run" in line.text:
                    command = checked(line.commands[0], block)
                    if not _obstacle([command]) and (options := _options(command, block)):
                        found.append((command.text, str(block), options))
    return sorted(found, key=lambda run: -len(run[2]))


def _options(command, block):
    """What sets a `goldtrace run` apart. None for other commands, and where a page brings its own files."""
    given = command.arguments
    if command.program != "goldtrace run" or not given or given.config or given.dry_run:
        return None
    if any(other.saved_as for other in block.page.blocks):
        return None
    files = {PurePath(name).suffix for name in (*(given.tasks or ()), *(given.suite or ()))} - {""}
    flags = {word for word in command.words if word.startswith("--")} - {"--arms", "--out", "--cores"}
    return {"run", *["REPO"] * bool(given.repos), *[given.kinds] * bool(given.kinds), *flags, *files}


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
    if command.program == "goldtrace try" and "server" in command.words:
        return "it needs the reader's own retriever"
    return _pipeline_excuse(command) if command.program in PIPELINES and command.arguments else None


def _pipeline_excuse(command):
    arguments, config = command.arguments, command.config
    if arguments.profile or getattr(arguments, "executor", None):
        return "it needs a cluster"
    if any(getattr(arguments, name, None) for name in ("sdm", "software_deployment_method")):
        return "it builds conda environments"
    if (command.config_file or "").startswith("config/"):
        return "it is a study of public repositories"
    if not config:
        return "the page does not show its config"
    settings = [load_arm(arm.ranker).Settings for arm in command.arms.values()]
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
