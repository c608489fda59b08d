"""Rust."""

import re
from collections.abc import Iterator

from goldtrace.index.imports import (
    join_path,
    module_keys,
    prefix_keys,
)
from goldtrace.index.languages import SLASH_COMMENTS, ImportRules, Language, split_name
from goldtrace.index.syntax.grammar import (
    SCOPE,
    DefinitionNode,
    Grammar,
    bare_name,
    field,
    first_decoration,
    path_text,
)
from goldtrace.index.syntax.records import Node

_FOLDER_STEMS = ("mod", "lib", "main")
_KINDS = {
    "function_item": "function",
    "function_signature_item": "function",
    "struct_item": "class",
    "union_item": "class",
    "enum_item": "type",
    "trait_item": "type",
    "type_item": "type",
    "associated_type": "type",
    "const_item": "constant",
    "static_item": "constant",
    "macro_definition": "macro",
    "mod_item": "module",
}
_PATTERNS = f"""
[(impl_item) {" ".join(f"({node_type})" for node_type in _KINDS)}] @definition
[(use_declaration) (extern_crate_declaration) (mod_item !body)] @import
(type_identifier) @reference
(call_expression function: [(identifier) @reference (field_expression field: (field_identifier) @reference)])
(generic_function function: [(identifier) @reference (field_expression field: (_) @reference)])
(scoped_identifier path: (identifier) @reference)
(scoped_identifier name: (identifier) @reference)
(macro_invocation macro: (identifier) @reference)
(attribute (identifier) @reference)
"""

# The name of the function that stands in for a macro call around items.
_WRAPPER = "__macro_items"
# Dropping indentation and comment lines saves a quarter of the parse. A line that only looks like a
# comment could close a string or a block comment, so those with an odd quote, `"#` or `*/` stay.
_FILLER = rb'\n[ \t]*+(?://(?:[^\n"*\\]++|"[^\n"*\\]*+"(?!\#)|(?<!/)\*(?!/))*+(?=\n))?'
_ITEM_MACRO = rb"""(?x)
    \n ([\w:]++!) (?<!quote!) [ \t]*+ \{
    (?= (?: \s++ | //[^\n]*+ | \#!?\[ (?:[^][]++|\[[^][]*+\])*+ \] )*+
        (?: (?:pub|fn|use|mod|impl|struct|enum|union|trait|type|static|extern|macro_rules)\b
          | (?:const|async|unsafe) \s++ (?!move\b) \w | if \s*+ \#\[ | [\w:]++! \s*+ \{ ) )"""
_CFG_BRANCH = rb"if[ \t]*\#\[cfg[^]\n]*\]"


def _load() -> object:
    import tree_sitter_rust

    return tree_sitter_rust.language()


def _prepare(source: bytes) -> bytes:
    """Turn `name! { items }` into `name!{} fn wrapper() { items }`, so that one parse sees the items."""
    source = re.sub(_FILLER, b"\n", b"\n" + source)
    source = re.sub(_ITEM_MACRO, rb"\n\1{} fn %s() {" % _WRAPPER.encode(), source)
    if b"cfg_if!" in source:
        source = re.sub(_CFG_BRANCH, b"if true", source)
    return source[1:]


def _read_definition(node: Node) -> Iterator[DefinitionNode]:
    kind = _KINDS.get(node.type)
    if kind is None:
        yield DefinitionNode(_type_name(node.child_by_field_name("type")), SCOPE, node)
    elif (name := field(node, "name")) not in (_WRAPPER, "_") and (
        kind != "module" or node.child_by_field_name("body")
    ):
        yield DefinitionNode(name, kind, node, "", first_decoration(node, ("attribute_item",)))


def _type_name(node: Node | None) -> str:
    """The name at the core of a type such as `&mut a::B<C>` or `[B]`."""
    while node and (
        inner := node.child_by_field_name("type")
        or node.child_by_field_name("element")
        or node.child_by_field_name("trait")
        or (node.named_child(0) if node.type == "bounded_type" else None)
    ):
        node = inner
    written = path_text(node)
    return bare_name(written) or written


def _read_import(node: Node) -> list[str]:
    if node.type == "extern_crate_declaration":
        return [field(node, "name")]
    if node.type == "mod_item":
        paths = [f"self::{field(node, 'name')}"]
    else:
        paths = _expand(node.child_by_field_name("argument"))
    if paths and paths[0].startswith(("self", "super")) and (modules := _inline_modules(node)):
        return [_from_file(path, modules) for path in paths]
    return paths


def _expand(tree: Node | None) -> list[str]:
    """Every path of a use tree, in source order."""
    paths = []
    pending = [("", tree)] if tree else []
    while pending:
        prefix, node = pending.pop()
        if node.type == "use_list":
            pending.extend((prefix, item) for item in reversed(node.named_children) if not item.is_extra)
        elif items := node.child_by_field_name("list"):
            pending.append((f"{prefix}::{path_text(node.child_by_field_name('path'))}".strip(":"), items))
        else:
            leaf = node.child_by_field_name("path") if node.type == "use_as_clause" else node
            written = path_text(leaf).rstrip("*")
            paths.append((prefix if prefix and written == "self" else f"{prefix}::{written}").strip(":"))
    return paths


def _inline_modules(node: Node) -> list[str]:
    """The `mod name { ... }` blocks around a node, outermost first."""
    modules = []
    outer = node.parent
    while outer:
        if outer.type == "mod_item":
            modules.append(field(outer, "name"))
        outer = outer.parent
    return modules[::-1]


def _from_file(path: str, modules: list[str]) -> str:
    """Restate a relative path from the file's own module: in `mod tests`, `super::x` is `self::x`."""
    parts = path.split("::")
    if parts[0] not in ("self", "super"):
        return path
    ups = parts.count("super")
    base = ["super"] * (ups - len(modules)) or ["self", *modules[: len(modules) - ups]]
    return "::".join(base + [part for part in parts if part not in ("self", "super")])


def _imported_name(path: str) -> str:
    name = bare_name(path.rpartition(":")[2])
    return "" if name in ("self", "super", "crate") else name


def _tried_keys(path: str, statement: str) -> list[str]:
    folder, stem, _ = split_name(path.replace("-", "_"))
    first, *names = statement.removeprefix("::").split("::")
    module = folder if stem in _FOLDER_STEMS else join_path(folder, stem)
    if first == "crate":
        above, src, _ = f"/{folder}/".rpartition("/src/")
        return prefix_keys("=", f"{above}/src".lstrip("/") if src else folder, names, 0)
    if first == "self":
        return prefix_keys("=", module, names, 1) + prefix_keys("=", folder, names, 1)
    if first == "super":
        ups = [".."] * (1 + names.count("super"))
        return prefix_keys("=", join_path(module, *ups), [name for name in names if name != "super"], 0)
    if first in ("std", "core", "alloc"):
        return []
    return [
        *prefix_keys("~", f"{first}/src", names, 0),
        *prefix_keys("=", module, [first, *names], 1),
        *prefix_keys("=", "src", names, 1),
    ]


LANGUAGES = [
    Language(
        "rust",
        "rs",
        Grammar(_load, _PATTERNS, _read_import, _read_definition, _imported_name, _prepare),
        ImportRules(lambda path: module_keys(path.replace("-", "_"), _FOLDER_STEMS), _tried_keys),
        comments=SLASH_COMMENTS._replace(leading=(*SLASH_COMMENTS.leading, b"#[")),
        has_multiline_strings=True,
        has_lone_quotes=True,
        imports_tests=True,
    )
]
