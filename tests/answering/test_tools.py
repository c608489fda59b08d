import pytest

from goldtrace.agents.tools import ToolError
from goldtrace.answering.desk import Desk
from goldtrace.answering.environment import COSTS, DocumentTools
from support.corpora import library_of


@pytest.fixture
def desk(office_library):
    return Desk(DocumentTools(office_library, "leave", 20))


def ids(hits):
    return [hit.id for hit in hits]


def test_hybrid_search_prefers_the_current_version_and_text_search_does_not(tmp_path):
    pages = {"old.md": "Staff get leave.", "new.md": "---\nsupersedes: old.md\n---\nStaff get paid leave."}
    desk = Desk(DocumentTools(library_of(tmp_path, pages), "leave", 3))
    assert desk.search_text("leave")[0].path == "old.md"
    assert desk.search_hybrid("leave")[0].path == "new.md"


def test_a_step_records_what_it_showed_and_what_it_cost(desk):
    hits = desk.search_hybrid("staff zebra", why="to begin")
    [step] = desk.tools.trace.steps
    assert [f"{ref.path}:{ref.start_line}" for ref in step.refs] == ids(hits) != []
    assert (step.cost, step.reason, desk.tools.spent) == (2, "to begin", 2)
    assert "superseded by leave.md" in step.output
    assert "staff 2, zebra 0" in step.output


def test_tables_are_searched_and_sorted_by_number(desk):
    assert desk.query_table("Inkwell")[0].passage.cells == ["Inkwell", "4"]
    rows = desk.query_table("", "printers.csv", "delivery days", descending=True)
    assert [row.passage.cells[1] for row in rows] == ["11", "4", "2"]
    with pytest.raises(ToolError, match="no column 'cost'"):
        desk.query_table("", "printers.csv", "cost")


def test_a_document_is_opened_inspected_and_followed(desk):
    first, second, row = desk.open_doc("leave.md")
    assert desk.open_doc("leave.md", second.passage.start_line) == [second, row]
    assert desk.inspect_chunk(second) == [first, second, row]
    assert desk.follow_reference(second, "design")[0].passage.cells[0] == "Design"
    assert not desk.follow_reference(first)


def test_an_alias_leads_to_its_entity_and_those_related_to_it(desk):
    [mention], hits = desk.expand_entity("where is the bursary?")
    assert (mention.entity.name, mention.written) == ("Payroll", "bursary")
    assert {hit.path for hit in hits} == {"payroll.md", "annex.md"}


def test_versions_are_compared_and_an_old_citation_is_noticed(desk):
    old, new, _ = desk.compare_versions("old/leave.md", "staff")
    assert (old.path, new.path) == ("old/leave.md", "leave.md")
    assert desk.verify_citations("Staff get 28 days", [old]) == ({"28"}, {"28"}, [old.id])
    assert desk.verify_citations("Staff may carry 28 days", [new]) == ({"carri"}, set(), [])


@pytest.mark.parametrize(
    ("name", "arguments", "complaint"),
    [
        ("search_hybrid", {"query": "leave"}, "costs 2, and 1 is left"),
        ("search_text", {"query": "leave", "limit": 99}, "limit"),
        ("query_table", {"query": "leave"}, "no tool 'query_table'"),
        ("compare_versions", {"path": "leaf.md"}, "no document 'leaf.md'"),
        ("inspect_chunk", {"id": "annex.md:3"}, "has not been shown"),
        ("final_answer", {"answer": "18:00", "citations": ["annex.md:3"]}, "has not been shown"),
        ("final_answer", {"answer": " ", "citations": []}, "empty"),
    ],
)
def test_a_wrong_call_is_refused_and_costs_nothing(office_library, name, arguments, complaint):
    tools = DocumentTools(office_library, "leave", 1, without=["query_table"])
    step = tools.call(name, arguments)
    assert complaint in step.output
    assert (step.cost, step.refs, tools.spent, tools.outcome().trace.end) == (0, [], 0, "failed")


def test_there_is_one_final_step(desk):
    desk.abstain("no idea")
    with pytest.raises(ToolError, match="has been given"):
        desk.final_answer("28", [])
    assert desk.tools.outcome().answer.abstained


def test_every_tool_is_described_for_a_model(desk):
    assert [tool.name for tool in desk.tools.tools if tool.description] == list(COSTS)
