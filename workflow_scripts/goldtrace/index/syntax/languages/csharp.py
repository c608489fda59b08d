"""C#."""

from collections.abc import Iterator

from goldtrace.index.imports import (
    package_keys,
    suffix_keys,
)
from goldtrace.index.languages import AS_ITS_CLASS, ImportRules, Language
from goldtrace.index.syntax.grammar import DefinitionNode, Grammar, field, path_text, text
from goldtrace.index.syntax.records import Node

# The grammar has no node for a type's name, so types are recognised by the field that holds them.
_TYPED = (
    "variable_declaration",
    "parameter",
    "property_declaration",
    "object_creation_expression",
    "array_type",
    "nullable_type",
    "cast_expression",
    "typeof_expression",
    "catch_declaration",
    "declaration_pattern",
    "foreach_statement",
    "type_parameter_constraint",
)
_NAME = "[(identifier) (qualified_name)] @reference"
_PATTERNS = f"""
[(class_declaration) (struct_declaration) (record_declaration)] @class
[(interface_declaration) (enum_declaration) (delegate_declaration)] @type
[(method_declaration) (constructor_declaration) (destructor_declaration) (property_declaration)] @method
(local_function_statement) @function
[(field_declaration) (operator_declaration)] @definition
(using_directive) @import
(invocation_expression function: [(identifier) @reference (member_access_expression name: (_) @reference)])
(member_binding_expression name: (_) @reference)
(generic_name (identifier) @reference)
(attribute name: (_) @reference)
(base_list {_NAME})
(type_argument_list {_NAME})
(method_declaration returns: {_NAME})
{" ".join(f"({node_type} type: {_NAME})" for node_type in _TYPED)}
"""


def _load() -> object:
    import tree_sitter_c_sharp

    return tree_sitter_c_sharp.language()


def _read_definition(node: Node) -> Iterator[DefinitionNode]:
    if node.type == "operator_declaration":
        yield DefinitionNode(f"operator{field(node, 'operator')}", "method", node)
        return
    children = node.named_children
    modifiers = {text(child) for child in children if child.type == "modifier"}
    if "const" in modifiers or {"static", "readonly"} <= modifiers:
        for declarator in (item for child in children for item in child.named_children):
            if declarator.type == "variable_declarator":
                yield DefinitionNode(field(declarator, "name"), "constant", node)


def _read_import(node: Node) -> list[str]:
    # The last name, because an alias comes before its target.
    names = [child for child in node.named_children if not child.is_extra]
    return [path_text(name).partition("<")[0].removeprefix("global::") for name in names[-1:]]


def _tried_keys(path: str, statement: str) -> list[str]:
    return [] if statement.partition(".")[0] == "System" else suffix_keys("/", statement.replace(".", "/"))


_GRAMMAR = Grammar(_load, _PATTERNS, _read_import, _read_definition)

LANGUAGES = [
    Language("csharp", "cs", _GRAMMAR, ImportRules(package_keys, _tried_keys), constructor=AS_ITS_CLASS)
]
