"""`goldtrace search`: the learned ranker, on a working tree or a plain folder."""

import argparse
import json
import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import get_args

from goldtrace.arms.search import BUDGET, LIMIT, SearchWant
from goldtrace.errors import InputError
from goldtrace.io.startup import use_one_blas_thread
from goldtrace.io.text import decode
from goldtrace.serve.searcher import Searcher
from goldtrace.tasks.queries import MAX_QUERY_CHARS

_WORTH_SAYING = 500  # files: fewer are indexed before anyone wonders


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Find the files and lines that a name, a question, an issue or a change calls for."
    parser.add_argument("query", nargs="*", metavar="QUERY", help="what to look for; - reads standard input")
    add_folder_arguments(parser)
    parser.add_argument(
        "--given",
        action="append",
        default=[],
        metavar="FILE",
        help="a file that you already have, with its uncommitted changes; may be repeated",
    )
    parser.add_argument(
        "--want", choices=get_args(SearchWant), help="which files (default: any, or related with --given)"
    )
    parser.add_argument("--limit", type=int, default=LIMIT, metavar="N", help=f"files (default: {LIMIT})")
    parser.add_argument(
        "--budget", type=int, default=BUDGET, metavar="TOKENS", help=f"for snippets (default: {BUDGET})"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_folder_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--repo", metavar="PATH", help="a working tree or any folder (default: this one)")
    parser.add_argument(
        "--no-ignore", action="store_true", help="also search ignored files, but no secret ones"
    )


def searcher_for(arguments: argparse.Namespace, watch: bool) -> Searcher:
    def announce(count: int) -> None:
        if count >= _WORTH_SAYING:
            print(f"Indexing {count:,} files; later searches read only what has changed.", file=sys.stderr)

    return Searcher(arguments.repo, ignore=not arguments.no_ignore, watch=watch, announce=announce)


def execute(arguments: argparse.Namespace) -> int:
    searcher = searcher_for(arguments, watch=False)
    given = [_given(name, searcher.root) for name in arguments.given]
    want: SearchWant = arguments.want or ("related" if given else "any")
    if len(query := _query(arguments)) > MAX_QUERY_CHARS:
        print(
            f"warning: the query is over {MAX_QUERY_CHARS:,} characters; its middle is left out",
            file=sys.stderr,
        )
    use_one_blas_thread()
    found = searcher.search(query, None, "", given, want, arguments.limit, arguments.budget)
    if arguments.json:
        print(json.dumps(asdict(found)))
    elif Path.cwd().is_relative_to(searcher.root):
        print(found.render(lambda path: os.path.relpath(searcher.root / path)))
    else:
        print(found.render())
    return 0


def _query(arguments: argparse.Namespace) -> str:
    typed = decode(os.fsencode(" ".join(word for word in arguments.query if word != "-")))
    # With anything else to go on, a pipe that the caller left open must not hold the search up.
    is_piped = not (arguments.query or arguments.given) and sys.stdin and not sys.stdin.isatty()
    if sys.stdin and (is_piped or "-" in arguments.query):
        return f"{typed}\n{decode(sys.stdin.buffer.read())}"
    return typed


def _given(name: str, root: Path) -> str:
    places = [place for place in (Path(name).absolute(), root / name) if place.is_file()]
    if not places:
        raise InputError(f"--given {name}: no such file; give its path from here or from {root}")
    return str(next((place for place in places if place.resolve().is_relative_to(root)), places[0]))
