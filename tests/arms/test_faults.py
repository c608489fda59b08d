"""An agent's faults become outcomes, and every track retries by the same rule."""

import sys
import time
from types import SimpleNamespace

import pytest

from goldtrace.agents.protocol import Assignment
from goldtrace.agents.runner import one_by_one
from goldtrace.arms.catalog import load_arm
from goldtrace.arms.faults import needs_retry

FAULTS = [
    (lambda _: sys.exit(3), "SystemExit: 3"),
    (lambda _: {}["key"], "KeyError: 'key'"),
    (lambda _: time.sleep(60), "timeout: no answer within 0.2 s"),
]


@pytest.mark.parametrize(("fault", "error"), FAULTS)
def test_an_agents_fault_fails_its_task_and_the_next_task_is_run(fault, error):
    assigned = [(task, Assignment(None, None)) for task in "ab"]
    results = one_by_one(SimpleNamespace(attempt=fault), 0.2, lambda _: None, assigned)
    assert [(trace.end, trace.error) for _, trace in results] == [("failed", error)] * 2


@pytest.mark.parametrize(
    ("arms", "after_a_crash", "after_not_run"),
    [
        (("bm25", "grep_agent", "static_topk"), True, True),
        (("run_file", "agent_logs"), False, False),
        (("model_agent", "claude_code", "agent_command", "model_answerer"), False, True),
    ],
)
def test_which_ends_are_retried(arms, after_a_crash, after_not_run):
    for arm in map(load_arm, arms):
        assert not needs_retry(arm, [("ok", None), ("failed", "returned nothing")])
        assert needs_retry(arm, [("failed", "KeyError: 1")]) == after_a_crash
        assert needs_retry(arm, [("not_run", "not ready")]) == after_not_run
