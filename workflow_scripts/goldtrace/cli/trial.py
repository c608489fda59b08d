"""`goldtrace try`: put one request to an arm, and show its raw reply beside what was read from it."""

import argparse
import json
import os
import re
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import pyarrow as pa

from goldtrace.answering.builtin import assistant
from goldtrace.answering.documents.catalog import corpus_folder
from goldtrace.arms.catalog import load_arm
from goldtrace.arms.external.answers import as_json
from goldtrace.arms.external.hosting import HostedArm
from goldtrace.arms.external.workspace import Transcript
from goldtrace.arms.protocol import Hit
from goldtrace.arms.runner import RunningArm, is_failure, ranking_rows, request_of
from goldtrace.arms.settings import RunSettings
from goldtrace.arms.snapshot import Snapshot
from goldtrace.cli.progress import Progress
from goldtrace.embedding.settings import ModelSettings
from goldtrace.errors import InputError
from goldtrace.index.secrets import is_secret
from goldtrace.io import schemas
from goldtrace.io.git.process import GitError, user_git
from goldtrace.io.parquet import Row, from_rows
from goldtrace.io.text import printable
from goldtrace.report.terminal import wrapped
from goldtrace.report.wording import counted
from goldtrace.serve.corpus_index import indexed_corpus
from goldtrace.workflow.jobs.index import IndexSpec
from goldtrace.workflow.jobs.run_arm import ArmSpec
from goldtrace.workflow.plan.arms import ASSISTANT, PlannedArm, checked_arm, line_up
from goldtrace.workflow.plan.assistants import assistant_spec
from goldtrace.workflow.plan.config import Config
from goldtrace.workflow.plan.external import with_external
from goldtrace.workflow.plan.loading import make_config, read_config
from goldtrace.workflow.plan.sources import SAMPLE, cache_folder, one_source
from goldtrace.workflow.plan.training import with_model_files
from goldtrace.workflow.snakemake_internals import LogParser
from goldtrace.workflow.trial import Attempt, Bench, attempt, bench

_FILES_SHOWN, _IGNORED_SHOWN, _SPANS_SHOWN, _LINES_SHOWN, _TOOLS_SHOWN = 10, 5, 3, 16, 40
_ITEMS_SHOWN, _LINE_CHARS, _TEXT_CHARS, _JSON_WIDTH = 3, 300, 100, 100
_SECRET_WORD = re.compile(r"[\w+/-]{6,}")
_FILE_NAME = re.compile(r"""[^\s/\\:"']+""")
# The frames of a traceback that are goldtrace's, Python's or Node's.
_OWN_FRAME = re.compile(
    r'  File "(<frozen |<string>|.*/goldtrace/arms/external/).*\n(    .*\n)*|    at .*node:.*\n'
)
_MASK = "***"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Put one request to an arm, and show its raw reply beside what was read from it."
    add = parser.add_argument
    add("arm", metavar="ARM", help="a built-in ranker, or an arm of the config")
    add("query", nargs="?", metavar="QUERY", help="default: a line that only one file has")
    add("--repo", metavar="PATH", help="a repository, optionally @rev (default: that of the current folder)")
    add("--corpus", metavar="DIR", help="for an assistant, the documents (default: the config's)")
    add("--config", metavar="FILE", help="the YAML config that defines the arm")
    add(
        "--timeout", type=float, default=60, metavar="S", help="seconds to start, and to answer (default: 60)"
    )


def execute(arguments: argparse.Namespace) -> int:
    if not 0 < arguments.timeout < 10**8:
        raise InputError(f"--timeout is {arguments.timeout:g}; give a number of seconds")
    origin, name = arguments.config or "the options", arguments.arm
    config = make_config(read_config(Path(origin).expanduser()) if arguments.config else {}, origin)
    if name in config.arms and (own := checked_arm(name, config.arms, origin)).ranker == ASSISTANT:
        return _try_assistant(name, own, config, arguments)
    arms = _specs(name, config, origin, bool(arguments.config))
    source = one_source(arguments.repo or _current_repository(), config)
    paths = source.entry.paths or config.paths
    spec, commit = IndexSpec(source.repo, paths, config.index.max_file_bytes), str(source.head)
    with Progress(LogParser({})) as progress:
        progress.begin(f"index {source.name}")
        with bench(spec, cache_folder(config), commit, arms.values(), os.cpu_count() or 1) as where:
            known = None if arguments.query else next(iter(where.known_answers()), None)
            if not (query := known.query if known else arguments.query):
                raise InputError(f"{source.name} has no committed line to make a query of; give a QUERY")
            progress.tell(f"{name} on {source.name} at {commit[:10]}, {counted(len(where.snapshot), 'file')}")
            progress.tell(f"Query: {query}")
            progress.begin(f"ask {name}")
            request = where.request(query)
            stored = _rankings_for(name, arms, where, request, arguments.timeout)
            with where.opened(arms[name], arguments.timeout, stored) as running:
                tried = attempt(running, request)
                sections = list(_sections(tried, running, arms[name], where.snapshot, request))
                ending = list(_ending(tried, running, arms[name], known.path if known else None))
                hide = _hider(running, where.snapshot, repr([*sections, tried.error]))
    for title, content in sections:
        print(f"\n{title}", *(f"  {line}" for line in _lines(content, hide)), sep="\n")
    print("", *(wrapped(hide(line)) for line in ending if line), sep="\n")
    return int(bool(tried.error))


