"""`goldtrace ask`: one question on a folder of documents."""

import argparse
import json
import os
import sys
from contextlib import redirect_stdout
from pathlib import Path

from goldtrace.answering.documents.catalog import corpus_folder
from goldtrace.answering.documents.folders import without_links
from goldtrace.answering.documents.library import Library
from goldtrace.answering.documents.suites import DEFAULT_BUDGET, require_short
from goldtrace.answering.protocol import Attempt
from goldtrace.answering.runner import attempt
from goldtrace.answering.settings import DEFAULT_ANSWERERS
from goldtrace.arms.catalog import Hooks, load_arm
from goldtrace.arms.search import withheld_line
from goldtrace.embedding.extra import require_embed_extra
from goldtrace.errors import ERROR, InputError, nearest
from goldtrace.io.text import decode, printable
from goldtrace.serve.corpus_index import indexed_corpus

DEFAULT_AGENT = "verify_then_answer"

_WARNINGS = 5
_NEAREST = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Answer a question in the words of a folder of documents, with citations."
    parser.add_argument("question", nargs="+", metavar="QUESTION")
    parser.add_argument(
        "--corpus", required=True, metavar="NAME_OR_DIR", help="a folder, or a corpus from `goldtrace list`"
    )
    parser.add_argument(
        "--agent",
        default=DEFAULT_AGENT,
        metavar="NAME",
        help=f"{', '.join(DEFAULT_ANSWERERS)}, or your own FILE.py:NAME (default: {DEFAULT_AGENT})",
    )
    parser.add_argument(
        "--budget",
        type=int,
        default=DEFAULT_BUDGET,
        metavar="N",
        help=f"for tools (default: {DEFAULT_BUDGET})",
    )
    parser.add_argument(
        "--models", action="store_true", help="search with two small pretrained models too (`embed` extra)"
    )
    parser.add_argument("--json", action="store_true", help="print JSON, with the agent's steps")


def execute(arguments: argparse.Namespace) -> int:
    question = decode(os.fsencode(" ".join(arguments.question))).strip()
    if not question:
        raise InputError("the question is empty; give one")
    require_short(question)
    own = {"answerer": arguments.agent} if ":" in arguments.agent or arguments.agent.endswith(".py") else {}
    if not own and arguments.agent not in DEFAULT_ANSWERERS:
        raise InputError(f"unknown agent '{arguments.agent}'; {nearest(arguments.agent, DEFAULT_ANSWERERS)}")
    if own and arguments.models:
        raise InputError("--models is for the built-in agents; leave out --agent, or name one of them")
    if arguments.models:
        require_embed_extra("--models")
    if arguments.budget < 1:
        raise InputError(f"--budget is {arguments.budget}; give 1 or more")
    corpus, library, _ = indexed_corpus(corpus_folder(arguments.corpus, Path.cwd()))
    problems = without_links(corpus.problems)
    for problem in problems[:_WARNINGS]:
        print(f"warning: {problem}", file=sys.stderr)
    if rest := problems[_WARNINGS:]:
        print(f"warning: and {len(rest):,} more", file=sys.stderr)
    module = load_arm("own_answerer" if own else arguments.agent)
    agent = module.build(own or {"models": arguments.models})
    with redirect_stdout(sys.stderr):  # embedding shows its progress
        Hooks(agent).prepare(library)
    result = attempt(agent, library, question, arguments.budget)
    if result.trace.end == "failed":
        print(printable(f"{ERROR}{arguments.agent} failed: {result.trace.error}"), file=sys.stderr)
        return 1
    text = _as_json(result, library, corpus.withheld) if arguments.json else _as_text(result, library)
    if corpus.withheld and not arguments.json:
        text += f"\n{withheld_line(corpus.withheld)}"
    print("\n".join(map(printable, text.expandtabs().split("\n"))))
    return 0


def _as_text(result: Attempt, library: Library) -> str:
    answer = result.answer
    if answer.abstained:
        near = f"\nNearest: {', '.join(answer.evidence[:_NEAREST])}" if answer.evidence else ""
        return f"The agent abstains: {result.trace.steps[-1].reason or 'it gave no reason'}.{near}"
    lines = [answer.text, ""]
    for passage in (library.by_id[name] for name in answer.citations):
        document = library.documents[passage.path]
        status = "" if document.is_current else f" ({document.status})"
        lines.append(f"  {passage.id}  {passage.heading or document.title}{status}")
    others = [name for name in answer.evidence if name not in answer.citations][:_NEAREST]
    return "\n".join([*lines, f"  See also: {', '.join(others)}"] if others else lines)


def _as_json(result: Attempt, library: Library, withheld: int) -> str:
    cited = (library.by_id[name] for name in result.answer.citations)
    fields = ("path", "start_line", "end_line", "heading", "text")
    return json.dumps(
        {
            "answer": result.answer.text,
            "abstained": result.answer.abstained,
            "withheld": withheld,
            "citations": [
                {key: getattr(one, key) for key in fields} | {"status": library.documents[one.path].status}
                for one in cited
            ],
            "steps": [
                {"tool": step.action, "arguments": json.loads(step.input), "reason": step.reason}
                | {"cost": step.cost, "shown": [f"{ref.path}:{ref.start_line}" for ref in step.refs]}
                for step in result.trace.steps
            ],
        }
    )
