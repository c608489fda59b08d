"""Find a question's evidence in a corpus: a passage by its quotation or cells, a section, or a page."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from goldtrace.answering.documents.records import Passage
from goldtrace.answering.documents.sheets import pages_named
from goldtrace.answering.documents.wording import states, tokens
from goldtrace.errors import InputError, nearest

Pages = Mapping[str, Sequence[Passage]]

_KEYS = {"path", "section", "quote", "row"}
_ENDS_OF_QUOTE = 6  # words


class Evidence(NamedTuple):
    """A passage, or several in a row of which any will do."""

    passages: Sequence[Passage]

    @property
    def id(self) -> str:
        """That of the passage, or `path:first-last` with the lines at which the first and last begin."""
        first, last = self.passages[0], self.passages[-1]
        return first.id if first is last else f"{first.id}-{last.start_line}"


def path_of(name: str) -> str:
    """The document of a passage or of evidence, from its id."""
    return name.rpartition(":")[0]


def covers(name: str, passage_id: str) -> bool:
    """Whether the evidence with this id holds a passage."""
    (path, _, lines), (own_path, _, line) = name.rpartition(":"), passage_id.rpartition(":")
    first, _, last = lines.partition("-")
    return path == own_path and int(first) <= int(line) <= int(last or first)


def document_named(written: str, pages: Pages) -> str:
    if not (found := pages_named(written, pages)):
        raise InputError(f"the corpus has no document '{written}'; {nearest(written, pages):.200}")
    if len(found) > 1:
        raise InputError(f"'{written}' may be {found[0]} or {found[1]}; give more of its path")
    return found[0]


def evidence_of(given: Any, pages: Pages) -> Evidence:
    is_valid = isinstance(given, dict) and given and given.keys() <= _KEYS
    if not is_valid or not all(isinstance(v, dict if key == "row" else str) for key, v in given.items()):
        raise InputError(
            "write evidence as {path: ...}, with a `section`, a `quote` or a `row: {column: cell}`"
        )
    written, section, path = given.get("path", "").strip(), given.get("section", ""), "the corpus"
    if written not in pages and "#" in written:
        written, _, anchor = written.partition("#")
        section = section or anchor
    found = (
        pages[path := document_named(written, pages)]
        if written
        else [p for own in pages.values() for p in own]
    )
    if section:
        found = _section(section, found, path)
    if "row" in given:
        wanted = {tokens(str(column)): tokens(str(cell or "")) for column, cell in given["row"].items()}
        rows = ((one, {tokens(name): tokens(cell) for name, cell in one.row.items()}) for one in found)
        found = [one for one, row in rows if one.cells and wanted.items() <= row.items()]
        return Evidence([_only(found, f"the row {dict(given['row'])}", path)])
    if "quote" in given:
        return _quoted(given["quote"], found, path)
    if not found:
        raise InputError(f"{path} has no text; name another page")
    return Evidence(found)


def _section(name: str, passages: Sequence[Passage], path: str) -> list[Passage]:
    wanted = tokens(name.rpartition(" > ")[2])
    found = [one for one in passages if wanted in map(tokens, one.heading.split(" > "))]
    if not found:
        headings = {heading for one in passages for heading in one.heading.split(" > ")}
        raise InputError(f"{path} has no section '{name}'; {nearest(name, headings):.200}")
    if len({one.path for one in found}) > 1:
        raise InputError(f"several pages have a section '{name}'; name the page too")
    return found


def _quoted(quote: str, passages: Sequence[Passage], path: str) -> Evidence:
    found = [one for one in passages if states(one.text, quote)]
    if not found and len(own := tokens(quote)) > 2 * _ENDS_OF_QUOTE:  # it may run over several passages
        ends = (" ".join(end) for end in (own[:_ENDS_OF_QUOTE], own[-_ENDS_OF_QUOTE:]))
        starts, stops = ([at for at, one in enumerate(passages) if states(one.text, end)] for end in ends)
        for run in (passages[start : stop + 1] for start in starts for stop in stops if start < stop):
            if run[0].path == run[-1].path and states(" ".join(one.text for one in run), quote):
                return Evidence(run)
    return Evidence([_only(found, f"the quote '{quote:.50}'", path)])


def _only(found: Sequence[Passage], what: str, path: str) -> Passage:
    if len(found) != 1:
        advice = "make it more specific" if found else "copy it from one paragraph or row"
        raise InputError(f"{what} is in {path} {len(found)} times; {advice}")
    return found[0]
