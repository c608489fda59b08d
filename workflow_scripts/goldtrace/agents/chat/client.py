"""A model's client, which reserves each request's cost, and retries or classifies failures."""

import json
import os
import random
import re
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime
from itertools import count
from typing import Any

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt

from goldtrace.agents.chat.replies import Completion, reply_in, usage_in
from goldtrace.agents.chat.responses import as_completion, as_request
from goldtrace.agents.chat.settings import ChatSettings
from goldtrace.agents.protocol import ApiFailure, RunBudget
from goldtrace.agents.tools import Tool
from goldtrace.agents.traces.records import Usage
from goldtrace.errors import InputError

_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 1, 60
_MAX_RETRY_AFTER_S = 900
_CONNECT_S = 30
_MAX_CAUSE_CHARS = 200
_RETRYABLE_STATUSES = (408, 409, 425, 429)
_FATAL_STATUSES = (401, 402, 403, 404, 405)
_BAD_REQUEST_STATUSES = (400, 413, 422)
_GATEWAY_STATUSES = (502, 504, 520, 524)  # the model may have written and billed the lost reply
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
_FLAGGED = re.compile(r"flagged|moderation", re.IGNORECASE)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance", re.IGNORECASE)


class Meter:
    """The cost meter of one conversation. Each `reserve` is followed by `pay` or `release`."""

    def __init__(self, settings: ChatSettings, budget: RunBudget) -> None:
        self._settings, self._budget = settings, budget
        self._per_token = (settings.cost(Usage(output=1)) or 0) * settings.choices
        self._bytes = self._counted_bytes = self._counted_tokens = 0
        self._bound = self._surcharge = 0.0

    @property
    def needs_limit(self) -> bool:
        """Whether a cap needs a limit on output that the settings do not give."""
        return self._budget.is_capped and bool(self._per_token) and not self._settings.output_limit

    def reserve(self, size: int, least: int, most: int) -> int:
        """How many output tokens, from `least` to `most`, a request of `size` bytes may ask for."""
        # The server has counted the last request, and no token of what is new is shorter than a byte.
        tokens = self._counted_tokens + size - self._counted_bytes
        fixed = self._settings.highest_input_cost(tokens)
        costs = [fixed + self._surcharge + output * self._per_token for output in (least, most)]
        granted = self._budget.reserve(*costs)
        if granted < costs[1]:
            most = least + int((granted - costs[0]) / self._per_token)
        self._bytes, self._bound = size, fixed + most * self._per_token
        return most

    def pay(self, usage: Usage | None) -> None:
        """Record a request's cost: without `usage`, all that was reserved."""
        self._budget.pay(usd := self._settings.cost(usage))
        if usage and (tokens := usage.input + usage.cache_read + usage.cache_write):
            self._counted_bytes, self._counted_tokens = self._bytes, tokens
        # A server that bills more than it was asked for will do so again.
        self._surcharge = max(self._surcharge, (usd or 0) - self._bound)

    def release(self) -> None:
        """Give back the reservation of a request that was not billed."""
        self._budget.pay(0)


class DeadEnd(Exception):
    """A refusal of the conversation itself, which is the agent's own failure."""


