"""Refuse YAML that would exhaust the stack or the memory, before anything is built of it."""

from dataclasses import dataclass

import yaml

from goldtrace.io.nesting import MAX_DEPTH

MAX_ALIASED = 1_000_000  # values and their characters, over all that aliases stand for


class PastLimit(Exception):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(problem)
        self.line = line


@dataclass
class _Extent:
    """Of a value with its aliases written out."""

    size: int = 1
    depth: int = 0
    is_open: bool = False


def require_bounded(text: str, loader: type[yaml.SafeLoader]) -> None:
    """Goes by events, which take no recursion: libyaml's composer crashes the process on deep input."""
    anchors: dict[str | None, _Extent] = {}
    holders, aliased = [_Extent()], 0
    for event in yaml.parse(text, loader):
        line = getattr(event.start_mark, "line", 0) + 1
        if isinstance(event, yaml.CollectionStartEvent):
            anchors[event.anchor] = value = _Extent(depth=1, is_open=True)
        elif isinstance(event, yaml.CollectionEndEvent):
            value = holders.pop()
            value.is_open = False
        elif isinstance(event, yaml.ScalarEvent):
            anchors[event.anchor] = value = _Extent(1 + len(event.value))
        elif isinstance(event, yaml.AliasEvent):
            value = anchors.get(event.anchor, _Extent())
            if value.is_open:
                raise PastLimit(line, f"the alias *{event.anchor} stands inside its own anchor")
            if (aliased := aliased + value.size) > MAX_ALIASED:
                raise PastLimit(line, f"its aliases repeat over {MAX_ALIASED:,} characters")
        else:
            continue
        if len(holders) - 1 + value.depth > MAX_DEPTH:
            raise PastLimit(line, f"is nested over {MAX_DEPTH} levels deep")
        if value.is_open:
            holders.append(value)
        else:
            holders[-1].size += value.size
            holders[-1].depth = max(holders[-1].depth, value.depth + 1)
