"""JavaScript, TypeScript and TSX, whose grammars share most node types."""

import re
from collections.abc import Iterator

from goldtrace.index.imports import (
    join_path,
    module_keys,
)
from goldtrace.index.languages import ImportRules, Language
from goldtrace.index.syntax.grammar import DefinitionNode, Grammar, bare_name, field, first_decoration, text
from goldtrace.index.syntax.records import Node

_FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
_CALLABLE = "[(arrow_function) (function_expression) (generator_function) (class)]"
_CALLEE = "[(identifier) @reference (member_expression property: (_) @reference)]"
_SHARED = f"""
[(function_declaration) (generator_function_declaration)] @function
[(class_declaration) (method_definition)] @definition
(program (_ (variable_declarator) @definition))
(export_statement (_ (variable_declarator) @definition))
(export_statement value: {_CALLABLE} @definition)
(statement_block (_ (variable_declarator value: {_CALLABLE}) @definition))
(assignment_expression left: (member_expression) right: {_CALLABLE}) @definition
(variable_declarator value: (object (pair value: {_CALLABLE}) @definition))
(assignment_expression right: (object (pair value: {_CALLABLE}) @definition))
(import_statement source: (_) @import)
(export_statement source: (_) @import)
(call_expression function: (import) arguments: (arguments . (string) @import))
((call_expression function: (identifier) @loader arguments: (arguments . (string) @import))
 (#eq? @loader "require"))
(import_clause (identifier) @reference)
(import_specifier name: (_) @reference)
(export_specifier name: (_) @reference)
(call_expression function: {_CALLEE})
(new_expression constructor: {_CALLEE})
(decorator {_CALLEE})
"""
_JSX = """
((jsx_opening_element name: (_) @reference) (#match? @reference "[A-Z]"))
((jsx_self_closing_element name: (_) @reference) (#match? @reference "[A-Z]"))
"""
_UNTYPED = f"""
(field_definition value: {_CALLABLE}) @definition
(class_heritage {_CALLEE})
"""
_TYPED = f"""
(function_signature) @function
(abstract_method_signature) @method
(interface_body (method_signature) @method)
[(interface_declaration) (type_alias_declaration) (enum_declaration)] @type
(internal_module) @module
(abstract_class_declaration) @definition
(public_field_definition value: {_CALLABLE}) @definition
(ambient_declaration (_ (variable_declarator) @definition))
(import_require_clause source: (_) @import)
(extends_clause value: {_CALLEE})
(type_identifier) @reference
"""

_EXTENSION = r"\.(?:[cm]?[jt]sx?|vue|svelte|astro)$"
_ALIAS = r"[@~#]/|[$#](?=\w)"
_GENERIC_SIGNATURE = rb"\n[ \t]*+<(?:[A-Za-z]|\r?\n)"
_OPEN_ENDED = rb"""(?:\w|(?<!=)>|[])}'"])\Z"""


def _load_javascript() -> object:
    import tree_sitter_javascript

    return tree_sitter_javascript.language()


def _load_typescript() -> object:
    import tree_sitter_typescript

    return tree_sitter_typescript.language_typescript()


def _load_tsx() -> object:
    import tree_sitter_typescript

    return tree_sitter_typescript.language_tsx()


def _separate_signatures(source: bytes) -> bytes:
    """Put `;` before a line that starts with `<T>` and follows an unterminated member.

    The grammar takes it for type arguments of the line above, and loses the rest of the file.
    """
    if not re.search(_GENERIC_SIGNATURE, source):
        return source
    lines = source.split(b"\n")
    previous = b""
    for index, line in enumerate(map(bytes.strip, lines)):
        if (
            line[:1] == b"<"
            and (line == b"<" or line[1:2].isalpha())
            and re.search(_OPEN_ENDED, previous[-2:])
        ):
            lines[index] = b";" + line
        if line and not line.startswith((b"//", b"/*", b"*")):
            previous = line
    return b"\n".join(lines)


def _read_definition(node: Node) -> Iterator[DefinitionNode]:
    if node.type == "variable_declarator":
        yield from _variable(node)
    elif node.type == "assignment_expression":
        yield from _assigned(node)
    elif node.type.endswith("class_declaration"):
        # Decorators written before `export` belong to the export statement.
        yield DefinitionNode(field(node, "name"), "class", node, first=first_decoration(node, ("decorator",)))
    elif node.type in (*_FUNCTIONS, "class"):
        yield DefinitionNode(field(node, "name") or "default", _kind(node), node)
    else:
        name = field(node, "name") or field(node, "property") or field(node, "key")
        yield DefinitionNode(name.strip("'\""), "method", node, first=first_decoration(node, ("decorator",)))


def _kind(value: Node | None) -> str:
    if value and value.type in _FUNCTIONS:
        return "function"
    return "class" if value and value.type == "class" else "constant"


def _variable(node: Node) -> Iterator[DefinitionNode]:
    name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
    is_import = value and value.type == "call_expression" and field(value, "function") == "require"
    if name and name.type == "identifier" and not is_import:
        yield DefinitionNode(text(name), _kind(value), node)


def _assigned(node: Node) -> Iterator[DefinitionNode]:
    """Definitions by assignment: `exports.f = `, `A.prototype.f = ` and, at the top level, `a.f = `."""
    value = node.child_by_field_name("right")
    *owners, name = field(node, "left").split(".")
    if owners == ["module"] and name == "exports":
        yield DefinitionNode((field(value, "name") if value else "") or "default", _kind(value), node)
    elif owners[-1:] == ["exports"]:
        yield DefinitionNode(name, _kind(value), node)
    elif len(owners) > 1 and owners[-1] == "prototype":
        yield DefinitionNode(name, "method", node, bare_name(owners[-2]))
    elif owners and (statement := node.parent) and (outer := statement.parent) and outer.type == "program":
        yield DefinitionNode(name, "method", node, bare_name(owners[-1]))


def _read_import(specifier: Node) -> list[str]:
    return [text(specifier)[1:-1]]


def module_of(path: str) -> str:
    return re.sub(_EXTENSION, "", path)


def _tried_keys(path: str, statement: str) -> list[str]:
    module = module_of(statement)
    if module.startswith("."):
        return [f"={join_path(path, '..', module)}"]
    if alias := re.match(_ALIAS, module):
        return [f"~{module[alias.end() :]}"]
    package, _, inside = re.sub(r"^@[^/]+/", "", module).partition("/")
    return [f"~{join_path(package, 'src', inside)}", *([f"~{module}", f"=src/{inside}"] if inside else [])]


TYPESCRIPT = Grammar(
    _load_typescript, _SHARED + _TYPED, _read_import, _read_definition, prepare=_separate_signatures
)
TSX = Grammar(_load_tsx, _SHARED + _TYPED + _JSX, _read_import, _read_definition)

LANGUAGES = [
    Language(
        "javascript",
        "js jsx mjs cjs",
        Grammar(_load_javascript, _SHARED + _UNTYPED + _JSX, _read_import, _read_definition),
        ImportRules(lambda path: module_keys(path, ["index"]), _tried_keys),
        has_regex_literals=True,
        has_markup=True,
        constructor="constructor",
        interpreters="node nodejs",
    ),
    Language(
        "typescript",
        "ts mts cts",
        TYPESCRIPT,
        family="javascript",
        has_regex_literals=True,
        constructor="constructor",
        interpreters="deno bun tsx",
    ),
    Language(
        "tsx",
        "tsx",
        TSX,
        family="javascript",
        reported_as="typescript",
        has_regex_literals=True,
        has_markup=True,
        constructor="constructor",
    ),
]
