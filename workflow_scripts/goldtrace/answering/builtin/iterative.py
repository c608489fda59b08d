"""Searches, consults tables, reads around, compares versions and verifies, until the answer is settled."""

from goldtrace.answering import strategies
from goldtrace.answering.environment import DocumentTools
from goldtrace.answering.inquiry import Inquiry
from goldtrace.answering.strategies import NoSettings, Scripted, objection

TOOLS = (
    "search_hybrid",
    "search_text",
    "query_table",
    "inspect_chunk",
    "compare_versions",
    "verify_citations",
)


Settings = NoSettings


class Arm(Scripted):
    def answer(self, tools: DocumentTools) -> None:
        inquiry = Inquiry(tools)
        strategies.search(inquiry, reserve=3)
        strategies.consult_tables(inquiry)
        strategies.hop(inquiry)
        strategies.read_around(inquiry)
        strategies.check_versions(inquiry)
        inquiry.conclude("" if inquiry.is_settled else objection(inquiry))
