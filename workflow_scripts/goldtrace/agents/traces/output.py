"""A step's output, split into lines that each claim a file and a line number.

The claim comes from the command that printed the line, or from a label in the output: `path:line:`, a
heading, a line number, a diff or a traceback.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from goldtrace.agents.traces.calls import LoggedCall
from goldtrace.agents.traces.paths import RepositoryPaths
from goldtrace.agents.traces.shell import Pipeline
from goldtrace.agents.traces.values import part, text_of
from goldtrace.agents.traces.views import VIEWERS, View, view_of

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_WRAPPER_BLOCKS = re.compile(
    r"<warning>\n.*?</warning>\n?|<system-reminder>.*?</system-reminder>|\n\(Open file: .*bash-\$\s*\Z"
    # Codex's and Gemini CLI's headers, and opencode's tags
    r"|\A(?:(?:Chunk ID|Script \w+|Wall time|Exit code|Process \w+ with"
    r"|Original token count|Total output lines)[^\n]*\n)+"
    r"Output:\n(?:(?<=seconds\nOutput:\n)\n)?|\A<untrusted_context>\n(?:Output: )?"
    r"|\n</untrusted_context>\Z|\nProcess Group PGID: \S+"
    r"|\A(?:Command: .*?\nDirectory: [^\n]*\n)?Output: (?=.*\nProcess Group PGID)"
    r"|\A\s*IMPORTANT: The file content has been truncated.*?--- FILE CONTENT[^\n]*\n"
    r"|\A<path>[^\n]*\n<type>\w+</type>\n<content>\n?|\A<file>\n|\n+\(End of file[^\n]*\n</\w+>\s*\Z",
    re.DOTALL,
)
_WRAPPER_LINE = re.compile(
    r"<returncode>.*|</?(output|output_head|output_tail|persisted-output)>|Exit code \d+|OBSERVATION:"
    r"|\[(The command |Command finished|Current working directory|Python interpreter).*|Shell cwd was reset.*"
    r"|Total output lines: \d+|Warning: truncated output.*|Output too large.*|Preview \(first .*"
    r"|No (matches|files) found|\(\w+ completed with no output\)"
    rf"|Your command ran successfully and did not.*|(\S*/)?({'|'.join(VIEWERS)}|bash|sh): .*"
)
_CUT = re.compile(
    r"--|</?elided_chars>|\d+ characters elided|.*<response clipped>.*|.*…\d+ \w+ truncated….*"
    r"|\W*(\d+ \w+ |Observation |[Oo]utput )?(truncated|omitted)\b[\w ]*\W+"
)
_SILENT = (
    *("export", "set", "source", ".", "popd", "true", "sleep"),
    *("mkdir", "rm", "cp", "mv", "touch", "chmod"),
)

LABELLED = View(("",), None, in_a_row=False)
"""The view of a row whose file the output itself names."""
QUOTED = replace(LABELLED, is_search=True)
"""The view of a row that stands for a line quoted nearby, as in a traceback."""

_HEADING = re.compile(
    r"==> (.+) <==$|\[File: (.+?)(?: \(\d+ lines total\))?\]$|Found \d+ matches for .* in (.+):$"
    r"|.*result of running `cat -n` on (?:a snippet of )?(/.+):$|The file (.+?) has been (?:updated|edited)"
    r"|File: (\S+)$"
)
_ECHOED = re.compile(r"(?:[-=#*>]{2,} ?|FILE: ?)(?:FILE:? ?)?([^\s:]*\w):?(?: ?[-=#*<]{2,})?")
_NUMBERED = re.compile(r"\s*(?:Line |L)?(\d{1,7})(?:[\t:→|-]| \||$| )(.*)")
_HIT = re.compile(r"\s*(?:\d+\. |[-*#]+ )?([^\s:]+)(?::(\d{1,7})(?:[-:]\d{1,7})?)?(?:\s+\(.*\)|:)?")
_STACK_FRAME = re.compile(
    r'\s*File "(.+)", line (\d{1,7})|([^\s:]+):(\d{1,7}): (?:in \S+|\w*(?:Error|Exception|Warning: .*))?$'
)
_SEPARATOR = re.compile(r"([:-])(?:(\d{1,7})\1)?")
_HUNK = re.compile(r"@@ -(\d{1,7})(?:,(\d{1,7}))? ")
_MAX_PATH = 300


@dataclass
class OutputLine:
    """A line of a step's output, with the file and line that it claims to be."""

    text: str
    view: View | None = None
    paths: Sequence[str] = ()
    """The files that it may be a line of."""
    number: int | None = None
    is_cut: bool = False
    """Whether lines are missing here."""


