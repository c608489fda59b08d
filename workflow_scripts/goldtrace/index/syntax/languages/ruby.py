"""Ruby."""

from collections.abc import Iterator

from tree_sitter import Node

from goldtrace.index.syntax.grammar import DefinitionNode, Grammar, field, path_text, text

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


RUBY = Grammar(_load, _PATTERNS, _read_import, _read_definition, comment_prefixes=(b"#",))
