import fcntl
import socket
import sys
from pathlib import Path

import pytest

from goldtrace.io.git.checkout import writable, write_tree
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.trees import SYMLINK, TreeEntry, list_tree
from goldtrace.tasks.reproduce.runner import CommandRunner, Limits
from goldtrace.tasks.reproduce.settings import ReproduceSettings
from goldtrace.tasks.reproduce.toolchain import PRESETS, find_toolchain
from support.histories import History

ROOMY = Limits(timeout_s=120, memory_mb=1024, max_output_bytes=100_000)


@pytest.fixture
def python(bubblewrap, tmp_path):
    def python(code, limits=ROOMY, **settings):
        toolchain = find_toolchain(ReproduceSettings(command=["python3"], **settings), PRESETS["pytest"])
        return CommandRunner(toolchain, limits, tmp_path / "build").run(["python3", "-c", code])

    return python


def test_a_listener_outside_is_out_of_reach_but_a_test_may_start_its_own(python):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"import socket; socket.create_connection({server.getsockname()}, 30)"
        assert python(connect, unsandboxed=True).status == 0
        assert "ConnectionRefusedError" in python(connect).output
    own = "from socket import *; s = create_server(('localhost', 0)); create_connection(s.getsockname())"
    assert python(own).status == 0


def test_only_named_folders_show_and_they_are_read_only(python, tmp_path, monkeypatch):
    for name in ("home", "home/tools"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "note").write_text(name)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    tools = tmp_path / "home/tools"
    note = f"'{tools}/note'"
    code = f"import os; print(os.listdir('{tools.parent}'), open({note}).read()); open({note}, 'w')"
    output = python(code, toolchains=[str(tools)]).output
    assert "['tools'] home/tools" in output
    assert "Read-only file system: '<toolchain>/note'" in output
    assert (tools / "note").read_text() == "home/tools"


@pytest.mark.parametrize("unsandboxed", [False, True])
def test_no_variable_is_inherited_and_no_local_path_comes_back(python, monkeypatch, unsandboxed):
    monkeypatch.setenv("SHOP_NOTE", "private")
    code = (
        "import os; e = os.environ.get; print(e('SHOP_NOTE'), e('MODE'), e('HOME'), os.getcwd(), os.__file__)"
    )
    output = python(code, environment={"MODE": "{checkout}/fast"}, unsandboxed=unsandboxed).output
    assert output.split()[:4] == ["None", "fast", "<home>", "<checkout>"]
    assert sys.base_prefix.startswith("/usr") or sys.base_prefix not in output


def test_a_quoted_or_shortened_path_is_scrubbed_too(python, tmp_path):
    (tools := tmp_path / "tools").mkdir()
    code = f"print(repr('at\\n/checkout/a.py'), '{tmp_path}/too...', '/api/checkout/a')"
    assert python(code, toolchains=[str(tools)]).output == "'at\\na.py' <toolchain>/too... /api/checkout/a\n"


def test_each_limit_stops_a_run(python):
    assert python("import signal; signal.pause()", ROOMY._replace(timeout_s=1)).stopped == "test_timeout"
    flood = python("while True: print('x' * 99)")
    assert (flood.stopped, len(flood.output)) == ("test_output_too_long", ROOMY.max_output_bytes)
    small = ROOMY._replace(memory_mb=100)
    assert "MemoryError" in python("b'x' * (200 << 20)", small).output


def test_memory_is_counted_across_processes(python):
    if not list(Path("/proc/self/task").glob("*/children")):
        pytest.skip("this kernel does not list a process's children")
    code = "import os, signal; os.fork(); os.fork(); held = b'x' * (40 << 20); signal.pause()"
    assert python(code, ROOMY._replace(memory_mb=100)).stopped == "test_out_of_memory"


@pytest.mark.parametrize("ending", ["pass", "signal.pause()"])
def test_a_detached_process_does_not_outlive_the_run(python, tmp_path, ending):
    code = (
        "import fcntl, os, signal\n"
        "lock = open(os.environ['LOCK'], 'w'); fcntl.flock(lock, fcntl.LOCK_EX)\n"
        f"if os.fork(): {ending}\n"
        "else: os.setsid(); signal.alarm(60); signal.pause()"
    )
    python(code, ROOMY._replace(timeout_s=2), environment={"LOCK": "{build}/lock"})
    with (tmp_path / "build/lock").open() as lock:
        assert fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB) is None  # raises while the child holds it


def test_a_checkout_is_never_written_outside_its_folder(tmp_path):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    history = History(tmp_path / "repo")
    history.commit("Start", {"target": str(elsewhere)})
    with Repository(history.folder) as repository:
        file = list_tree(repository, history.head)["target"]
        tree = dict.fromkeys(["tests/a.py", "../b.py", ".git/config"], file)
        tree |= {"tests": TreeEntry(SYMLINK, file.blob), "run": TreeEntry("100755", file.blob)}
        write_tree(repository, writable(tree), root := tmp_path / "checkout")
    assert sorted(str(path.relative_to(root)) for path in root.rglob("*")) == ["run", "tests", "tests/a.py"]
    assert (root / "run").stat().st_mode & 0o100
    assert not list(elsewhere.iterdir()) and not (tmp_path / "b.py").exists()
