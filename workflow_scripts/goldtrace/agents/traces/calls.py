"""Tool calls in a log, translated to shell pipelines and file edits, whichever agent's tools they are."""

import re
import shlex
from dataclasses import dataclass, field, replace

from goldtrace.agents.traces.reading import FORMATS
from goldtrace.agents.traces.records import Step
from goldtrace.agents.traces.shell import Pipeline, parse
from goldtrace.agents.traces.values import ToolKind, objects, text_of
from goldtrace.agents.traces.views import split_options

_TOOL_KINDS = {
    name: kind for reader in FORMATS.values() for kind, names in reader.tools.items() for name in names
}
_PATH_KEYS = ("file_path", "path", "filePath", "absolute_path", "notebook_path", "dir_path", "target_file")
_OLD_KEYS = ("old_string", "oldString", "old_str")
_PATCHED = re.compile(
    r"^\*\*\* (Add|Update|Delete) File: (.+?)\s*\n(.*?)(?=^\*\*\* (?:\w+ File:|End Patch)|\Z)", re.M | re.S
)
_PATCH_FAILED = re.compile(
    r"apply_patch verification failed|^Exit code: [1-9]|\"exit_code\": ?[1-9]|patch rejected"
)
_NUMBERED_LINE = re.compile(r"^\s*\d+(?:[\t→]|[:|](?: |$))", re.MULTILINE)
_HEAD_CHARS = 600
_WITH_VERBS = ("git", "gh", "go", "cargo", "npm", "pnpm", "yarn", "uv", "docker")
_PRELUDES = ("echo", "printf", "pwd", "export", "set", "source", ".", "sleep", "mkdir")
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
    replaced: dict[tuple[str, str], str] = field(default_factory=dict)
    """By each of `edits` for which the call says so, the text that it took out."""


def tool_kind(step: Step) -> ToolKind | None:
    return _TOOL_KINDS.get(step.action.lower())


def command_of(call: LoggedCall) -> str:
    """The program that does a shell call's work, with the word that says what work, as in `git diff`."""
    commands = [pipeline.stages[0] for pipeline in call.pipelines if not pipeline.is_captured]
    program, *rest = next((words for words in commands if words[0] not in _PRELUDES), (commands or [[""]])[0])
    if program == "ls" and "R" in split_options([program, *rest])[0]:
        return "ls -R"
    verbs = (word for word in rest if program in _WITH_VERBS and re.fullmatch(r"[a-z][a-z-]{1,20}", word))
    return f"{program} {next(verbs, '')}".strip() if re.fullmatch(r"[\w.+-]{1,30}", program) else ""


def call_of(step: Step, cwd: str) -> LoggedCall:
    name, given, kind = step.action.lower(), step.arguments, tool_kind(step)
    if kind == "shell":
        command = given.get("command") or given.get("cmd") or given.get("keystrokes") or step.input
        if isinstance(command, list):
            command = shlex.join(map(str, command))
        call = _shell(str(command), step.output, cwd)
        for pipeline in call.pipelines:
            if pipeline.stages[0][0] == "apply_patch":
                _add_patch(call, [*pipeline.stages[0], str(command)][1], step, pipeline.cwd)
        if step.action != "Bash" or "error" not in step.warnings:
            return call
        # Claude Code keeps the shell's folder only after a success, and gives the code of any that ran.
        has_run = step.output.startswith(("Exit code", "Command timed out"))
        return replace(call, cwd=cwd) if has_run else LoggedCall(cwd, call.pipelines, is_refused=True)
    path = next((given[key] for key in _PATH_KEYS if isinstance(given.get(key), str)), "")
    if kind == "edit" and not path and (patch := text_of(given.get("input") or given.get("patchText"))):
        return _add_patch(LoggedCall(cwd), patch, step, cwd)
    if kind == "edit" or (kind == "editor" and given.get("command") != "view"):
        paths = given["paths"] if isinstance(given.get("paths"), list) else [path]
        edits = [(str(one), cwd) for one in paths if "error" not in step.warnings]
        is_whole = name.startswith(("write", "create")) or given.get("command") == "create"
        old = "\n".join(
            text_of(one.get(key)) for one in (given, *objects(given.get("edits"))) for key in _OLD_KEYS
        )
        return LoggedCall(cwd, [], edits, edits * is_whole, replaced=dict.fromkeys(edits, old.strip()))
    if "error" in step.warnings:
        return LoggedCall(cwd)
    if kind in ("read", "editor"):
        is_part = any(given.get(key) for key in _RANGE_KEYS)
        is_numbered = kind == "editor" or bool(_NUMBERED_LINE.search(step.output[:_HEAD_CHARS]))
        words = ["cat", *["-n"] * (is_numbered or name != "read_file"), "--", path]
        return LoggedCall(cwd, [Pipeline([words, *[["tail"]] * is_part], cwd)])
    if name == "grep" and given.get("output_mode") == "content":
        context = ["-C1"] * any(given.get(key) for key in ("-A", "-B", "-C", "context"))
        words = ["rg", *["-n"] * (given.get("-n") is not False), *context, "-e.", "--", *[path] * bool(path)]
    elif kind == "list":
        words = ["ls", "--", path or "."]
    else:
        return LoggedCall(cwd)
    return LoggedCall(cwd, [Pipeline([words], cwd)])


def _add_patch(call: LoggedCall, patch: str, step: Step, cwd: str) -> LoggedCall:
    """Add the edits of a patch in the form that `apply_patch` takes."""
    if "error" not in step.warnings and not _PATCH_FAILED.search(step.output):
        for verb, name, body in _PATCHED.findall(patch + "\n"):
            call.edits.append((name, cwd))
            call.creates += [(name, cwd)] * (verb == "Add")
            call.replaced[name, cwd] = "\n".join(
                line[1:] for line in body.split("\n") if line[:1] in (" ", "-")
            )
    return call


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
            if words[0] == "perl" and any(re.fullmatch(r"-0?\w*i[\w.]*", word) for word in words[1:3]):
                written += operands[1:]
            elif words[words[0] == "git" and len(words) > 1] in ("rm", "mv"):
                written += operands[words[0] == "git" :]
            elif words[0] == "tee" or (words[0] == "sed" and options.keys() & {"i", "in-place"}):
                written += operands[words[0] == "sed" and "e" not in options :]
            elif _TOOL_KINDS.get(words[0]) == "editor" and operands[:1] != ["view"]:
                written += operands[1:2]
        call.edits += [(name, pipeline.cwd) for name in written]
    return call