def output_lines(output: str) -> list[str]:
    """The lines of a command's output, without what the agent's program wraps it in."""
    text = _WRAPPER_BLOCKS.sub("", _COLOUR.sub("", _unpacked(output))).replace("\r", "")
    # These tags follow the last character, even in the middle of a line.
    text = re.sub(r"(?<!\n)(?=</output>\s*\Z)", "\n", text)
    lines = [line for line in text.split("\n") if not _WRAPPER_LINE.fullmatch(line)]
    return lines[:-1] if lines and not lines[-1] else lines


def _unpacked(output: str) -> str:
    """The text of a command's output that the agent got as JSON, with its exit status."""
    try:
        result = json.loads(output) if output.startswith("{") else {}
    except (ValueError, RecursionError):
        return output
    if "returncode" not in result and "exit_code" not in part(result, "metadata"):
        return output
    ends = (text_of(result.get(key)) for key in ("output_head", "output_tail"))
    return text_of(result["output"]) if "output" in result else "\n<elided_chars>\n".join(ends)


def assign_to_pipelines(lines: Sequence[str], call: LoggedCall, repo: RepositoryPaths) -> list[OutputLine]:
    """Assign each line to the pipeline that printed it, where `echo`s or line counts tell which."""
    printers = [one for one in call.pipelines if _prints(one)]
    rows: list[OutputLine] = []
    waiting: list[Pipeline] = []
    for pipeline in printers:
        words = pipeline.stages[0]
        said = (
            " ".join(word for word in words[1:] if word != "-e")
            .replace("%s\\n", "")
            .replace("\\n", "")
            .strip()
        )
        at = next((at for at in range(len(rows), len(lines)) if said and lines[at].strip() == said), None)
        if words[0] not in ("echo", "printf") or len(pipeline.stages) > 1:
            waiting.append(pipeline)
        elif at is not None:
            rows += [*_split_among(lines[len(rows) : at], waiting, repo), OutputLine(lines[at])]
            waiting = []
    return rows + list(_split_among(lines[len(rows) :], waiting, repo))


def _prints(pipeline: Pipeline) -> bool:
    words = pipeline.stages[-1]
    is_silent = words[0] in _SILENT or (words[0] == "sed" and any(word[:2] == "-i" for word in words))
    return not (pipeline.writes or pipeline.is_captured or is_silent)


def _split_among(
    lines: Sequence[str], pipelines: Sequence[Pipeline], repo: RepositoryPaths
) -> Iterator[OutputLine]:
    views = [view_of(pipeline.stages) for pipeline in pipelines]
    paths = [
        [path for word in view.operands for path in repo.expand(word, pipeline.cwd)] if view else []
        for view, pipeline in zip(views, pipelines, strict=True)
    ]
    sizes = [view.most if view and len(view.operands) == 1 else None for view in views]
    if len(views) == 1:
        yield from _viewed_lines(lines, views[0], paths[0])
    elif views and sum(size or 0 for size in sizes) == len(lines) and None not in sizes:
        at = 0
        for view, own, size in zip(views, paths, sizes, strict=True):
            yield from _viewed_lines(lines[at : (at := at + (size or 0))], view, own)
    elif not repo.has_text and (runs := _numbered_runs(lines, views)):
        for view, own, run in zip(views, paths, runs, strict=True):
            yield from _viewed_lines(run, view, own)
    elif shown := [view for view in views if view]:
        numbered, is_search = any(view.numbered for view in shown), any(view.is_search for view in shown)
        # A lone file's numbered lines can be told from the rest of the output. Its plain lines cannot.
        operands = shown[0].operands if len(shown) == 1 and numbered else ()
        every = list(dict.fromkeys(path for own in paths for path in own))
        in_a_row = not every and all(view.in_a_row for view in shown)  # under headings, if there are any
        if numbered and len({view.operands for view in shown}) == 1:
            operands = shown[0].operands
        yield from _viewed_lines(lines, View(operands, None, None, in_a_row, numbered, is_search), every)
    else:
        yield from map(OutputLine, lines)


def _numbered_runs(lines: Sequence[str], views: Sequence[View | None]) -> list[list[str]]:
    """Each view's lines, if all number theirs, so that a jump in the numbers shows where the next begins."""
    if not views or not all(
        view and view.numbered and view.in_a_row and not view.is_search for view in views
    ):
        return []
    runs, last = list[list[str]](), -1
    for line in lines:
        number = int(found[1]) if (found := _NUMBERED.match(line)) else None
        view = views[len(runs) - 1]
        is_full = view and runs and len(runs[-1]) == view.most
        if not runs or (number is not None and (number != last + 1 or is_full)):
            if len(runs) == len(views):
                return []
            runs.append([])
        runs[-1].append(line)
        last = last if number is None else number
    return runs if len(runs) == len(views) else []


