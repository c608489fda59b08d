"""Requests to a chat-completions endpoint: what each can cost, and whose fault a failure is."""

import json
import os
import random
import re
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from goldtrace.agents.chat.replies import Completion, reply_in, usage_in
from goldtrace.agents.chat.settings import ChatSettings
from goldtrace.agents.protocol import ApiFailure, RunBudget
from goldtrace.agents.tools import Tool
from goldtrace.agents.traces.records import Usage
from goldtrace.errors import InputError

_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 1, 60
_LONGEST_TOLD_WAIT_S = 900
_CONNECT_S = 30
_MAX_CAUSE_CHARS = 200
_PASSING = (408, 409, 425, 429)
_HOPELESS = (401, 402, 403, 404, 405)
_BAD_REQUEST = (400, 413, 422)
_LOST = (502, 504, 520, 524)  # a gateway lost the reply, which the model may have written and billed
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)
_LEAST_OUTPUT, _USUAL_OUTPUT = 128, 8192
_OF_LIMIT = re.compile(r"max\w*[ _]?tokens|(output|completion) tokens", re.IGNORECASE)
_OTHER_LIMIT_KEY = re.compile(r"(support|use\b).*max_completion_tokens", re.IGNORECASE | re.DOTALL)
_OVERFLOW = re.compile(
    r"context[ _](length|size|window)|maximum model length|(prompt|input) is too long"
    r"|input token count.*exceeds|no user query found",  # the last is Ollama's, once it has cut the task off
    re.IGNORECASE,
)
_UNPARSED_CALL = re.compile(r"pars\w+ tool call|tool_use_failed", re.IGNORECASE)
_FILTERED = re.compile(r"content[ _](filter|policy|management)|invalid_prompt", re.IGNORECASE)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance", re.IGNORECASE)


class Meter:
    """One serves one conversation. Each `reserve` is followed by `pay` or `release`."""

    def __init__(self, settings: ChatSettings, purse: RunBudget) -> None:
        self._settings, self._purse = settings, purse
        self._per_token = (settings.cost(Usage(output=1)) or 0) * settings.choices
        self._bytes = self._counted_bytes = self._counted_tokens = 0
        self._bound = self._surcharge = 0.0

    @property
    def needs_limit(self) -> bool:
        """Whether a cap needs a limit on output that the settings do not give."""
        return self._purse.is_capped and bool(self._per_token) and not self._settings.output_limit

    def reserve(self, size: int, least: int, most: int) -> int:
        """How many output tokens, from `least` to `most`, a request of `size` bytes may ask for."""
        # The server has counted the last request, and no token of what is new is shorter than a byte.
        tokens = self._counted_tokens + size - self._counted_bytes
        fixed = self._settings.highest_input_cost(tokens)
        costs = [fixed + self._surcharge + count * self._per_token for count in (least, most)]
        granted = self._purse.reserve(*costs)
        if granted < costs[1]:
            most = least + int((granted - costs[0]) / self._per_token)
        self._bytes, self._bound = size, fixed + most * self._per_token
        return most

    def pay(self, usage: Usage | None) -> None:
        """Without `usage`, the request counts at all that was set aside."""
        self._purse.pay(usd := self._settings.cost(usage))
        if usage and (tokens := usage.input + usage.cache_read + usage.cache_write):
            self._counted_bytes, self._counted_tokens = self._bytes, tokens
        # A server that bills more than it was asked for will do so again.
        self._surcharge = max(self._surcharge, (usd or 0) - self._bound)

    def release(self) -> None:
        """The request was not billed."""
        self._purse.pay(0)


class DeadEnd(Exception):
    """The conversation itself is refused, which is the agent's own failure."""


