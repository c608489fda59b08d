"""A plain list of OpenAI's or Anthropic's messages, alone or as the `messages` of an object."""

from collections.abc import Iterator, Sequence

from goldtrace.agents.traces.dialogue import Dialogue
from goldtrace.agents.traces.messages import add_item, unread_item
from goldtrace.agents.traces.records import Trace
from goldtrace.agents.traces.values import LogFormat, Record, chat_usage, objects, part


def recognises(records: Sequence[Record]) -> bool:
    return any(
        one.get("role") == "assistant" or one.get("type") == "function_call" for one in _messages(records)
    )


def read(records: Sequence[Record]) -> Trace:
    dialogue = Dialogue(records[0].get("cwd"))
    for message in _messages(records):
        add_item(dialogue, message, message.get("timestamp") or records[0].get("timestamp"))
        if usage := part(message, "usage"):
            billed = chat_usage(usage)
            if (
                "cache_read_input_tokens" in usage and "prompt_tokens" not in usage
            ):  # Anthropic counts them apart
                billed.input = chat_usage({"input_tokens": usage.get("input_tokens")}).input
            dialogue.bill(billed)
    return dialogue.finished()


def unread(records: Sequence[Record]) -> Iterator[str]:
    messages = _messages(records)
    for message in messages:
        yield from unread_item(message)
    replies = [message for message in messages if message.get("role") == "assistant"]
    if len(replies) > 1 and not (trace := read(records)).steps and len(trace.prompts) > 1:
        # An agent may write its commands into its text, and get their output as the user's next message.
        yield from ["a reply with no tool call"] * (len(replies) - 1)


def _messages(records: Sequence[Record]) -> Sequence[Record]:
    return objects(records[0]["messages"]) if "messages" in records[0] else records


FORMAT = LogFormat(recognises, read, unread, order=90, run_key="messages")