def _viewed_lines(lines: Sequence[str], view: View | None, paths: Sequence[str]) -> Iterator[OutputLine]:
    number = view.first if view and not view.numbered and len(view.operands) == 1 else None
    # A bare `--` parts a search's groups, but may be a line of a file that is printed whole.
    is_search = bool(view and view.is_search)
    for is_cut, run in groupby(
        lines, lambda line: bool(_CUT.fullmatch(line)) and (is_search or line != "--")
    ):
        for line in run:
            number = None if is_cut else number
            yield OutputLine("", is_cut=True) if is_cut else OutputLine(line, view, paths, number)
            number = number and number + 1


def apply_labels(
    rows: Sequence[OutputLine], folders: Sequence[str], repo: RepositoryPaths
) -> Iterator[OutputLine]:
    """Take each line's file and number from its label, if any. Paths are relative to one of `folders`."""

    def resolve(name: str, trust: bool = True) -> str | None:
        return next((path for cwd in folders if (path := repo.resolve(name, cwd, trust))), None)

    heading: Sequence[str] | None = None
    number: int | None = None
    is_plain, old_line, old_left = False, 0, 0
    for at, row in enumerate(rows):
        text, view = row.text, row.view
        is_content = view is not None and len(view.operands) == 1 and bool(row.paths) and not view.is_search
        after = rows[at + 1].text if at + 1 < len(rows) else ""
        if not text and after.startswith("==> "):
            continue
        if row.is_cut:
            old_left = 0
            yield row
        elif old_left and heading and text[:1] in " -+\\":
            if text[:1] not in ("+", "\\"):
                yield OutputLine(text[1:], LABELLED, heading, old_line)
                old_line, old_left = old_line + 1, old_left - 1
        elif (found := _HEADING.match(text)) and not (is_content and at > 1):
            heading, is_plain = _one(resolve(found[found.lastindex or 0])), bool(found[1])
            number = view.first if view and is_plain else None
            yield OutputLine("", is_cut=True)
        elif view and not row.paths and (found := _ECHOED.fullmatch(text)) and (path := resolve(found[1])):
            # As when a loop says each file's name and then prints it.
            heading, is_plain, number = [path], True, view.first
            yield OutputLine("", is_cut=True)
        elif is_content and view:
            yield _unnumbered(row, row.paths) if view.numbered else row
        elif text.startswith("--- ") and after.startswith("+++ "):
            heading = _one(repo.resolve(text[4:].partition("\t")[0].removeprefix("a/"), repo.root))
        elif heading and (found := _HUNK.match(text)):
            old_line, old_left = int(found[1]), int(found[2] or 1)
        elif heading is not None and is_plain and view:
            own = OutputLine(text, replace(view, operands=("",)), heading, number)
            yield _unnumbered(own, heading) if view.numbered else own
            number = number and number + 1
        elif (found := _STACK_FRAME.match(text)) and (path := resolve(found[1] or found[3])):
            if after.startswith("    ") or not found[1]:
                yield OutputLine("", QUOTED, [path], int(found[2] or found[4]))
        elif (found := _HIT.fullmatch(text)) and (path := resolve(found[1], bool(_NUMBERED.match(after)))):
            heading = [path]
            yield OutputLine("")
        elif hit := _prefixed(row, folders, repo):
            yield hit
        elif heading is not None and _NUMBERED.match(text):
            yield _unnumbered(replace(row, view=LABELLED), heading)
        else:
            yield _unnumbered(row, row.paths) if view and view.numbered else row


def _one(path: str | None) -> list[str]:
    return [path] if path else []


def _unnumbered(row: OutputLine, paths: Sequence[str]) -> OutputLine:
    if not (found := _NUMBERED.match(row.text)):
        return replace(row, view=None) if row.text.strip() else OutputLine("", paths=paths)
    text = found[2]
    if row.view and row.view.is_search and (inner := re.match(r"\s*(\d+)\t(.*)", text)):
        return OutputLine(inner[2], row.view, paths, int(inner[1]))
    return OutputLine(text, row.view, paths, int(found[1]))


def _prefixed(row: OutputLine, folders: Sequence[str], repo: RepositoryPaths) -> OutputLine | None:
    """Read a path prefix: `path:12:text`, or from a search also `path-12-text`, `path:text`, `path-text`."""
    view = row.view if row.view and row.view.is_search else None
    if view and len(view.operands) == 1 and row.paths and not row.text.startswith(view.operands[0][:1]):
        return None
    # A name may hold a dash, so a known path goes before one that is taken on trust.
    for trust in (False, True):
        for found in _SEPARATOR.finditer(row.text, 1, _MAX_PATH):
            name = row.text[: found.start()]
            if not (view or found[2]) or (trust and view and len(view.operands) == 1 and row.paths):
                continue
            if path := next((path for cwd in folders if (path := repo.resolve(name, cwd, trust))), None):
                own = replace(LABELLED, in_a_row=bool(view and view.in_a_row))
                return OutputLine(row.text[found.end() :], own, [path], int(found[2]) if found[2] else None)
            if found[1] == ":":
                break
    return None
