"""A small MCP search server with no SDK, so that it starts at once: `python plain_server.py [QUIRK]...`.

It reads its folder when it starts, and returns the lines that hold the query. The quirks:

    old       exits on `server/discover`, as servers on the Python SDK 1.6 do
    new       refuses `initialize`
    paths     returns no snippets
    slow      reads one more file each 0.02 s
    cache=F   keeps what it read in the file F, and never reads the folder again

A query that begins with `say ` is answered with the rest of it.
"""

import json
import sys
import time
from pathlib import Path

quirks = dict(word.partition("=")[::2] for word in sys.argv[1:])
files = {str(path): path.read_text() for path in sorted(Path().rglob("*.py"))}
if "cache" in quirks:
    cache = Path(quirks["cache"])
    if not cache.exists():
        cache.write_text(json.dumps(files))
    files = json.loads(cache.read_text())
started = time.monotonic()


def search(query):
    if query.startswith("say "):
        return query[4:]
    ready = int((time.monotonic() - started) / 0.02) if "slow" in quirks else len(files)
    lines = ((path, line) for path in list(files)[:ready] for line in files[path].split("\n"))
    hits = [
        {"path": path, "text": "" if "paths" in quirks else line} for path, line in lines if query in line
    ]
    return json.dumps(hits)


def result(method, given):
    kept = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"} if "new" in quirks else {}
    if method == "server/discover" and "old" in quirks:
        sys.exit("ValidationError: unknown method")
    if method == "server/discover":
        return kept | {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}}
    if method == "initialize" and "new" not in quirks:
        about = {"name": "plain", "version": "1"}
        return {"protocolVersion": "2024-11-05", "capabilities": {"tools": {}}, "serverInfo": about}
    if method == "tools/list":
        return kept | {"tools": [{"name": "search", "inputSchema": {"type": "object"}}]}
    if method == "tools/call":
        return kept | {"content": [{"type": "text", "text": search(given["arguments"]["query"])}]}
    return None


for message in map(json.loads, sys.stdin):
    if "id" in message:
        found = result(message["method"], message.get("params"))
        reply = {"result": found} if found else {"error": {"code": -32601, "message": "no such method"}}
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
