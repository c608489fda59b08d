"""A tree-sitter grammar with its query, and helpers for reading the nodes that it captures."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from goldtrace.index.syntax.records import Node

# The kind of a node that qualifies what it contains but defines nothing, such as a Rust impl.
SCOPE = "scope"


class DefinitionNode(NamedTuple):
    """A definition as its language sees it, before nesting is known."""

    name: str
    kind: str
    node: Node
    owner: str = ""  # a qualifier written at the site itself, such as a Go receiver
    first: Node | None = None  # where the range starts, if before `node`


class Grammar(NamedTuple):
    """How to parse a language. Its query may use these captures:

    - `@function`, `@class` and the other kinds: a definition named by the node's `name` field;
    - `@definition`: a node that `read_definition` interprets;
    - `@reference`: a name, or a qualified or generic name that ends in one;
    - `@import`: a node that `read_import` interprets.
    """

    # Imports the grammar's package, with an import statement, so that fingerprints cover its version.
    load: Callable[[], object]
    patterns: str
    read_import: Callable[[Node], Iterable[str]]
    read_definition: Callable[[Node], Iterable[DefinitionNode]] = lambda _: ()
    # The name that an import path brings in, or "", where the query cannot capture it.
    imported_name: Callable[[str], str] = lambda _: ""
    # A rewrite that makes the source easier to parse. It must keep every line's number.
    prepare: Callable[[bytes], bytes] = lambda source: source
    # Whether a source and its lines would crash the grammar's scanner.
    overflows_scanner: Callable[[bytes, list[bytes]], bool] = lambda source, lines: False
    # Another grammar that suits a source better, where one extension serves two languages.
    dialect: Callable[[bytes], Grammar | None] = lambda source: None
    # Whether its recovery from some syntax errors never ends. Each source is then tried under watch first.
    may_stall: bool = False


def text(node: Node | None) -> str:
    """A node's source text; "" for no node."""
    return "" if node is None else (node.text or b"").decode(errors="replace")


def field(node: Node, name: str) -> str:
    """The source text of one of a node's fields; "" if it is absent."""
    return text(node.child_by_field_name(name))


def child(node: Node, *types: str) -> Node | None:
    """The first child that is of one of `types`."""
    return next((one for one in node.children if one.type in types), None)


def path_text(node: Node | None) -> str:
    """The text of a dotted or `::` path, which may be spread over lines."""
    return "".join(text(node).split())


def first_decoration(node: Node, decorations: tuple[str, ...]) -> Node:
    """The first of the decorators or attributes that precede `node` as its siblings, else `node`."""
    first = node
    sibling = node.prev_named_sibling
    while sibling is not None and (sibling.type in decorations or sibling.is_extra):
        if not sibling.is_extra:
            first = sibling
        sibling = sibling.prev_named_sibling
    return first


_BARE_NAME = re.compile(r"(?<![\w$])(?!\d)[\w$]+[?!]?\Z")


def bare_name(written: str) -> str:
    """The last identifier of a name as written: `a::B<c::D>` gives `B`; "" if it ends in none."""
    if written.isidentifier():
        return written
    match = _BARE_NAME.search(written.partition("<")[0].rstrip())
    return match[0] if match else ""
