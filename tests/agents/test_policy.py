from types import SimpleNamespace

import pytest

from goldtrace.agents.policy import Policy, PolicySettings
from goldtrace.agents.protocol import Assignment
from goldtrace.arms.protocol import Hit, Request

LONG = "".join(f"line_{number} = {number}\n" for number in range(1, 501))


@pytest.fixture
def steps(stages):
    snapshot = stages.snapshot({"a.py": LONG, "b.py": LONG + "b = 1\n"})

    def steps(*hits):
        policy = Policy(PolicySettings(), SimpleNamespace(search=lambda *_: hits))
        return policy.attempt(Assignment(Request("id", "Fix the cart"), snapshot)).steps

    return steps


def reads(steps):
    return [
        (ref.path, ref.start_line, ref.end_line)
        for step in steps
        if step.action == "read_file"
        for ref in step.refs
    ]


def test_each_range_that_the_search_showed_is_read_once_the_likeliest_first(steps):
    taken = steps(Hit("a.py", 2, [(100, 139), (200, 239), (300, 339)]), Hit("b.py", 1, [(50, 89)]))
    assert taken[0].output == "a.py:100-139,200-239,300-339:line_100 = 100\nb.py:50-89:line_50 = 50"
    assert reads(taken) == [("a.py", 97, 142), ("b.py", 47, 92), ("a.py", 197, 242), ("a.py", 297, 342)]
    assert [step.action for step in taken[:5]] == ["search", *["read_file"] * 3, "search"]


@pytest.mark.parametrize(
    ("spans", "lines"), [([], (1, 60)), ([(100, 101)], (86, 115)), ([(100, 400)], (97, 156))]
)
def test_a_read_is_from_half_a_window_to_a_whole_one(steps, spans, lines):
    assert reads(steps(Hit("a.py", 1, spans))) == [("a.py", *lines)]
