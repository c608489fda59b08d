"""The HTTP client for forges: read-only, it waits out rate limits, retries and stays on one origin."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple, Self

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception_type, retry_if_result

from goldtrace.errors import InputError
from goldtrace.tasks.forges.settings import Forge

_TRIES = 6  # 31 s of pauses in all
_WAITS = 12  # rate limits in a row, past which something else must be wrong
_REDIRECTS = 5
_DEFAULT_WAIT = 60  # seconds; what GitHub asks for when a reply names no time
_PER_PAGE = 100
_RESUME = "run again later, and the crawl goes on from where it stopped"
_LINKS = frozenset({"closingIssuesReferences", "events"})  # fields that may lead into other repositories


class Reply(NamedTuple):
    data: Any
    is_whole: bool
    """False if the forge hid a linked item."""


class NotFound(InputError):
    """A resource that the forge lacks, or hides from the token."""


class Client:
    def __init__(
        self, forge: Forge, announce: Callable[[str], None], sleep: Callable[[float], None] = time.sleep
    ) -> None:
        self.forge, self.announce, self._sleep = forge, announce, sleep
        headers = {"Authorization": f"Bearer {forge.token()}", "User-Agent": "goldtrace"}
        self._http = httpx.Client(headers=headers, timeout=60, follow_redirects=False)

    def page(self, path: str, number: int, **parameters: str) -> dict[str, Any]:
        """A REST page's `nodes`, and the `next` page's number. A Link header's URL is never requested."""
        query = httpx.QueryParams({**parameters, "per_page": _PER_PAGE, "page": number})
        response = self._request(f"{self.forge.api_url}{path}?{query}", lambda _: None)
        if not isinstance(nodes := response.json(), list):
            raise self._not_the_api(response)
        more = "next" in response.links or response.headers.get("x-next-page")
        return {"nodes": nodes, "next": number + 1 if more and nodes else None}

    def query(self, text: str, variables: Mapping[str, Any], size: int) -> Reply:
        """A GraphQL reply. A page too heavy to answer in time is a 502, so `$size` shrinks on each."""
        url = self.forge.api_url.removesuffix("/v3") + "/graphql"
        response = self._request(
            url,
            lambda failures: {"query": text, "variables": {**variables, "size": max(size >> failures, 1)}},
        )
        for error in _errors(response):
            # A linked item in a repository that the token may not see comes as a null, and is counted.
            path = error.get("path") or ()
            denied = error.get("type") in ("FORBIDDEN", "NOT_FOUND", "INSUFFICIENT_SCOPES")
            if denied and not _LINKS.isdisjoint(path):
                continue
            if error.get("type") == "NOT_FOUND" and len(path) < 2:
                raise self._not_found()
            remedy = self.forge.token_advice if denied else "check that forge.api_url is a current GitHub"
            raise self._error(f"refused a query ({self._message(response, error)})", remedy)
        if not isinstance(reply := response.json(), dict) or not reply.get("data"):
            raise self._not_the_api(response)
        return Reply(reply["data"], is_whole=not _errors(response))

    def _request(self, url: str, body: Callable[[int], Any]) -> httpx.Response:
        """An accepted response. `body` gets the number of failures so far; a rate limit is no failure."""
        failures = waits = 0

        def pause(state: RetryCallState) -> int:
            """Seconds until the next attempt. Raises `InputError` once either allowance is used up."""
            nonlocal failures, waits
            assert state.outcome
            error = state.outcome.exception()
            if not error and (wait := _rate_limit_wait(state.outcome.result(), waits)) is not None:
                if (waits := waits + 1) > _WAITS:
                    raise self._error(f"kept its rate limit through {_WAITS} waits", _RESUME)
                self.announce(f"{self.forge.project}: {self.forge.name}'s rate limit; waiting {wait} s")
                return wait
            if (failures := failures + 1) == _TRIES:
                cause = f"{type(error).__name__}: {error}" if error else self._message(state.outcome.result())
                raise self._error(
                    f"failed {_TRIES} times at {self.forge.api_url} ({cause})",
                    f"check forge.api_url and the network, or {_RESUME}",
                )
            return 1 << (failures - 1)

        retry = retry_if_exception_type(httpx.RequestError) | retry_if_result(_is_retryable)
        retrying = Retrying(retry=retry, wait=pause, sleep=self._sleep)
        return self._accepted(retrying(lambda: self._send(httpx.URL(url), body(failures))))

    def _send(self, url: httpx.URL, body: Any) -> httpx.Response:
        for _ in range(_REDIRECTS):
            response = self._http.request("GET" if body is None else "POST", url, json=body)
            if not response.has_redirect_location:
                break
            target = url.join(response.headers["location"])  # a renamed project's, as a rule
            if (target.scheme, target.netloc) != (url.scheme, url.netloc):
                raise self._error(
                    f"redirects to {target.scheme}://{target.netloc.decode()}, where the token is not sent",
                    "if the API is there, say so in forge.api_url",
                )
            url = target
        return response

    def _accepted(self, response: httpx.Response) -> httpx.Response:
        if response.status_code in (401, 403):
            raise self._error(f"refused the token ({self._message(response)})", self.forge.token_advice)
        if response.status_code == 404:
            raise self._not_found()
        if not response.is_success or _json(response) is None:
            raise self._not_the_api(response)
        return response

    def _message(self, response: httpx.Response, error: Any = None) -> str:
        reply = error or next(iter(_errors(response)), None) or _json(response)
        words = (reply.get("message") or reply.get("error")) if isinstance(reply, dict) else None
        text = str(words or response.reason_phrase).replace(self.forge.token(), "***")
        return f"{response.status_code} {text.removeprefix(str(response.status_code)).strip()[:160]}"

    def _not_found(self) -> InputError:
        return NotFound(
            f"{self.forge.project}: not found at {self.forge.api_url}, or hidden from the token; "
            f"check forge.project and forge.api_url, or {self.forge.token_advice}"
        )

    def _not_the_api(self, response: httpx.Response) -> InputError:
        return self._error(
            f"gave no API reply at {self.forge.api_url} ({self._message(response)})",
            "set forge.api_url to https://HOST/api/v3 for GitHub or https://HOST/api/v4 for GitLab",
        )

    def _error(self, cause: str, remedy: str) -> InputError:
        return InputError(f"{self.forge.project}: {self.forge.name} {cause}; {remedy}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()


def _json(response: httpx.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        return None


def _errors(response: httpx.Response) -> list[dict[str, Any]]:
    """GraphQL's errors, which come with status 200."""
    reply = _json(response) if b'"errors"' in response.content else None
    errors = reply.get("errors") if isinstance(reply, dict) else None
    return [error for error in errors or () if isinstance(error, dict)]


def _is_retryable(response: httpx.Response) -> bool:
    if response.is_server_error or _rate_limit_wait(response, 0) is not None:
        return True
    is_cut = "json" in response.headers.get("content-type", "") and _json(response) is None
    return response.is_success and (
        is_cut
        or any(
            error.get("type") in ("SERVICE_UNAVAILABLE", "RESOURCE_LIMITS_EXCEEDED")
            or str(error.get("message")).startswith("Something went wrong")
            for error in _errors(response)
        )
    )


def _rate_limit_wait(response: httpx.Response, earlier_waits: int) -> int | None:
    """Seconds to wait, or None if the reply is no rate limit."""
    headers = {name.removeprefix("x-"): value for name, value in response.headers.items()}
    is_spent = headers.get("ratelimit-remaining") == "0"
    if response.status_code == 403:
        is_limited = is_spent or "retry-after" in headers or "rate limit" in response.text.lower()
    else:
        is_limited = response.status_code == 429 or any(
            str(error.get("type")).startswith("RATE_LIMIT") for error in _errors(response)
        )
    if not is_limited:
        return None
    if headers.get("retry-after", "").isdigit():
        return max(int(headers["retry-after"]), 1)
    if is_spent and headers.get("ratelimit-reset", "").isdigit():
        now = time.time()
        with suppress(KeyError, ValueError):  # the server's own clock, since ours may be off
            now = parsedate_to_datetime(headers["date"]).timestamp()
        return max(int(headers["ratelimit-reset"]) - int(now), 0) + 1
    return _DEFAULT_WAIT << min(earlier_waits, 4)
