"""Split a passage into statements that an answer can quote."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from goldtrace.answering.documents.records import FENCE
from goldtrace.answering.documents.wording import terms_in
from goldtrace.answering.english import CONDITION, COUNTED, REFERS_BACK
from goldtrace.answering.hits import PassageHit
from goldtrace.answering.question_analysis import names_in, pairs_in

_LINE_OR_CODE = re.compile(rf"^{FENCE}\n.*?\n{FENCE}$|[^\n]+", re.DOTALL | re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<=[.!?])\s+(?![a-z]+\b[^_(.])")
_NOTE = re.compile(rf"^(?:!!!|\?\?\?)[^\n]*\n{FENCE}\n(.*?)\n{FENCE}$", re.DOTALL | re.MULTILINE)
_SHORTCODE = re.compile(r"\{\{[<%][^{}]*[%>]\}\} ?")
_WORDS_OF_CODE = 80
_LIST_ITEMS = 10
_TERMS_IN_A_KEY = 4


class Statement:
    """A table row, or a sentence with the list or code that it introduces."""

    def __init__(
        self,
        own: str,
        announced: str = "",
        before: str = "",
        keys: Sequence[str] = (),
        line: int = 0,
        lead: str = "",
    ) -> None:
        self.sentence, self.text = own, f"{own}\n{announced}".strip()
        self.line, self.lead = line, lead
        """The number of its paragraph or list item in the passage, and the sentence that opens its list."""
        self.terms, self.pairs = frozenset(terms_in(own)), pairs_in(own)
        self.inherited = frozenset((*terms_in(before), *terms_in(announced) * announced.startswith(FENCE)))
        """The terms of its code, and of the sentence that announces it or that it refers back to."""
        self.keys = keys
        """Names and cells, by which another passage can be joined to it."""
        self.counted = frozenset(term for noun in COUNTED.findall(own) for term in terms_in(noun))
        self.condition = frozenset(terms_in(found[0]) if (found := CONDITION.match(own)) else ())


@lru_cache(maxsize=1 << 14)
def statements(hit: PassageHit) -> Sequence[Statement]:
    if not (cells := hit.passage.cells):
        return list(_sentences(hit.text)) or [Statement(hit.text)]
    keys = [cell for cell in cells if 0 < len(terms_in(cell)) <= _TERMS_IN_A_KEY and cell[0].isalpha()]
    keys += [f"{name} {cell}" for name, cell in hit.passage.row.items() if len(cell) == 1]
    return [Statement(hit.text, keys=keys)]


@lru_cache(maxsize=1 << 14)
def row_name(hit: PassageHit) -> str:
    """The first cell of a row, if it is a name or a code."""
    cell = "".join(hit.passage.cells[:1])
    return cell if any(map(str.isalpha, cell)) and terms_in(cell) else ""


def _without_markup(text: str) -> str:
    """Drop what site generators add to Markdown. The body of a note is indented, and so was read as code."""

    def as_prose(note: re.Match[str]) -> str:
        paragraphs = (" ".join(one.split()) for one in note[1].split("\n\n"))
        return note[0] if FENCE in note[1] else "\n".join(paragraphs)

    return _SHORTCODE.sub("", _NOTE.sub(as_prose, text))


def _stanzas(line: str) -> list[str]:
    """Cut long code at its blank lines, as a commented config file is a setting to a stanza."""
    if not line.startswith(FENCE) or len(line.split()) <= _WORDS_OF_CODE:
        return [line] if line.strip() else []
    parts = re.split(r"\n\s*\n", line.removeprefix(f"{FENCE}\n").removesuffix(f"\n{FENCE}"))
    return [f"{FENCE}\n{part}\n{FENCE}" for part in parts if part.strip()]


def _sentences(text: str) -> Iterator[Statement]:
    lines = [part for line in _LINE_OR_CODE.findall(_without_markup(text)) for part in _stanzas(line)]
    lead = previous = ""
    for at, line in enumerate(lines):
        if line.startswith(FENCE):
            if not at or lines[at - 1].startswith(FENCE):
                yield Statement(line, before=previous, line=at)
            continue
        sentences, after = _SENTENCE_END.split(line), lines[at + 1 :]
        for number, sentence in enumerate(sentences, start=1):
            before = previous if REFERS_BACK.match(sentence) else lead
            previous, announced, opening = sentence, [], lead
            if number == len(sentences) and after and after[0].startswith(FENCE):
                announced = after[:1]
            elif number == len(sentences) and sentence.endswith(":"):
                announced, lead = after[:_LIST_ITEMS], sentence
            yield Statement(sentence, "\n".join(announced), before, names_in(sentence), at, opening)
