"""Split a shell block into commands, and check each against the program that it calls."""

import re
import shlex
import tempfile
from argparse import Namespace
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import tree_sitter_bash
import yaml
from tree_sitter import Language, Parser

from goldtrace.answering.documents.catalog import shipped_suite_files
from goldtrace.answering.documents.suites import read_suite_file
from goldtrace.cli.options import configured
from goldtrace.errors import InputError
from goldtrace.workflow.plan.arms import line_up
from goldtrace.workflow.plan.config import Config
from goldtrace.workflow.plan.loading import make_config, read_config
from support.manual.parsers import RefusedError, goldtrace_arguments, script_arguments, snakemake_arguments
from support.running import ROOT

PIPELINES = ("goldtrace run", "goldtrace train", "goldtrace gate", "snakemake")

_BASH = Parser(Language(tree_sitter_bash.language()))
_WRAPPER = re.compile(r"sudo|time|env|nice|nohup|timeout|taskset|srun|.*\.sh")
_OURS = re.compile(r"goldtrace|snakemake|python[\d.]*|make")
_IN_CHECKOUT = re.compile(
    r"(?<![\w/.~}-])(?:\./)?((?:benchmarks|config|docs|envs|examples|profiles|requirements|rules|scripts"
    r"|workflow_scripts|\.ci|\.github|results/published)/(?:[\w*./-]*[\w*])?)"
)


class Command(NamedTuple):
    text: str
    words: list[str]
    program: str
    """Such as `goldtrace run`, `snakemake`, `make`, `script` or `pip`."""
    arguments: Namespace | None = None
    config_file: str | None = None
    config: Config | None = None
    """Of a pipeline, with its options laid over it; None if the page does not show its config."""
    arms: dict | None = None


class Statement(NamedTuple):
    """One line of a block, which may be a pipe or a list of commands."""

    text: str
    commands: list[str]


def statements(text):
    tree = _BASH.parse(text.encode()).root_node
    if tree.has_error:
        raise RefusedError(f"not valid shell: {text}")
    lines = (node for node in tree.named_children if node.type != "comment")
    return [Statement(node.text.decode(), list(_commands_in(node))) for node in lines]


def checked(text, block):
    """Raises RefusedError for a wrong command, flag, value, arm, suite, make target or file."""
    words = ["2" if word == "N" else word for word in shlex.split(text)]
    saved = {other.saved_as for other in block.page.blocks}
    if missing := [path for path in missing_files(" ".join(words)) if path not in saved]:
        raise RefusedError(f"{missing[0]} does not exist")
    name, *rest = _unwrapped(words)
    if name == "goldtrace":
        command = Command(text, words, " ".join([name, *rest[:1]]), goldtrace_arguments(rest))
    elif name == "snakemake":
        command = Command(text, words, name, snakemake_arguments(rest))
    elif name == "make":
        _check_make(rest, block)
        command = Command(text, words, name)
    elif name.startswith("python") and rest and rest[0].endswith(".py") and rest[0] not in saved:
        command = Command(text, words, "script", script_arguments(ROOT / rest[0], rest[1:]))
    else:
        command = Command(text, words, name)
    if command.program not in PIPELINES or not command.arguments:
        return command
    try:
        return _with_config(command, block)
    except InputError as error:
        raise RefusedError(str(error)) from None


def missing_files(text):
    """The paths in `text` that would be in this checkout, and are not."""
    return [path for path in _IN_CHECKOUT.findall(text) if not any(ROOT.glob(path))]


def config_text(name, block):
    """A shipped config; or the one that the page saves under this name; or else the nearest on the page."""
    if _IN_CHECKOUT.match(name) and (ROOT / name).is_file():
        return (ROOT / name).read_text("utf-8")
    shown = [other for other in block.page.blocks if other.language == "yaml" and _is_config(other.text)]
    shown.sort(key=lambda b: (b.saved_as != name, b.line > block.line, abs(b.line - block.line)))
    return shown[0].text if shown else None


def _is_config(text):
    return yaml.safe_load(text).keys() <= Config.__dataclass_fields__.keys()


def _commands_in(node):
    if node.type == "command":
        yield node.text.decode()
    for child in node.named_children:
        yield from _commands_in(child)


def _unwrapped(words):
    """Less variables, `sudo` and the like, the program's folder, and `python -m`."""
    while re.match(r"\w+=", words[0]):
        words = words[1:]
    names = [Path(word).name for word in words]
    at = 0
    if _WRAPPER.fullmatch(names[0]):
        at = next((at for at, name in enumerate(names) if _OURS.fullmatch(name)), 0)
    name, rest = names[at], words[at + 1 :]
    if name.startswith("python") and rest[:1] == ["-m"]:
        if not find_spec(rest[1]):
            raise RefusedError(f"there is no module {rest[1]}")
        return rest[1:]
    return [name, *rest]


def _check_make(words, block):
    makefile = (ROOT / "Makefile").read_text("utf-8")
    variables = dict(word.split("=", 1) for word in words if "=" in word)
    targets = [word for word in words if "=" not in word and not word.startswith("-")]
    for target in targets:
        if not re.search(rf"^{re.escape(target)}:", makefile, re.MULTILINE):
            raise RefusedError(f"the Makefile has no target {target}")
    for variable in variables:
        if f"$({variable})" not in makefile:
            raise RefusedError(f"the Makefile does not read {variable}")
    if targets in ([], ["run"]):
        checked(f"goldtrace run {variables.get('ARGS', '')}", block)


def _with_config(command, block):
    arguments, is_bare = command.arguments, command.program == "snakemake"
    file = str(arguments.configfile[0]) if is_bare and arguments.configfile else None
    file = file if is_bare else arguments.config
    if (text := config_text(file, block) if file else "") is None:
        return command._replace(config_file=file)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as copy:
        print(text, file=copy, flush=True)
        if is_bare and "study" in read_config(Path(copy.name)):  # tests/plan checks its parts
            return command._replace(config_file=file)
        if is_bare:
            overrides = dict(pair.split("=", 1) for pair in arguments.config or ())
            config = make_config(read_config(Path(copy.name)) | overrides, "the config")
        else:  # a frozen set is made by an earlier command, so it is checked only by running
            config, _ = configured(Namespace(**vars(arguments) | {"config": copy.name, "frozen": None}))
    chosen = getattr(arguments, "arms", None) or getattr(arguments, "arm", None)
    added = {
        Path(other.saved_as).stem for other in block.page.blocks if "/rankers/" in (other.saved_as or "")
    }
    chosen = chosen and [name for name in chosen.split(",") if name not in added]
    arms = line_up(config.arms, chosen, config.compare.baseline, "the config").arms
    for suite in config.questions.suites:
        if not Path(suite).suffix and suite != "all" and suite not in _shipped_suites():
            raise RefusedError(f"there is no suite {suite}")
    return command._replace(config_file=file, config=config, arms=arms)


@cache
def _shipped_suites():
    return {entry["suite"] for path in shipped_suite_files() for entry in read_suite_file(path).entries}
