"""PHP."""

from collections.abc import Iterator

from goldtrace.index.imports import join_path, module_keys, suffix_keys
from goldtrace.index.languages import ImportRules, Language
from goldtrace.index.syntax.grammar import DefinitionNode, Grammar, bare_name, child, path_text, text
from goldtrace.index.syntax.records import Node

_NAME = "[(name) (qualified_name)] @reference"
_PATTERNS = f"""
(function_definition) @function
(method_declaration) @method
[(class_declaration) (trait_declaration)] @class
[(interface_declaration) (enum_declaration)] @type
(const_element) @definition
[(namespace_use_declaration) (require_expression) (require_once_expression) (include_expression)
 (include_once_expression)] @import
(named_type {_NAME})
(base_clause {_NAME})
(class_interface_clause {_NAME})
(use_declaration {_NAME})
(attribute {_NAME})
(object_creation_expression {_NAME})
(class_constant_access_expression {_NAME})
(scoped_call_expression {_NAME})
(function_call_expression function: {_NAME})
(member_call_expression name: (name) @reference)
(nullsafe_member_call_expression name: (name) @reference)
"""


def _load() -> object:
    import tree_sitter_php

    return tree_sitter_php.language_php()


def _read_constant(node: Node) -> list[DefinitionNode]:
    return [DefinitionNode(text(child(node, "name")), "constant", node)]


def _read_import(node: Node) -> Iterator[str]:
    if node.type != "namespace_use_declaration":
        # The literal that ends the expression, as in `__DIR__ . '/a.php'`.
        while node.named_children:
            node = node.named_children[-1]
        if node.type == "string_content" and text(node).endswith(".php"):
            yield text(node).lstrip("/")
        return
    prefix = path_text(child(node, "namespace_name"))
    for clause in (node.child_by_field_name("body") or node).named_children:
        if clause.type == "namespace_use_clause":
            yield "\\".join([prefix, path_text(child(clause, "name", "qualified_name"))]).lstrip("\\")


def _imported_name(statement: str) -> str:
    return "" if statement.endswith(".php") else bare_name(statement)


def _tried_keys(path: str, statement: str) -> list[str]:
    if statement.endswith(".php"):
        module = statement.removesuffix(".php")
        return [f"={join_path(path, '..', module)}", f"~{join_path(module)}"]
    # Under PSR-4, a root folder stands for the first one or two names of a namespace.
    module = statement.replace("\\", "/")
    ends = suffix_keys("", module)[1:3]
    rooted = [f"~{root}/{end}" for end in ends for root in ("src", "lib", "app", "tests")]
    return [f"~{module}", *rooted, *(f"~{end}" for end in ends if "/" in end)] if ends else []


LANGUAGES = [
    Language(
        "php",
        "php phtml",
        Grammar(_load, _PATTERNS, _read_import, _read_constant, _imported_name),
        ImportRules(module_keys, _tried_keys),
        has_markup=True,
        has_multiline_strings=True,
        constructor="__construct",
        interpreters="php",
    )
]
