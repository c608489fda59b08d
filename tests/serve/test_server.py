import socket
import subprocess
import sys
import time
from dataclasses import asdict

import anyio
import pytest
from mcp import Client, StdioServerParameters

from goldtrace.cli.main import main
from goldtrace.serve.searcher import Searcher
from support.histories import shop

COMMAND = ["-m", "goldtrace", "mcp", "--repo"]


def test_a_running_server_follows_the_folder_and_outlives_bad_requests(tmp_path, cache):
    folder = shop(tmp_path / "shop").folder
    environment = {"GOLDTRACE_CACHE": str(cache), "PYTHONPATH": ":".join(sys.path)}
    server = StdioServerParameters(command=sys.executable, args=[*COMMAND, str(folder)], env=environment)

    async def session():
        async with Client(server) as client:
            assert (await client.call_tool("status")).structured_content == {"files": 7}
            refused = await client.call_tool("search", {"query": "cart", "given": ["../other.py"]})
            assert refused.is_error
            assert "is not a file in" in refused.content[0].text
            (folder / "shop/gifts.py").write_text("def wrap_gift(parcel):\n    return parcel\n")
            (folder / ".env").write_text("GIFT_TOKEN=made-up-value\n")
            return await client.call_tool("search", {"query": "wrap_gift fails\nfor a parcel", "budget": 30})

    reply = anyio.run(session)
    found = Searcher(folder).search("wrap_gift fails", "for a parcel", budget=30)
    assert found.results[0].path == "shop/gifts.py"
    assert reply.content[0].text.endswith("\nWithheld: 1 file that holds secrets.")
    assert reply.content[0].text == found.render()
    expected = asdict(found)
    for hit in expected["results"]:
        hit["spans"] = list(map(list, hit["spans"]))
    assert reply.structured_content == expected


def test_http_is_served_on_loopback(tmp_path, monkeypatch):
    monkeypatch.setenv("ARROW_DEFAULT_MEMORY_POOL", "system")
    folder = shop(tmp_path / "shop").folder
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
        assert main(["mcp", "--repo", str(folder), "--http", str(port)]) == 2

    async def status():
        async with Client(f"http://127.0.0.1:{port}/mcp") as client:
            return (await client.call_tool("status")).structured_content

    with subprocess.Popen([sys.executable, *COMMAND, folder, "--http", str(port)]) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.05)
            else:
                pytest.fail("the server ended")
            assert anyio.run(status) == {"files": 7}
        finally:
            server.kill()
