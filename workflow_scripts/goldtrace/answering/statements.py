"""Split a passage into statements that an answer can quote, and score each against the question."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from goldtrace.answering.documents.records import FENCE
from goldtrace.answering.documents.wording import states, terms_in, tokens
from goldtrace.answering.english import CONDITION, COUNTED, EDITION, HEARSAY, POINTER, REFERS_BACK
from goldtrace.answering.hits import PassageHit
from goldtrace.answering.question_analysis import Need, names_in, pairs_in

_LINE_OR_CODE = re.compile(rf"^{FENCE}\n.*?\n{FENCE}$|[^\n]+", re.DOTALL | re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<=[.!?])\s+(?![a-z]+\b[^_(.])")
_LIST_ITEMS = 10
_TERMS_IN_A_KEY = 4

# What a term of the question counts for, by where it stands. In the statement itself it counts 1.
_IN_CONTEXT = 0.8
_IN_PASSAGE = 0.55
# Added to the share of the question that is covered.
_FOR_KIND = 0.27
_FOR_UNIT = 0.12
_FOR_FOCUS = 0.1
_FOR_PHRASES = 0.15
_FOR_HEADING = 0.12
_FOR_COLUMN = 0.15
_FOR_OPENING = 0.06
_FOR_POINTING = -0.06
_FOR_OTHER_CASE = -0.1
# Factors.
_IF_WRONG_VERSION = 0.6
_IF_ASKED_FOR = 1.15
_IF_UNRELIABLE = 0.8
_IF_ANY_ROW = 0.7  # the question names its columns, and nothing that picks it out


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


def _sentences(text: str) -> Iterator[Statement]:
    lines, lead, previous = _LINE_OR_CODE.findall(text), "", ""
    for at, line in enumerate(lines):
        if line.startswith(FENCE):
            if not at or lines[at - 1].startswith(FENCE):
                yield Statement("", line, previous, line=at)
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


@dataclass(frozen=True, eq=False)
class ScoredStatement:
    """A statement with its score as an answer, and the chain that leads to it."""

    score: float
    hit: PassageHit
    statement: Statement
    credit: dict[str, float]
    """By term of the question, from 0 to 1, with that of its bridge."""
    fit: float
    """What the statement earns by looking like an answer."""
    is_fitting: bool
    """Whether it has the kind of thing that is asked for, or as a row a column for it."""
    bridge: "ScoredStatement | None" = None
    """What leads from the question to it."""

    @property
    def chain(self) -> list["ScoredStatement"]:
        return [self, *self.bridge.chain] if self.bridge else [self]

    @property
    def cited(self) -> list[PassageHit]:
        return [one.hit for one in self.chain]


@lru_cache(maxsize=1 << 15)
def scored_statements(need: Need, hit: PassageHit) -> Sequence[ScoredStatement]:
    """Each of the passage's statements, best first."""
    in_passage, in_place = need.credit(hit.terms), need.credit(frozenset(terms_in(hit.place)))
    around = {
        t: max(_IN_PASSAGE * value, _IN_CONTEXT * in_place.get(t, 0)) for t, value in in_passage.items()
    }
    heading = terms_in(hit.place.rpartition(" > ")[2])
    topical = _FOR_HEADING * len(need.accepted.intersection(heading)) / (len(heading) or 1)
    found, for_columns = [], _for_columns(need, hit)
    for at, statement in enumerate(statements(hit)):
        own, inherited = need.credit(statement.terms), need.credit(statement.inherited)
        credit = {t: max(v, own.get(t, 0), _IN_CONTEXT * inherited.get(t, 0)) for t, v in around.items()}
        offered = _offered(need, hit, statement)
        is_kind = has_kind(need, offered)
        is_fitting = is_kind if need.kind else bool(offered)
        fit = (
            _FOR_KIND * is_kind
            + _FOR_UNIT * bool(need.counted & statement.counted)
            + _FOR_FOCUS * sum(credit.get(term, 0) for term in need.focus) / (len(need.focus) or 1)
            + (for_columns if hit.passage.cells else _FOR_OPENING * (not at))
            + _FOR_POINTING * bool(POINTER.search(statement.text) or statement.text.endswith(("?", ":")))
            + _FOR_OTHER_CASE * bool(statement.condition and not need.credit(statement.condition))
        )
        score = need.coverage(credit) + fit + topical + phrasing(need, statement.pairs | pairs_in(hit.place))
        score *= status_factor(need, hit) * (_IF_UNRELIABLE if HEARSAY.search(statement.text) else 1)
        if hit.passage.cells and not need.credit(frozenset(terms_in(" ".join(hit.passage.cells)))):
            score *= _IF_ANY_ROW
        found.append(ScoredStatement(score, hit, statement, credit, fit, is_fitting))
    return sorted(found, key=lambda one: -one.score)


def phrasing(need: Need, pairs: frozenset[tuple[str, str]]) -> float:
    return _FOR_PHRASES * len(need.pairs & pairs) / (len(need.pairs) or 1)


def has_kind(need: Need, text: str) -> bool:
    """Whether `text` holds the kind of thing that is asked for, other than what the question gave."""
    found = need.kind.given.findall(text) if need.kind else ()
    return any(
        (one.isalpha() and one.islower()) or not tokens(one) or not states(need.text, one) for one in found
    )


@lru_cache(maxsize=1 << 14)
def asked_columns(need: Need, hit: PassageHit) -> Sequence[str]:
    """A row's columns that the question names without giving their value, best first."""
    normalized = set(terms_in(need.text))
    credits = {
        name: need.credit(frozenset(terms_in(name)))
        for name, cell in hit.passage.row.items()
        if not states(need.text, cell)
    }
    named = (name for name in credits if credits[name] or normalized.intersection(terms_in(name)))
    return sorted(named, key=lambda name: -need.coverage(credits[name]))


@lru_cache(maxsize=1 << 14)
def status_factor(need: Need, hit: PassageHit) -> float:
    """A score factor for a document's status: below 1 if it is not current, unless that is asked for."""
    document = hit.document
    if document.is_current:
        return _IF_UNRELIABLE if hit.is_undated else 1.0
    if document.status == "draft":
        return _IF_ASKED_FOR if need.is_about_draft else _IF_WRONG_VERSION
    major, asked = (document.version or "").removeprefix("v").partition(".")[0], set(tokens(need.text))
    editions = [
        one for one in asked & {f"v{major}", major, *tokens(document.title)} if EDITION.fullmatch(one)
    ]
    if need.is_about_past or editions or states(need.text, f"version {document.version}"):
        return _IF_ASKED_FOR
    return 1.0 if (document.date or "")[:4] in asked else _IF_WRONG_VERSION


def _for_columns(need: Need, hit: PassageHit) -> float:
    """A row's bonus if the question asks for one of its columns, and its penalty if it asks for none."""
    asked = (terms_in(name) for name in asked_columns(need, hit))
    shares = (len(need.credit(frozenset(terms))) / len(terms) for terms in asked)
    return _FOR_COLUMN * min(max(shares, default=-1), 1)


def _offered(need: Need, hit: PassageHit, statement: Statement) -> str:
    """The text that may hold the answer. Any row has numbers, so only the cells asked for count."""
    if not hit.passage.cells:
        return statement.text
    row = hit.passage.row
    return "; ".join(f": {row[name]} {name}" for name in asked_columns(need, hit))
