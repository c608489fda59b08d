"""Searches, then follows aliases, relations, links and versions."""

from goldtrace.answering import strategies
from goldtrace.answering.environment import DocumentTools
from goldtrace.answering.inquiry import Inquiry
from goldtrace.answering.strategies import NoSettings, Scripted

TOOLS = ("search_hybrid", "search_text", "expand_entity", "follow_reference", "compare_versions")


Settings = NoSettings


class Arm(Scripted):
    def answer(self, tools: DocumentTools) -> None:
        inquiry = Inquiry(tools)
        strategies.search(inquiry, reserve=1)
        if not inquiry.is_settled:
            strategies.resolve_names(inquiry)
        strategies.follow_links(inquiry)
        strategies.check_versions(inquiry)
        inquiry.conclude()
