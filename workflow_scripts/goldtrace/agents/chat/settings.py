"""The settings of a model behind a chat-completions or Responses endpoint."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any
from urllib.parse import urlsplit

from annotated_types import Ge, Gt, Le

from goldtrace.agents.settings import Prices
from goldtrace.errors import InputError

_OUR_KEYS = ("model", "messages", "input", "tools", "stream")
_CHAT_LIMITS = ("max_tokens", "max_completion_tokens")


@dataclass(frozen=True)
class ChatSettings(Prices):
    url: str = ""
    """The API's base, such as `http://localhost:8000/v1`. End it in `/responses` for the Responses API."""
    model: str = ""
    """The model's name at that endpoint."""
    key_variable: str | None = None
    """The environment variable that holds the key. A local server needs none."""
    temperature: Annotated[float, Ge(0)] | None = None
    """Left out, it is the server's default."""
    extra_body: Mapping[str, Any] = field(default_factory=dict)
    """More keys for each request, such as `max_tokens` or `reasoning_effort`."""
    request_timeout_s: Annotated[float, Gt(0), Le(10**6)] = 600
    """How long one reply may take."""
    request_retries: Annotated[int, Ge(0), Le(100)] = 8
    """How many more times a request is sent after a 429, a 5xx or a lost connection."""

    @property
    def credentials(self) -> list[str]:
        return [self.key_variable] if self.key_variable else []

    @property
    def knows_costs(self) -> bool:
        return self.input_price is not None and self.output_price is not None

    @property
    def speaks_responses(self) -> bool:
        return urlsplit(self.url).path.rstrip("/").endswith("/responses")

    @property
    def endpoint(self) -> str:
        parts = urlsplit(self.url)
        path = parts.path.rstrip("/").removesuffix("/chat/completions")
        return parts._replace(path=path if self.speaks_responses else f"{path}/chat/completions").geturl()

    @property
    def body(self) -> dict[str, Any]:
        """What every request has besides its messages and tools."""
        sampling = {} if self.temperature is None else {"temperature": self.temperature}
        return {"model": self.model, **sampling, **self.extra_body}

    @property
    def output_limit(self) -> int:
        """The most tokens that `extra_body` lets a reply have, or 0 if it sets no limit."""
        return max(map(self._count, ["max_output_tokens"] if self.speaks_responses else _CHAT_LIMITS))

    @property
    def choices(self) -> int:
        """How many replies one request is billed for."""
        return max(self._count("n"), self._count("best_of"), 1)

    def _count(self, key: str) -> int:
        written = str(self.extra_body.get(key)).removesuffix(".0")
        return int(written) if written.isdecimal() else 0


def chat_identity(settings: ChatSettings) -> dict[str, Any]:
    """The settings that shape a run. Raises `InputError` if they cannot work."""
    try:
        parts = urlsplit(settings.url)
        is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_web = False
    if not is_web or not settings.model:
        raise InputError("it needs a `model` and a `url`, such as http://localhost:8000/v1; set both")
    if "@" in parts.netloc or "key=" in parts.query.lower():
        raise InputError("its url holds a key, which would end up in logs; name it with key_variable")
    if (name := settings.key_variable) and not name.isidentifier():
        raise InputError("key_variable must be the name of an environment variable, and not the key itself")
    if taken := [key for key in _OUR_KEYS if key in settings.extra_body]:
        raise InputError(f"extra_body sets '{taken[0]}', which goldtrace decides; take it out")
    if settings.speaks_responses and not settings.extra_body.keys().isdisjoint(_CHAT_LIMITS):
        raise InputError(
            "the Responses API would not keep to that limit; call it max_output_tokens in extra_body"
        )
    return {"endpoint": settings.endpoint, "body": settings.body}
