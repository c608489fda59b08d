"""The terms that `hybrid` searches with: those of the request, and their synonyms."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, cast

from goldtrace.index.matrices import FieldName
from goldtrace.index.stems import stems
from goldtrace.matching.query import content_terms
from goldtrace.matching.weighting import tally

_GROUPS = """
    addr address | alloc allocate | app application | arg argument | async asynchronous | attr attribute
    auth authentication authorization | bool boolean | buf buffer | calc calculate compute | cb callback
    cert certificate | char character | cmd command | cmp compare | col column | conn connection
    config configuration conf cfg settings | const constant | ctx context | db database | decl declaration
    def definition | del delete remove | dep dependency | dest destination dst | dict dictionary
    dir directory folder | doc documentation | dup duplicate | elem element | env environment | err error
    exec execute | expr expression | ext extension | fmt format | fs filesystem | func function fn
    gen generate | hdr header | id identifier | idx index | img image | impl implementation
    info information | init initialize initialise | int integer | iter iterator | len length | lib library
    max maximum | mem memory | min minimum | mod module | msg message | net network | ns namespace
    num number | obj object | opt option | param parameter | passwd password | pkg package | pos position
    prev previous | proc process | prop property | proto protocol | ptr pointer | recv receive
    ref reference | regex regexp | repo repository | req request | resp response | sock socket
    spec specification | src source | stat statistics | stmt statement | str string | sync synchronous
    temp temporary tmp | tpl template tmpl | tx transaction txn | util utility | val value | var variable
    ver version | win windows | ws websocket
"""
_GROUP_OF = {word: group.split() for group in _GROUPS.replace("\n", "|").split("|") for word in group.split()}


def synonyms(terms: Iterable[str]) -> list[str]:
    """The other words for `terms`, which may be plurals, without any that is itself one of them."""
    own = dict.fromkeys(terms)
    groups = (_GROUP_OF.get(form, ()) for term in own for form in _singulars(term))
    known = {form for term in own for form in _singulars(term)}
    return list(dict.fromkeys(word for group in groups for word in group if word not in known))


def _singulars(term: str) -> list[str]:
    if term.endswith("ies"):
        return [term, term[:-3] + "y"]
    return [term, term[:-1]] if term.endswith("s") else [term]


class SearchTerms(NamedTuple):
    in_text: Mapping[str, float]
    """The terms to look for in files' text, with their weights."""
    in_names: Mapping[str, float]
    """Likewise in paths and in the names that files define. Synonyms are never among the exact names."""
    in_title: Mapping[str, float]
    """Likewise for the title and the given files alone, in every field."""
    title_share: float
    """The share of a score that those decide, however long the rest of the request is."""
    exact: Sequence[str]
    """Names as the request spells them."""
    guessed: Sequence[str]
    """Names of the snapshot that the request may have misspelt or shortened."""
    is_stemmed: bool


def field_name(plain: str, is_stemmed: bool) -> FieldName:
    return cast(FieldName, f"{plain}_stems" if is_stemmed else plain)


def normalised(terms: Sequence[str], is_stemmed: bool) -> Sequence[str]:
    return stems(terms) if is_stemmed else terms


def term_weights(
    text: str, guessed: Sequence[str], synonym_weight: float, is_stemmed: bool
) -> dict[str, float]:
    """The weight of each search term.

    Repeats count less and less, or a long diff would drown the title. Guesses share a weight of 1.
    """
    said = content_terms(text)
    meant = normalised(synonyms(said), is_stemmed) if synonym_weight else ()
    return (
        dict.fromkeys(meant, synonym_weight)
        | {term: 1 / len(guessed) for term in normalised(content_terms(" ".join(guessed)), is_stemmed)}
        | tally(normalised(said, is_stemmed), damped=True)
    )
