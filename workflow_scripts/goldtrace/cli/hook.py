"""`goldtrace hook`: answer one of Claude Code's hook events."""

import argparse
import json
import os
import sys
import threading
from pathlib import Path

from goldtrace.agents.claude.hooks import Event, hand_results, query_of, steer
from goldtrace.agents.claude.plugin import PLUGIN_SEARCH_TOOL
from goldtrace.cli.search import add_folder_arguments
from goldtrace.io.cache import default_cache
from goldtrace.io.startup import use_one_blas_thread
from goldtrace.serve.searcher import Searcher

SECONDS = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "A PreToolUse hook for Claude Code: read the event from standard input and, if it is a search, "
        "add five results. If anything goes wrong, it adds nothing and the call goes ahead."
    )
    add_folder_arguments(parser)
    parser.add_argument("--steer", action="store_true", help="be the plugin's hook: its note and its denials")
    parser.add_argument(
        "--timeout", type=float, default=SECONDS, metavar="SECONDS", help=f"give up (default: {SECONDS})"
    )
    # Claude Code takes exit status 2 as a refusal of the call, so even a wrong option must not give it.
    parser.error = _give_up  # type: ignore[method-assign, assignment]


def execute(arguments: argparse.Namespace) -> int:
    timer = threading.Timer(arguments.timeout, _give_up, ["out of time; index first with `goldtrace search`"])
    timer.daemon = True
    timer.start()
    try:
        reply = _reply(json.loads(sys.stdin.buffer.read()), arguments)
    except Exception as error:
        print(f"goldtrace hook: {error}", file=sys.stderr)
        return 0
    finally:
        timer.cancel()
    sys.stdout.write(reply)
    return 0


def _reply(event: Event, arguments: argparse.Namespace) -> str:
    if arguments.steer:
        cache = default_cache()
        return steer(event, PLUGIN_SEARCH_TOOL, Path(cache).expanduser() / "denials")
    if not query_of(event):
        return ""
    root = arguments.repo or os.getenv("CLAUDE_PROJECT_DIR") or event.get("cwd")
    use_one_blas_thread()
    return hand_results(event, Searcher(root, ignore=not arguments.no_ignore, watch=False))


def _give_up(cause: str) -> None:
    print(f"goldtrace hook: {cause}", file=sys.stderr, flush=True)
    os._exit(0)
