"""The model policy against a scripted server."""

import socket

import pytest

from goldtrace.agents.chat.replies import reply_in
from goldtrace.agents.traces.records import Usage
from goldtrace.errors import InputError
from support.chat_server import Answer, calls, in_order, refuses, says

READ, SUBMIT = calls("read_file", path="shop/cart.py"), calls("submit", paths=["shop/cart.py"])


def test_steps_tokens_and_cost_are_the_scripts(rig, server):
    both = says("I will look.", ("grep", {"pattern": "def "}), ("search", {"query": "cart total"}))
    server.script = in_order(both, READ, SUBMIT)
    run = rig.one(search="bm25", temperature=0.2, extra_body={"max_tokens": 99})
    assert (run["end"], run["answer"], run["turns"]) == ("answered", ["shop/cart.py"], 3)
    assert (run["input_tokens"], run["cache_read_tokens"], run["output_tokens"]) == (1800, 1200, 150)
    assert run["usd"] == pytest.approx(0.3)
    steps = rig.steps()
    assert [(s["action"], s["turn"]) for s in steps] == [
        ("grep", 1),
        ("search", 1),
        ("read_file", 2),
        ("submit", 3),
    ]
    assert steps[0]["reason"] == "I will look." and steps[1]["is_retriever"]
    assert (steps[2]["refs"][0]["path"], steps[2]["refs"][0]["shown"]) == ("shop/cart.py", "read")
    last = server.requests[-1]
    assert [m["content"] for m in last["messages"] if m["role"] == "tool"] == [s["output"] for s in steps[:3]]
    assert (last["model"], last["temperature"], last["max_tokens"], server.keys) == ("m", 0.2, 99, {None})
    assert len(last["tools"]) == 5


def test_malformed_calls_cost_turns_and_do_not_spoil_later_requests(rig, server):
    server.script = in_order(
        says(None, ("grep", '{"pattern": "cart'), ("grep", "[1]"), ("grpe", {}), ("read_file", {"lines": 3})),
        says("The answer is shop/cart.py \ud83d"),
        says(None),
        refuses(500, "error parsing tool call: invalid character"),
        SUBMIT,
    )
    run = rig.one()
    assert (run["end"], run["turns"], run["output_tokens"]) == ("answered", 5, 200)
    causes = ("not valid JSON", "a JSON object", "did you mean 'grep'", "path")
    assert all(cause in step["warnings"][0] for cause, step in zip(causes, rig.steps(), strict=False))
    assert rig.steps()[0]["input"] == '{"pattern": "cart'
    assert "could not be parsed" in server.requests[-1]["messages"][-1]["content"]


def test_a_model_that_never_answers_is_told_of_its_last_turn(rig, server):
    server.script = lambda request: READ
    run = rig.one(max_turns=2)
    assert (run["end"], run["answer"]) == ("turn_limit", [])
    assert ["budget is spent" in r["messages"][-1]["content"] for r in server.requests] == [
        False,
        False,
        True,
    ]


def test_a_refused_request_is_sent_again_without_losing_turns(rig, server):
    gateway = Answer({"error": {"message": "upstream failed"}}, 200, "0")
    server.script = in_order(READ, refuses(429, "slow down", "0.3"), refuses(503, "busy"), gateway, SUBMIT)
    run = rig.one()
    assert (run["end"], run["turns"], run["usd"]) == ("answered", 2, pytest.approx(0.2))
    assert server.requests[1] == server.requests[4]
    assert server.times[2] - server.times[1] >= 0.3


@pytest.mark.parametrize(
    "answer",
    [
        refuses(400, "This model's maximum context length is 4096"),
        refuses(500, "Context size has been exceeded."),
    ],
)
def test_overflow_is_the_agents_failure_and_is_kept(rig, server, answer):
    server.script = in_order(READ, answer, answer)
    run, asked = rig.one(request_retries=1), len(server.requests)
    assert run["end"] == "failed" and run["error"].startswith("context overflow")
    assert [step["action"] for step in rig.steps()] == ["read_file"]
    assert rig.one() == run and len(server.requests) == asked


def test_the_key_is_sent_and_never_written(rig, server, monkeypatch):
    monkeypatch.setenv("MODEL_KEY", "made-up-for-a-test")
    server.script = lambda request: refuses(401, "wrong key made-up-for-a-test")
    assert rig.one(key_variable="MODEL_KEY")["error"].startswith("API failure: 401")
    assert server.keys == {"Bearer made-up-for-a-test"}
    assert not any(b"made-up-for" in path.read_bytes() for path in rig.out.rglob("*") if path.is_file())


def test_a_server_that_is_not_listening_stops_the_arm(rig):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        arm = rig.arm(url=f"http://127.0.0.1:{held.getsockname()[1]}/v1", request_retries=0)
        runs = rig.run({"model": arm}, concurrency=1)
    assert all(run["error"].startswith("API failure: ConnectError") for run in runs)
    assert (rig.out / "agent_logs" / "ledger.jsonl").read_text().count('"lost"') == 1


def test_a_reply_with_no_ids_and_parsed_arguments_is_read():
    reply = reply_in(
        '{"choices": [{"message": {"content": [{"text": "hm"}], "reasoning_content": "so", "tool_calls":'
        ' [{"function": {"name": "grep", "arguments": {"pattern": "x"}}}, null]}}],'
        ' "usage": {"prompt_tokens": 9, "completion_tokens": 2, "total_tokens": 15}}'
    )
    assert [call[1:] for call in reply.calls] == [("grep", '{"pattern": "x"}'), ("unnamed", "{}")]
    assert len({call.id for call in reply.calls}) == 2 and reply.usage == Usage(9, 6)
    assert (reply.message["content"], reply.message["reasoning_content"]) == ("hm", "so")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"url": ""}, "needs a `model` and a `url`"),
        ({"url": "http://127.0.0.1:port/v1"}, "needs a `model` and a `url`"),
        ({"url": "http://me:secret@127.0.0.1/v1"}, "holds a key"),
        ({"key_variable": "sk-secret"}, "not the key itself"),
        ({"extra_body": {"stream": True}}, "sets 'stream'"),
    ],
)
def test_settings_that_cannot_work_are_refused(rig, settings, words):
    with pytest.raises(InputError, match=words) as caught:
        rig.plan({"model": rig.arm(**settings)})
    assert "secret" not in str(caught.value)
