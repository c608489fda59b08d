"""From logs to tasks, on real repositories."""

import pytest

from goldtrace.agents.sessions.prompts import fault_of
from goldtrace.agents.settings import Prices
from goldtrace.cli.sessions import sessions_of
from goldtrace.errors import InputError
from goldtrace.workflow.plan.config import Config
from goldtrace.workflow.plan.sources import one_source
from support.histories import FIRST_DAY, SHOP, History, shop
from support.logs import RECORDED, Session, recorded_home

CART, REFUNDS, PRICES = "shop/cart.py", "shop/refunds.py", "shop/prices.py"
ROUND, REFUND = "Round the cart total to the nearest cent", "Refunds must include the shipping fee"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "home"


@pytest.fixture
def history(tmp_path):
    return shop(tmp_path / "shop")


def read(history, *sessions, prices=()):
    logs = [session.save(history.folder.parent / f"{at}.jsonl") for at, session in enumerate(sessions)]
    with sessions_of(one_source(str(history.folder), Config()), logs, Prices(*prices)) as found:
        return found


def tasks(found):
    return [(task["query"]["text"], task["gold"]["files"]) for task in found.tasks]


def reasons(found):
    return [row["reason"] for row in found.rejects]


def test_each_request_that_edits_is_a_task_whose_gold_existed(history):
    session = Session().asks("What does this shop sell?").reads("README.md", "Shop").says().asks(ROUND)
    session.edits(CART, "return sum").edits("tests/test_cart.py", "assert").edits("CHANGELOG.md", "Changes")
    session.calls("Write", "Made.", file_path="/home/dev/shop/shop/new.py").calls(
        "Write", "", file_path="/tmp/README.md"
    )
    session.says().asks(REFUND).calls("Bash", "", command="cd shop && sed -i s/a/b/ refunds.py").says()
    found = read(history, session)
    assert tasks(found) == [(ROUND, [CART, "tests/test_cart.py"]), (REFUND, [REFUNDS])]
    assert (found.counts["requests"], len({task["group_id"] for task in found.tasks})) == (3, 1)


def test_a_go_ahead_is_joined_to_its_request(history):
    session = Session().asks(ROUND).reads(PRICES, SHOP[PRICES]).says("Shall I?").asks("yes, go on")
    found = read(
        history, session.edits(CART, "return sum").says().asks("continue").edits(PRICES, "cents").says()
    )
    assert tasks(found) == [(ROUND, [CART, PRICES])]
    assert found.recorder.tables([found.tasks[0]["id"]]).steps["turn"].to_pylist() == [1, 3, 5]


@pytest.mark.parametrize(
    ("prompt", "path", "old", "reason"),
    [
        ("yes, go on", CART, "return sum", "vague_prompt"),
        ("Address the review comments", CART, "return sum", "request_is_elsewhere"),
        (ROUND, "shop/new.py", "anything", "no_existing_file"),
        (ROUND, "README.md", "The text of another project", "no_commit_of_the_time"),
    ],
)
def test_an_episode_that_makes_no_task_has_a_reason(history, prompt, path, old, reason):
    found = read(history, Session().asks(prompt).edits(path, old).says())
    assert (found.tasks, reasons(found)) == ([], [reason])


@pytest.mark.parametrize(
    ("prompt", "is_alone"),
    [
        ("Also, the retry delay should double each time", True),
        ("Fix the parser so that it handles empty lines", True),
        ("Can you make the retry delay configurable?", True),
        ("Retry uploads 3 times before failing", True),
        ("修复购物车总价的四舍五入问题", True),
        ("can we do the same to the refund code?", False),
        ("make it configurable, with a sensible default", False),
        ("let's implement suggestions 1 and 3", False),
    ],
)
def test_a_later_prompt_must_not_lean_on_the_conversation(prompt, is_alone):
    assert (fault_of(prompt, is_first=False) is None) == is_alone


