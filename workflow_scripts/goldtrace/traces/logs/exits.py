"""How SWE-agent and mini-swe-agent say that a run ended."""

import re

from goldtrace.traces.logs.values import Record, number, part, text_of
from goldtrace.traces.records import End, Trace

_ENDS: dict[str, End] = {
    r"cost|context": "token_limit",
    r"limit|total_execution_time": "turn_limit",
    r"^submitted": "answered",
}
PROVIDER_ERROR = re.compile(
    r"exit_api|api\w*error|ratelimit|authentication|retryerror|serviceunavailable|internalservererror"
    r"|badgateway|permissiondeniederror|\bnotfounderror|^timeout$|litellm\.timeout|error_llm_(?!content)"
    r"|insufficient_quota|credit balance",
    re.IGNORECASE,
)
"""How agents that call a model through LiteLLM name the API's failures."""


def close(trace: Trace, info: Record) -> Trace:
    status = text_of(info.get("exit_status"))
    trace.usd = number(part(info, "model_stats").get("instance_cost")) or None
    trace.patch = text_of(info.get("submission"))
    if not status:
        trace.end = "cut_off"
    elif PROVIDER_ERROR.search(status) or PROVIDER_ERROR.search(text_of(info.get("exception_str"))):
        trace.end, trace.error = "not_run", status
    else:
        trace.end = next((end for words, end in _ENDS.items() if re.search(words, status.lower())), "failed")
        trace.error = status if trace.end == "failed" else None
    return trace