def _try_assistant(name: str, planned: PlannedArm, config: Config, arguments: argparse.Namespace) -> int:
    if not (arguments.query and (corpus := arguments.corpus or config.questions.corpus)):
        raise InputError(f"'{name}' answers questions; give one as QUERY, and its documents as --corpus")
    folder, out = corpus_folder(corpus, Path.cwd()), Path(config.out).expanduser().resolve()
    spec = assistant_spec(name, planned, config, out, {folder.name: folder})
    arm = assistant.Arm(assistant.Settings(**spec.settings))
    with arm.on(indexed_corpus(folder).library, folder, spec.site(folder.name)._replace(loaded=None)):
        answer, trace, *_ = arm.attempt("", arguments.query, arguments.timeout)
    seen, hide = (arm.workspace.transcript, arm.workspace.redacted) if arm.workspace else (Transcript(), str)
    stdout, stderr = seen.program.last_words() if seen.program else ("", "")
    sections = {
        "Ran": seen.program and shlex.join(seen.program.command),
        "Sent": seen.sent,
        "Raw reply": seen.reply or stdout,
        "The end of its standard error": _Tail(stderr.strip()),
        "The server's tools (optional arguments in brackets)": trace.error
        and _Whole(_signatures(seen.tools)),
        "Read as": _Whole("an abstention" if answer.abstained else answer.text),
        "Citations": _Whole("\n".join(answer.citations)),
        "Ignored": _Whole("\n".join(warning for step in trace.steps for warning in step.warnings)),
        "Failed": trace.error,
    }
    for title, content in sections.items():
        if content:
            print(title, *(f"  {line}" for line in _lines(content, hide)), "", sep="\n")
    return int(bool(trace.error))


def _current_repository() -> str:
    """The root of the repository that holds the current folder. Outside any, the bundled sample."""
    try:
        return user_git(Path.cwd(), "rev-parse", "--show-toplevel")
    except GitError:
        print("This folder is in no git repository, so the bundled sample stands in; see --repo.")
        return SAMPLE


def _specs(name: str, config: Config, origin: str, has_config: bool) -> dict[str, ArmSpec]:
    """The arm, and all that it fuses."""
    try:
        arm = checked_arm(name, config.arms, origin)
    except InputError as error:
        raise error if has_config else InputError(f"{error} (an arm of your own needs --config)") from None
    others = [other for other in config.arms if checked_arm(other, config.arms, origin).track == "ranker"]
    planned = (
        line_up(config.arms, [name, *others * arm.needs_others], None, origin).arms
        if arm.track == "ranker"
        else {name: arm}
    )
    specs, pending = {}, [name]
    for one in pending:
        ranker, settings = planned[one]
        module, run_it = load_arm(ranker), "run it with `goldtrace run`"
        why = None
        if module.is_paid:
            why = "is a paid agent; try the ranker that it searches with, or `goldtrace run --pilot 1`"
        elif planned[one].track != "ranker":
            why = f"is an agent, and try asks rankers; {run_it}, or on documents use `goldtrace ask`"
        elif ranker == "run_file":
            why = "is a stored run file, which answers no new query; use `goldtrace score`"
        elif issubclass(module.Settings, ModelSettings):
            why = f"loads a model, which the pipeline has to prepare; {run_it}"
        if why:
            raise InputError(
                f"arm '{name}' cannot be tried: {'it' if one == name else f'{one}, which it uses,'} {why}"
            )
        spec = ArmSpec(one, ranker, settings, config.run, reads_history=module.reads_history)
        out = Path(config.out).expanduser().resolve()
        specs[one] = with_model_files(with_external(spec, out, cache_folder(config)))
        pending += [other for other in planned[one].fuses if other not in pending]
    return specs


