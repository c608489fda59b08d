"""Real child processes, well and badly behaved."""

import json
import shutil
import venv
from pathlib import Path

import psutil
import pytest

from support.histories import History, shop
from support.running import python

# What it does depends on the query. It starts a daemon, whose pid it leaves in the arm's home.
UNRULY = """
import json, os, subprocess, sys, time

def behave(query, answer):
    daemon = subprocess.Popen(["sleep", "600"], start_new_session=True)
    print(daemon.pid, os.getpid(), file=open(os.path.join(os.path.dirname(__file__), "pids"), "a"))
    if query == "hang":
        time.sleep(600)
    if query == "crash":
        print("out of cheese", os.environ.get("KEY"), file=sys.stderr, flush=True)
        os._exit(3)
    if query == "flood":
        while True:
            sys.stdout.write("x" * 65536)
    if query == "garbage":
        sys.stdout.buffer.write(b"\\xff\\x00}{\\n")
        return sys.stdout.flush()
    print("noise" * 100_000, file=sys.stderr)
    print(answer(["./shop/cart.py", "no/such.py"]), flush=True)

if len(sys.argv) > 1:
    behave(sys.argv[1], "\\n".join)
else:
    for message in map(json.loads, sys.stdin):
        behave(message.get("query"), json.dumps)
"""


@pytest.fixture
def history(tmp_path):
    return shop(tmp_path / "shop")


def survivors(home):
    pids = map(int, (home / "pids").read_text().split())
    return [pid for pid in pids if psutil.pid_exists(pid) and psutil.Process(pid).status() != "zombie"]


@pytest.mark.parametrize(
    "arm", [{"command": "{python} unruly.py {query}"}, {"process": "{python} unruly.py"}]
)
def test_a_fault_costs_one_task_and_leaves_no_process(ask, history, home, arm, monkeypatch):
    (home / "unruly.py").write_text(UNRULY)
    monkeypatch.setenv("MY_KEY", "a-made-up-key")
    queries = [query for fault in ("hang", "crash", "flood", "garbage") for query in (fault, "fine")]
    answers = ask(history, arm | {"max_output_mb": 1, "env": {"KEY": "${MY_KEY}"}}, *queries, timeout_s=3)
    assert [(a.status, a.paths, a.unknown) for a in answers[1::2]] == [("ok", ["shop/cart.py"], 1)] * 4
    assert {answer.status for answer in answers[::2]} == {"failed"}
    assert [answer.error for answer in answers[:6:2]] == [
        "timeout: no answer within 3 s",
        "exit status 3: out of cheese ${MY_KEY}",
        "more than 1 MB of output",
    ]
    assert not survivors(home)


@pytest.mark.skipif(not shutil.which("rg"), reason="needs ripgrep")
@pytest.mark.parametrize("flags", ["--line-number", "--json", "--vimgrep"])
def test_ripgrep_works_as_it_is(ask, history, flags):
    arm = {"command": f"rg {flags} -F -e{{words}}", "order": "matches"}
    found, nothing = ask(history, arm, "unit_price", "zebra")
    assert [(hit.path, hit.spans) for hit in found.hits] == [
        ("shop/cart.py", [(1, 1), (5, 5)]),
        ("shop/prices.py", [(1, 1)]),
    ]
    assert nothing.error == "returned nothing"


def test_a_command_gets_the_query_on_standard_input_or_in_a_file(ask, history):
    for arm in ({"command": "cat", "stdin": "{title}"}, {"command": "cat {query_file}"}):
        assert ask(history, arm, "README.md")[0].paths == ["README.md"]


def test_a_process_sees_each_snapshot_without_git_and_is_told_what_changed(ask, history, home):
    (home / "lister.py").write_text(
        "import json, os, sys\n"
        "for message in map(json.loads, sys.stdin):\n"
        "    seen = [os.getpid(), os.getcwd(), os.listdir(), message]\n"
        "    print(json.dumps(seen), file=open(sys.argv[1], 'a'))\n"
        "    print(json.dumps({'hits': os.listdir(), 'id': message.get('id')}), flush=True)\n"
    )
    before, after = history.head, history.commit("Add", {"NEW.md": "new\n", "README.md": None})
    for restart, processes in ((False, 1), (True, 2)):
        arm = {"process": ["{python}", "lister.py", f"{{home}}/{restart}.log"], "restart": restart}
        old, new = ask(history, arm, (before, "q"), (after, "q"))
        assert (sorted(old.paths), sorted(new.paths)) == (
            ["CHANGELOG.md", "README.md"],
            ["CHANGELOG.md", "NEW.md"],
        )
        log = (home / f"{restart}.log").read_text()
        lines = [json.loads(line) for line in log.splitlines()]
        assert len({pid for pid, *_ in lines}) == processes
        assert ".git" not in log and "t0" not in lines[1][3].values()
        assert lines[2][3]["changed"] == (None if restart else ["NEW.md"])
        assert not Path(lines[0][1]).exists()


