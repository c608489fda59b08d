import pyarrow.parquet as pq
import pytest

from goldtrace.errors import InputError
from goldtrace.tasks.reasons import STEPS
from goldtrace.tasks.reproduce.runner import CommandRunner
from support.harm import cut
from support.histories import History
from support.running import goldtrace, stamps
from support.stages import by_kind

SHELL = {"command": ["sh", "{tests}"]}
FAIL = '{ echo "wrong total"; exit 1; }'


@pytest.fixture
def history(tmp_path):
    history = History(tmp_path / "shop")
    history.commit("Start", {"shop/cart.py": "total = 0\n"})
    return history


def fix(history, script="$FIXED || " + FAIL, message="fix", files=None):
    """In the test's `script`, $FIXED succeeds only once the source has changed."""
    line = f"total = {history.day}"
    test = {
        f"tests/test_{history.day}.sh": script.replace("$FIXED", f"grep -qx '{line}' shop/cart.py") + "\n"
    }
    return history.commit(message, {"shop/cart.py": line + "\n"} | test | (files or {}))


@pytest.fixture
def commands(monkeypatch):
    """Those that really ran on a checkout."""
    ran, real = [], CommandRunner.run

    def run(self, command, fill=None):
        ran.extend([command] if fill else [])
        return real(self, command, fill)

    monkeypatch.setattr(CommandRunner, "run", run)
    return ran


def test_every_change_ends_as_a_candidate_or_with_its_reason(bubblewrap, reproduce, history):
    expected = {
        history.head: "root_commit",
        history.append("Round the cart's total", "shop/cart.py"): "no_test_to_run",
        history.commit("Test the cart's total", {"tests/test_a.sh": "true\n"}): "no_source_file",
        fix(history, message="Revert the total"): "revert",
        fix(history, "true"): "passes_without_fix",
        fix(history, FAIL): "fails_with_fix",
        fix(history, "$FIXED || no-such-tool"): "missing_dependency",
        fix(history, "$FIXED"): "silent_failure",
        fix(history, "$FIXED || yes"): "test_output_too_long",
        fix(history, '$FIXED || [ -e "$SEEN" ] || { touch "$SEEN"; echo no; exit 1; }'): "flaky_test",
        fix(history, '$FIXED || { echo again >> "$SEEN.log"; cat "$SEEN.log"; exit 1; }'): "unstable_output",
        fix(history, "python3 -c 'import shop.taxes'", files={"shop/taxes.py": "a = 1\n"}): "needs_new_file",
    }
    kept = fix(
        history,
        f"[ ! -e .git ] && $FIXED || {{ cat tests/data/a.txt; {FAIL}; }}",
        files={"tests/data/a.txt": "6\n"},
    )
    before = stamps(history.folder)

    result = reproduce(history, **SHELL, environment={"SEEN": "{build}/seen"}, max_output_bytes=1000)

    assert {row["change"]: row["reason"] for row in result.rejects.to_pylist()} == expected
    assert set(expected.values()) <= {reason for step in STEPS.values() for reason in step}
    (task,) = result.candidates.to_pylist()
    assert (task["group_id"], task["body"], task["gold"]) == (kept, "6\nwrong total", ["shop/cart.py"])
    assert stamps(history.folder) == before


def test_a_query_is_bounded_and_lacks_the_pull_requests_number(bubblewrap, reproduce, history):
    change = fix(history, "$FIXED || { echo 'regression (#482)'; seq 500; exit 1; }", "Round totals (#482)")
    task = by_kind(reproduce(history, **SHELL, max_query_chars=200), change)["trace2code"]
    assert task["truncated"] and len(task["body"]) <= 200
    assert task["body"].startswith("regression\n1\n") and task["body"].endswith("499\n500")


def test_a_name_that_is_yet_to_be_written_must_be_the_golds(bubblewrap, reproduce, history):
    script = "$FIXED || { echo 'undefined: %s'; exit 1; }"
    in_gold = fix(history, script % "total")
    elsewhere = fix(history, script % "rate", files={"shop/taxes.py": "rate = 1\n"})
    result = reproduce(history, **SHELL)
    assert by_kind(result, in_gold)["trace2code"]["tags"] == ["new_api"]
    assert by_kind(result, elsewhere) == {"trace2code": "needs_new_file"}


