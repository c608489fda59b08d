"""How deep the values in a user's JSON or YAML may nest."""

from typing import Any

MAX_DEPTH = 100  # well short of where recursion over a value exhausts Python's stack


def is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        holders = [item for item in level if isinstance(item, dict | list)]
        if not holders:
            return False
        level = [
            item for holder in holders for item in (holder.values() if isinstance(holder, dict) else holder)
        ]
    return True
