"""Parse a file with tree-sitter into its outline: definitions, references, imports and chunks."""

from codecs import BOM_UTF8
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

from tree_sitter import Node, Parser

from goldtrace.index.languages import NOTEBOOK, TEXT, Comments, languages
from goldtrace.index.syntax import markdown
from goldtrace.index.syntax.captures import Capture, Parse, compiled, parse
from goldtrace.index.syntax.cells import by_line, read_cells
from goldtrace.index.syntax.chunks import chunk_code, chunk_sections
from goldtrace.index.syntax.grammar import SCOPE, Grammar, bare_name
from goldtrace.index.syntax.records import Definition, Outline
from goldtrace.io.text import split_lines

MAX_BYTES = 8_000_000
# A minified file exceeds MINIFIED_BYTES, and its mean line exceeds MINIFIED_LINE_BYTES.
# The mean is used, not the maximum, so that one embedded blob does not cost a file its definitions.
MINIFIED_BYTES = 5000
MINIFIED_LINE_BYTES = 500

# The share of a file's bytes inside error nodes above which the outline is called incomplete.
MAX_ERROR_SHARE = 0.3
# A parser that reports this often without advancing, and once more for each 100 bytes, has stalled.
MAX_IDLE_REPORTS = 500


def reason_to_skip(source: bytes, lines: list[bytes], language: str) -> str:
    """The fallback reason for a file that is not worth parsing or not safe to parse, or ""."""
    if len(source) > MAX_BYTES:
        return "too_large"
    if len(source) > max(MINIFIED_BYTES, len(lines) * MINIFIED_LINE_BYTES):
        return "long_lines"
    grammar = languages()[language].grammar
    if grammar and grammar.may_stall and _stalls(grammar.prepare(source), grammar):
        return "syntax_errors"
    return "deep_nesting" if grammar and grammar.overflows_scanner(source, lines) else ""


def _stalls(source: bytes, grammar: Grammar) -> bool:
    furthest = idle = 0

    def is_stalled(offset: int, _: bool) -> bool:
        nonlocal furthest, idle
        furthest, idle = (offset, 0) if offset > furthest else (furthest, idle + 1)
        return idle > MAX_IDLE_REPORTS + len(source) // 100

    try:
        Parser(compiled(grammar)[0]).parse(lambda at, _: source[at : at + 4096], progress_callback=is_stalled)
    except ValueError:
        return True
    return False


def _outline_of(parsed: Parse, lines: list[bytes], comments: Comments) -> Outline:
    """The outline of a source, with the symbols that are recovered around syntax errors."""
    rows, root = list(parsed.rows()), parsed.tree.root_node
    statements = sorted(
        (row, one.column, one.below, one.imports) for row, own in rows for one in own if one.imports
    )
    imports = dict.fromkeys(path for *_, paths in statements for path in paths)
    references = set(map(_name_in, set(chain.from_iterable(parsed.references))))
    references.update(map(parsed.grammar.imported_name, imports))
    references.discard("")

    size = sum(map(len, parsed.lines)) + len(parsed.lines) - 1 if root.has_error else 0
    broken = _error_bytes(root) > MAX_ERROR_SHARE * size
    definitions = _nest(rows, len(lines))
    chunks = chunk_code(lines, definitions, comments.leading)
    return Outline(definitions, sorted(references), list(imports), chunks, "syntax_errors" if broken else "")


@lru_cache(maxsize=1 << 14)
def _name_in(written: bytes) -> str:
    return bare_name(written.decode(errors="replace"))


