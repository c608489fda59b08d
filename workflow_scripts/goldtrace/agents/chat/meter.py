"""The most that a request to a chat endpoint can cost, set aside before it is sent."""

from goldtrace.agents.chat.settings import ChatSettings
from goldtrace.agents.protocol import Purse
from goldtrace.traces.records import Usage


class Meter:
    """One serves one conversation. Each `reserve` is followed by `pay` or `release`."""

    def __init__(self, settings: ChatSettings, purse: Purse) -> None:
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
