"""Ruby."""

import re
from collections.abc import Iterator

from goldtrace.index.imports import (
    module_keys,
    search_path_keys,
)
from goldtrace.index.languages import HASH_COMMENTS, ImportRules, Language
from goldtrace.index.syntax.grammar import DefinitionNode, Grammar, field, path_text, text
from goldtrace.index.syntax.records import Node

# The scanner saves its state in 1,024 bytes, and crashes the process when open heredocs fill them.
MAX_HEREDOC_BYTES = 500

_HEREDOC = rb"""<<[-~]?(?:\w++|'[^'\n]*+'|"[^"\n]*+"|`[^`\n]*+`)"""
_PATTERNS = """
[(class) (module) (method) (singleton_method)] @definition
(assignment left: (constant)) @definition
((call !receiver method: (identifier) @loader) @import
 (#any-of? @loader "require" "require_relative" "autoload"))
(call method: (identifier) @reference)
(call receiver: (constant) @reference)
(superclass (constant) @reference)
(argument_list (constant) @reference)
(exceptions (constant) @reference)
(scope_resolution (constant) @reference)
"""


def _load() -> object:
    import tree_sitter_ruby

    return tree_sitter_ruby.language()


def _read_definition(node: Node) -> Iterator[DefinitionNode]:
    if node.type == "assignment":
        yield DefinitionNode(field(node, "left"), "constant", node)
    elif node.type in ("class", "module"):
        *owners, name = path_text(node.child_by_field_name("name")).lstrip(":").split("::")
        yield DefinitionNode(name, node.type, node, ".".join(owners))
    else:
        parent = node.parent
        at_top = node.type == "method" and parent is not None and parent.type == "program"
        yield DefinitionNode(field(node, "name"), "function" if at_top else "method", node)


def _read_import(node: Node) -> Iterator[str]:
    arguments = node.child_by_field_name("arguments")
    for argument in arguments.named_children if arguments else ():
        if argument.type == "string" and [p.type for p in argument.named_children] == ["string_content"]:
            path = text(argument.named_child(0))
            relative = field(node, "method") == "require_relative" and not path.startswith(("./", "../"))
            yield f"./{path}" if relative else path


def _overflows_scanner(source: bytes, lines: list[bytes]) -> bool:
    # An upper bound on the scanner's state for the heredocs that a line opens.
    sizes = (sum(len(opener) + 2 for opener in re.findall(_HEREDOC, line)) for line in lines if b"<<" in line)
    return any(size > MAX_HEREDOC_BYTES for size in sizes)


LANGUAGES = [
    Language(
        "ruby",
        "rb rake",
        Grammar(_load, _PATTERNS, _read_import, _read_definition, overflows_scanner=_overflows_scanner),
        ImportRules(module_keys, search_path_keys),
        comments=HASH_COMMENTS,
        has_multiline_strings=True,
        has_regex_literals=True,
        constructor="initialize",
        interpreters="ruby",
    )
]
