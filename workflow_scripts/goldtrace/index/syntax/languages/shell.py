"""Shell scripts, read as Bash."""

import re

from goldtrace.index.imports import path_keys, search_path_keys
from goldtrace.index.languages import BARE_WORD, HASH_COMMENTS, ImportRules, Language
from goldtrace.index.syntax.grammar import Grammar, text
from goldtrace.index.syntax.records import Node

# In one command. After a syntax error, the time and memory that a pipeline takes grow with its square.
MAX_PIPES = 300

_PATTERNS = """
(function_definition) @function
((program [(variable_assignment name: (_) @name) @constant
           (declaration_command (variable_assignment name: (_) @name) @constant)])
 (#match? @name "^[A-Z][A-Z0-9_]*$"))
((command name: (_) @loader . argument: (_) @import) (#any-of? @loader "source" "."))
(command_name (word) @reference)
"""


def _load() -> object:
    import tree_sitter_bash

    return tree_sitter_bash.language()


def _read_import(argument: Node) -> list[str]:
    """What follows the last expansion: `"$(dirname "$0")/lib/a.sh"` gives `lib/a.sh`."""
    return [re.split(r"\$\w+|[)}`]", re.sub("[\"']", "", text(argument)))[-1].lstrip("/")]


def _overflows_scanner(source: bytes, lines: list[bytes]) -> bool:
    commands = re.sub(rb"(?<=[|\\])\s+", b"", source).split(b"\n")
    return any(command.count(b"|") > MAX_PIPES for command in commands)


LANGUAGES = [
    Language(
        "shell",
        "sh bash zsh bats",
        Grammar(_load, _PATTERNS, _read_import, overflows_scanner=_overflows_scanner),
        ImportRules(path_keys, search_path_keys),
        comments=HASH_COMMENTS,
        has_multiline_strings=True,
        word=BARE_WORD,
        lookalikes="dockerfile containerfile bat cmd env ps1 psm1",
        interpreters="sh bash zsh dash ksh bats",
    )
]
