"""Put a command line to the real parser of its program, and stop the program there."""

import argparse
import io
import re
import runpy
import sys
from contextlib import redirect_stderr, redirect_stdout

import pytest

from goldtrace.cli.main import main
from support.running import ROOT

_EMBED_EXTRA = ("onnx", "onnxruntime", "sentence_transformers", "tokenizers", "torch", "transformers")
_METHODS = ("parse_args", "parse_known_args", "parse_intermixed_args")


class RefusedError(AssertionError):
    """The manual shows a command that would not work."""


class _Parsed(BaseException):
    """Not an Exception, so that no handler of the program's own catches it."""


def goldtrace_arguments(words):
    return _stopped_at_parser(lambda: main(words))


def script_arguments(script, words):
    if "argparse" not in script.read_text("utf-8"):  # it would never be stopped
        if words:
            raise RefusedError(f"{script.name} parses no arguments")
        return None
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", [str(script), *words])
        patch.syspath_prepend(script.parent)
        try:
            # A script that asks for the arguments it does not know hands them on.
            return _stopped_at_parser(lambda: runpy.run_path(str(script), run_name="__main__"), hands_on=True)
        except ModuleNotFoundError as error:
            if error.name not in _EMBED_EXTRA:
                raise
            pytest.skip(f"{script.name} needs `make embed`")


def snakemake_arguments(words):
    from snakemake.cli import get_argument_parser

    arguments = _stopped_at_parser(lambda: get_argument_parser().parse_args(words))
    sources = "".join(path.read_text("utf-8") for path in (ROOT / "Snakefile", *ROOT.glob("rules/*.smk")))
    for target in arguments.targets if arguments else ():
        if "." not in target and not re.search(rf"^\s*rule {re.escape(target)}:", sources, re.MULTILINE):
            raise RefusedError(f"there is no rule {target}")
    return arguments


def _stopped_at_parser(program, hands_on=False):
    """The parsed arguments, or None if they ask for help or the version. A flag must be spelt in full."""
    depth = 0

    def stopping(method):
        def parse(parser, *arguments, **options):
            nonlocal depth
            parser.allow_abbrev = False
            depth += 1
            parsed = method(parser, *arguments, **options)
            depth -= 1
            if depth:
                return parsed
            known, unknown = parsed if isinstance(parsed, tuple) else (parsed, [])
            if unknown and not hands_on:
                parser.error(f"unrecognized arguments: {' '.join(unknown)}")
            raise _Parsed(known)

        return parse

    said = io.StringIO()
    with pytest.MonkeyPatch.context() as patch, redirect_stderr(said), redirect_stdout(io.StringIO()):
        for name in _METHODS:
            patch.setattr(argparse.ArgumentParser, name, stopping(getattr(argparse.ArgumentParser, name)))
        try:
            program()
        except _Parsed as parsed:
            return parsed.args[0]
        except SystemExit as end:
            if not end.code:
                return None
    raise RefusedError(said.getvalue().strip().rpartition("\n")[2] or "it ended before it parsed anything")
