"""Put one request to a model with a shell under Inspect, and log it in both of Inspect's formats."""

import sys
from pathlib import Path

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.solver import generate, use_tools
from inspect_ai.tool import bash

for log_format in ("eval", "json"):
    task = inspect_ai.Task(
        [Sample(sys.argv[1], id="bug")], solver=[use_tools(bash()), generate()], sandbox="local"
    )
    logs = str(Path.home() / "logs")
    inspect_ai.eval(task, "openai-api/openai/gpt-4o", log_dir=logs, log_format=log_format, display="none")
