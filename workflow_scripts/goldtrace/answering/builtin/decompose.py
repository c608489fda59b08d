"""Searches for the question, for each of its clauses and for what is left open, and reads all together."""

from goldtrace.answering import strategies
from goldtrace.answering.inquiry import Inquiry
from goldtrace.answering.question_analysis import clauses
from goldtrace.answering.strategies import Scripted, ScriptedSettings

TOOLS = ("search_ranked", "search_text")

_MOST_PARTS = 3
_PER_PART = 4


Settings = ScriptedSettings


class Arm(Scripted):
    def inquire(self, inquiry: Inquiry) -> None:
        strategies.search(inquiry, reserve=1)
        parts = clauses(inquiry.question)
        for part in parts[:_MOST_PARTS] if len(parts) > 1 else ():
            inquiry.desk.search_text(part, _PER_PART, why="search for one part of the question")
        strategies.hop(inquiry)
        inquiry.conclude()
