"""Attribution of a log's steps: the files and lines that each showed, the final answer, and the flags."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path

from goldtrace.agents.traces.calls import LoggedCall, call_of, command_of, tool_kind
from goldtrace.agents.traces.flags import flags_of
from goldtrace.agents.traces.output import QUOTED, OutputLine, apply_labels, assign_to_pipelines, output_lines
from goldtrace.agents.traces.paths import KnownPaths, RepositoryFiles, RepositoryPaths
from goldtrace.agents.traces.records import HOOK, LINES_TO_READ, Ref, Step, Trace, line_refs
from goldtrace.agents.traces.views import split_options, view_of
from goldtrace.errors import InputError
from goldtrace.index.mentions import mentions
from goldtrace.io.unified_diff import parse_patch

NOT_UNDERSTOOD = "log not understood"

_TOKEN = re.compile(r"[\w@+./-]+")
_BRANCH = re.compile(r"((?:[│| \xa0]{4})*)[├└|`][─-]{2} (.+)")

_WORD = re.compile(r"\w")
_DISTINCTIVE_CHARS = 20
"""How much of a line must match where nothing says that the output is a file's, or the line is cut."""
_MAX_TRIES = 50

_PRINTS_SOURCE = re.compile(r"\bopen\(|getsource|read_text|readFile|\bgit\b.* (show \S+:|blame|cat-file)")
_UNKNOWN_WORD = re.compile(r"[$*?`{]")
_MAX_OTHERS = 20
_SEARCH_TOOL = re.compile(
    r"search|find|query|retriev|grep|symbol|locat|lookup|context|map|explor|related|index"
)
_OWN_SERVER = "mcp__goldtrace__"
_FEW_CALLS = 3