class ChatClient:
    """One serves all threads."""

    def __init__(self, settings: ChatSettings) -> None:
        self._settings = settings
        self._key = os.getenv(settings.key_variable or "", "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{settings.key_variable} has characters that no key has; set it again")
        headers = {"Content-Type": "application/json", "User-Agent": "goldtrace"}
        self._http = httpx.Client(
            headers=headers | ({"Authorization": f"Bearer {self._key}"} if self._key else {}),
            timeout=httpx.Timeout(settings.request_timeout_s, connect=_CONNECT_S),
            limits=httpx.Limits(max_connections=None),
        )
        self._closed = threading.Event()
        self._has_worked = False
        self._limit_key = "max_tokens"

    def complete(
        self, messages: Sequence[Mapping[str, Any]], tools: Sequence[Tool], meter: Meter
    ) -> Completion:
        """Raises `DeadEnd`, `ApiFailure` or `CannotPay`."""
        offered = [{"type": "function", "function": tool._asdict()} for tool in tools]
        body = self._settings.body | {"messages": messages, "tools": offered}
        if meter.needs_limit:
            return self._complete_under_cap(body, meter)
        return self._send(body, meter, self._settings.output_limit, self._settings.output_limit)[0]

    def close(self) -> None:
        self._closed.set()
        self._http.close()

    def _complete_under_cap(self, body: dict[str, Any], meter: Meter) -> Completion:
        """The limit on output is there for the cap alone, so a reply that it cuts is asked for again."""
        least, most, cut, cut_at = _LEAST_OUTPUT, _USUAL_OUTPUT, None, 0
        while True:
            try:
                reply, limit = self._send(body, meter, min(least, most), most)
            except _LimitRefused as refusal:
                most = refusal.next_limit
                if cut and most <= cut_at:
                    return cut  # the model can write no more
                continue
            # A reply that is far shorter than the limit met one of the server's own.
            if not reply.is_cut or (reply.usage and reply.usage.output < limit // 2):
                return reply
            least, most, cut, cut_at = 2 * limit, max(4 * limit, _USUAL_OUTPUT), reply, limit

    def _send(self, body: dict[str, Any], meter: Meter, least: int, most: int) -> tuple[Completion, int]:
        """The reply, and the limit on output that it had. Each try is paid for on its own."""
        size, tries = len(json.dumps(body, ensure_ascii=False).encode(errors="replace")), 0
        while True:
            limit = meter.reserve(size, least, most)
            try:
                return self._ask(
                    body, {self._limit_key: limit} if meter.needs_limit else {}, meter, tries
                ), limit
            except _Passing as failure:
                pause = min(_FIRST_PAUSE_S * 2**tries, _LONGEST_PAUSE_S) * random.uniform(1, 1.25)
                pause = pause if failure.retry_after_s is None else failure.retry_after_s
                if (tries := tries + 1) > self._settings.request_retries or self._closed.wait(pause):
                    raise

    def _ask(self, body: dict[str, Any], limits: dict[str, int], meter: Meter, tries: int) -> Completion:
        is_last = tries >= self._settings.request_retries
        try:
            response = self._http.post(self._settings.endpoint, content=json.dumps(body | limits))
        except httpx.RequestError as error:
            if isinstance(error, _NEVER_SENT):
                meter.release()
            else:
                meter.pay(None)
            cause = self._tidy(f"{type(error).__name__} at {self._settings.url}: {error}")
            if isinstance(error, httpx.ConnectError) and not self._has_worked and (tries > 1 or is_last):
                raise ApiFailure(cause, final=True) from None
            raise _Passing(cause) from None
        said, status = self._without_key(response.text), response.status_code
        if (usage := usage_in(said)) or response.is_success or status in _LOST or _UNPARSED_CALL.search(said):
            meter.pay(usage)
        else:
            meter.release()
        if response.is_success and (reply := reply_in(said)):
            self._has_worked = True
            return reply
        if limits and status in _BAD_REQUEST:
            self._check_limit(limits, said)
        return self._explained(response, is_last)

    def _check_limit(self, limits: dict[str, int], said: str) -> None:
        """Raises `_LimitRefused` if the server may have refused the request for the limit that we added."""
        ((key, limit),) = limits.items()
        if key == "max_tokens" and _OTHER_LIMIT_KEY.search(said):
            self._limit_key = "max_completion_tokens"
            raise _LimitRefused(limit)
        if limit > _LEAST_OUTPUT and (_OF_LIMIT.search(said) or _OVERFLOW.search(said)):
            raise _LimitRefused(max(limit // 2, _LEAST_OUTPUT))

    def _explained(self, response: httpx.Response, is_last: bool) -> Completion:
        status, said = response.status_code, response.text
        cause, wait = self._tidy(f"{status} {said or response.reason_phrase}"), _told_wait(response)
        if status in _HOPELESS or response.is_redirect or _NO_CREDIT.search(said):
            raise ApiFailure(cause, final=True)
        if wait and wait > _LONGEST_TOLD_WAIT_S:
            raise ApiFailure(f"asked to wait {wait:.0f} s: {cause}", final=True)
        if status not in _PASSING:
            # Ollama and llama.cpp answer 500 when the model writes a call that they cannot parse.
            if _UNPARSED_CALL.search(said):
                return Completion({"role": "assistant", "content": ""}, [], None, cause)
            # With a 5xx, it may be other runs that have filled a context which they share.
            if _OVERFLOW.search(said) and (response.is_client_error or is_last):
                raise DeadEnd(f"context overflow: {cause}")
            if response.is_client_error and _FILTERED.search(said):
                raise DeadEnd(f"refused by a content filter: {cause}")
            if response.is_client_error:
                raise ApiFailure(cause, final=not self._has_worked)
        raise _Passing(cause, retry_after_s=wait)

    def _tidy(self, cause: str) -> str:
        return " ".join(self._without_key(cause).split())[:_MAX_CAUSE_CHARS]

    def _without_key(self, text: str) -> str:
        # Local servers take stand-ins such as "none", which are also words.
        return text.replace(self._key, "***") if len(self._key) > 7 else text


class _Passing(ApiFailure):
    """The same request may succeed later."""


class _LimitRefused(Exception):
    def __init__(self, next_limit: int) -> None:
        self.next_limit = next_limit


def _told_wait(response: httpx.Response) -> float | None:
    told = response.headers.get("retry-after", "")
    if re.fullmatch(r"\d+(\.\d+)?", told):
        return float(told)
    with suppress(ValueError):
        return max(parsedate_to_datetime(told).timestamp() - time.time(), 0)
    return None
