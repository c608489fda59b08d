"""Elixir, in which definitions and imports are calls."""

from collections.abc import Iterator

from goldtrace.index.imports import module_keys
from goldtrace.index.languages import HASH_COMMENTS, ImportRules, Language
from goldtrace.index.syntax.grammar import DefinitionNode, Grammar, bare_name, child, field, path_text, text
from goldtrace.index.syntax.records import Node

_KINDS = {
    **dict.fromkeys(("defmodule", "defimpl"), "module"),
    "defprotocol": "type",
    **dict.fromkeys(
        ("def", "defp", "defmacro", "defmacrop", "defguard", "defguardp", "defdelegate"), "function"
    ),
}
_DEFINERS = " ".join(f'"{word}"' for word in _KINDS)
_LOADERS = '"alias" "import" "require" "use"'
_PATTERNS = f"""
((call target: (identifier) @word) @definition (#any-of? @word {_DEFINERS}))
((call target: (identifier) @word) @import (#any-of? @word {_LOADERS}))
(call target: (dot left: (alias) @import))
(struct (alias) @import)
((call target: (identifier) @reference) (#not-any-of? @reference {_DEFINERS} {_LOADERS}))
(dot right: (identifier) @reference)
(alias) @reference
"""


def _load() -> object:
    import tree_sitter_elixir

    return tree_sitter_elixir.language()


def _first_argument(call: Node) -> Node | None:
    arguments = child(call, "arguments")
    return arguments.named_children[0] if arguments and arguments.named_children else None


def _read_definition(node: Node) -> Iterator[DefinitionNode]:
    head, kind = _first_argument(node), _KINDS[field(node, "target")]
    if head and field(head, "operator") == "when":
        head = head.child_by_field_name("left")
    if head and head.type == "alias":
        owner, _, name = path_text(head).rpartition(".")
        yield DefinitionNode(name, kind, node, owner)
    elif head and (name := field(head, "target") or text(head)) == bare_name(name) and name != "unquote":
        yield DefinitionNode(name, kind, node)


def _read_import(node: Node) -> list[str]:
    """A module needs no import, so one that is called by its name counts too."""
    module = node if node.type == "alias" else _first_argument(node)
    if module and (group := child(module, "tuple")):
        return [f"{field(module, 'left')}.{text(name)}" for name in group.named_children if not name.is_extra]
    return [path_text(module)] if module and module.type == "alias" else []


def _offered_keys(path: str) -> list[str]:
    # `MyApp.HTTPClient` is by convention in lib/my_app/http_client.ex.
    return module_keys(path.replace("_", "").lower())


def _tried_keys(path: str, statement: str) -> list[str]:
    module = statement.replace(".", "/").lower()
    return [f"~lib/{module}", *([f"~{module}"] if "/" in module else [])]


_GRAMMAR = Grammar(_load, _PATTERNS, _read_import, _read_definition)

LANGUAGES = [
    Language(
        "elixir",
        "ex exs",
        _GRAMMAR,
        ImportRules(_offered_keys, _tried_keys),
        comments=HASH_COMMENTS,
        interpreters="elixir",
    )
]
