"""Python."""

import posixpath
import re
from collections.abc import Iterator

from goldtrace.index.imports import (
    join_path,
    module_keys,
    prefix_keys,
)
from goldtrace.index.languages import HASH_COMMENTS, ImportRules, Language
from goldtrace.index.syntax.grammar import DefinitionNode, Grammar, bare_name, field, path_text, text
from goldtrace.index.syntax.records import Node

# The scanner saves its state in 1,024 bytes, and crashes the process at 384 levels of indentation.
MAX_INDENTS = 300

_PATTERNS = """
[(function_definition) (class_definition) (type_alias_statement)] @definition
(module [(expression_statement (assignment) @definition)
         (if_statement (block (expression_statement (assignment) @definition)))
         (try_statement (block (expression_statement (assignment) @definition)))
         (with_statement (block (expression_statement (assignment) @definition)))
         (for_statement (block (expression_statement (assignment) @definition)))
         (while_statement (block (expression_statement (assignment) @definition)))])
[(import_statement) (import_from_statement) (future_import_statement)] @import
(import_from_statement name: (dotted_name) @reference)
(import_from_statement name: (aliased_import name: (_) @reference))
(call function: [(identifier) @reference (attribute attribute: (_) @reference)])
(decorator [(identifier) (attribute)] @reference)
(class_definition superclasses: (_ [(identifier) @reference (attribute) @reference
                                    (subscript value: (_) @reference)
                                    (keyword_argument value: (identifier) @reference)]))
(type [(identifier) @reference (attribute) @reference (subscript [(identifier) (attribute)] @reference)
       (binary_operator [(identifier) (attribute)] @reference)])
(generic_type (identifier) @reference)
(except_clause [(identifier) @reference (attribute) @reference (tuple (_) @reference)
                (as_pattern . [(identifier) (attribute)] @reference)])
"""


def _load() -> object:
    import tree_sitter_python

    return tree_sitter_python.language()


def _read_definition(node: Node) -> Iterator[DefinitionNode]:
    if node.type == "assignment":
        yield from _variables(node)
    elif node.type == "type_alias_statement":
        yield DefinitionNode(bare_name(field(node, "left").partition("[")[0]), "type", node)
    else:
        parent = node.parent
        decorated = parent if parent and parent.type == "decorated_definition" else None
        kind = "class" if node.type == "class_definition" else "function"
        yield DefinitionNode(field(node, "name"), kind, node, first=decorated)


def _variables(assignment: Node) -> Iterator[DefinitionNode]:
    link: Node | None = assignment
    while link and link.type == "assignment" and (left := link.child_by_field_name("left")):
        for target in left.named_children if left.type in ("pattern_list", "tuple_pattern") else [left]:
            if target.type == "identifier":
                yield DefinitionNode(text(target), "constant", assignment)
        link = link.child_by_field_name("right")


def _read_import(node: Node) -> list[str]:
    names = [
        path_text(name.child_by_field_name("name") or name) for name in node.children_by_field_name("name")
    ]
    if node.type == "import_statement":
        return names
    module = path_text(node.child_by_field_name("module_name")) or "__future__"
    prefix = module if module.endswith(".") else f"{module}."
    return [prefix + name for name in names] or [module]


def tried_keys(path: str, statement: str) -> list[str]:
    dotted = statement.lstrip(".")
    names, dots = dotted.split("."), len(statement) - len(dotted)
    if dots:
        return prefix_keys("=", join_path(path, *[".."] * dots), names, len(names) - 1)
    keys = prefix_keys("~", "", names, 1)[:2]
    # A lone name (`json`, `typing`) is far likelier the standard library's than a deeply nested file's.
    lone = [f"={join_path(root, names[0])}" for root in ("", "src", posixpath.dirname(path))]
    return [tried for key in keys for tried in ([key] if "/" in key else lone)]


def _overflows_scanner(source: bytes, lines: list[bytes]) -> bool:
    may_be_deep = len(lines) > MAX_INDENTS and (b" " * 38 in source or b"\t" in source)  # a tab counts as 8
    return may_be_deep and len(set(re.findall(rb"\n[ \t]++", source))) > MAX_INDENTS


LANGUAGES = [
    Language(
        "python",
        "py pyi pyx pxd",
        Grammar(_load, _PATTERNS, _read_import, _read_definition, overflows_scanner=_overflows_scanner),
        ImportRules(lambda path: module_keys(path, ["__init__"]), tried_keys),
        comments=HASH_COMMENTS,
        is_indented=True,
        has_docstrings=True,
        lookalikes="snakefile smk build bazel bzl star sconstruct sconscript gd",
        constructor="__init__",
        interpreters="python pypy uv",
    )
]
