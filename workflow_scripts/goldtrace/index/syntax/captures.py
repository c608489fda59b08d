"""Parse a source and run its grammar's query, redoing only what has changed since its last version.

What the query finds is filed by the row where it starts, with positions relative to that row. The rows that
an edit leaves alone then carry over as they are, however far they move.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate, compress
from typing import NamedTuple

from tree_sitter import Language, Node, Parser, Query, QueryCursor, Tree

from goldtrace.index.syntax.grammar import DefinitionNode, Grammar, field

KINDS = ("function", "method", "class", "type", "constant", "macro", "module")
# In tree levels. Deeper nodes are ignored, since a query's cost grows with the square of the depth.
MAX_DEPTH = 250
_MOST_CHANGED = 0.4  # of the rows: with more, a fresh parse is quicker


class Site(NamedTuple):
    """A definition before nesting is known. Its rows count from that of its capture."""

    start_row: int
    start_column: int
    end_row: int
    end_column: int
    name: str
    kind: str
    owner: str
    first_row: int
    """That of its decorators, if it has any."""
    node_type: int


class Capture(NamedTuple):
    """A node that defines or imports something, or a reference that takes several rows."""

    column: int
    above: int
    below: int
    """How many rows it and its sites reach up and down."""
    sites: Sequence[Site] = ()
    imports: Sequence[str] = ()


class Parse(NamedTuple):
    grammar: Grammar
    lines: list[bytes]
    tree: Tree
    references: list[tuple[bytes, ...]]
    captures: list[tuple[Capture, ...]]
    """Both by row."""

    def rows(self) -> Iterator[tuple[int, tuple[Capture, ...]]]:
        """The rows that have captures."""
        return compress(enumerate(self.captures), self.captures)


Rows = tuple[int, int]
"""The first row, and the one after the last."""
Edit = tuple[int, int, int, int]
"""The old rows, and the new ones that replace them."""


@cache
def compiled(grammar: Grammar) -> tuple[Language, Query]:
    language = Language(grammar.load())
    return language, Query(language, grammar.patterns)


def parse(source: bytes, grammar: Grammar, before: Parse | None = None) -> Parse:
    """Parse a prepared source. `before`, the parse of any other source, only saves time, and is used up."""
    lines, parser = source.split(b"\n"), Parser(compiled(grammar)[0])
    # Where recovery from a syntax error leads depends on what is reused, so such a source starts afresh.
    is_sound = before and before.grammar is grammar and not before.tree.root_node.has_error
    if before and is_sound and (updated := _updated(before, source, lines, parser)):
        return updated
    fresh = Parse(grammar, lines, parser.parse(source), [()] * len(lines), [()] * len(lines))
    _query(fresh, source, (0, len(lines)))
    return fresh


def _updated(old: Parse, source: bytes, lines: list[bytes], parser: Parser) -> Parse | None:
    from rapidfuzz.distance import Levenshtein  # late, as a search seldom has two versions

    if old.lines[-1] != lines[-1]:  # the last line has no line break, and so is edited by other arithmetic
        return None
    steps = Levenshtein.opcodes(old.lines[:-1], lines[:-1], score_hint=32).as_list()
    edits = [step[1:] for step in steps if step[0] != "equal"]
    if sum(end - start for _, _, start, end in edits) > _MOST_CHANGED * len(lines):
        return None
    changed = [_reach(old, edit, edits) for edit in edits]
    # Without the line breaks, of which a row has as many before it as its number.
    old_bytes, new_bytes = (list(accumulate(map(len, own), initial=0)) for own in (old.lines, lines))
    for old_start, old_end, start, end in reversed(edits):
        first, added = old_bytes[old_start] + old_start, new_bytes[end] - new_bytes[start] + end - start
        points = (old_start, 0), (old_end, 0), (old_start + end - start, 0)
        old.tree.edit(first, old_bytes[old_end] + old_end, first + added, *points)
        old.references[old_start:old_end] = old.captures[old_start:old_end] = [()] * (end - start)
    new = old._replace(lines=lines, tree=parser.parse(source, old.tree))
    if new.tree.root_node.has_error:
        return None
    changed += [(one.start_point[0], one.end_point[0] + 1) for one in old.tree.changed_ranges(new.tree)]
    stale = _merged(_whole_statements(new, rows) for rows in _merged(changed))
    others = set(_neighbours(new, stale))
    for rows in stale:
        others.update(_query(new, source, rows))
    others.difference_update(*(range(*rows) for rows in stale))
    for rows in _merged((row, row + 1) for row in others):
        _query(new, source, rows)
    return new


def _reach(old: Parse, edit: Edit, edits: Sequence[Edit]) -> Rows:
    """The new rows that an edit bears on. A node that began in the rows it took out may now begin later."""
    old_start, old_end, start, end = edit
    ends = (row + one.below for row in range(old_start, old_end) for one in old.captures[row])
    if (last := max(ends, default=0)) >= old_end:
        _, before, _, after = edits[bisect_left(edits, (last + 1,)) - 1]
        end = after + max(last + 1 - before, 0)
    return (start, end) if start < end else (max(start - 1, 0), end + 1)


def _merged(ranges: Iterable[Rows]) -> list[Rows]:
    found: list[Rows] = []
    for start, end in sorted(ranges):
        if found and start <= found[-1][1]:
            found[-1] = found[-1][0], max(end, found[-1][1])
        else:
            found.append((start, end))
    return found


def _whole_statements(parsed: Parse, rows: Rows) -> Rows:
    """Widen rows to whole statements, since a pattern may read any part of one."""
    first, last = rows[0], min(rows[1], len(parsed.lines)) - 1
    indent = len(parsed.lines[first]) - len(parsed.lines[first].lstrip())
    opening = _statement_at(parsed.tree, (first, indent))
    closing = _statement_at(parsed.tree, (last, max(len(parsed.lines[last].rstrip()) - 1, 0)))
    return opening.start_point[0] if opening else first, (closing.end_point[0] if closing else last) + 1


def _statement_at(tree: Tree, point: tuple[int, int]) -> Node | None:
    """The innermost child of the root or of a body that holds a point. None if it lies between two."""
    cursor, found, is_in_body = tree.walk(), None, True
    while cursor.goto_first_child_for_point(point) is not None:
        node = cursor.node
        if node is None or node.start_point > point:
            return None if is_in_body else found
        found, is_in_body = node if is_in_body else found, cursor.field_name == "body"
    return found


def _neighbours(parsed: Parse, stale: Sequence[Rows]) -> Iterator[int]:
    """The rows of the old captures that reach into stale rows, and of the definitions next to those.

    A definition may take in its siblings, such as the attributes above it.
    """
    ends, defining = [end for _, end in stale], []
    for row, captures in parsed.rows():
        for capture in captures:
            at = bisect_left(ends, row - capture.above)
            if at < len(stale) and stale[at][0] <= row + capture.below + 1:
                yield row
            if capture.sites:
                defining.append(row)
    for start, end in stale:
        before, after = bisect_left(defining, start), bisect_left(defining, end)
        yield from defining[max(before - 1, 0) : before] + defining[after : after + 1]


def _query(parsed: Parse, source: bytes, rows: Rows) -> set[int]:
    """Fill in these rows anew. Returns the earlier rows where nodes start that reach into them."""
    first, end = rows
    grammar, references, captures = parsed.grammar, parsed.references, parsed.captures
    cursor = QueryCursor(compiled(grammar)[1])
    cursor.set_max_start_depth(MAX_DEPTH)
    cursor.set_point_range((first, 0), (end, 0))
    by_row: dict[int, list[bytes]] = {}
    found: dict[int, list[Capture]] = {}
    for label, nodes in cursor.captures(parsed.tree.root_node).items():
        for node in nodes:
            row, column = node.start_point
            if label == "reference":
                written = source[node.start_byte : node.end_byte]
                by_row.setdefault(row, []).append(written)
                if b"\n" in written:
                    found.setdefault(row, []).append(Capture(column, 0, written.count(b"\n")))
            elif row < first:
                found.setdefault(row, [])
            elif label in ("import", "definition", *KINDS):
                found.setdefault(row, []).append(_capture(grammar, label, node))
    for row in range(first, end):
        references[row], captures[row] = tuple(by_row.get(row, ())), tuple(found.get(row, ()))
    return {row for row in found if row < first}


def _capture(grammar: Grammar, label: str, node: Node) -> Capture:
    (row, column), end_row = node.start_point, node.end_point[0]
    if label == "import":
        return Capture(column, 0, end_row - row, imports=[path for path in grammar.read_import(node) if path])
    is_plain = label != "definition"
    sites, above, below = [], 0, end_row - row
    for name, kind, own, owner, first in (
        [DefinitionNode(field(node, "name"), label, node)] if is_plain else grammar.read_definition(node)
    ):
        (start, left), (end, right), top = own.start_point, own.end_point, (first or own).start_point[0]
        above, below = max(above, row - top), max(below, end - row)
        if name:
            sites.append(Site(start - row, left, end - row, right, name, kind, owner, top - row, own.kind_id))
    return Capture(column, above, below, sites)
