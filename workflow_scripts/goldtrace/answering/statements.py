"""Cut a passage into the statements that an answer can quote."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from goldtrace.answering.documents.records import FENCE
from goldtrace.answering.english import CONDITION, COUNTED, REFERS_BACK
from goldtrace.answering.hits import PassageHit, terms_in
from goldtrace.answering.question_analysis import names_in, pairs_in

_LINE_OR_CODE = re.compile(rf"^{FENCE}\n.*?\n{FENCE}$|[^\n]+", re.DOTALL | re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<=[.!?])\s+(?![a-z]+\b[^_(.])")
_LIST_ITEMS = 10
_TERMS_IN_A_KEY = 4


class Statement:
    """A row, or a sentence with the list or code that it announces."""

    def __init__(self, own: str, announced: str = "", before: str = "", keys: Sequence[str] = ()) -> None:
        self.text = f"{own}\n{announced}".strip()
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


def _sentences(text: str) -> Iterator[Statement]:
    lines, lead, previous = _LINE_OR_CODE.findall(text), "", ""
    for at, line in enumerate(lines):
        if line.startswith(FENCE):
            if not at or lines[at - 1].startswith(FENCE):
                yield Statement("", line, previous)
            continue
        sentences, after = _SENTENCE_END.split(line), lines[at + 1 :]
        for number, sentence in enumerate(sentences, start=1):
            before = previous if REFERS_BACK.match(sentence) else lead
            previous, announced = sentence, []
            if number == len(sentences) and after and after[0].startswith(FENCE):
                announced = after[:1]
            elif number == len(sentences) and sentence.endswith(":"):
                announced, lead = after[:_LIST_ITEMS], sentence
            yield Statement(sentence, "\n".join(announced), before, names_in(sentence))
