"""Scala."""

from collections.abc import Iterator

from goldtrace.index.imports import member_keys, package_keys
from goldtrace.index.languages import ImportRules, Language
from goldtrace.index.syntax.grammar import DefinitionNode, Grammar, bare_name, field, text
from goldtrace.index.syntax.records import Node

_PATTERNS = """
[(function_definition) (function_declaration)] @function
[(class_definition) (object_definition) (package_object) (given_definition)] @class
[(trait_definition) (enum_definition) (type_definition)] @type
(compilation_unit (val_definition pattern: (identifier)) @definition)
(object_definition body: (_ (val_definition pattern: (identifier)) @definition))
(import_declaration) @import
(type_identifier) @reference
(call_expression function: [(identifier) @reference (field_expression field: (_) @reference)])
(generic_function function: [(identifier) @reference (field_expression field: (_) @reference)])
((field_expression value: (identifier) @reference) (#match? @reference "^[A-Z]"))
"""


def _load() -> object:
    import tree_sitter_scala

    return tree_sitter_scala.language()


def _read_constant(node: Node) -> list[DefinitionNode]:
    return [DefinitionNode(field(node, "pattern"), "constant", node)]


def _read_import(node: Node) -> Iterator[str]:
    """Each name of `import a.b.{C, D => E}, x.y._`, in full."""
    paths: list[list[Node]] = [[]]
    for part in node.children:
        if part.type == ",":
            paths.append([])
        elif part.is_named and not part.is_extra:
            paths[-1].append(part)
    for *outer, last in filter(None, paths):
        for name in last.named_children if last.type == "namespace_selectors" else [last]:
            if not name.is_extra:
                own = "*" if name.type == "namespace_wildcard" else field(name, "name") or text(name)
                yield ".".join([*map(text, outer), own]).removeprefix("_root_.")


LANGUAGES = [
    Language(
        "scala",
        "scala",
        Grammar(_load, _PATTERNS, _read_import, _read_constant, bare_name),
        ImportRules(package_keys, member_keys),
        family="java",
        has_lone_quotes=True,
    )
]
