"""Judge whether a prompt can stand as a query, by its words alone.

No rule looks at the files that were edited: that would keep only what a keyword search finds.
"""

import re

from goldtrace.index.mentions import identifiers, literals, mentions
from goldtrace.index.words import STOPWORDS, words

_TOPIC_WORDS, _LATER_TOPIC_WORDS = 2, 3
# The topic words that a prompt needs if it leans on something else, with and without a name from the code.
_WITH_A_NAME, _WITH_NO_NAME = 6, 25
_ANTECEDENT_WORDS = 2
_SHORT_REPLY = 12
_PASTED_CHARS = 400

# Words of conversation, and of work on any code. They say nothing of where to look.
_EMPTY = STOPWORDS | frozenset(
    """
    absolutely actually add added again agree ah ahead already alright also always another anything apply
    approach ask awesome back bad believe best better bit both btw call carry case change changed changes
    check code continue cool correct could current currently did didn different does doesn doing don done
    double either else even everything exactly feel file files find fine first fix fixed fixes get getting
    give go going good got great guess happen happens hey hi hm hmm idea implement implementation instead
    investigate isn issue issues just keep kind know last later less let lets lgtm like ll look looking
    looks made make makes maybe mean mention might more move much need needed needs never new next nice no
    nope not nothing now oh ok okay one option other perfect please pls probably problem proceed put
    question quite rather re really remove rest right run said same say second see seem seems sense should
    something sorry sounds start step still stuff sure take tell test tests thank thanks thing things think
    those though thought too try two update use used using ve wait want way well while won wonder wondering
    work working works worried would wrong yeah yep yes yet yup
    """.split()  # noqa: SIM905
)
# The request is somewhere else: in a review, a ticket, a plan or a tool's output.
_ELSEWHERE = re.compile(
    r"\b(?:that|our) (?:\w+ )?branch\b|\breview(?:ers?)?(?:\.md|[.,?!]|$)|\breview (?:the"
    r"|this|my|our|all|it|comments?)\b|\bthe feedback\b"
    r"|\b(?:pr|bot|copilot|new|latest|open|unresolved|inline) (?:comments?|feedback)\b|\bcomments? on\b"
    r"|\b(?:address|resolve|fix) (?:\S+ ){0,2}comments?\b|\b(?:lint\w*|ci|rebas\w+|cherry.pick\w*|prs?)\b"
    r"|\b(?:merge|the) conflicts?\b|\bmerged? (?:in|main|master)\b|\b(?:this|the|local|current|that) branch\b"
    r"|\b(?:the|this|a) (?:plan|ticket|screenshot)\b|\bcommit(?: and| it| this| the|,|$)|\bpush(?: it|$)"
    r"|\btests?\b.{0,30}\bfail|\bfail\w* (?:\w+ )?tests?\b|\btask \d|(?-i:\b(?!UTF|SHA|ISO)[A-Z]{2,6}-\d{2,})"
    r"|https?://|^/[\w:-]+(?:\s|$)|\[image|\bskill\b|\b(?:create|write|file|open)(?: \S+){1,3} issue\b",
    re.IGNORECASE,
)
# It answers what the agent said, picks from its list, or asks for more of the same.
_REPLY = re.compile(
    r"^\W*(?:y(?:es|eah|ep|up)|no(?:pe)?|but|or|hm+|[aeou]h+|um|well|sure|wait|still|again|sorry|\d+[.:)])(?!\w)"
    r"|\b(?:the same (?:to|for|with|here)|similar things?|as well|above|i (?:\w+ )?meant?|i think|too\W*$)"
    r"|\byou(?:'re|'ve| are| just| said| \w+ed)\b|\bmakes? sense|\b(?:suggestion|approach)s?\b|\boption \w\b"
    r"|(?<![\w.:/-])#?\d(?![\w%]|\.\d| (?:times|sec|min|ms|day|hour|per))|\b(?:proceed|anymore)\b",
    re.IGNORECASE,
)
# A question is talk, unless it is a polite request.
_QUESTION = re.compile(
    r"(?:^|[.!?,:]\s)(?!\W*(?:\w+,? )?(?:can|could|would) (?:you|we) (?!explain|tell))[^.!?,:]*\?",
    re.IGNORECASE,
)
_PRONOUN = re.compile(
    r"\b(?:this|(?<!so )that|these|those|them|(?<!that )(?<!so )it|here|the one)\b", re.IGNORECASE
)
_OPTION = re.compile(r"(?<!\S)--[a-z]{2}")


def is_go_ahead(text: str) -> bool:
    """Whether it only lets the agent carry on, as "yes, go on" does."""
    return len(words(text)) <= _SHORT_REPLY and not _topic(text) and not _ELSEWHERE.search(text)


def fault_of(text: str, is_first: bool) -> str | None:
    """Why a search could not start from the prompt alone, as a reason of `tasks.reasons`."""
    topic, names = len(_topic(text)), _code_names(text)
    if len(text) < _PASTED_CHARS and _ELSEWHERE.search(text) and not names:
        return "request_is_elsewhere"
    if topic < _TOPIC_WORDS and not names:
        return "vague_prompt"
    is_anchored = bool(names or literals(text) or _OPTION.search(text))
    if _leans_back(text):
        needed = _WITH_A_NAME if is_anchored else _WITH_NO_NAME
    else:
        needed = 0 if is_anchored else _LATER_TOPIC_WORDS
    return "needs_the_conversation" if not is_first and topic < needed else None


def _leans_back(text: str) -> bool:
    pronoun = _PRONOUN.search(text)
    has_no_antecedent = pronoun and len(_topic(text[: pronoun.start()])) < _ANTECEDENT_WORDS
    return bool(has_no_antecedent or _REPLY.search(text) or _QUESTION.search(text))


def _topic(text: str) -> set[str]:
    found = (word.lower() for word in words(re.sub(r"\S*/\S*/\S*", " path ", text)) if not word[0].isdigit())
    return {
        word
        for word in found
        if word not in _EMPTY and ((len(word) > 1 and not word.isascii()) or len(word) > 2)
    }


def _code_names(text: str) -> list[str]:
    text = re.sub(r"https?://\S+|\S+\.(?:md|txt|log)\b|\bGit[A-Z]\w+|\b[A-Z]{2,}s\b", " ", text)
    files = [path for path in mentions(text) if re.search(r"\w\w\.[a-z]{1,5}$", path)]
    return files + [name for name in identifiers(text) if re.search(r"[a-z][A-Z]|[A-Za-z]_[A-Za-z]", name)]
