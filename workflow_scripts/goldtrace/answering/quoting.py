"""Choose what an answer quotes: its best statement, what completes that, and its close rivals."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from goldtrace.answering.documents.pages import MAX_WORDS
from goldtrace.answering.documents.records import FENCE
from goldtrace.answering.documents.wording import states
from goldtrace.answering.english import DEFAULT, EXCEPTION
from goldtrace.answering.hits import PassageHit
from goldtrace.answering.question_analysis import Need
from goldtrace.answering.relevance import Search
from goldtrace.answering.scoring import ScoredStatement, asked_columns
from goldtrace.answering.statements import Statement, statements

# Chances of holding the answer. They trade its length against how often it is right.
_SURE = 0.88
_SURE_OF_A_FACT = 0.5  # a number or a date needs less around it than an explanation
_WORTH_A_SENTENCE = 0.01
_WORTH_A_PASSAGE = 0.05
_WORTH_A_PAGE = 0.2
_LINES_TO_DEFAULT = 3


def quotation(
    search: Search, best: ScoredStatement, chances: Mapping[ScoredStatement, float]
) -> tuple[str, tuple[PassageHit, ...]]:
    """An answer's text and its citations. The less sure `best` is, the more of the others it takes in."""
    chosen = {best.hit: [best.statement]}
    if best.bridge and not any(hit.passage.cells for hit in best.cited):  # either end may hold the answer
        chosen = {best.bridge.hit: [best.bridge.statement]} | chosen
    by_passage: dict[PassageHit, float] = defaultdict(float)
    for one, chance in chances.items():
        by_passage[one.hit] += chance
    is_fact = search.kind and search.kind.name not in ("method", "identifier") and best.is_fitting
    quoted, enough = 0.0, _SURE_OF_A_FACT if is_fact or best.hit.passage.cells else _SURE
    for one, chance in chances.items():
        if quoted >= enough or chance < _WORTH_A_SENTENCE:
            break
        if one.hit in chosen or _is_rival(search, one, best, by_passage[one.hit]):
            longer = chosen | {one.hit: [*chosen.get(one.hit, ()), one.statement]}
            if len(_text(search, longer).split()) <= MAX_WORDS:
                chosen, quoted = longer, quoted + chance
    return _shortened(_text(search, chosen)), tuple(dict.fromkeys((*best.cited, *chosen)))


def _is_rival(search: Search, one: ScoredStatement, best: ScoredStatement, chance: float) -> bool:
    """Whether another passage, which has this chance, is to be quoted too."""
    if best.bridge or one.hit.document.status != best.hit.document.status:
        return False
    if one.bridge:
        return one.bridge.hit is best.hit and one.is_fitting > best.is_fitting
    if one.hit.path == best.hit.path:
        return chance >= _WORTH_A_PASSAGE
    named, rival_named = (search.names & (own.hit.terms | search.place(own.hit)) for own in (best, one))
    return chance >= _WORTH_A_PAGE and named <= rival_named


def _text(search: Search, chosen: Mapping[PassageHit, Sequence[Statement]]) -> str:
    return "\n\n".join(_of_passage(search, hit, own) for hit, own in chosen.items())


def _of_passage(search: Search, hit: PassageHit, chosen: Sequence[Statement]) -> str:
    if hit.passage.cells:
        return _cells(search, hit)
    own = statements(hit)
    text = _together(own, *chosen, *(other for one in chosen for other in _completions(search, own, one)))
    return f"{hit.entry}\n{text}" if hit.entry and not states(f"{search.text} {text}", hit.entry) else text


def _cells(search: Search, hit: PassageHit) -> str:
    """The row's name and the cells that are asked for, or all of it if that is not clear."""
    row, asked, first = hit.passage.row, asked_columns(search, hit), hit.passage.columns[0]
    if search.has_parts or not set(asked) - {first}:
        return hit.text
    if search.kind and not any(search.has_kind(f": {row[name]} {name}") for name in asked):
        return hit.text
    return "; ".join(
        (row[first], *(f"{name}: {row[name]}" for name in row if name in asked and name != first))
    )


def _together(own: Sequence[Statement], *chosen: Statement) -> str:
    texts = [one.text for one in own if one in chosen]
    texts = [text for text in texts if not any(text in other for other in texts if other != text)]
    return ("\n" if "\n" in "".join(texts) else " ").join(texts)


def _completions(need: Need, own: Sequence[Statement], chosen: Statement) -> Iterator[Statement]:
    """What completes a statement: its list's opening, an exception, its default, and what follows."""
    at = own.index(chosen)
    yield from (one for one in own[:at] if chosen.lead and one.sentence == chosen.lead)
    exceptions = (one for one in own[at + 1 : at + 2] if EXCEPTION.search(one.text))
    yield from (one for one in exceptions if need.share(one.terms - chosen.terms))
    if not DEFAULT.search(chosen.text):
        near = (
            one
            for one in own[at + 1 :]
            if "default" in need.terms or one.line - chosen.line <= _LINES_TO_DEFAULT
        )
        yield from [one for one in near if DEFAULT.search(one.sentence)][:1]
    if (rest := [one for one in own[at + 1 :] if one.line == chosen.line]) and rest[-1].text != rest[
        -1
    ].sentence:
        yield from rest


def _shortened(text: str) -> str:
    """An answer, cut after `MAX_WORDS` words. Code that is cut keeps its closing fence."""
    words = list(re.finditer(r"\S+", text))
    if len(words) <= MAX_WORDS:
        return text
    kept = text[: words[MAX_WORDS - 3].end()] + " …"
    return f"{kept}\n{FENCE}" if kept.count(FENCE) % 2 else kept
