"""Attribution of a log's steps: the files and lines that each showed, the final answer, and the flags."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path

from goldtrace.agents.traces.calls import LoggedCall, call_of
from goldtrace.agents.traces.flags import flags_of
from goldtrace.agents.traces.output import QUOTED, OutputLine, apply_labels, assign_to_pipelines, output_lines
from goldtrace.agents.traces.paths import KnownPaths, RepositoryFiles, RepositoryPaths
from goldtrace.agents.traces.records import LINES_TO_READ, Ref, Step, Trace, line_refs
from goldtrace.agents.traces.views import split_options
from goldtrace.errors import InputError
from goldtrace.index.mentions import mentions
from goldtrace.io.unified_diff import parse_patch

_TOKEN = re.compile(r"[\w@+./-]+")
_BRANCH = re.compile(r"((?:[│| \xa0]{4})*)[├└|`][─-]{2} (.+)")

_WORD = re.compile(r"\w")
_DISTINCTIVE_CHARS = 20
"""How much of a line must match where nothing says that the output is a file's, or the line is cut."""
_MAX_TRIES = 50

_PRINTS_SOURCE = re.compile(r"\bopen\(|getsource|read_text|readFile|\bgit\b.* (show \S+:|blame|cat-file)")
_UNKNOWN_WORD = re.compile(r"[$*?`{]")
_MAX_OTHERS = 20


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
) -> Trace:
    """Fill in a trace's refs, answer and flags, and return it.

    A call that names one of the `hidden` folders is flagged `fix`.
    """
    repo = RepositoryPaths(files, trace, str(root) if root else None)
    cwd, edited, flags = trace.root or repo.root, list[str](), list(trace.flags)
    if root or not cwd.startswith("/"):
        cwd = repo.root
    start, shown = cwd, set[str]()
    for step in trace.steps:
        before = posixpath.normpath(posixpath.join(start, step.cwd)) if step.cwd else cwd
        call = call_of(step, before)
        repo.scratch |= {repo.resolve(*made) or "" for made in call.creates} - shown
        _attribute_step(step, LoggedCall(before) if call.is_refused else call, before, repo)
        shown.update(ref.path for ref in step.refs if ref.shown != "named")
        flags += flags_of(step, call, repo, [str(folder) for folder in hidden])
        edited += (path for name, folder in call.edits if (path := repo.resolve(name, folder)))
        cwd = call.cwd
    trace.flags = list(dict.fromkeys(flags))
    trace.answer = list(dict.fromkeys(_answer(trace, edited, shown.union(edited), repo)))
    return trace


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
    shown = {ref.path for ref in refs}
    step.refs = refs + [Ref(path) for path in names if path not in shown]
    if repo.has_text and refs:
        step.is_attributed = True
    else:
        is_script = not refs and len(lines) > 1 and not call.edits and _PRINTS_SOURCE.search(step.input)
        step.is_attributed = not (is_script and call.pipelines) and not any(map(_is_unattributed, rows))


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
