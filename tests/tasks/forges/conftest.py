import socket

import pytest

from support.forge_records import config_of, run_jobs
from support.forge_server import TOKEN, FakeForge
from support.histories import shop


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """Made-up tokens, no proxy, and no name but loopback's resolves."""
    for variable in ("GH_TOKEN", "GITLAB_TOKEN"):
        monkeypatch.setenv(variable, TOKEN)
    monkeypatch.delenv("GITHUB_TOKEN", raising=False)
    for variable in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(variable, "*")
    resolve = socket.getaddrinfo

    def only_loopback(host, *arguments, **options):
        assert host == "127.0.0.1"
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)


@pytest.fixture
def server():
    fake = FakeForge()
    yield fake
    fake.stop()


@pytest.fixture
def history(tmp_path):
    return shop(tmp_path / "shop")


@pytest.fixture
def mined(server, history, tmp_path):
    def run(kinds="issue2code", location=history.folder, **settings):
        return run_jobs(config_of(server, location, tmp_path / "unused", kinds, **settings), tmp_path / "out")

    return run
