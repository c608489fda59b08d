"""A stored run is reused for as long as its tools' REVISION stays, so what they show must stay too.

After a change to what they show, raise that REVISION and enter its digest here.
"""

from goldtrace.agents import environment as on_code
from goldtrace.agents.environment import SnapshotText
from goldtrace.agents.protocol import Assignment
from goldtrace.answering import environment as on_documents
from goldtrace.arms.protocol import Hit, Request
from goldtrace.io.ids import stable_id
from support.corpora import library_of

DIGESTS_ON_CODE = {1: "3fdd345bea2261cb"}
DIGESTS_ON_DOCUMENTS = {1: "00f17f9988e56cd8"}


def digest_of(tools, calls):
    """`calls` must use every tool but those that end a run."""
    assert {tool.name for tool in tools.tools} - {name for name, _ in calls} <= {
        "submit",
        "abstain",
        "final_answer",
    }
    steps = [tools.call(name, arguments) for name, arguments in calls]
    assert not any(step.warnings for step in steps)
    return stable_id(*(step.output for step in steps))


def test_the_tools_on_code_show_what_their_revision_did(stages):
    snapshot = stages.snapshot(
        {"a/cart.py": "def total(items):\n    return sum(items)\n", "b.md": "The total.\n"}
    )
    assignment, hits = (
        Assignment(Request("id", "total"), snapshot),
        [Hit("a/cart.py", 1, [(2, 2)]), Hit("b.md")],
    )
    tools = on_code.CodeTools(assignment, on_code.Budgets(), SnapshotText(), lambda *_: hits)
    calls = [
        ("list_dir", {}),
        ("list_dir", {"name": "cart"}),
        ("grep", {"pattern": "total"}),
        ("grep", {"pattern": "total", "files_only": True, "limit": 1}),
        ("read_file", {"path": "a/cart.py"}),
        ("search", {"query": "sum"}),
    ]
    assert digest_of(tools, calls) == DIGESTS_ON_CODE[on_code.REVISION]


def test_the_tools_on_documents_show_what_their_revision_did(tmp_path):
    tools = on_documents.DocumentTools(library_of(tmp_path), "How many days of leave?", 20, ["search_ranked"])
    calls = [
        ("search_text", {"query": "days of leave"}),
        ("search_hybrid", {"query": "days of leave"}),
        ("query_table", {"query": "desks", "path": "desks.csv", "sort_by": "Desks"}),
        ("open_doc", {"path": "leave.md"}),
        ("inspect_chunk", {"id": "leave.md:9"}),
        ("expand_entity", {"text": "wages"}),
        ("follow_reference", {"id": "leave.md:13"}),
        ("compare_versions", {"path": "leave.md"}),
        ("verify_citations", {"claim": "30 days of leave", "citations": ["old/leave.md:3"]}),
    ]
    assert digest_of(tools, calls) == DIGESTS_ON_DOCUMENTS[on_documents.REVISION]