def test_logs_that_repeat_a_conversation_count_once(history):
    def begun():
        return Session().asks(ROUND).reads(CART, SHOP[CART]).edits(CART, "return sum").says()

    whole = begun().asks(REFUND).edits(REFUNDS, "order.paid").says()
    once, repeated = read(history, whole), read(history, begun(), whole, whole)
    assert (repeated.tasks, repeated.tally.as_row()) == (once.tasks, once.tally.as_row())
    assert repeated.counts["repeats"] == 2


def test_the_base_is_the_commit_of_the_time_on_the_branch_that_has_the_edited_text(history):
    start = history.head
    history.git("checkout", "-qb", "topic")
    topic = history.commit("Count items", {CART: SHOP[CART] + "ITEMS_COUNTED = 1\n"})
    history.git("checkout", "-q", "trunk")
    trunk = history.commit("Say more", {"README.md": "More\n"})
    history.git("merge", "-q", "--no-ff", "-m", "Merge", "topic")
    history.git("branch", "-D", "topic")

    def base(day, old, branch="trunk"):
        session = (
            Session(start=FIRST_DAY + int(day * 86400), branch=branch).asks(ROUND).edits(CART, old).says()
        )
        return read(history, session).tasks[0]["base_commit"]

    assert [base(0.5, "return sum"), base(2.5, "return sum"), base(2.5, "ITEMS_COUNTED", "topic")] == [
        start,
        trunk,
        topic,
    ]


def test_a_session_may_start_below_the_top_or_in_another_working_tree(history):
    below = Session("/home/dev/shop/shop").asks(ROUND).edits("cart.py", "return sum").says()
    beside = Session(start=1_900_001_000).asks(REFUND).edits(f".trees/one/{REFUNDS}", "order.paid").says()
    assert sorted(tasks(read(history, below, beside))) == [(REFUND, [REFUNDS]), (ROUND, [CART])]


@pytest.mark.parametrize(("start", "path"), [("/home/dev/shop", CART), ("/home/dev/shop/shop", "cart.py")])
def test_relative_paths_tell_the_top_from_a_folder_of_the_same_name(history, start, path):
    session = Session(start).asks(ROUND).calls("Bash", "", command=f"sed -i s/a/b/ {path}").says()
    assert tasks(read(history, session)) == [(ROUND, [CART])]


def test_the_tally_has_every_request_and_each_habit_once(history):
    six = "".join(f"line{number}\n" for number in range(6))  # 12 tokens, with the numbers
    session = (
        Session().asks(ROUND).calls("Bash", "a b c", command="ls -R").reads(PRICES, six).reads(CART, six)
    )
    session.edits(CART, "return sum").says().asks("What does the cart hold?").reads(CART, six).says()
    tally = read(history, session, prices=(10**5, 10**5)).tally.as_row()
    assert (tally["tokens"], tally["before_gold"], tally["sent"]) == (
        41,
        15,
        3 * 6 + 12 * 5 + 12 * 4 + 2 * 3 + 12,
    )
    habits = [(row["habit"], row["tokens"], row["sent"], row["usd"]) for row in tally["habits"]]
    assert habits == [("unused", 12, 60, 6), ("listing", 3, 18, 1.8), ("reread", 12, 12, 1.2)]
    assert [row["tool"] for row in tally["tools"]] == ["Read", "Bash: ls -R", "Edit"]


@pytest.mark.parametrize("program", ["claude", "codex", "gemini", "opencode"])
def test_a_real_programs_logs_are_found_where_it_keeps_them(tmp_path, home, program):
    for name in ("shop", "shop2"):
        History(tmp_path / name).commit(
            "Start", {file.name: file.read_text() for file in (RECORDED / "shop").glob("*.py")}
        )
    recorded_home(home, program, tmp_path / "shop2")
    with pytest.raises(InputError, match="no session on shop is in"):
        sessions_of(one_source(str(tmp_path / "shop"), Config()), [], Prices()).__enter__()
    with sessions_of(one_source(str(tmp_path / "shop2"), Config()), [], Prices()) as found:
        assert [(query.strip('"')[:8], gold) for query, gold in tasks(found)] == [
            ("Cart tot", ["cart.py"]),
            ("The tax ", ["tax.py"]),
        ]
