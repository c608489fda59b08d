"""English patterns: how questions are put, and what their answers look like."""

import re
from typing import NamedTuple

from goldtrace.answering.documents.records import FENCE


class Kind(NamedTuple):
    """An answer type, with the patterns of the questions that ask for it and of its answers."""

    name: str
    asked: re.Pattern[str]
    given: re.Pattern[str]
    is_certain: bool = True
    """Whether an answer is sure to match `given`."""


def _any(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


_COUNT = (
    r"(?<![\w.-])\d[\d,.]*[a-z]{0,2}|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|fourteen|fifteen"
    r"|twenty|thirty|forty|fifty|sixty|ninety|hundred|twice|half"
)
_TIME = r"(?:millisecond|second|minute|hour|day|night|week|month|quarter|year)s?|ms|min|s|h"
_AT_ONCE_OR_NEVER = "immediately|indefinitely|permanently"
_SPAN = rf"(?:{_COUNT}|an?|one|same|next)[ -](?:\w+ )?(?:{_TIME})|\d+(?:ms|s|h)|{_AT_ONCE_OR_NEVER}"
_MONTH = "january|february|march|april|(?<=\\d )may|june|july|august|september|october|november|december"
_DATE = rf"{_MONTH}|(?:19|20)\d\d|(?:mon|tues|wednes|thurs|fri|satur|sun)days?|\d\d?:\d\d"

_OPENS = r"(?:^|(?<=[,.] )|(?:and|by|to|from|until) )"
_NAMED = "option|flag|variable|setting|parameter|argument|key|function|method|attribute|field"

IDENTIFIER = re.compile(r"--\w[\w-]+|\b\w+(?:[_.]\w+)+|\b[a-z]+[A-Z]\w*|\b\w+(?=\(| ?= ?\S)")

KINDS = (
    Kind("duration", _any(r"how (?:long|soon|quickly|far in advance|much (?:time|notice))"), _any(_SPAN)),
    Kind(
        "frequency",
        _any("how (?:often|frequently)|interval"),
        _any(rf"every|each|daily|weekly|monthly|quarterly|annually|yearly|{_COUNT}"),
    ),
    Kind(
        "number",
        _any("how (?:many|much|far|fast|big|large|high|low|old|deep|heavy|\\w+ (?:can|may|must))"),
        _any(_COUNT),
    ),
    Kind("date", _any(r"wh\w+ (?:date|year|month)"), _any(_DATE)),
    Kind("time", _any(rf"{_OPENS}when|wh\w+ (?:day|time)|deadline"), _any(f"{_DATE}|{_SPAN}")),
    Kind(
        "party",
        _any(rf"{_OPENS}whom?|wh\w+ (?:team|role|group|department)"),
        re.compile(r"\b(?:by|team|\w{3,}(?:er|or|ee))\b|(?<=[a-z:] )[A-Z]\w+"),
        is_certain=False,
    ),
    Kind(
        "reason",
        _any("why|what caused|(?:cause|reason) (?:of|for)"),
        _any(r"because|cause[ds]?|since|due to|so that|reason"),
    ),
    Kind(
        "identifier",
        _any(rf"wh(?:at|ich)\b(?: [\w'-]+){{0,3}} (?:{_NAMED})"),
        IDENTIFIER,
        is_certain=False,
    ),
    Kind(
        "method", _any(r"how (?:do|can|to|should|would)|command|example"), re.compile(FENCE), is_certain=False
    ),
    Kind(
        "number",
        _any(
            r"wh(?:at|ich)\b(?: [\w'-]+){0,5} (?:limit|maximum|minimum|rate|cost|price|fee|size|threshold|cap"
            r"|amount|number|score|percentage|share|allowance|period|capacity)"
        ),
        _any(_COUNT),
    ),
)
"""The first that fits a question is its kind."""

_FORMER = "(?:the|an?|our) (?:old|older|earlier|former|previous|original)"
PAST = _any(
    r"previously|formerly|originally|used to|superseded|deprecated|legacy|retracted|archived|withdrawn"
    rf"|{_FORMER} (?:\w+ ){{0,2}}(?:version|edition|release|policy|rules?|guide|v\d+)"
    rf"|(?:was|were|did) (?:\w+ ){{0,8}}{_FORMER}(?! (?:day|week|month|year))"
)
UNADOPTED = _any("draft|proposed|proposal")
DEFINITION = re.compile(r"(?i)^\W*what(?:'s| is| are| does)\b(?!.* (?:default|max\w*|min\w*|limit)\b)")
YES_OR_NO = re.compile(r"(?i)(?:^|[,.] )(?:is|are|can|do|does|will|should)\b")
DEFINES = _any(r"(?:is|are) (?:an?|the|used)")
PERMITS = _any(r"can(?:not)?|not|supports?|supported|only|must")
RELEASE = re.compile(r"\b(?:v?\d+\.\d+|(?:19|20)\d\d)\b")
EDITION = re.compile(r"v\d+|(?:19|20)\d\d")
LARGEST = _any(r"highest|largest|biggest|greatest|longest|heaviest|(?<!at )most|latest|newest|best|slowest")
SMALLEST = _any(r"lowest|smallest|shortest|lightest|cheapest|fewest|(?<!at )least|earliest|oldest|fastest")
EXCEPTION = _any(r"except(?:ions?)?|unless|exempt\w*|however|instead|does not apply|do not apply")
DEFAULT = re.compile(
    r"(?i)^\W*default(?: value)?\b[^.:]{0,20}(?::| is)|[\[(]default\b|\bdefaults to\b|\bdefault (?:\w+ )?is\b"
)
POINTER = _any(r"see|described in|listed in|set out in|covered in|refer to|this (?:page|document|guide)")
HEARSAY = _any(r"rumou?r\w*|unofficial\w*|apparently|reportedly|anecdot\w+|i (?:think|heard|believe)")
CONDITION = re.compile(r"(?:If|When|Once|During|Where|While|For|In|On|After|Under)\b[^,]{3,80},")
DENIED = re.compile(r"\b(?:that|which) (?:is|are) not [^,?]+|\b(?:other than|rather than|apart from) [^,?]+")
COUNTED = re.compile(rf"\b(?:{_COUNT}) (\w+(?: \w+)?)", re.IGNORECASE)
TO_COUNT = _any(r"(?:how many|number of) (?:more )?(\w+)")
REFERS_BACK = re.compile(r"(?:It|Its|They|Their|This|That|These|Those|Such|Then|Otherwise|After that)\b")
