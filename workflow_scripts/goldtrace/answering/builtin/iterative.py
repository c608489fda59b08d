"""Searches, consults tables, reads around, compares versions and verifies, until the answer is settled."""

from goldtrace.answering import strategies
from goldtrace.answering.inquiry import Inquiry
from goldtrace.answering.strategies import Scripted, ScriptedSettings, objection

TOOLS = (
    "search_ranked",
    "search_text",
    "query_table",
    "inspect_chunk",
    "compare_versions",
    "verify_citations",
)


Settings = ScriptedSettings


class Arm(Scripted):
    def inquire(self, inquiry: Inquiry) -> None:
        strategies.search(inquiry, reserve=3)
        strategies.consult_tables(inquiry)
        strategies.hop(inquiry)
        strategies.read_around(inquiry)
        strategies.check_versions(inquiry)
        inquiry.conclude("" if inquiry.is_settled else objection(inquiry))