def _rankings_for(
    name: str, arms: Mapping[str, ArmSpec], where: Bench, request: Row, timeout_s: float
) -> dict[str, pa.Table]:
    """The rankings of the arms that `name` fuses."""
    stored = {}
    for other in arms[name].settings.get("of", ()):
        own = _rankings_for(other, arms, where, request, timeout_s)
        with where.opened(arms[other], timeout_s, own) as running:
            hits, outcome = running.ask(request)
        if is_failure(outcome):
            raise InputError(
                f"arm '{name}' uses '{other}', which failed ({outcome['error']}); try that first"
            )
        stored[other] = from_rows(ranking_rows(request["task_id"], other, hits), schemas.RANKINGS)
    return stored


def _sections(
    tried: Attempt, running: RunningArm, arm: ArmSpec, snapshot: Snapshot, request: Row
) -> Iterator[tuple[str, Any]]:
    """Each part's title, and its content as text or JSON."""
    seen = tried.transcript
    if seen.program and arm.ranker != "python":  # whose command is goldtrace's own
        yield "Started" if arm.ranker != "command" else "Ran", shlex.join(seen.program.command)
    if not arm.program:
        yield "Sent", vars(request_of(request, snapshot, arm.run))
    elif seen.sent is not None:
        yield "Sent", seen.sent
    if (reply := tried.stdout or None if seen.reply is None else seen.reply) is not None:
        yield "Raw reply", reply or "(empty)"
    if tried.stderr.strip():
        yield "The end of its standard error", _Tail(_OWN_FRAME.sub("", tried.stderr))
    if seen.tools and (tried.error and (tried.argument_faults() or seen.reply is None)):
        yield "The server's tools (optional arguments in brackets)", _Whole(_signatures(seen.tools))
    if tried.hits:
        yield f"Read as {counted(len(tried.hits), 'file')}", _Whole(_ranking(tried.hits))
    kept = {hit.path for hit in tried.hits}
    if ignored := [hit.path for hit in running.last_hits if hit.path not in kept]:
        yield "Ignored", _Whole(_ignored(ignored, snapshot, arm.run))


class _Tail(str):
    """Text whose last lines are shown, and not its first. Repeats are left out."""


class _Whole(str):
    """Text that is short already."""


def _signatures(tools: Mapping[str, Any]) -> str:
    def signature(name: str) -> str:
        needed = tools[name].get("required") or ()
        arguments = (one if one in needed else f"[{one}]" for one in tools[name].get("properties") or ())
        return printable(f"{name}({', '.join(arguments)})")

    return "\n".join(_first(list(map(signature, tools)), _TOOLS_SHOWN))


def _ranking(hits: Sequence[Hit]) -> str:
    rows = [("Rank", "Score", "Path and lines")]
    for rank, hit in enumerate(hits, start=1):
        spans = [str(start) if start == end else f"{start}-{end}" for start, end in hit.spans]
        lines = ", ".join(spans[:_SPANS_SHOWN] + ["..."] * (len(spans) > _SPANS_SHOWN))
        rows.append((str(rank), "" if hit.score is None else f"{hit.score:.4g}", f"{hit.path}  {lines}"))
    lines_shown = [printable(f"{rank:>4}  {score:>9}  {place}") for rank, score, place in rows]
    return "\n".join(_first(lines_shown, _FILES_SHOWN + 1))


def _ignored(paths: Sequence[str], snapshot: Snapshot, settings: RunSettings) -> str:
    unknown = [path for path in paths if snapshot.place(path) is None]
    lines = []
    for path in unknown[:_IGNORED_SHOWN]:
        parts = path.split("/")
        ends = ("/".join(parts[at:]) for at in range(1, len(parts)))
        near = next((f"; {end} is" for end in ends if snapshot.place(end) is not None), "")
        lines.append(printable(f"{path}: not a text file of the snapshot{near}"))
    lines += [f"... and {len(unknown) - len(lines):,} more"] * (len(unknown) > len(lines))
    if cut := len(paths) - len(unknown):
        limit = f"past run.depth ({settings.depth})" + " or outside run.candidates" * (
            settings.candidates != "all"
        )
        lines.append(f"{counted(cut, 'file')} {limit}")
    return "\n".join(lines)


