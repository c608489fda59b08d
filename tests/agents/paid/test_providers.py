"""The Responses API, and rules that some providers have."""

import json

import pytest

from goldtrace.errors import InputError
from support.chat_server import Answer, calls, in_order, refuses, says

THOUGHT = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "opaque"}
SUBMIT = calls("submit", paths=["shop/cart.py"])


def response(tool, **arguments):
    call = {
        "type": "function_call",
        "call_id": f"call_{tool}",
        "name": tool,
        "arguments": json.dumps(arguments),
    }
    usage = {"input_tokens": 1000, "input_tokens_details": {"cached_tokens": 400}, "output_tokens": 50}
    return Answer({"status": "completed", "output": [THOUGHT, call], "usage": usage})


def test_the_responses_api_gets_its_reasoning_back_and_a_limit_under_a_cap(rig, server):
    server.script = in_order(
        response("read_file", path="shop/cart.py"), response("submit", paths=["shop/cart.py"])
    )
    runs = rig.run({"model": rig.arm(url=f"{server.url}/responses")}, pilot=1, max_usd=50)
    (run,) = (run for run in runs if run["end"] != "not_run")
    assert (run["answer"], run["cache_read_tokens"], run["usd"]) == (
        ["shop/cart.py"],
        800,
        pytest.approx(0.2),
    )
    last = server.requests[-1]
    _, thought, call, result = last["input"]
    assert (thought, call["call_id"], result["call_id"]) == (THOUGHT, "call_read_file", "call_read_file")
    assert "def cart_total" in result["output"] and last["tools"][0]["name"] == "list_dir"
    assert (last["store"], last["max_output_tokens"]) == (False, 8192) and "messages" not in last


def test_a_limit_that_the_responses_api_would_ignore_is_refused(rig, server):
    with pytest.raises(InputError, match="max_output_tokens"):
        rig.one(url=f"{server.url}/responses", extra_body={"max_tokens": 50})


def test_a_model_that_takes_tools_only_there_says_what_to_change(rig, server):
    server.script = lambda _: refuses(400, "Function tools are not supported here. Please use /v1/responses.")
    assert "end the arm's url in /responses" in rig.one()["error"]


def test_an_empty_reasoning_content_is_sent_back(rig, server):
    first = calls("list_dir")
    first.body["choices"][0]["message"]["reasoning_content"] = ""
    server.script = in_order(first, SUBMIT)
    rig.one()
    assert server.requests[-1]["messages"][1]["reasoning_content"] == ""


def test_one_flagged_input_fails_its_run_and_does_not_halt_the_arm(rig, server):
    flagged = refuses(403, "This model requires moderation. Your input was flagged")
    server.script = lambda request: flagged if "coupon" in request["messages"][0]["content"] else SUBMIT
    assert sorted(run["end"] for run in rig.run()) == [*["answered"] * 5, "failed"]


def test_a_model_that_never_calls_a_tool_is_said_to(rig, server):
    server.script = lambda _: says("It is the cart.")
    run = rig.one(max_turns=2)
    assert run["end"] == "failed" and "never called a tool" in run["error"]
