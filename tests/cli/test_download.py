"""Downloads from a fake Hub on loopback, in subprocesses: the client reads its endpoint on import."""

import hashlib
import io
import json
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import zstandard

from goldtrace.tasks.formats.task_files import read_samples
from support.running import goldtrace

SAMPLE = {"repo": "o/n", "base_commit": "abc", "task_type": "code2test", "query": {"text": "Totals"}}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        files, path = self.server.files, self.path.partition("?")[0]
        self.server.asked.append((self.command, path))
        body = files.get(path.partition("/resolve/main/")[2])
        if path == "/api/datasets/eyuansu71/agent_retrieval_bench/tree/main/releases":
            entries = [
                {"type": "file", "path": name, "size": len(data), "oid": "0"} for name, data in files.items()
            ]
            body = json.dumps([{"type": "directory", "path": "releases/one", "oid": "0"}, *entries]).encode()
        self.send_response(404 if body is None else 200)
        self.send_header("Content-Length", str(len(body or b"")))
        self.send_header("ETag", f'"{hashlib.sha256(body or b"").hexdigest()}"')
        self.send_header("X-Repo-Commit", "c" * 40)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body or b"")

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.asked = {}, []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def download(hub, tmp_path):
    environment = {
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HOME": str(tmp_path / "home"),
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "HF_HUB_OFFLINE": "0",
        "HF_TOKEN": "",
        "no_proxy": "127.0.0.1",
    }

    def download(*arguments, status=0):
        done = goldtrace("download", *arguments, status=status, cwd=tmp_path, **environment)
        return done.stdout + done.stderr

    return download


def publish(hub, release, linked=False, checksum=None):
    row = json.dumps(SAMPLE | {"id": release, "gold": {"files": ["a.py"]}}).encode()
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name in ("../outside.txt", "corpus/chunks.jsonl", f"./benchmark/{release}/samples.jsonl"):
            member = tarfile.TarInfo(name)
            if linked:
                member.type, member.linkname = tarfile.SYMTYPE, "../elsewhere"
            else:
                member.size = len(row)
            archive.addfile(member, io.BytesIO(row))
    name = f"releases/{release}/agent_retrieval_bench_{release}.tar.zst"
    hub.files[name] = zstandard.compress(packed.getvalue())
    hub.files[f"{name}.sha256"] = (
        f"{checksum or hashlib.sha256(hub.files[name]).hexdigest()}  {name}\n".encode()
    )


def files_in(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if not path.is_dir())
    return sorted(str(path) for path in paths if path.parts[0] != "home")


def test_releases_are_listed_and_only_their_tasks_are_kept(hub, download, tmp_path):
    for release in ("two", "one"):
        publish(hub, release)
    assert [line.split()[0] for line in download().splitlines()] == ["one", "two"]
    download("one", "two")
    assert files_in(tmp_path) == [
        f"arb/benchmark/{release}/{name}"
        for release in ("one", "two")
        for name in ("checksums.txt", "samples.jsonl")
    ]

    (samples := tmp_path / "arb/benchmark/two/samples.jsonl").write_text("edited")
    assert "samples.jsonl: goldtrace did not write it" in download("two", status=2)
    assert samples.read_text() == "edited"
    samples.unlink()
    hub.asked.clear()
    assert "one: up to date" in download("one", "two")
    assert [path[-11:] for method, path in hub.asked if method == "GET" and path.endswith(".zst")] == [
        "two.tar.zst"
    ]
    assert [sample.candidate.task_id for sample in read_samples([tmp_path / "arb"])] == ["one", "two"]


@pytest.mark.parametrize(
    ("flaw", "arguments", "message"),
    [
        ({"checksum": "0" * 64}, "one", "does not match its published SHA-256"),
        ({"linked": True}, "one", "holds no file benchmark/one/samples.jsonl"),
        ({}, "onee", "did you mean 'one'?"),
        ({}, "one --revision gone", "(status 404); check --dataset and --revision"),
    ],
)
def test_a_bad_release_leaves_nothing(hub, download, tmp_path, flaw, arguments, message):
    publish(hub, "one", **flaw)
    assert message in download(*arguments.split(), status=2)
    assert files_in(tmp_path) == []
