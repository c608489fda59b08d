"""The lines of a step's output, each with the file and line that it or its command says it is."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from goldtrace.agents.traces.calls import LoggedCall
from goldtrace.agents.traces.paths import RepositoryPaths
from goldtrace.agents.traces.shell import Pipeline
from goldtrace.agents.traces.views import VIEWERS, View, view_of

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_FRAMES = re.compile(
    r"<warning>\n.*?</warning>\n?|<system-reminder>.*?</system-reminder>|\n\(Open file: .*bash-\$\s*\Z",
    re.DOTALL,
)
_FRAME = re.compile(
    r"<returncode>.*|</?(output|output_head|output_tail|persisted-output)>|Exit code \d+|OBSERVATION:"
    r"|\[(The command |Command finished|Current working directory|Python interpreter).*|Shell cwd was reset.*"
    r"|Output too large.*|Preview \(first .*|No (matches|files) found|\(\w+ completed with no output\)"
    rf"|Your command ran successfully and did not.*|(\S*/)?({'|'.join(VIEWERS)}|bash|sh): .*"
)
_CUT = re.compile(
    r"--|</?elided_chars>|\d+ characters elided|.*<response clipped>.*"
    r"|\W*(\d+ \w+ |Observation |[Oo]utput )?(truncated|omitted)\b[\w ]*\W+"
)
_SILENT = (
    "export",
    "set",
    "source",
    ".",
    "mkdir",
    "rm",
    "cp",
    "mv",
    "touch",
    "chmod",
    "true",
    "sleep",
    "popd",
)


@dataclass
class OutputLine:
    text: str
    view: View | None = None
    paths: Sequence[str] = ()
    """The files that it may be a line of."""
    number: int | None = None
    is_cut: bool = False
    """Whether lines are missing here."""


def output_lines(output: str) -> list[str]:
    """Less what the agent's program puts around a command's output."""
    text = _FRAMES.sub("", _COLOUR.sub("", output)).replace("\r", "")
    # These tags follow the last character, even in the middle of a line.
    text = re.sub(r"(?<!\n)(?=</output>\s*\Z)", "\n", text)
    lines = [line for line in text.split("\n") if not _FRAME.fullmatch(line)]
    return lines[:-1] if lines and not lines[-1] else lines


def dealt(lines: Sequence[str], call: LoggedCall, places: RepositoryPaths) -> list[OutputLine]:
    """Gives each line to the pipeline that printed it, where `echo`s or line counts tell which."""
    printers = [one for one in call.pipelines if _prints(one)]
    rows: list[OutputLine] = []
    waiting: list[Pipeline] = []
    for pipeline in printers:
        words = pipeline.stages[0]
        said = " ".join(word for word in words[1:] if word != "-e").replace("\\n", "").strip()
        at = next((at for at in range(len(rows), len(lines)) if said and lines[at].strip() == said), None)
        if words[0] not in ("echo", "printf") or len(pipeline.stages) > 1:
            waiting.append(pipeline)
        elif at is not None:
            rows += [*_shared(lines[len(rows) : at], waiting, places), OutputLine(lines[at])]
            waiting = []
    return rows + list(_shared(lines[len(rows) :], waiting, places))


def _prints(pipeline: Pipeline) -> bool:
    words = pipeline.stages[-1]
    is_silent = words[0] in _SILENT or (words[0] == "sed" and any(word[:2] == "-i" for word in words))
    return not (pipeline.writes or pipeline.is_captured or is_silent)


def _shared(
    lines: Sequence[str], pipelines: Sequence[Pipeline], places: RepositoryPaths
) -> Iterator[OutputLine]:
    views = [view_of(pipeline.stages) for pipeline in pipelines]
    paths = [
        [path for word in view.operands for path in places.expand(word, pipeline.cwd)] if view else []
        for view, pipeline in zip(views, pipelines, strict=True)
    ]
    sizes = [view.most if view and len(view.operands) == 1 else None for view in views]
    if len(views) == 1:
        yield from _of_view(lines, views[0], paths[0])
    elif views and sum(size or 0 for size in sizes) == len(lines) and None not in sizes:
        at = 0
        for view, own, size in zip(views, paths, sizes, strict=True):
            yield from _of_view(lines[at : (at := at + (size or 0))], view, own)
    elif shown := [view for view in views if view]:
        numbered, is_search = any(view.numbered for view in shown), any(view.is_search for view in shown)
        # A lone file's numbered lines can be told from the rest of the output. Its plain lines cannot.
        operands = shown[0].operands if len(shown) == 1 and numbered else ()
        every = list(dict.fromkeys(path for own in paths for path in own))
        if numbered and len({view.operands for view in shown}) == 1:
            operands = shown[0].operands
        yield from _of_view(lines, View(operands, None, None, False, numbered, is_search), every)
    else:
        yield from map(OutputLine, lines)


def _of_view(lines: Sequence[str], view: View | None, paths: Sequence[str]) -> Iterator[OutputLine]:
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