def test_a_widened_run_pays_only_for_what_is_missing(bubblewrap, reproduce, history, commands, tmp_path):
    oldest, older, _ = (fix(history) for _ in range(3))
    (tools := tmp_path / "tools").mkdir()
    settings = SHELL | {"toolchains": [str(tools)]}
    first = reproduce(history, {"per_kind": 1}, **settings)
    assert (by_kind(first, older), len(commands)) == ({"trace2code": "not_sampled"}, 3)

    second = reproduce(history, **settings, max_attempts=2)
    assert (by_kind(second, oldest), len(commands)) == ({"trace2code": "not_attempted"}, 6)
    assert second.candidates.slice(0, 1) == first.candidates
    dated = reproduce(history, {"since": "2024-01-03"}, **settings)
    assert (by_kind(dated, oldest), len(commands)) == ({"trace2code": "outside_dates"}, 6)

    (tools / "library").write_text("newly installed")
    assert reproduce(history, {"per_kind": 1}, **settings) == first
    assert len(commands) == 9


def test_a_run_with_no_task_says_why(bubblewrap, reproduce, history, capsys):
    reproduce(history, **SHELL)
    assert "no change has tests to run" in capsys.readouterr().out
    fix(history, "python3 -c 'import absent_library'")
    reproduce(history, **SHELL)
    news = capsys.readouterr().out
    assert "0 of 1 tested changes reproduced (dropped as missing_dependency 1)" in news
    assert "No module named 'absent_library'" in news and "reproduce.toolchains" in news


def test_nothing_is_planned_without_opting_in(plan, history):
    assert plan(history, {"kinds": ["commit2code"]}, command=["no-such-tool"]) is None


def test_without_a_working_sandbox_it_refuses_unless_told(reproduce, history, tmp_path, monkeypatch):
    change = fix(history)
    (broken := tmp_path / "bin/bwrap").parent.mkdir()
    broken.write_text("#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1\n")
    broken.chmod(0o755)
    with monkeypatch.context() as patch:
        patch.setattr("shutil.which", lambda *_, **__: None)
        with pytest.raises(InputError, match=r"install bubblewrap, or set reproduce\.unsandboxed"):
            reproduce(history, **SHELL)
    monkeypatch.setenv("PATH", str(broken.parent), prepend=":")
    with pytest.raises(InputError, match=r"No permissions .* reproduce\.unsandboxed"):
        reproduce(history, **SHELL)
    result = reproduce(history, **SHELL, unsandboxed=True)
    assert by_kind(result, change)["trace2code"]["body"] == "wrong total"
    assert result.notes["reason"].to_pylist() == ["unsandboxed"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "no test file is for pytest"),
        ({"command": "make test"}, "write it as a list"),
        ({"command": ["sh", "--files={tests}"]}, "an argument of its own"),
        ({"command": ["no-such-tool"]}, "no-such-tool is not on PATH"),
        (SHELL | {"toolchains": ["nowhere"]}, "nowhere is not a folder"),
        (SHELL | {"toolchains": ["~"]}, "holds your home folder"),
        (SHELL | {"dependencies": {"../up": "."}}, "is not in the checkout"),
        ({"preset": "pytest", "environment": {"PYTHONHOME": "none"}}, "pytest --version` fails"),
    ],
)
def test_bad_settings_show_while_planning(
    bubblewrap, plan, history, settings, message, tmp_path, monkeypatch
):
    monkeypatch.setenv("HOME", str(tmp_path))
    with pytest.raises(InputError, match=message):
        plan(history, **settings)


def test_the_command_runs_reproduced_tasks(bubblewrap, history, tmp_path):
    history.commit("Start a package", {"shop/__init__.py": ""})
    test = "from shop import cart\n\ndef test_total():\n    assert cart.total == 1\n"
    history.commit("wip", {"shop/cart.py": "total = 1\n", "tests/test_cart.py": test})
    out = tmp_path / "out"
    done = goldtrace("run", history.folder, "--kinds", "trace2code", "--arms", "bm25", "--out", out)
    assert "1 of 1 tested changes reproduced" in done.stdout
    (task,) = pq.read_table(out / "tasks.parquet").to_pylist()
    assert task["kind"] == "trace2code" and "assert 0 == 1" in task["query"]
    assert pq.read_table(out / "gold.parquet")["path"].to_pylist() == ["shop/cart.py"]


def test_only_a_kept_run_that_was_cut_is_made_again(bubblewrap, reproduce, history, commands, tmp_path):
    fix(history)
    whole = reproduce(history, **SHELL)
    cut(next(tmp_path.glob("cache/**/*.parquet")))
    commands.clear()
    assert reproduce(history, **SHELL).candidates == whole.candidates
    assert len(commands) == 1
