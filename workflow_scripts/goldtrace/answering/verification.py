"""Check an answer before it is given."""

from goldtrace.answering.english import LARGEST, SMALLEST
from goldtrace.answering.hits import terms_in
from goldtrace.answering.inquiry import Inquiry

# Shares of the question, by rarity, that the cited documents never mention.
_NOTICEABLE = 0.25
_MOST = 0.6
_CONVINCING = 0.75  # a finding's score


def doubt(inquiry: Inquiry) -> str:
    """Why the best finding does not answer the question, or nothing if it does.

    A word that the sources lack may be only the asker's way of putting it, so it takes a second sign:
    the statement is a weak match, is not the kind of thing asked for, or no document knows the subject.
    """
    need, best = inquiry.need, inquiry.best
    if not best:
        return ""
    claim = f"{inquiry.question} {inquiry.wording(best)}"
    verdict = inquiry.desk.verify_citations(claim, best.cited, why="check the answer against its sources")
    if not verdict:
        return ""
    absent = verdict.absent.intersection(need.terms).difference(best.credit)
    if best.hit is inquiry.extreme:
        absent -= set(terms_in(" ".join(LARGEST.findall(need.text) + SMALLEST.findall(need.text))))
    share = sum(need.rarity[term] for term in sorted(absent)) / (sum(need.rarity.values()) or 1)
    is_weak = best.score < _CONVINCING and best.hit is not inquiry.extreme
    is_amiss = bool(need.kind and need.kind.is_certain) and not best.is_fitting and not need.has_parts
    is_foreign = absent & need.unknown and (share > _MOST or absent & need.unknown & need.names)
    if share >= _NOTICEABLE and (is_weak or is_amiss or is_foreign):
        return f"the nearest documents say nothing of: {', '.join(need.words_for(absent))}"
    return ""
