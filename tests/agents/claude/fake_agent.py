"""An agent that runs the task's shell line and logs it as ATIF: `fake_agent.py LOG [PROMPT]`."""

import json
import subprocess
import sys
from pathlib import Path

log, prompt = sys.argv[1], "".join(sys.argv[2:]) or sys.stdin.read()
prompt = Path(prompt).read_text() if prompt.startswith("/") else prompt
line = prompt.split("\n\n")[1]
done = subprocess.run(["sh", "-c", line], stdout=subprocess.PIPE, text=True)
call = {"tool_call_id": "1", "function_name": "bash", "arguments": {"command": line}}
steps = [
    {"source": "agent", "tool_calls": [call], "observation": {"results": [{"content": done.stdout}]}},
    {"source": "agent", "message": "shop/prices.py"},
]
text = json.dumps({"schema_version": "ATIF-v1.2", "steps": steps})
print(text) if log == "-" else Path(log).write_text(text)
sys.exit(done.returncode)
