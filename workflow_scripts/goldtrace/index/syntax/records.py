"""The records of a file's outline. Lines are 1-based, inclusive and split on LF only."""

from typing import TYPE_CHECKING, NamedTuple

# Every search imports the languages' modules, which name this type; only parsing should load tree-sitter.
if TYPE_CHECKING:
    from tree_sitter import Node as Node
else:
    Node = object


class Definition(NamedTuple):
    """A definition; `kind` is function, method, class, type, constant, macro, module or heading."""

    name: str
    qualified: str
    kind: str
    start_line: int
    end_line: int


class Chunk(NamedTuple):
    """A run of lines, with the qualified name of its main definition or "" for none."""

    start_line: int
    end_line: int
    definition: str


class Outline(NamedTuple):
    """The structure of one file; `fallback` is "" or the reason why it is incomplete."""

    definitions: list[Definition]
    references: list[str]
    imports: list[str]
    chunks: list[Chunk]
    fallback: str
