"""The rollout files that Codex keeps of its sessions. They hold each output as the model got it."""

import json
import re
import shlex
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from goldtrace.agents.traces.dialogue import Dialogue
from goldtrace.agents.traces.messages import add_item, unread_item
from goldtrace.agents.traces.records import Trace
from goldtrace.agents.traces.values import LogFormat, Record, chat_usage, kind_of, part, span_ms, text_of

_SCRIPT = "exec"
"""The tool that runs a script of calls to the others."""
_ARGUMENT = re.compile(r"""\b(cmd|workdir)"?\s*:\s*("(?:[^"\\]|\\.)*"|'[^']*'|`[^`]*`)""")


def recognises(records: Sequence[Record]) -> bool:
    is_first_layout = "instructions" in records[0] and any("record_type" in record for record in records)
    return is_first_layout or any(
        record.get("type") in ("session_meta", "response_item") for record in records
    )


def read(records: Sequence[Record]) -> Trace:
    about = part(records[0], "payload") or records[0]
    dialogue, git, billed = Dialogue(about.get("cwd")), part(about, "git"), None
    for record in records:
        kind, payload = record.get("type"), part(record, "payload")
        if item := _item(record):
            prompts = dialogue.trace.prompts
            known = len(prompts)
            add_item(
                dialogue, item, record.get("timestamp") or about.get("timestamp"), dialogue.folder or "."
            )
            if len(prompts) > known:  # the log has the commit of its start only
                commit = None if dialogue.trace.steps else text_of(git.get("commit_hash")) or None
                prompts[-1] = prompts[-1]._replace(branch=text_of(git.get("branch")) or None, commit=commit)
        elif kind == "turn_context":
            dialogue.folder = text_of(payload.get("cwd")) or dialogue.folder
        elif kind == "compacted":
            dialogue.context.end()
        elif payload.get("type") == "token_count" and part(payload, "info", "total_token_usage"):
            if billed != (billed := payload["info"]["total_token_usage"]):  # else only a limit has changed
                dialogue.bill(chat_usage(part(payload, "info", "last_token_usage")))
        elif payload.get("type") == "error":
            dialogue.trace.end, dialogue.trace.error = "not_run", text_of(payload.get("message"))
        elif dialogue.trace.steps and dialogue.trace.steps[-1].action == _SCRIPT:
            _add_inner_call(dialogue.trace.steps[-1].arguments, part(payload, "item") or payload)
    trace = dialogue.finished()
    for step in trace.steps:
        if step.action == _SCRIPT and (commands := _commands_of(step.arguments)):
            step.action, step.arguments = "exec_command", {"cmd": "\n".join(commands)}
            step.input = step.arguments["cmd"]
    if isinstance(about.get("source"), dict) and "subagent" in about["source"]:
        trace.prompts, trace.flags = [], ["subagent"]
    trace.ms = span_ms(records)
    return trace


def _item(record: Record) -> Record:
    if record.get("type") == "response_item":
        return part(record, "payload")
    return record if "type" in record and "payload" not in record else {}


def _commands_of(arguments: Record) -> list[str]:
    """What a script ran, as lines of shell. Older logs have no event for a command, so its text must tell."""
    commands, script = arguments.get("commands", []), text_of(arguments.get("input"))
    if all(command.startswith("apply_patch") for command in commands):
        found = [(key, _unquoted(text)) for key, text in _ARGUMENT.findall(script)]
        folder = next((text for key, text in found if key == "workdir"), ".")
        commands += [_in_folder(folder, ["sh", "-c", text]) for key, text in found if key == "cmd"]
    return list(commands)


def _unquoted(literal: str) -> str:
    try:
        return str(json.loads(literal))
    except ValueError:
        return literal[1:-1]


def _in_folder(folder: str, words: Sequence[object]) -> str:
    return f"(cd {shlex.quote(folder)}; {shlex.join(map(str, words))})"


def _add_inner_call(arguments: Record, event: Record) -> None:
    """Note a command or a patch that a script ran, as a line of shell."""
    words, commands = event.get("command"), arguments.setdefault("commands", [])
    if event.get("type") in ("CommandExecution", "exec_command_end") and isinstance(words, list):
        folder = unquote(text_of(event.get("cwd")).removeprefix("file://")) or "."
        commands.append(_in_folder(folder, words))
    elif event.get("type") in ("FileChange", "patch_apply_end") and event.get("status") != "failed":
        for path, change in part(event, "changes").items():
            verb = "Add" if part(change).get("type") == "add" else "Update"
            body = f"*** Begin Patch\n*** {verb} File: {path}\n{text_of(part(change).get('unified_diff'))}"
            commands.append(f"apply_patch {shlex.quote(body)}")


def unread(records: Sequence[Record]) -> Iterator[str]:
    """Events with a `payload` of another kind only repeat the items, or hold settings."""
    for record in records:
        if item := _item(record):
            yield from unread_item(item)
        elif record.keys().isdisjoint(("payload", "record_type", "instructions")):
            yield kind_of(record)


FORMAT = LogFormat(
    recognises,
    read,
    unread,
    order=25,
    tools={"shell": ["shell", "shell_command", "exec_command", "local_shell"], "edit": ["apply_patch"]},
    has_mcp_calls=True,
)
