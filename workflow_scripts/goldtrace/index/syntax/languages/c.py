"""C and C++. Prototypes, forward declarations and namespaces are not definitions."""

import re
from collections.abc import Iterator

from goldtrace.index.imports import (
    path_keys,
    search_path_keys,
)
from goldtrace.index.languages import AS_ITS_CLASS, ImportRules, Language
from goldtrace.index.syntax.grammar import DefinitionNode, Grammar, bare_name, field, path_text, text
from goldtrace.index.syntax.records import Node

_C_PATTERNS = """
[(function_definition) (type_definition) (preproc_def) (preproc_function_def)] @definition
[(struct_specifier body: (_)) (union_specifier body: (_)) (enum_specifier body: (_))] @definition
(translation_unit (declaration) @definition)
(declaration_list (declaration) @definition)
(preproc_if (declaration) @definition)
(preproc_ifdef (declaration) @definition)
(preproc_else (declaration) @definition)
(preproc_include path: [(string_literal) (system_lib_string)] @import)
(type_identifier) @reference
(call_expression function: [(identifier) @reference (field_expression field: (_) @reference)])
"""
_CPP_PATTERNS = """
[(class_specifier body: (_)) (alias_declaration) (concept_definition)] @definition
(call_expression function: (qualified_identifier) @reference)
(template_function name: (_) @reference)
(qualified_identifier scope: (namespace_identifier) @reference)
(using_declaration (qualified_identifier) @reference)
"""
_KINDS = {
    "struct_specifier": "class",
    "union_specifier": "class",
    "class_specifier": "class",
    "enum_specifier": "type",
    "alias_declaration": "type",
    "concept_definition": "type",
}

_CPP_ONLY = rb"""(?x)
    \n[ \t]*+ (?: namespace (?:[ \t]++[\w:]++)? \s*+ \{ | template [ \t]*+ <
      | class [ \t]++ \w++ (?:[ \t]++\w++){0,2} \s*+ [:{;] | (?:public|protected|private):
      | using [ \t]++ (?:namespace\b | \w++ [ \t]*+ (?:=|::)) | \#include [ \t]*+ <\w++>
      | \w[\w \t]*+ :: \w )"""
# Macros that conventionally expand to an attribute or to nothing; the grammar reads them as types.
_ANNOTATION = rb"""(?x)
    [ \t\n] [A-Z][A-Z0-9]*+_ (?:[A-Z0-9]++_)*?
    (?:API|EXPORT|EXTERN|INLINE|CONSTEXPR\d*|NOEXCEPT|NODISCARD|NORETURN|OVERRIDE) (?=[ \t]++[\w:~{])"""
# A macro alone on its line, which stands for fields or opens a namespace.
_LONE_MACRO = rb"\n[ \t]*+[A-Z][A-Z0-9]*+_[A-Z0-9_]++(?=[ \t\r]*+\n\s*+[\w}\#/])"


def _looks_like_cpp(source: bytes) -> bool:
    """Whether a file said to be C, usually a header, has a line that only C++ allows."""
    return re.search(_CPP_ONLY, b"\n" + source) is not None


def _load_c() -> object:
    import tree_sitter_c

    return tree_sitter_c.language()


def _load_cpp() -> object:
    import tree_sitter_cpp

    return tree_sitter_cpp.language()


def _prepare(source: bytes) -> bytes:
    """Drop the macros that derail a parse without a preprocessor."""
    padded = re.sub(_LONE_MACRO, b"\n", b"\n" + source)

    def unless_in_directive(match: re.Match[bytes]) -> bytes:
        line = padded[padded.rfind(b"\n", 0, match.start() + 1) : match.end()]
        return match[0] if line.lstrip().startswith(b"#") else match[0][:1]

    return re.sub(_ANNOTATION, unless_in_directive, padded)[1:]


def _read_definition(node: Node) -> Iterator[DefinitionNode]:
    if node.type.startswith("preproc"):
        # A macro with no value is an include guard or a switch.
        if node.type == "preproc_function_def" or node.child_by_field_name("value"):
            yield DefinitionNode(field(node, "name"), "macro", node)
    elif node.type in _KINDS:
        parent = node.parent
        name, owner = _split(node.child_by_field_name("name"))
        # `typedef struct a {...} a;` is one definition, which the typedef reports.
        if not (parent and parent.type == "type_definition" and field(parent, "declarator") == name):
            yield DefinitionNode(name, _KINDS[node.type], node, owner, _template(node))
    elif node.type == "function_definition":
        name, owner = _split(_declared(node.child_by_field_name("declarator"))[0])
        yield DefinitionNode(name, "method" if owner else "function", node, owner, _template(node))
    else:
        yield from _declarations(node)


def _declarations(node: Node) -> Iterator[DefinitionNode]:
    """The names that a typedef or a variable declaration introduces."""
    if text(node.child(0)) == "extern":
        return
    for declarator in node.children_by_field_name("declarator"):
        core, is_function = _declared(declarator)
        name, owner = _split(core)
        if node.type == "type_definition":
            base = node.child_by_field_name("type")
            kind = _KINDS.get(base.type, "type") if base and base.child_by_field_name("body") else "type"
            yield DefinitionNode(name, kind, node)
        elif not is_function:
            yield DefinitionNode(name, "constant", node, owner)


def _declared(node: Node | None) -> tuple[Node | None, bool]:
    """The name inside a declarator, and whether it names a function rather than a pointer to one."""
    is_function = False
    while node and node.type.endswith("declarator") and node.named_child_count:
        if node.type in ("function_declarator", "pointer_declarator"):
            is_function = node.type == "function_declarator"
        index = 0 if node.type == "attributed_declarator" else node.named_child_count - 1
        node = node.child_by_field_name("declarator") or node.named_child(index)
    return node, is_function


def _split(node: Node | None) -> tuple[str, str]:
    """Split a qualified name: `A<T>::B::c` gives the name `c` and the owner `A.B`."""
    owners = []
    while node and node.type == "qualified_identifier":
        owners.append(bare_name(field(node, "scope")))
        node = node.child_by_field_name("name")
    if node and node.type == "operator_cast":
        name = f"operator {field(node, 'type')}"
    elif node and node.type in ("operator_name", "destructor_name"):
        name = path_text(node)
    else:
        name = bare_name(text(node))
    return name, ".".join(filter(None, owners))


def _template(node: Node) -> Node:
    while (parent := node.parent) and parent.type == "template_declaration":
        node = parent
    return node


def _read_import(path: Node) -> list[str]:
    return [text(path)[1:-1]]


_CPP = Grammar(_load_cpp, _C_PATTERNS + _CPP_PATTERNS, _read_import, _read_definition, prepare=_prepare)
_C = _CPP._replace(
    load=_load_c, patterns=_C_PATTERNS, dialect=lambda source: _CPP if _looks_like_cpp(source) else None
)

LANGUAGES = [
    Language("c", "c h", _C, ImportRules(path_keys, search_path_keys), constructor=AS_ITS_CLASS),
    Language(
        "cpp", "cc cpp cxx c++ hh hpp hxx h++ inl ipp tpp cu cuh", _CPP, family="c", constructor=AS_ITS_CLASS
    ),
]
