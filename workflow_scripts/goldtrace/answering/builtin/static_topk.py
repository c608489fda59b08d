"""One ranked search, and the best statement in what it finds."""

from goldtrace.answering import strategies
from goldtrace.answering.inquiry import Inquiry
from goldtrace.answering.strategies import Scripted, ScriptedSettings

TOOLS = ("search_ranked",)


Settings = ScriptedSettings


class Arm(Scripted):
    def inquire(self, inquiry: Inquiry) -> None:
        strategies.search(inquiry)
        inquiry.conclude()