class ChatClient:
    """An HTTP client for the endpoint, shared by all threads."""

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
        self._limit_key = "max_output_tokens" if settings.speaks_responses else "max_tokens"

    def complete(
        self, messages: Sequence[Mapping[str, Any]], tools: Sequence[Tool], meter: Meter
    ) -> Completion:
        """The model's next reply. Raises `DeadEnd`, `ApiFailure` or `CannotPay`."""
        offered = [{"type": "function", "function": tool._asdict()} for tool in tools]
        body = self._settings.body | {"messages": messages, "tools": offered}
        body = as_request(body) if self._settings.speaks_responses else body
        if meter.needs_limit:
            return self._complete_under_cap(body, meter)
        return self._send(body, meter, self._settings.output_limit, self._settings.output_limit)[0]

    def close(self) -> None:
        self._closed.set()
        self._http.close()

    def _complete_under_cap(self, body: dict[str, Any], meter: Meter) -> Completion:
        """A reply under an output limit that only the cap needs; one that it cuts is asked for again."""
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
        size = len(json.dumps(body, ensure_ascii=False).encode(errors="replace"))
        attempts = count(1)

        def attempt() -> tuple[Completion, int]:
            limit = meter.reserve(size, least, most)
            limits = {self._limit_key: limit} if meter.needs_limit else {}
            return self._post(body, limits, meter, next(attempts)), limit

        retrying = Retrying(
            retry=retry_if_exception_type(_Retryable),
            stop=stop_after_attempt(self._settings.request_retries + 1),
            wait=_backoff,
            sleep=self._sleep,
            reraise=True,
        )
        return retrying(attempt)

    def _sleep(self, seconds: float) -> None:
        if self._closed.wait(seconds):
            raise _Retryable("the client was closed before the request could be sent again")

    def _post(self, body: dict[str, Any], limits: dict[str, int], meter: Meter, attempt: int) -> Completion:
        is_last = attempt > self._settings.request_retries
        try:
            response = self._http.post(self._settings.endpoint, content=json.dumps(body | limits))
        except httpx.RequestError as error:
            if isinstance(error, _NEVER_SENT):
                meter.release()
            else:
                meter.pay(None)
            cause = self._tidy(f"{type(error).__name__} at {self._settings.url}: {error}")
            if isinstance(error, httpx.ConnectError) and not self._has_worked and (attempt > 2 or is_last):
                raise ApiFailure(cause, final=True) from None
            raise _Retryable(cause) from None
        text, status = self._without_key(response.text), response.status_code
        text = as_completion(text) if self._settings.speaks_responses else text
        if (
            (usage := usage_in(text))
            or response.is_success
            or status in _GATEWAY_STATUSES
            or _UNPARSED_CALL.search(text)
        ):
            meter.pay(usage)
        else:
            meter.release()
        if response.is_success and (reply := reply_in(text)):
            self._has_worked = True
            return reply
        if limits and status in _BAD_REQUEST_STATUSES:
            self._check_limit(limits, text)
        return self._handle_error(response, is_last)

    def _check_limit(self, limits: dict[str, int], text: str) -> None:
        """Raises `_LimitRefused` if the server may have refused the request for the limit that we added."""
        ((key, limit),) = limits.items()
        if key == "max_tokens" and _OTHER_LIMIT_KEY.search(text):
            self._limit_key = "max_completion_tokens"
            raise _LimitRefused(limit)
        if limit > _LEAST_OUTPUT and (_OF_LIMIT.search(text) or _OVERFLOW.search(text)):
            raise _LimitRefused(max(limit // 2, _LEAST_OUTPUT))

    def _handle_error(self, response: httpx.Response, is_last: bool) -> Completion:
        status, text = response.status_code, response.text
        cause, wait = self._tidy(f"{status} {text or response.reason_phrase}"), _retry_after(response)
        if status == httpx.codes.FORBIDDEN and _FLAGGED.search(text):  # this input, and not the key
            raise DeadEnd(f"refused by a content filter: {cause}")
        if response.is_client_error and "/responses" in text and not self._settings.speaks_responses:
            raise ApiFailure(f"end the arm's url in /responses: {cause}", final=True)
        if status in _FATAL_STATUSES or response.is_redirect or _NO_CREDIT.search(text):
            raise ApiFailure(cause, final=True)
        if wait and wait > _MAX_RETRY_AFTER_S:
            raise ApiFailure(f"asked to wait {wait:.0f} s: {cause}", final=True)
        if status not in _RETRYABLE_STATUSES:
            # Ollama and llama.cpp answer 500 when the model writes a call that they cannot parse.
            if _UNPARSED_CALL.search(text):
                return Completion({"role": "assistant", "content": ""}, [], None, cause)
            # With a 5xx, it may be other runs that have filled a context which they share.
            if _OVERFLOW.search(text) and (response.is_client_error or is_last):
                raise DeadEnd(f"context overflow: {cause}")
            if response.is_client_error and _FILTERED.search(text):
                raise DeadEnd(f"refused by a content filter: {cause}")
            if response.is_client_error:
                raise ApiFailure(cause, final=not self._has_worked)
        raise _Retryable(cause, retry_after_s=wait)

    def _tidy(self, cause: str) -> str:
        return " ".join(self._without_key(cause).split())[:_MAX_CAUSE_CHARS]

    def _without_key(self, text: str) -> str:
        # Local servers take dummy keys such as "none", which are also words.
        return text.replace(self._key, "***") if len(self._key) > 7 else text


class _Retryable(ApiFailure):
    """A failure after which the same request may succeed."""


class _LimitRefused(Exception):
    def __init__(self, next_limit: int) -> None:
        self.next_limit = next_limit


def _backoff(state: RetryCallState) -> float:
    """Seconds until the next attempt: the server's Retry-After, or else a doubling pause with jitter."""
    failure = state.outcome and state.outcome.exception()
    if isinstance(failure, _Retryable) and failure.retry_after_s is not None:
        return failure.retry_after_s
    return min(_FIRST_PAUSE_S << (state.attempt_number - 1), _LONGEST_PAUSE_S) * random.uniform(1, 1.25)


def _retry_after(response: httpx.Response) -> float | None:
    header = response.headers.get("retry-after", "")
    if re.fullmatch(r"\d+(\.\d+)?", header):
        return float(header)
    with suppress(ValueError):
        return max(parsedate_to_datetime(header).timestamp() - time.time(), 0)
    return None
