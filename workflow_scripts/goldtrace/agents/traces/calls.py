"""Tool calls in a log, translated to shell pipelines and file edits, whichever agent's tools they are."""

import re
import shlex
from dataclasses import dataclass, field, replace

from goldtrace.agents.traces.reading import FORMATS
from goldtrace.agents.traces.records import Step
from goldtrace.agents.traces.shell import Pipeline, parse
from goldtrace.agents.traces.views import split_options

_TOOL_KINDS = {
    name: kind for reader in FORMATS.values() for kind, names in reader.tools.items() for name in names
}
_PATH_KEYS = ("file_path", "path", "filePath", "absolute_path", "notebook_path")
_RANGE_KEYS = ("limit", "offset", "view_range", "start_line", "end_line")
_WINDOW_EDIT = re.compile(r"(edit|insert)\b")
_RESET = re.compile(r"^Shell cwd was reset to (/.*)$", re.MULTILINE)
_FAILED_CD = re.compile(r"\bcd:.*no such file", re.IGNORECASE)


@dataclass
class LoggedCall:
    """What one tool call ran and wrote."""

    cwd: str
    """Where it leaves the shell."""
    pipelines: list[Pipeline] = field(default_factory=list)
    edits: list[tuple[str, str]] = field(default_factory=list)
    """The files that it writes, each with the folder that it is relative to."""
    creates: list[tuple[str, str]] = field(default_factory=list)
    """Those that it writes from scratch."""
    is_refused: bool = False
    """Whether it never ran, as when a hook denied it."""


def call_of(step: Step, cwd: str) -> LoggedCall:
    name, given = step.action.lower(), step.arguments
    kind = _TOOL_KINDS.get(name)
    if kind == "shell":
        command = given.get("command") or given.get("cmd") or given.get("keystrokes") or step.input
        if isinstance(command, list):
            command = shlex.join(map(str, command))
        call = _shell(str(command), step.output, cwd)
        if step.action != "Bash" or "error" not in step.warnings:
            return call
        # Claude Code keeps the shell's folder only after a success, and gives the code of any that ran.
        has_run = step.output.startswith(("Exit code", "Command timed out"))
        return replace(call, cwd=cwd) if has_run else LoggedCall(cwd, call.pipelines, is_refused=True)
    path = next((given[key] for key in _PATH_KEYS if isinstance(given.get(key), str)), "")
    if kind == "edit" or (kind == "editor" and given.get("command") != "view"):
        paths = given["paths"] if isinstance(given.get("paths"), list) else [path]
        edits = [(str(one), cwd) for one in paths if "error" not in step.warnings]
        return LoggedCall(
            cwd, [], edits, edits * (name.startswith("write") or given.get("command") == "create")
        )
    if "error" in step.warnings:
        return LoggedCall(cwd)
    if kind in ("read", "editor"):
        is_part = any(given.get(key) for key in _RANGE_KEYS)
        return LoggedCall(cwd, [Pipeline([["cat", "-n", "--", path], *[["tail"]] * is_part], cwd)])
    if name == "grep" and given.get("output_mode") == "content":
        context = ["-C1"] * any(given.get(key) for key in ("-A", "-B", "-C", "context"))
        words = ["rg", *["-n"] * (given.get("-n") is not False), *context, "-e.", "--", *[path] * bool(path)]
    elif kind == "list":
        words = ["ls", "--", path or "."]
    else:
        return LoggedCall(cwd)
    return LoggedCall(cwd, [Pipeline([words], cwd)])


def _shell(command: str, output: str, cwd: str) -> LoggedCall:
    if _WINDOW_EDIT.match(command):  # SWE-agent's: what follows is a file's new text
        return LoggedCall(cwd)
    script = parse(command, cwd)
    reset = _RESET.search(output)
    call = LoggedCall(
        reset[1] if reset else cwd if _FAILED_CD.search(output) else script.cwd, script.pipelines
    )
    for pipeline in script.pipelines:
        written = list(pipeline.writes)
        if pipeline.stages[0][0] == "create":
            written += pipeline.stages[0][1:]
        call.creates += [(name, pipeline.cwd) for name in written if ">>" not in command]
        for words in pipeline.stages:
            options, operands = split_options(words)
            if words[0] == "tee" or (words[0] == "sed" and options.keys() & {"i", "in-place"}):
                written += operands[words[0] == "sed" and "e" not in options :]
            elif _TOOL_KINDS.get(words[0]) == "editor" and operands[:1] != ["view"]:
                written += operands[1:2]
        call.edits += [(name, pipeline.cwd) for name in written]
    return call