def test_a_python_retriever_may_print_raise_or_take_the_interpreter_down(ask, history, home):
    (home / "mine.py").write_text(
        "import ctypes, numpy\n"
        "class Mine:\n"
        "    def __init__(self, top):\n"
        "        self.top = top\n"
        "    def prepare(self, snapshot):\n"
        "        self.size = len((snapshot.folder / 'README.md').read_text())\n"
        "    def rank(self, snapshot, request):\n"
        "        print('thinking')\n"
        "        if request.title == 'segfault':\n"
        "            ctypes.string_at(0)\n"
        "        return [('README.md', numpy.float32(1 / int(request.title))), (self.top, self.size)]\n"
    )
    arm = {"python": "mine.py:Mine", "options": {"top": "shop/cart.py"}}
    raised, crashed, fine = ask(history, arm, "0", "segfault", "2")
    assert raised.error == "ZeroDivisionError: division by zero (mine.py:11)"
    assert crashed.error.startswith("killed by signal 11")
    assert [hit[:2] for hit in fine.hits] == [("shop/cart.py", 40.0), ("README.md", 0.5)]


def test_a_revision_is_checked_out_and_built_once_beside_the_working_copy(ask, history, tmp_path):
    ranker = History(tmp_path / "ranker")
    source = "def rank(snapshot, request):\n    return [open('built').read().strip()]\n"
    ranker.commit("One", {"tool/pkg/__init__.py": source, "tool/answer": "README.md"})
    ranker.commit("Two", {"tool/answer": "CHANGELOG.md"})
    (ranker.folder / "tool" / "answer").write_text("shop/cart.py")
    setup = f"cp answer built; echo built >> {tmp_path / 'builds'}"
    arm = {"python": "pkg.rank", "home": str(ranker.folder / "tool"), "setup": setup}
    for _ in range(2):
        assert ask(history, arm | {"revision": "HEAD~1"}, "q")[0].paths == ["README.md"]
    assert (tmp_path / "builds").read_text() == "built\n"
    assert ranker.git("status", "--porcelain") == "M tool/answer"
    assert ask(history, arm, "q")[0].paths == ["shop/cart.py"]
    broken = ask(history, arm | {"revision": "HEAD", "setup": "false"}, "q")[0]
    assert (broken.status, broken.error) == ("failed", "could not start: setup failed: false")


def test_a_run_file_is_checked_against_the_snapshot(ask, history, home):
    (home / "run.trec").write_text("t0 Q0 /w/shop/cart.py 1 2.0 x\nt0 Q0 gone.py 2 1.0 x\n")
    known, missing = ask(history, {"run_file": str(home / "run.trec"), "root": "/w"}, "q", "q")
    assert (known.paths, known.unknown, known.ms) == (["shop/cart.py"], 1, None)
    assert (missing.status, missing.error) == ("failed", "not in the run file")


def test_killing_the_job_outright_leaves_no_process_and_no_checkout(home):
    job = (
        "import os, pathlib; from goldtrace.arms.external.workspace import Workspace\n"
        "place = Workspace(pathlib.Path('.'), {}, 100)\n"
        "print(place.start(['sh', '-c', 'echo $$; exec sleep 600']).line().decode())\n"
        "print(place.checkout, flush=True); os.kill(os.getpid(), 9)"
    )
    # The cleanup process holds standard error, so this returns only once it is done.
    sleeper, checkout = python("-c", job).stdout.split()
    (home / "pids").write_text(sleeper)
    assert not survivors(home) and not Path(checkout).exists()


@pytest.mark.parametrize(
    ("cause", "after"),
    [
        ("Error: no index", "    at main (x.js:1:1) {\n  code: 'ENOENT',\n  stack: []\n}\n\nNode.js v20.1.0"),
        ("no index here", "note: run with `RUST_BACKTRACE=1`"),
        ("panic: no index", "\ngoroutine 1 [running]:\nmain.main()\n\t/src/main.go:4 +0x25"),
        ("java.io.IOException: no index", "\tat a.B.c(B.java:3)\n\t... 3 more"),
        ("KeyError: 'index'", "    +------------------------------------"),
    ],
)
def test_the_cause_of_a_crash_is_not_what_its_runtime_adds(ask, history, cause, after):
    arm = {"command": ["sh", "-c", 'echo "$0" >&2; exit 2', "{query}"]}
    assert ask(history, arm, f"starting\n{cause}\n{after}")[0].error == f"exit status 2: {cause}"


def test_a_python_arm_runs_in_an_interpreter_that_lacks_goldtrace(ask, planned, history, home):
    venv.create(home / "env", symlinks=True)
    (library := next(home.glob("env/lib/*/site-packages")) / "settings.py").write_text("WORD = 'cart_total'")
    (home / "mine.py").write_text(
        "import importlib.util, settings\n"
        "assert not importlib.util.find_spec('goldtrace') and not importlib.util.find_spec('numpy')\n"
        "def rank(snapshot, request):\n"
        "    request.text == 'index' and snapshot.field('words')\n"
        "    return [path for path in snapshot.paths if f'def {settings.WORD}' in snapshot.text(path)]\n"
    )
    arm = {"python": "mine.py", "interpreter": "env/bin/python", "env": {"PYTHONPATH": ""}}
    found, refused = ask(history, arm, "cart", "index")
    assert (found.error, found.paths) == (None, ["shop/cart.py"])
    assert "a snapshot has commit, folder, paths and text, not field (mine.py:4)" in refused.error
    before = planned(arm)
    library.write_text("WORD = 'other'")
    assert planned(arm).version != before.version
