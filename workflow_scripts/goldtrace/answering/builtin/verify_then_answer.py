"""Gathers what its best answer lacks, checks that answer against its sources, and abstains if it fails."""

from goldtrace.answering import strategies
from goldtrace.answering.environment import DocumentTools
from goldtrace.answering.inquiry import Inquiry
from goldtrace.answering.strategies import NoSettings, Scripted, objection

TOOLS = (
    "search_hybrid",
    "search_text",
    "expand_entity",
    "query_table",
    "follow_reference",
    "verify_citations",
)


Settings = NoSettings


class Arm(Scripted):
    def answer(self, tools: DocumentTools) -> None:
        inquiry = Inquiry(tools)
        strategies.search(inquiry, reserve=3)
        if not inquiry.is_settled:
            strategies.resolve_names(inquiry)
        strategies.consult_tables(inquiry)
        strategies.hop(inquiry)
        strategies.follow_links(inquiry)
        inquiry.conclude(objection(inquiry))
