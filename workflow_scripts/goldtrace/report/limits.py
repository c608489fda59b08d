"""Size limits that keep report.html small, whatever the number of tasks, arms, strata and steps."""

from collections.abc import Iterable
from typing import Any, TypeVar

COMPACT_JSON: dict[str, Any] = {"separators": (",", ":"), "ensure_ascii": False}
MAX_PAGE_BYTES = 19_000_000
MAX_FIGURE_BYTES = 500_000
MAX_ROWS = 200  # of a table or a list
MAX_COLUMNS = 40
MAX_CELL_CHARS = 400
_Item = TypeVar("_Item")


def embedded_size(data: object) -> int:
    """The bytes that `data` takes as JSON in the page."""
    from jinja2.utils import htmlsafe_json_dumps

    return len(htmlsafe_json_dumps(data, **COMPACT_JSON).encode())


def fitting(items: Iterable[_Item], max_bytes: int) -> list[_Item]:
    """The longest prefix of `items` that fits in `max_bytes` as JSON."""
    kept = []
    for item in items:
        if (max_bytes := max_bytes - embedded_size(item) - 1) < 0:
            break
        kept.append(item)
    return kept
