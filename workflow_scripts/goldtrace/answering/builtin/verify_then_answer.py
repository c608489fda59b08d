"""Gathers what its best answer lacks, checks that answer against its sources, and abstains if it fails."""

from goldtrace.answering import strategies
from goldtrace.answering.inquiry import Inquiry
from goldtrace.answering.strategies import Scripted, ScriptedSettings, objection

TOOLS = (
    "search_ranked",
    "search_text",
    "expand_entity",
    "query_table",
    "follow_reference",
    "verify_citations",
)


Settings = ScriptedSettings


class Arm(Scripted):
    def inquire(self, inquiry: Inquiry) -> None:
        strategies.search(inquiry, reserve=3)
        if not inquiry.is_settled:
            strategies.resolve_names(inquiry)
        strategies.consult_tables(inquiry)
        strategies.hop(inquiry)
        strategies.follow_links(inquiry)
        inquiry.conclude(objection(inquiry))
