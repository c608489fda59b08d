"""The YAML reader. Scalars stay text, so that the version `1.10` is not 1.1, nor the branch `no` false."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import yaml

from goldtrace.io.json_rows import MAX_DEPTH

MAX_ALIASED = 1_000_000  # values and their characters, over all that aliases stand for

_SIMPLIFY = "simplify it"
_TAG = "tag:yaml.org,2002:"
_JSON_FORMS = (
    ("bool", re.compile("true|false", re.IGNORECASE)),
    ("int", re.compile(r"-?(0|[1-9]\d*)")),
    ("float", re.compile(r"-?(\d*\.\d+(e[-+]?\d+)?|\d+e[-+]?\d+)", re.IGNORECASE)),
)


class Lined(dict[str, Any]):
    """A mapping that knows its own line number and those of its keys."""

    line = 1
    lines: dict[str, int]


class YamlError(Exception):
    def __init__(self, line: int, problem: str, remedy: str = "correct that line") -> None:
        super().__init__(f"{problem}; {remedy}")
        self.line = line


class _TextLoader(yaml.SafeLoader):
    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [resolver for resolver in resolvers if resolver[0] in (f"{_TAG}null", f"{_TAG}merge")]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }


def load_yaml(text: str, json_keys: Collection[str] = ()) -> Any:
    """Plain values, with merge keys and tags applied. Below `json_keys`, scalars are typed as in JSON."""
    with _as_yaml_error(1):
        if (node := _parse(text, _TextLoader, 1)) is None:
            return None
        # Before any value is made, since an alias shares its node with the anchor.
        _type_as_json(node, json_keys)
        return _TextLoader("").construct_document(node)


def load_lined(text: str, first_line: int = 1) -> Any:
    """Values whose mappings are `Lined`. Tags are ignored, and a value left empty is None."""
    with _as_yaml_error(first_line):
        node = _parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader), first_line)
    return None if node is None else _lined(node, first_line)


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


@contextmanager
def _as_yaml_error(first_line: int) -> Iterator[None]:
    try:
        yield
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        raise YamlError(first_line + line, f"not valid YAML ({error.problem})") from None
    except (yaml.YAMLError, ValueError, KeyError, AttributeError):
        # PyYAML lets these through for a value that does not fit its tag, as in `!!int x`.
        raise YamlError(first_line, "not valid YAML", "give a text file of `key: value` lines") from None


def _parse(text: str, loader: type[yaml.SafeLoader], first_line: int) -> yaml.Node | None:
    _require_bounded(text, loader, first_line)
    node: yaml.Node | None = yaml.compose(text, loader)
    _require_unique_keys(node, first_line)
    return node


def _require_unique_keys(node: yaml.Node | None, first_line: int) -> None:
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _require_unique_keys(item, first_line)
    elif isinstance(node, yaml.MappingNode):
        seen = set()
        for key, value in node.value:
            if str(key.value) in seen:
                raise YamlError(
                    first_line + key.start_mark.line, f"not valid YAML ('{key.value}' is set twice)"
                )
            seen.add(str(key.value))
            _require_unique_keys(value, first_line)


def _type_as_json(node: yaml.Node, keys: Collection[str], is_below_key: bool = False) -> None:
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            _type_as_json(value, keys, is_below_key or str(key.value) in keys)
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _type_as_json(item, keys, is_below_key)
    elif is_below_key and isinstance(node, yaml.ScalarNode) and not node.style:
        node.tag = next((_TAG + name for name, form in _JSON_FORMS if form.fullmatch(node.value)), node.tag)


def _lined(node: yaml.Node, first_line: int) -> Any:
    if isinstance(node, yaml.SequenceNode):
        return [_lined(item, first_line) for item in node.value]
    if not isinstance(node, yaml.MappingNode):
        return None if node.tag.endswith(":null") else node.value
    mapping = Lined((str(key.value), _lined(value, first_line)) for key, value in node.value)
    mapping.line = first_line + node.start_mark.line
    mapping.lines = {str(key.value): first_line + key.start_mark.line for key, _ in node.value}
    return mapping


@dataclass
class _Extent:
    """The size and depth of a value with its aliases written out."""

    size: int = 1
    depth: int = 0
    is_open: bool = False


def _require_bounded(text: str, loader: type[yaml.SafeLoader], first_line: int) -> None:
    """Refuse YAML that would exhaust the stack or the memory, before anything is built of it.

    This goes by events, which take no recursion: libyaml's composer crashes the process on deep input.
    """
    anchors: dict[str | None, _Extent] = {}
    holders, aliased = [_Extent()], 0
    for event in yaml.parse(text, loader):
        line = getattr(event.start_mark, "line", 0) + first_line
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
                raise YamlError(line, f"the alias *{event.anchor} stands inside its own anchor", _SIMPLIFY)
            if (aliased := aliased + value.size) > MAX_ALIASED:
                raise YamlError(line, f"its aliases repeat over {MAX_ALIASED:,} characters", _SIMPLIFY)
        else:
            continue
        if len(holders) - 1 + value.depth > MAX_DEPTH:
            raise YamlError(line, f"is nested over {MAX_DEPTH} levels deep", _SIMPLIFY)
        if value.is_open:
            holders.append(value)
        else:
            holders[-1].size += value.size
            holders[-1].depth = max(holders[-1].depth, value.depth + 1)
