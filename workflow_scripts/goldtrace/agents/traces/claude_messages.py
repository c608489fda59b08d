"""The messages that Claude Code's streams and transcripts share."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from goldtrace.agents.traces.dialogue import Context, users_words
from goldtrace.agents.traces.records import HOOK, Bill, Prompt, Step, Trace, Usage
from goldtrace.agents.traces.values import (
    Record,
    ToolKind,
    call,
    count,
    kind_of,
    objects,
    part,
    seconds,
    text_of,
    total,
)

TOOLS: Mapping[ToolKind, Sequence[str]] = {
    "shell": ["bash"],
    "read": ["read"],
    "edit": ["edit", "multiedit", "write", "notebookedit"],
    "list": ["ls"],
}

_COUNTS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_CALLS = ("tool_use", "server_tool_use")
_SUBAGENTS = ("Task", "Agent")
_NOT_TYPED = ("isMeta", "isCompactSummary", "isSynthetic")
_PLAIN_BLOCKS = ("text", "thinking", "redacted_thinking", "image", "document")


def usage_of(usage: Record) -> Usage:
    return Usage(*(count(usage, key) for key in _COUNTS))


def _parent(event: Record) -> str | None:
    """What names the subagent whose event it is, or None for the agent's own."""
    name = event.get("parent_tool_use_id") or (event.get("isSidechain") and event.get("agentId", True))
    return str(name) if name else None


def unread_events(events: Iterable[Record]) -> Iterator[str]:
    """The kinds of the events and content blocks that a `Conversation` cannot read."""
    called: set[str] = set()
    for event in events:
        speaker, content = event.get("type"), part(event, "message").get("content")
        if speaker not in ("assistant", "user"):
            yield kind_of(event)
        elif not isinstance(content, str | list):
            yield f"{speaker}: no content"
        else:
            for block in objects(content):
                if speaker == "assistant" and block.get("type") in _CALLS:
                    called.add(str(block.get("id")))
                elif speaker == "user" and block.get("type") == "tool_result":
                    if str(block.get("tool_use_id")) not in called:
                        yield "user: the result of no call"
                elif block.get("type") not in _PLAIN_BLOCKS:
                    yield f"{speaker}: {kind_of(block)}"


class Conversation:
    """Builds a trace from Claude Code's messages.

    Each content block is an event of its own, so requests are told apart by their message's id.
    """

    def __init__(self) -> None:
        self._trace = Trace(end="cut_off")
        self._calls: dict[str, Step] = {}
        self._usage: dict[str, Record] = {}
        self._requests: set[str] = set()
        self._said: dict[object, list[str]] = {}
        self._parents: set[object] = set()
        self._turns: dict[str, int] = {}
        self._answered: dict[str, Step] = {}
        self._contexts: dict[object, Context] = defaultdict(Context)

    def add(self, event: Record) -> None:
        message = part(event, "message")
        if parent := _parent(event):
            self._parents.add(parent)
        if event.get("type") == "user":
            results = [
                block for block in objects(message.get("content")) if block.get("type") == "tool_result"
            ]
            for block in results:
                self._result(block)
            if not (results or parent or any(map(event.get, _NOT_TYPED))):
                self._prompt(event)
        elif event.get("isApiErrorMessage") or event.get("error"):
            if not parent:
                self._trace.end, self._trace.error = "not_run", text_of(message.get("content"))
        elif message.get("model") != "<synthetic>":
            self._reply(message, parent, text_of(event.get("cwd")) or None)

    def compact(self, event: Record) -> None:
        """Follow a `system` event that says that the context was summarised, or some outputs cleared."""
        context, cleared = self._contexts[_parent(event)], part(event, "microcompactMetadata")
        if event.get("subtype") == "compact_boundary":
            context.end()
        for key in cleared["compactedToolIds"] if isinstance(cleared.get("compactedToolIds"), list) else ():
            if step := self._answered.get(str(key)):
                context.drop(step)

    def bill(self, message_id: str, usage: Record) -> None:
        """Record a message's token counts, which are repeated as it goes on and only grow."""
        known = self._usage.setdefault(message_id, {})
        known.update({key: max(count(known, key), count(usage, key)) for key in _COUNTS})

    def hook(self, event_name: str, context: str) -> None:
        if context:
            step = Step(
                HOOK, event_name, context, len(self._requests), is_retriever=event_name == "PreToolUse"
            )
            self._trace.steps.append(step)
            self._contexts[None].add(step)

    def trace(self) -> Trace:
        trace = self._trace
        # Hooks of parallel calls finish in any order, and the model gets their text after the results.
        trace.steps.sort(key=lambda step: (step.turn, step.action == HOOK))
        trace.turns, trace.usage = len(self._requests), total(map(usage_of, self._usage.values()))
        trace.bills = [
            Bill(self._turns.get(key, trace.turns), usage_of(own)) for key, own in self._usage.items()
        ]
        trace.flags += ["subagent"] * bool(self._parents)
        for context in self._contexts.values():
            context.end()
        return trace

    def _prompt(self, event: Record) -> None:
        if words := users_words(text_of(part(event, "message").get("content"))):
            folder, branch = (text_of(event.get(key)) or None for key in ("cwd", "gitBranch"))
            time = seconds(event.get("timestamp"))
            self._trace.prompts.append(Prompt(words, len(self._requests), time, folder, branch))

    def _reply(self, message: Record, parent: str | None, cwd: str | None) -> None:
        trace, message_id = self._trace, str(message.get("id") or len(self._usage))
        self.bill(message_id, part(message, "usage"))
        if not parent:
            self._requests.add(message_id)
        if message_id not in self._turns:
            self._turns[message_id] = len(self._requests)
            self._contexts[parent].request()
        said, content = self._said.setdefault(message_id, []), message.get("content")
        for block in [{"type": "text", "text": content}] if isinstance(content, str) else objects(content):
            if block.get("type") == "text" and block.get("text") not in said:
                said.append(text_of(block.get("text")))
                if not parent:
                    is_last = message.get("stop_reason") != "tool_use"
                    trace.final_text, trace.error = "\n".join(said) * is_last, None
                    trace.end = "answered" if is_last else "cut_off"
            elif block.get("type") in _CALLS:
                key = str(block.get("id"))
                # Some providers number their calls anew in each message.
                if key not in self._calls:
                    step = call(block.get("name"), block.get("input"), len(self._requests), "\n".join(said))
                    self._calls[key], step.cwd = (
                        step,
                        cwd if parent else None,
                    )  # a subagent's shell is its own
                    self._contexts[parent].add(step)
                    trace.steps.append(step)
                if not parent:
                    trace.final_text, trace.end, trace.error = "", "cut_off", None

    def _result(self, block: Record) -> None:
        key = str(block.get("tool_use_id"))
        if step := self._calls.pop(key, None):
            step.output, self._answered[key] = text_of(block.get("content")), step
            step.warnings += ["error"] * bool(block.get("is_error"))
            step.is_retriever = step.is_retriever and "No such tool available" not in step.output[:80]
            if step.action in _SUBAGENTS or key in self._parents:  # a subagent reports after its own steps
                self._trace.steps = [*(other for other in self._trace.steps if other is not step), step]
