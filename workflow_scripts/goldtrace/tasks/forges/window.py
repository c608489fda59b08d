"""The date window, in the seconds that the crawl's tables use."""

import math
from dataclasses import dataclass
from datetime import datetime
from typing import Self

_DAY = 86_400


def seconds(stamp: str) -> int:
    """An ISO 8601 time that has a zone."""
    return int(datetime.fromisoformat(stamp).timestamp())


@dataclass(frozen=True)
class Window:
    start: float = -math.inf
    end: float = math.inf

    @classmethod
    def of_days(cls, since: object, until: object) -> Self:
        """Each is a date, its ISO text or None. Both days are included, in UTC."""
        return cls(
            seconds(f"{since}T00:00Z") if since else -math.inf,
            seconds(f"{until}T00:00Z") + _DAY if until else math.inf,
        )

    def __contains__(self, time: int) -> bool:
        return self.start <= time < self.end
