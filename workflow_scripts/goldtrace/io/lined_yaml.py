"""YAML whose scalars stay text, and whose mappings know their lines."""

from typing import Any

import yaml

from goldtrace.io.yaml_limits import PastLimit, require_bounded

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class Lined(dict[str, Any]):
    line = 1
    lines: dict[str, int]
    """By key."""


class YamlError(Exception):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(problem)
        self.line = line


def load_lined(text: str, first_line: int = 1) -> Any:
    """So the version `1.10` is not 1.1, nor the answer `no` false. A value left empty is None."""
    try:
        require_bounded(text, _LOADER)
        node = yaml.compose(text, _LOADER)
        return None if node is None else _built(node, first_line)
    except PastLimit as error:
        raise YamlError(first_line + error.line - 1, str(error)) from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        raise YamlError(first_line + line, f"not valid YAML ({error.problem})") from None
    except yaml.YAMLError:
        raise YamlError(first_line, "not valid YAML") from None


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _built(node: yaml.Node, first_line: int) -> Any:
    if isinstance(node, yaml.SequenceNode):
        return [_built(item, first_line) for item in node.value]
    if not isinstance(node, yaml.MappingNode):
        return None if node.tag.endswith(":null") else node.value
    mapping = Lined()
    mapping.line, mapping.lines = first_line + node.start_mark.line, {}
    for key, value in node.value:
        name, line = str(key.value), first_line + key.start_mark.line
        if name in mapping:
            raise YamlError(line, f"'{name}' is set twice")
        mapping[name], mapping.lines[name] = _built(value, first_line), line
    return mapping