def _ending(tried: Attempt, running: RunningArm, arm: ArmSpec, known: str | None) -> Iterator[str]:
    for (event, reason), count in running.harness.notes.items():
        yield f"Note: {event} ({reason}): {count:,}.".replace("_", " ") if count else ""
    answered = "" if (ms := tried.outcome.get("ms")) is None else f", {ms:,.0f} ms to answer"
    yield f"Time: {running.prepare_ms / 1000:,.1f} s to start and index{answered}."
    if arm.program and arm.program.is_gated:
        yield "A run also waits until sampled files are found (the freshness gate). This request did not."
    paths = [hit.path for hit in tried.hits]
    if tried.error:
        yield f"Failed: {tried.error}"
    elif not paths:
        yield "It abstained."
    elif known:
        found = f"came back at rank {paths.index(known) + 1}" if known in paths else "did not come back"
        yield f"The query is a line of {known}, which {found}."
    yield tried.remedy()  # even with no error, since a server may ignore an argument that it does not know


def _hider(running: RunningArm, snapshot: Snapshot, shown: str) -> Callable[[str], str]:
    """What takes the values of `${NAME}`, and the content of secret files, out of a part of `shown`."""
    named = {*_FILE_NAME.findall(shown), *(hit.path.rpartition("/")[2] for hit in running.last_hits)}
    suspects = (path for path in snapshot.paths if path.rpartition("/")[2] in named or is_secret(path, ""))
    texts = [text for path in suspects if is_secret(path, text := snapshot.text(path))]
    names = "\n".join(snapshot.paths)
    lines = (line.strip() for text in texts for line in text.splitlines())
    # Whole lines hide short values, and words hide what is left of a line that was cut or escaped.
    pieces = {one for line in lines for one in (line, json.dumps(line)[1:-1], *_SECRET_WORD.findall(line))}
    hidden = sorted((piece for piece in pieces if len(piece) > 3 and piece not in names), key=len)

    def hide(text: str) -> str:
        if isinstance(running.ranker, HostedArm):
            text = running.ranker.workspace.redacted(text)
        for piece in reversed(hidden):
            text = text.replace(piece, _MASK)
        return text

    return hide


def _lines(content: Any, hide: Callable[[str], str]) -> list[str]:
    """`content` as a few lines that are safe to print. Secrets go first, since a cut one would be missed."""
    parsed = as_json(content) if type(content) is str else content
    text = hide(parsed) if isinstance(parsed, str) else "\n".join(_json_lines(_abridged(parsed, hide)))
    lines = text.rstrip().split("\n")
    if isinstance(content, _Tail):
        lines = [line for line, _ in groupby(lines)][-_LINES_SHOWN:]
    elif not isinstance(content, _Whole):
        lines = _first(lines, _LINES_SHOWN)
    return [printable(_cut(line, _LINE_CHARS)).rstrip() for line in lines]


def _abridged(value: Any, hide: Callable[[str], str]) -> Any:
    """JSON with short strings and lists, so that its shape can be seen."""
    if isinstance(value, Mapping):
        return {hide(str(key)): _abridged(item, hide) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return _first([_abridged(item, hide) for item in value[:_ITEMS_SHOWN]], _ITEMS_SHOWN, len(value))
    if isinstance(value, str) and not isinstance(inner := as_json(value), str):
        return {"(JSON in a string)": _abridged(inner, hide)}
    return _cut(hide(value), _TEXT_CHARS) if isinstance(value, str) else value


def _json_lines(value: Any) -> list[str]:
    """JSON, with as many short items on each line as fit."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    if len(text) <= _JSON_WIDTH or not isinstance(value, list | dict):
        return [text]
    keys = [f"{json.dumps(key)}: " for key in value] if isinstance(value, dict) else [""] * len(value)
    lines: list[str] = []
    for key, item in zip(keys, value.values() if isinstance(value, dict) else value, strict=True):
        first, *rest = _json_lines(item)
        if lines and not rest and len(lines[-1] + key + first) < _JSON_WIDTH:
            lines[-1] += f" {key}{first}"
        else:
            lines += [f"  {line}" for line in (key + first, *rest)]
        lines[-1] += ","
    return [text[0], *lines[:-1], lines[-1].removesuffix(","), text[-1]]


def _first(items: list[Any], count: int, total: int = 0) -> list[Any]:
    more = max(total, len(items)) - count
    return items[:count] + [f"... and {more:,} more"] * (more > 0)


def _cut(text: str, chars: int) -> str:
    return text if len(text) <= chars else f"{text[:chars]}..."
