"""The command line. Each command is a module of this package, imported only when it is used."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from goldtrace import __version__
from goldtrace.errors import ERROR, EXIT_BAD_INPUT, InputError, nearest
from goldtrace.io.disk import writing_to
from goldtrace.io.memory import OUT_OF_MEMORY, is_out_of_memory, spare_address_space
from goldtrace.io.startup import start_quickly, use_one_blas_thread

EXIT_INTERRUPTED = 130

# Each command's module, which has `add_arguments` and `execute`, and its line of the help.
_COMMANDS = {
    "run": ("run", "mine tasks, run the arms and write a report"),
    "compare": ("compare", "say what moved between two runs"),
    "try": ("trial", "put one request to an arm, and show its reply and what was read"),
    "gate": ("gate.command", "compare your retriever with an earlier version of itself, for CI"),
    "train": ("train", "fit the learned ranker to your own tasks"),
    "score": ("score", "score an existing run file, with no repository"),
    "sessions": ("sessions", "show where your own agent's tokens went, from its logs"),
    "inspect": ("inspection", "show one task, and an agent's steps or a ranker's files on it"),
    "why": ("why", "show where an arm loses, and what to mend first"),
    "validate": ("validate", "check task files, corpora and suites, and report every problem"),
    "export": ("export", "write a run's tasks or rankings in a standard format"),
    "publish": ("publish", "write a run's numbers and figures, with no query, path or code"),
    "download": ("download", "list or download Agent Retrieval Bench's releases"),
    "freeze": ("freeze", "freeze a run's tasks and splits beside a plan"),
    "audit": ("audit", "review tasks in a spreadsheet, and drop the unfair ones"),
    "search": ("search", "search a working tree or folder with the learned ranker"),
    "ask": ("ask", "answer a question from a folder of documents, with citations"),
    "mcp": ("mcp", "serve that search to an agent over MCP"),
    "hook": ("hook", "add that search's results to Claude Code's greps"),
    "plugin": ("plugin", "write a Claude Code plugin that steers it to that search"),
    "list": ("listing", "show the built-in arms, the metrics, and the corpora and suites"),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see `{self.prog} --help`")


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:  # the process is ours, not a calling program's
        start_quickly()
        spare_address_space()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        with writing_to("the output or a temporary file"):
            return _within_memory(sys.argv[1:] if argv is None else list(argv))
    except InputError as error:
        print(f"{ERROR}{error}", file=sys.stderr)
        return EXIT_BAD_INPUT
    except BrokenPipeError:  # as in `goldtrace export | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        print(
            f"{ERROR}{error.filename or 'a file'}: {error.strerror}; check the path and the disk",
            file=sys.stderr,
        )
        return EXIT_BAD_INPUT
    except KeyboardInterrupt:
        print("\nInterrupted. The same command carries on from here.", file=sys.stderr)
        return EXIT_INTERRUPTED


def _within_memory(argv: list[str]) -> int:
    try:
        return _dispatch(argv)
    except InputError:
        raise
    except Exception as error:
        if not is_out_of_memory(error):
            raise
    # Only here has the error let go of the frames, and so of what filled the memory.
    raise InputError(OUT_OF_MEMORY)


def _dispatch(argv: list[str]) -> int:
    if not argv or argv[0].startswith("-"):
        _overview().parse_args(argv or ["--help"])
    if argv[0] not in _COMMANDS:
        raise InputError(f"unknown command '{argv[0]}'; {nearest(argv[0], _COMMANDS)}")
    if argv[0] == "ask":  # whose module imports NumPy
        use_one_blas_thread()
    command = importlib.import_module(f"goldtrace.cli.{_COMMANDS[argv[0]][0]}")
    parser = _Parser(prog=f"goldtrace {argv[0]}")
    command.add_arguments(parser)
    # Intermixed, so that repositories may stand before, between or after the options.
    return int(command.execute(parser.parse_intermixed_args(argv[1:])))


def _overview() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="goldtrace",
        description="Find out whether a retriever reaches the right code sooner on your repositories.",
        epilog="To begin: goldtrace run PATH_TO_A_REPOSITORY",
    )
    parser.add_argument("--version", action="version", version=f"goldtrace {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND")
    for name, (_, summary) in _COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser
