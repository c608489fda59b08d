"""A scripted chat-completions endpoint on loopback. It stands in for a model."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

PROMPT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS = 1000, 400, 50
EXACT_PRICES = {"input_price": 0, "cached_price": 0, "output_price": 2000, "extra_body": {"max_tokens": 50}}
"""An arm's settings with which a reply costs $0.10, and just that is set aside for it."""


class Answer(NamedTuple):
    body: object
    status: int = 200
    retry_after: str | None = None


def says(text=None, *calls, billed=True):
    """Each call is a name and its arguments, which are sent as they are if they are text."""
    message = {"role": "assistant", "content": text}
    if calls:
        message["tool_calls"] = [
            {
                "id": f"call_{number}",
                "type": "function",
                "function": {
                    "name": name,
                    "arguments": given if isinstance(given, str) else json.dumps(given),
                },
            }
            for number, (name, given) in enumerate(calls)
        ]
    usage = {
        "prompt_tokens": PROMPT_TOKENS,
        "completion_tokens": OUTPUT_TOKENS,
        "prompt_tokens_details": {"cached_tokens": CACHED_TOKENS},
    }
    return Answer({"choices": [{"message": message}], "usage": usage if billed else None})


def calls(tool, /, **arguments):
    return says(None, (tool, arguments))


def refuses(status, message, retry_after="0"):
    return Answer({"error": {"message": message}}, status, retry_after)


def in_order(*answers):
    remaining = iter(answers)
    return lambda request: next(remaining)


def turn_of(request):
    return sum(message["role"] == "assistant" for message in request["messages"])


def prompt_of(request):
    return request["messages"][0]["content"]


class ChatServer(ThreadingHTTPServer):
    """`script` is a function from a request's body to an `Answer`."""

    request_queue_size = 64

    def __init__(self, script=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.url = script, f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.times, self.keys = [], [], set()
        self.lock = threading.Lock()
        self.open = self.most_open = 0

    @property
    def prompts(self):
        """One for each request that began a conversation."""
        return [prompt_of(request) for request in self.requests if not turn_of(request)]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, request = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            server.requests.append(request)
            server.times.append(time.monotonic())
            server.keys.add(self.headers["Authorization"])
            server.open += 1
            server.most_open = max(server.most_open, server.open)
        answer = _objection(self.path, request.get("messages")) or server.script(request)
        with server.lock:
            server.open -= 1
        with suppress(ConnectionError):
            self.send_response(answer.status)
            if answer.retry_after is not None:
                self.send_header("Retry-After", answer.retry_after)
            self.end_headers()
            self.wfile.write(json.dumps(answer.body).encode())

    def log_message(self, *_):
        pass


def _objection(path, messages):
    """As strict as the strictest real servers are."""
    if path == "/v1/responses" and messages is None:
        return None
    if path != "/v1/chat/completions":
        return refuses(404, "Not Found")
    made = [call for message in messages for call in message.get("tool_calls", ())]
    if [call["id"] for call in made] != [m["tool_call_id"] for m in messages if m["role"] == "tool"]:
        return refuses(400, "each tool call needs its result")
    if not all(message["content"] or message.get("tool_calls") for message in messages):
        return refuses(400, "a message is empty")
    with suppress(ValueError):
        if all(isinstance(json.loads(call["function"]["arguments"]), dict) for call in made):
            return None
    return refuses(400, "the history has arguments that are no JSON object")
