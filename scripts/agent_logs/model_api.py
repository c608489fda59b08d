"""A scripted model behind four APIs: `python model_api.py SCRIPT COMMAND...` serves while COMMAND runs.

SCRIPT is a JSON list of replies, each a text or a tool's name and arguments. They are given in order to the
requests that offer tools. Other requests, as for a session's title, get a fixed text. The last
request's messages are kept in sent.json, beside SCRIPT.
"""

import json
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

PORT = 8765
PROMPT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS = 1000, 400, 50

Json = dict[str, Any]
Reply = str | tuple[str, Any]


def chat(reply: Reply, number: int, is_streamed: bool) -> Iterator[Json]:
    message: Json = {"role": "assistant", "content": reply if isinstance(reply, str) else None}
    if not isinstance(reply, str):
        function = {"name": reply[0], "arguments": json.dumps(reply[1])}
        message["tool_calls"] = [
            {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        ]
    choice = {"index": 0, "finish_reason": "stop" if isinstance(reply, str) else "tool_calls"}
    usage: Json = {"prompt_tokens": PROMPT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
    usage |= {"total_tokens": PROMPT_TOKENS + OUTPUT_TOKENS}
    yield {
        "id": f"chat_{number}",
        "object": "chat.completion.chunk" if is_streamed else "chat.completion",
        "created": 0,
        "model": "scripted",
        "choices": [choice | {"delta" if is_streamed else "message": message}],
        "usage": usage | {"prompt_tokens_details": {"cached_tokens": CACHED_TOKENS}},
    }


def responses(reply: Reply, number: int, _: bool) -> Iterator[Json]:
    item: Json
    if isinstance(reply, str):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": reply}]}
    elif isinstance(reply[1], str):
        item = {"type": "custom_tool_call", "name": reply[0], "input": reply[1], "call_id": f"call_{number}"}
    else:
        item = {"type": "function_call", "name": reply[0], "arguments": json.dumps(reply[1])}
        item["call_id"] = f"call_{number}"
    usage: Json = {"input_tokens": PROMPT_TOKENS, "input_tokens_details": {"cached_tokens": CACHED_TOKENS}}
    usage |= {"output_tokens": OUTPUT_TOKENS, "total_tokens": PROMPT_TOKENS + OUTPUT_TOKENS}
    yield {"type": "response.created", "response": {"id": f"resp_{number}"}}
    yield {"type": "response.output_item.done", "item": item | {"id": f"item_{number}"}}
    yield {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": usage}}


def gemini(reply: Reply, *_: object) -> Iterator[Json]:
    said = (
        {"text": reply} if isinstance(reply, str) else {"functionCall": {"name": reply[0], "args": reply[1]}}
    )
    usage = {"promptTokenCount": PROMPT_TOKENS, "cachedContentTokenCount": CACHED_TOKENS}
    usage |= {"candidatesTokenCount": OUTPUT_TOKENS, "totalTokenCount": PROMPT_TOKENS + OUTPUT_TOKENS}
    yield {
        "candidates": [{"content": {"role": "model", "parts": [said]}, "finishReason": "STOP"}],
        "usageMetadata": usage,
    }


def messages(reply: Reply, number: int, _: bool) -> Iterator[Json]:
    usage = {"input_tokens": PROMPT_TOKENS - CACHED_TOKENS, "cache_read_input_tokens": CACHED_TOKENS}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "scripted"}
    block: Json
    if isinstance(reply, str):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}
    else:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": reply[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply[1])}
    yield {
        "type": "message_start",
        "message": message | {"content": [], "usage": usage | {"output_tokens": 1}},
    }
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    end = {"stop_reason": "end_turn" if isinstance(reply, str) else "tool_use"}
    yield {"type": "message_delta", "delta": end, "usage": {"output_tokens": OUTPUT_TOKENS}}
    yield {"type": "message_stop"}


APIS: dict[str, Callable[[Reply, int, bool], Iterator[Json]]] = {
    "/chat/completions": chat,
    "/responses": responses,
    "Content": gemini,
    "/messages": messages,
}


class Handler(BaseHTTPRequestHandler):
    script: Iterator[tuple[int, Reply]]

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        if not (api := next((api for end, api in APIS.items() if path.endswith(end)), None)):
            self.send_error(404)
            return
        is_turn = request.get("tools") or "mswea_bash_command" in json.dumps(request)
        number, reply = next(self.script, (0, "Done.")) if is_turn else (0, "Rounding")
        if is_turn and "messages" in request:
            Path(sys.argv[1]).with_name("sent.json").write_text(json.dumps(request["messages"]))
        is_streamed = bool(request.get("stream")) or "stream" in path
        events = list(api(reply, number, is_streamed))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if is_streamed else "application/json")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            text = f"{name}data: {json.dumps(event)}\n\n" if is_streamed else json.dumps(event)
            self.wfile.write(text.encode())

    def log_message(self, *_: object) -> None:
        pass


if __name__ == "__main__":
    Handler.script = enumerate(json.loads(Path(sys.argv[1]).read_text()), start=1)
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    sys.exit(subprocess.run(sys.argv[2:]).returncode)
