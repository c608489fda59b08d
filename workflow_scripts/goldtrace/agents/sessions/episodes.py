"""Cut a conversation into requests, and join those into episodes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from goldtrace.agents.sessions.prompts import fault_of, is_go_ahead
from goldtrace.agents.traces.records import Prompt, Step, Trace
from goldtrace.agents.traces.values import total
from goldtrace.io.ids import stable_id

_MOST_JOINED = 3


@dataclass
class Request:
    """A prompt, and all that the agent did before the next."""

    key: str
    """The same in every log that repeats it."""
    prompt: Prompt
    trace: Trace
    is_first: bool

    @property
    def edited(self) -> list[str]:
        return list(dict.fromkeys(path for step in self.trace.steps for path in step.edited))


@dataclass
class Episode:
    """A request that led to edits, with the earlier ones that it only continues."""

    requests: list[Request]

    @property
    def query(self) -> str:
        texts = [one.prompt.text for one in self.requests]
        return "\n\n".join(texts[:1] + [text for text in texts[1:] if not is_go_ahead(text)])

    @property
    def fault(self) -> str | None:
        return _fault(self.requests[0])

    @property
    def steps(self) -> list[Step]:
        return [step for one in self.requests for step in one.trace.steps]

    @property
    def edited(self) -> list[str]:
        return list(dict.fromkeys(path for one in self.requests for path in one.edited))


def requests_of(conversation: Trace) -> list[Request]:
    """Its requests. Prompts with no reply between them are one, and steps before the first belong to none."""
    prompts: list[Prompt] = []
    for prompt in conversation.prompts:
        if prompts and prompts[-1].turn == prompt.turn:
            # What was said first may have been taken back, or been a command to the program.
            prompts[-1] = prompts[-1] if is_go_ahead(prompt.text) else prompt
        else:
            prompts.append(prompt)
    ends = [*(prompt.turn for prompt in prompts[1:]), conversation.turns]
    # Without a time, only what came before tells a repeated log from a repeated prompt.
    earlier = accumulate((stable_id(_storable(one.text)) for one in prompts), stable_id)
    return [
        Request(
            stable_id(_storable(prompt.text), str(prompt.time)) if prompt.time else before,
            prompt,
            _part(conversation, prompt, end),
            prompt is prompts[0],
        )
        for prompt, end, before in zip(prompts, ends, earlier, strict=False)
    ]


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _part(conversation: Trace, prompt: Prompt, end: int) -> Trace:
    steps = [step for step in conversation.steps if prompt.turn < step.turn <= end]
    bills = [bill for bill in conversation.bills if prompt.turn < bill.turn <= end]
    usage, usd = total(bill.usage for bill in bills), sum(bill.usd or 0 for bill in bills) or None
    if usage and conversation.usage and conversation.usd and not usd:  # its share of the one cost in the log
        usd = conversation.usd * sum(vars(usage).values()) / sum(vars(conversation.usage).values())
    if not prompt.turn and end == conversation.turns:
        usage, usd = conversation.usage, conversation.usd
    root = prompt.folder or conversation.root
    return Trace(steps, turns=end - prompt.turn, usage=usage, usd=usd, root=root, is_from_log=True)


def episodes_of(requests: Sequence[Request]) -> Iterator[Episode]:
    """The episodes among requests whose steps are attributed."""
    waiting: list[Request] = []
    for request in requests:
        has_edits = any(one.edited for one in waiting)
        is_reply = _fault(request) in ("vague_prompt", "needs_the_conversation")
        continues = is_go_ahead(request.prompt.text) or (
            is_reply and not has_edits and len(waiting) < _MOST_JOINED
        )
        if waiting and not continues:
            yield from [Episode(waiting)] * has_edits
            waiting = []
        waiting.append(request)
    yield from [Episode(waiting)] * any(one.edited for one in waiting)


def _fault(request: Request) -> str | None:
    return fault_of(request.prompt.text, request.is_first)


def trace_of(episode: Episode) -> Trace:
    """An episode as one run, whose turns count from its start."""
    parts, before = [one.trace for one in episode.requests], episode.requests[0].prompt.turn
    return replace(
        parts[0],
        steps=[replace(step, turn=step.turn - before) for step in episode.steps],
        turns=sum(part.turns for part in parts),
        usage=total(part.usage for part in parts if part.usage),
        usd=sum(part.usd or 0 for part in parts) or None,
    )
