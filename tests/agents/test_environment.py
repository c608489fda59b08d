import pytest

from goldtrace.agents.environment import Budgets, CodeTools, SnapshotText
from goldtrace.agents.protocol import Assignment
from goldtrace.agents.seeds import random_files, seed_step
from goldtrace.agents.traces.records import Ref
from goldtrace.arms.faults import Fault
from goldtrace.arms.protocol import Hit, Request
from goldtrace.arms.snapshot import Snapshot
from support.histories import SHOP, shop

LONG = "".join(f"line_{number} = {number}\n" for number in range(1, 101))


@pytest.fixture
def snapshot(stages):
    return stages.snapshot(SHOP | {"shop/long.py": LONG})


def started(snapshot, search=None, seed=(), **budgets):
    assignment = Assignment(Request("id", "Fix the cart", "It adds up wrongly."), snapshot, seed=seed)
    environment = CodeTools(assignment, Budgets(**budgets), SnapshotText(), search)
    environment.next_turn()
    return environment


def test_listing_names_files_and_grep_glimpses_them(snapshot):
    tools = started(snapshot)
    assert tools.call("list_dir", {}).output == "CHANGELOG.md\nREADME.md\nshop/ (4 files)\ntests/ (2 files)"
    named = tools.call("list_dir", {"name": "CART", "kind": "source"})
    assert named.refs == [Ref("shop/cart.py", "named")]
    found = tools.call("grep", {"pattern": r"def \w+_total", "path": "./shop/"})
    assert found.output == "shop/cart.py:4:def cart_total(items):"
    assert found.refs == [Ref("shop/cart.py", "glimpsed", 4, 4)]
    counted = tools.call("grep", {"pattern": "unit_price", "files_only": True, "limit": 1})
    assert (counted.output, counted.refs) == ("shop/cart.py:1 (2)\n(1 more)", [Ref("shop/cart.py")])
    assert tools.call("grep", {"pattern": "Unit_price"}).output == "Nothing found."
    assert tools.call("grep", {"pattern": "# shop"}).output == "README.md:1:# Shop"


def test_five_lines_in_a_row_or_a_whole_short_file_are_a_read(snapshot):
    tools = started(snapshot)

    def refs(name, **arguments):
        return [ref[1:] for ref in tools.call(name, arguments).refs]

    assert refs("read_file", path="shop/long.py", start_line=97) == [("glimpsed", 97, 100)]
    assert refs("read_file", path="shop/long.py", start_line=96) == [("read", 96, 100)]
    assert refs("read_file", path="shop/long.py", start_line=200) == [("named", None, None)]
    assert refs("read_file", path="shop/prices.py") == [("read", 1, 2)]
    assert refs("grep", pattern="^line_[2-6] ") == [("read", 2, 6)]


def test_only_the_lines_that_fit_the_budget_count_as_shown(snapshot):
    tools = started(snapshot, max_tokens=12)
    step = tools.call("read_file", {"path": "shop/long.py"})
    assert (step.refs, step.warnings) == ([Ref("shop/long.py", "glimpsed", 1, 3)], ["the output was cut"])
    tools.next_turn()
    assert "budget is spent" in tools.call("grep", {"pattern": "cart"}).output
    tools.call("submit", {"paths": ["./shop/cart.py"]})
    assert (tools.trace.end, tools.trace.answer, tools.is_over) == ("token_limit", ["shop/cart.py"], True)


def test_after_its_turns_an_agent_has_one_more_to_answer_in(snapshot):
    tools = started(snapshot, max_turns=1)
    assert not tools.call("list_dir", {}).warnings and not tools.is_over
    tools.next_turn()
    assert tools.call("list_dir", {}).warnings and tools.is_over and tools.trace.end == "turn_limit"


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("gerp", "{}", "did you mean 'grep'"),
        ("search", '{"query": "x"}', "no tool 'search'"),
        ("grep", '{"pattern": ', "not valid JSON"),
        ("grep", "[]", "must be a JSON object"),
        ("grep", "{}", "pattern: Missing"),
        ("grep", '{"pattern": "("}', "no regular expression"),
        ("grep", '{"pattern": "x", "colour": 1}', "colour"),
        ("read_file", '{"path": "../../etc/passwd"}', "no text file"),
        ("read_file", '{"path": "README.md", "start_line": 0}', "start_line"),
        ("list_dir", '{"path": "nowhere"}', "no folder"),
    ],
)
def test_a_wrong_call_is_a_step_that_says_what_was_wrong(snapshot, name, arguments, message):
    step = started(snapshot).call(name, arguments)
    assert message in step.output and step.warnings and not step.refs


def test_search_gets_the_task_as_it_is_or_the_agents_own_words(snapshot):
    asked = []

    def search(snapshot, request):
        asked.append((request.title, request.body))
        if request.title == "crash":
            raise Fault("exit status 3")
        return [Hit("shop/cart.py", 1, [(4, 5)]), Hit("README.md")]

    tools = started(snapshot, search)
    step = tools.call("search", {"query": "Fix the cart\n\nIt adds up wrongly."})
    assert step.output == "shop/cart.py:4:def cart_total(items):\nREADME.md" and step.is_retriever
    assert "the search failed: exit status 3" in tools.call("search", {"query": "crash\nmore"}).output
    assert asked == [("Fix the cart", "It adds up wrongly."), ("crash", "more")]
    assert tools.tools[3].parameters["required"] == ["query"]


def test_a_workspace_shows_each_snapshot_as_it_was(stages, tmp_path):
    history, workspace = shop(tmp_path / "shop"), SnapshotText()
    before, after = history.head, history.commit("Edit", {"shop/prices.py": "zebra = 1\n"})
    matrices = stages.index(history.folder, [before, after])
    found = [
        list(workspace.matches(own := Snapshot(matrices, c), "zebra", True, own.paths))
        for c in (before, after, before)
    ]
    assert found == [[], [("shop/prices.py", [1])], []]


def test_a_seed_is_cut_at_whole_lines_and_spends_the_budget(snapshot):
    seed = seed_step(snapshot, "shop/long.py", 16)
    assert seed.refs == [Ref("shop/long.py", "read", 1, 5)] and seed.output.endswith("line_5 = 5\n[cut]")
    assert started(snapshot, seed=[seed], max_tokens=20).is_spent
    drawn = random_files(snapshot.paths, {"shop/cart.py"}, "task", 10)
    assert set(drawn) == {path for path in snapshot.paths if path.endswith(".py")} - {"shop/cart.py"}