def _nest(rows: Iterable[tuple[int, Iterable[Capture]]], line_count: int) -> list[Definition]:
    """Qualify each site by those that enclose it, and drop local constants."""
    # Ends are negated, so that of two sites with one start the outer comes first.
    sites = sorted(
        (row + start, left, -row - end, -right, name, kind, owner, row + first, node_type)
        for row, captures in rows
        for capture in captures
        for start, left, end, right, name, kind, owner, first, node_type in capture.sites
    )
    definitions = []
    enclosing: list[tuple[tuple[int, int], str, str, tuple[int, ...]]] = []  # end, qualified name, kind, node
    for row, column, above_end, before_end, name, kind, owner, first_row, node_type in sites:
        start, node = (row, column), (row, column, above_end, before_end, node_type)
        # One node can define several names, as in `a, b = 1, 2`; they do not enclose each other.
        while enclosing and (enclosing[-1][0] <= start or enclosing[-1][3] == node):
            enclosing.pop()
        prefix, outer_kind = enclosing[-1][1:3] if enclosing else ("", "")
        if kind == "constant" and outer_kind in ("function", "method", "constant"):
            continue
        if kind == "function" and outer_kind in ("class", "type", SCOPE):
            kind = "method"
        qualified = f"{owner}.{name}" if owner else name
        if prefix and kind != "macro":
            qualified = f"{prefix}.{qualified}"
        enclosing.append(((-above_end, -before_end), qualified, kind, node))
        if kind != SCOPE:
            start_line = min(first_row + 1, line_count)
            # A node that takes in its line break, such as `#define`, ends at column 0 of the next line.
            end_line = min(max(1 - above_end if before_end else -above_end, start_line), line_count)
            definitions.append(Definition(name, qualified, kind, start_line, end_line))
    definitions.sort(key=lambda definition: (definition.start_line, -definition.end_line))
    return definitions


def _error_bytes(root: Node) -> int:
    """How much of the file did not parse. Complete constructs inside an error node do not count."""
    total = 0
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        children = node.children
        pending.extend(child for child in children if child.has_error)
        if node.is_error:
            total += node.end_byte - node.start_byte
            total -= sum(
                child.end_byte - child.start_byte for child in children if child.child_count or child.is_extra
            )
    return total


def _notebook(source: bytes, line_count: int) -> Outline:
    """The outline of a notebook's code cells, as one program, at the lines of the file."""
    cells = read_cells(source.decode(errors="replace"))
    code = [line for line in cells.lines if line.is_code]
    # IPython's magics and shell commands are no part of the kernel's language.
    program = "".join("\n" if line.text.startswith(("%", "!")) else f"{line.text}\n" for line in code)
    kernel = languages().get(cells.language, TEXT)
    found = outline(program.encode(), kernel.name if kernel.grammar else TEXT.name)
    definitions = [
        one._replace(start_line=code[one.start_line - 1].number, end_line=code[one.end_line - 1].number)
        for one in found.definitions
    ]
    definitions.sort(key=lambda definition: (definition.start_line, -definition.end_line))
    lines = [text.encode() for text in by_line(cells.lines, line_count)]
    return found._replace(
        definitions=definitions, chunks=chunk_code(lines, definitions, kernel.comments.leading)
    )


class Outliner:
    """Outlines one source after another. Each costs less the more it has in common with the last."""

    def __init__(self) -> None:
        self._last: Parse | None = None

    def outline(self, source: bytes, language: str) -> Outline:
        """Outline UTF-8 `source`. A language that is not Markdown and has no grammar is plain text."""
        lines = split_lines(source)
        if source.startswith(BOM_UTF8):
            source, lines[0] = source.removeprefix(BOM_UTF8), lines[0].removeprefix(BOM_UTF8)

        if language == NOTEBOOK:
            return _notebook(source, len(lines))
        if language == "markdown":
            headings = markdown.headings(lines)
            return Outline(headings, [], [], chunk_sections(lines, headings), "")
        rules = languages().get(language, TEXT)
        if not rules.grammar:
            return Outline([], [], [], chunk_sections(lines, []), "")
        if reason := reason_to_skip(source, lines, language):
            return Outline([], [], [], chunk_sections(lines, []), reason)
        grammar = rules.grammar.dialect(source) or rules.grammar
        self._last = parse(grammar.prepare(source), grammar, self._last)
        return _outline_of(self._last, lines, rules.comments)


def outline(source: bytes, language: str) -> Outline:
    return Outliner().outline(source, language)
