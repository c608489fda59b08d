"""Searches, then follows aliases, relations, links and versions."""

from goldtrace.answering import strategies
from goldtrace.answering.inquiry import Inquiry
from goldtrace.answering.strategies import Scripted, ScriptedSettings

TOOLS = ("search_ranked", "search_text", "expand_entity", "follow_reference", "compare_versions")


Settings = ScriptedSettings


class Arm(Scripted):
    def inquire(self, inquiry: Inquiry) -> None:
        strategies.search(inquiry, reserve=1)
        if not inquiry.is_settled:
            strategies.resolve_names(inquiry)
        strategies.follow_links(inquiry)
        strategies.check_versions(inquiry)
        inquiry.conclude()