def _named_files(
    lines: Sequence[str], call: LoggedCall, folders: Sequence[str], repo: RepositoryPaths
) -> Iterator[str]:
    """The files that an output names. A bare name is in the folder that was listed, or else the shell's."""
    listed = [
        posixpath.join(pipeline.cwd, operand)
        for pipeline in call.pipelines
        if pipeline.stages[0][0] in ("ls", "tree")
        for operand in _folders(pipeline.stages[0], pipeline.cwd, repo)
    ]
    here, branches = listed or folders, list[str]()
    for line in lines:
        if listed and line.endswith(":") and " " not in line:
            here = [posixpath.join(folders[0], line[:-1])]
        elif listed and (branch := _BRANCH.fullmatch(line)):
            branches[len(branch[1]) // 4 :] = [branch[2].rstrip("/*")]
            line = "./" + "/".join(branches)
        for name in dict.fromkeys((line.strip(), *(token.rstrip(".") for token in _TOKEN.findall(line)))):
            is_bare = "/" not in name or (listed and name.startswith("./") and branches)
            if "." not in name and is_bare and not listed and name != line:
                continue  # a word such as `test` in a sentence
            bases = here if is_bare else (*folders, repo.root)
            if path := next((path for base in bases if (path := repo.resolve(name, base, False))), None):
                yield path


def _folders(words: Sequence[str], cwd: str, repo: RepositoryPaths) -> list[str]:
    operands = [word for word in split_options(words)[1] if not word.isdecimal()]
    return [word for word in operands if not repo.resolve(word, cwd, trust=False)] or ["."]


def _unverified_refs(rows: Sequence[OutputLine]) -> Iterator[Ref]:
    """The lines that an output claims to show, where there is no repository to check them against."""
    lines: dict[str, set[int]] = defaultdict(set)
    is_uncut = not any(row.is_cut for row in rows)
    for (path, view), group in groupby(rows, lambda row: (_sole_file(row), row.view)):
        run = list(group)
        if path is None or view is None or not any(row.text.strip() or view is QUOTED for row in run):
            continue
        if view.is_whole and is_uncut and run[0].number == 1:
            # Agents' viewers number the nothing after a file's last line end.
            length = (run[-1].number or len(run)) - (view.numbered and not run[-1].text)
            yield from line_refs(
                path, (row.number for row in run if row.number and row.number <= length), length
            )
            continue
        lines[path].update(row.number for row in run if row.number)
        if unplaced := sum(row.number is None for row in run):
            yield Ref(path, "read" if view.in_a_row and unplaced >= LINES_TO_READ else "glimpsed")
    for path, numbers in lines.items():
        yield from line_refs(path, numbers)


def _sole_file(row: OutputLine) -> str | None:
    return row.paths[0] if row.view and len(row.view.operands) == len(row.paths) == 1 else None


def _verified_refs(rows: Sequence[OutputLine], others: Sequence[str], repo: RepositoryPaths) -> Iterator[Ref]:
    """The lines that an output showed, checked against the files' text.

    Rows that claim no file are looked for in `others`. A line that the agent has added is in no file, and
    one that its edits have moved keeps its first number.
    """
    texts = ["".join((row.text if row.view else row.text.removeprefix(">")).split()) for row in rows]
    lines: dict[str, set[int]] = defaultdict(set)

    @cache
    def numbers_of(path: str) -> dict[str, list[int]]:
        found = defaultdict(list)
        for number, line in enumerate(repo.lines(path), start=1):
            found[line].append(number)
        return found

    def fits(at: int, path: str, number: int) -> bool:
        own = repo.lines(path)
        if not (0 <= at < len(rows) and 0 < number <= len(own)) or rows[at].is_cut:
            return False
        is_start = len(texts[at]) >= _DISTINCTIVE_CHARS and own[number - 1].startswith(texts[at].rstrip(".…"))
        return path in (rows[at].paths or others) and (own[number - 1] == texts[at] or is_start)

    def reach(at: int, path: str, number: int, step: int) -> int:
        size = 0
        while fits(at + size * step, path, number + size * step):
            size += 1
        return size

    at = done = 0
    while at < len(rows):
        row, paths = rows[at], rows[at].paths or others
        stated = [path for path in row.paths if row.number and fits(at, path, row.number)]
        if row.view is QUOTED:
            stated = [path for path in row.paths if (row.number or 0) <= len(repo.lines(path))]
        if row.number and stated and (texts[at] or len(row.paths) == 1):
            lines[max(stated, key=lambda path: reach(at, path, row.number or 0, 1))].add(row.number)
            done = at + 1
        elif _WORD.search(texts[at]):
            starts = (
                (reach(at, path, number, 1), number not in lines[path], -number, path)
                for path in paths
                for number in numbers_of(path).get(texts[at], [])[:_MAX_TRIES]
            )
            size, _, negated, path = max(starts, default=(0, False, 0, ""))
            is_distinctive = sum(map(len, texts[at : at + size])) >= _DISTINCTIVE_CHARS
            if size and (
                row.view or (is_distinctive and (size > 1 or len(numbers_of(path)[texts[at]]) == 1))
            ):
                before = min(reach(at - 1, path, -negated - 1, -1), at - done)
                lines[path].update(range(-negated - before, -negated + size))
                at = done = at + size
                continue
        at += 1
    for path, numbers in lines.items():
        yield from line_refs(path, numbers, len(repo.lines(path)))


def attribute(
    trace: Trace,
    files: RepositoryFiles | KnownPaths,
    root: str | Path | None = None,
    hidden: Sequence[Path] = (),
    start: str | None = None,
) -> Trace:
    """Fill in a trace's refs, answer and flags, and return it.

    A call that names one of the `hidden` folders is flagged `fix`. `start` is where the shell began, if
    that is not the `root`.
    """
    repo = RepositoryPaths(files, trace, str(root) if root else None)
    cwd, edited, flags = trace.root or repo.root, list[str](), list(trace.flags)
    if root or not cwd.startswith("/"):
        cwd = repo.root
    start = cwd = start or cwd
    shown = set[str]()
    for step in trace.steps:
        before = posixpath.normpath(posixpath.join(start, step.cwd)) if step.cwd else cwd
        call = call_of(step, before)
        repo.scratch |= {repo.resolve(*made) or "" for made in call.creates} - shown
        _attribute_step(step, LoggedCall(before) if call.is_refused else call, before, repo)
        shown.update(ref.path for ref in step.refs if ref.shown != "named")
        flags += flags_of(step, call, repo, [str(folder) for folder in hidden])
        step.command = command_of(call) if tool_kind(step) == "shell" else ""
        written = {edit: repo.written(*edit, is_sure=not call.pipelines) for edit in call.edits}
        step.edited = list(dict.fromkeys(filter(None, written.values())))
        step.replaced = {
            path: text for edit, text in call.replaced.items() if (path := written[edit]) and text
        }
        edited += (path for edit in call.edits if (path := repo.resolve(*edit)))
        cwd = call.cwd
    _settle_retrievers(trace.steps)
    mark_rereads(trace.steps)
    trace.flags = list(dict.fromkeys(flags))
    trace.answer = list(dict.fromkeys(_answer(trace, edited, shown.union(edited), repo)))
    return trace


def not_understood(trace: Trace) -> str | None:
    """Why an attributed trace must not be scored, since a miss may be the reader's and not the agent's."""
    calls = [step for step in trace.steps if step.action != HOOK]
    unread = [kind for kind in trace.unread.elements() if not kind.endswith("the result of no call")]
    if len(unread) > len(calls):
        return f"{NOT_UNDERSTOOD}: most of its events are unknown, such as '{unread[0]}'"
    if len(calls) < _FEW_CALLS or any(ref.shown == "read" for step in calls for ref in step.refs):
        return None
    if not any(step.output for step in calls):
        return f"{NOT_UNDERSTOOD}: no call has any output"
    unknown = [
        step for step in calls if not (tool_kind(step) or step.refs or step.is_retriever or step.warnings)
    ]
    if 2 * sum(len(step.output) for step in unknown) > sum(len(step.output) for step in calls):
        return f"{NOT_UNDERSTOOD}: most of its output is from unknown tools, such as '{unknown[0].action}'"
    return None


def scorable(trace: Trace) -> Trace:
    """An attributed trace, as a run that was not made if it is `not_understood`."""
    if trace.end != "not_run" and (cause := not_understood(trace)):
        trace.end, trace.error = "not_run", cause
    return trace


def mark_rereads(steps: Sequence[Step]) -> None:
    """Mark each read whose every line was shown by earlier reads of its files, in the same context."""
    seen: dict[tuple[str, str], set[int]] = defaultdict(set)
    for step in steps:
        if not step.edited and (read := {ref.path for ref in step.refs if ref.shown == "read"}):
            lines, earlier = (
                set(map(hash, output_lines(step.output))),
                [seen[step.context, path] for path in read],
            )
            step.is_reread = not lines.difference(*earlier)
            for own in earlier:
                own |= lines


def _settle_retrievers(steps: Sequence[Step]) -> None:
    """Keep as retrievers the MCP tools that are named like a search, and whose server ever found a file."""
    finders = {step.action.rpartition("__")[0] for step in steps if step.refs}
    for step in steps:
        if step.action.startswith("mcp__") and not step.action.startswith(_OWN_SERVER):
            server, _, tool = step.action.rpartition("__")
            step.is_retriever &= server in finders and bool(_SEARCH_TOOL.search(tool.lower()))


def _attribute_step(step: Step, call: LoggedCall, cwd: str, repo: RepositoryPaths) -> None:
    lines = output_lines(step.output)
    folders = list(dict.fromkeys(pipeline.cwd for pipeline in call.pipelines)) or [cwd]
    if step.is_retriever:
        folders = [repo.root]
    rows = list(apply_labels(assign_to_pipelines(lines, call, repo), folders, repo))
    names = list(dict.fromkeys(_named_files(lines, call, folders, repo)))
    if repo.has_text:
        asked = (repo.resolve(word, folder) for word in _words(step) for folder in folders)
        others = [path for path in dict.fromkeys((*asked, *names)) if path][:_MAX_OTHERS]
        refs = list(
            _verified_refs(rows, [] if "error" in step.warnings and not call.pipelines else others, repo)
        )
    else:
        refs = list(dict.fromkeys(_unverified_refs(rows)))
        if printed := _printed_together(step, call, rows, repo):
            refs += [Ref(path, "read") for path in printed]
            rows = []
    shown = {ref.path for ref in refs}
    step.refs = refs + [Ref(path) for path in names if path not in shown]
    if repo.has_text and refs:
        step.is_attributed = True
    else:
        is_script = not refs and len(lines) > 1 and not call.edits and _PRINTS_SOURCE.search(step.input)
        step.is_attributed = not (is_script and call.pipelines) and not any(map(_is_unattributed, rows))


def _printed_together(
    step: Step, call: LoggedCall, rows: Sequence[OutputLine], repo: RepositoryPaths
) -> list[str]:
    """The files that one call printed one after another, where nothing shows at which line each begins."""
    unplaced = [row for row in rows if _is_unattributed(row)]
    views = [(view_of(one.stages), one.cwd) for one in call.pipelines if not (one.writes or one.is_captured)]
    words = [
        (word, cwd)
        for view, cwd in views
        if view and view.in_a_row and not view.is_search
        for word in view.operands
    ]
    found = [
        word for word in words if not re.search(rf"{re.escape(word[0])}'?: (?:No such|Is a dir)", step.output)
    ]
    if any(_UNKNOWN_WORD.search(word) for word, _ in found) or len(unplaced) < LINES_TO_READ * len(found):
        return []
    if any(row.is_cut for row in rows):  # whole files may be missing from the middle
        found = found[:1] + found[-1:]
    return list(dict.fromkeys(path for word in found if (path := repo.resolve(*word))))


def _words(step: Step) -> list[str]:
    return mentions(step.input) + re.findall(r"(?<![\w.])/[\w@+./-]+", step.input)


def _is_unattributed(row: OutputLine) -> bool:
    """Whether a row is a line of some unknown file, which may be the repository's."""
    if row.view is None or not row.text.strip() or _sole_file(row):
        return False
    operands = row.view.operands
    return bool(row.paths) or not operands or any(map(_UNKNOWN_WORD.search, operands))


def _answer(trace: Trace, edited: Sequence[str], seen: set[str], repo: RepositoryPaths) -> list[str]:
    text = re.sub(r"\b\w+://\S+", " ", trace.final_text)
    words = dict.fromkeys(word.strip("`*'\"-,:") for word in text.split())
    # A name without a dot or a slash counts only on a line of its own, as in a list of files.
    alone = {line.strip("`*-0123456789. ") for line in text.split("\n")} & repo.known
    spoken = (one for word in words for one in mentions(word) or [word] * (word in alone))
    if meant := [path for mention in spoken if (path := repo.resolve_mention(mention, seen))]:
        return meant
    try:
        patched = [file.path for file in parse_patch(trace.patch.replace("\r", "")) if not file.is_new]
    except InputError:
        patched = re.findall(r"^--- a/(.+?)\s*$", trace.patch, re.MULTILINE)
    return [path for path in patched if path in repo.known or not repo.has_text] or list(edited)
