"""One hybrid search, and the best statement in what it finds."""

from goldtrace.answering import strategies
from goldtrace.answering.environment import DocumentTools
from goldtrace.answering.inquiry import Inquiry
from goldtrace.answering.strategies import NoSettings, Scripted

TOOLS = ("search_hybrid",)


Settings = NoSettings


class Arm(Scripted):
    def answer(self, tools: DocumentTools) -> None:
        inquiry = Inquiry(tools)
        strategies.search(inquiry)
        inquiry.conclude()
