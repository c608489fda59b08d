"""Choose how much of a passage an answer quotes around its best statement."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from goldtrace.answering.documents.pages import MAX_WORDS
from goldtrace.answering.documents.records import FENCE
from goldtrace.answering.documents.wording import terms_in
from goldtrace.answering.english import DEFAULT, EXCEPTION
from goldtrace.answering.hits import PassageHit
from goldtrace.answering.question_analysis import Need
from goldtrace.answering.statements import Statement, asked_columns, has_kind, scored_statements, statements

_WORTH_A_SENTENCE = 0.25  # of the question
_TOO_CLOSE = 0.05  # to choose between two statements of a passage
_LINES_TO_DEFAULT = 3


@lru_cache(maxsize=1 << 13)
def quoted(need: Need, hit: PassageHit, statement: Statement) -> str:
    if hit.passage.cells:
        return _cells(need, hit)
    own = statements(hit)
    if not need.kind and set(terms_in(hit.passage.heading.rpartition(" > ")[2])) >= set(need.terms):
        return hit.text  # the whole section is about just this
    return _together(own, statement, *_neighbour(need, hit, statement), *_completions(need, own, statement))


def _cells(need: Need, hit: PassageHit) -> str:
    """The row's name and the cells that are asked for, or all of it if that is not clear."""
    row, asked, first = hit.passage.row, asked_columns(need, hit), hit.passage.columns[0]
    if need.has_parts or not set(asked) - {first}:
        return hit.text
    if need.kind and not any(has_kind(need, f": {row[name]} {name}") for name in asked):
        return hit.text
    return "; ".join(
        (row[first], *(f"{name}: {row[name]}" for name in row if name in asked and name != first))
    )


def _neighbour(need: Need, hit: PassageHit, chosen: Statement) -> list[Statement]:
    """Another statement that adds the answer type, a term or an exception, if there is one."""
    own = statements(hit)
    at, held = own.index(chosen), chosen.terms.union(terms_in(hit.place))
    lacks_kind = need.kind and not has_kind(need, chosen.text)
    for other in (*own[at + 1 : at + 2], *own[max(at - 1, 0) : at]):
        gain = need.share(other.terms - held)
        is_exception = gain and EXCEPTION.search(other.text)
        is_wanted = lacks_kind or not (other.terms - held).isdisjoint(need.focus)
        if gain >= _WORTH_A_SENTENCE or is_exception or (is_wanted and has_kind(need, other.text)):
            return [other]
    rivals = scored_statements(need, hit)
    if len(rivals) > 1 and rivals[0].statement is chosen and rivals[0].score - rivals[1].score < _TOO_CLOSE:
        return [rivals[1].statement]
    return []


def _together(own: Sequence[Statement], *chosen: Statement) -> str:
    texts = [one.text for one in own if one in chosen]
    texts = [text for text in texts if not any(text in other for other in texts if other != text)]
    return ("\n" if "\n" in "".join(texts) else " ").join(texts)


def _completions(need: Need, own: Sequence[Statement], chosen: Statement) -> Iterator[Statement]:
    """What completes a statement: its list's opening, its default, and what its paragraph leads up to."""
    at = own.index(chosen)
    yield from (one for one in own[:at] if chosen.lead and one.sentence == chosen.lead)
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


def shortened(text: str) -> str:
    """An answer, cut after `MAX_WORDS` words. Code that is cut keeps its closing fence."""
    words = list(re.finditer(r"\S+", text))
    if len(words) <= MAX_WORDS:
        return text
    kept = text[: words[MAX_WORDS - 3].end()] + " …"
    return f"{kept}\n{FENCE}" if kept.count(FENCE) % 2 else kept
