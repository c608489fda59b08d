import os

import pytest

from goldtrace.errors import InputError
from goldtrace.workflow.plan.loading import read_config


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("{python: gone.py}", "cannot find .*gone.py"),
        ("{python: 'mine.py:rnak'}", "defines no 'rnak'; did you mean 'rank'"),
        ("{python: 'broken.py'}", "broken.py:2: not valid Python"),
        ("{python: mine.py, interpreter: env/bin/python}", "cannot run '.*env/bin/python'"),
        ("{python: no.such.module}", "cannot find no.such"),
        ("{command: 'no-such-program {query}'}", "cannot run 'no-such-program'"),
        ("{command: 'cat {qeury}'}", "did you mean 'query'"),
        ("{command: cat}", "the query is not passed"),
        ("{command: 'cat {query} | head'}", "needs a shell"),
        ("{command: [sh, -c, 'grep {query}']}", "would be run by the shell"),
        ("{command: 'cat \"{query}'}", "cannot be read"),
        ("{command: 'cat {query}', watch: gone/}", "nothing at 'gone/'"),
        ("{command: 'cat {query}', version: 'false'}", "version command"),
        ("{command: 'cat {query}', revision: main}", "no revision of a git repository"),
        ("{command: 'cat {query}', index: {tool: x}}", "`index` needs a `command`"),
        ("{command: 'cat {query}', ready: {timeout: 1}}", "did you mean 'timeout_s'"),
        ("{command: 'cat {query}', results: {pattern: x}}", "no group for the path"),
        ("{mcp: 'http://127.0.0.1:9', headers: {Authorization: Bearer abc}}", "would be stored"),
        ("{mcp: 'http://127.0.0.1:9', headers: {X: '${NEVER_SET}'}}", "NEVER_SET is not set"),
        ("{mcp: 'http://127.0.0.1:9', restart: true}", "already running"),
        ("{mcp: 'http://127.0.0.1:9', checkout: .}", "is not empty"),
        ("{ranker: process}", "set arms.mine.process"),
    ],
)
def test_a_wrong_arm_is_refused_before_any_work(planned, home, settings, message):
    (home / "mine.py").write_text("def rank(snapshot, request): ...\n")
    (home / "broken.py").write_text("x = 1\ndef (\n")
    with pytest.raises(InputError, match=message):
        planned(settings)


@pytest.mark.parametrize("target", ["pkg/mine.py:rank", "pkg.mine:rank", "pkg.mine.rank"])
def test_a_python_arm_changes_with_what_it_imports_and_nothing_else(planned, home, target):
    (home / "pkg").mkdir()
    (home / "pkg" / "mine.py").write_text("import os, numpy\ndef rank(s, r):\n    from pkg import weights\n")
    for name in ("weights", "unused"):
        (home / "pkg" / f"{name}.py").write_text("k = 1\n")
    first = planned({"python": target})
    (home / "pkg" / "unused.py").write_text("k = 2\n")
    os.utime(home / "pkg" / "mine.py", (0, 0))
    assert planned({"python": target}) == first
    (home / "pkg" / "weights.py").write_text("k = 2\n")
    assert planned({"python": target}) != first


@pytest.mark.parametrize("declared", ["watch: bin", "watch: '**/too*'", "version: cat bin/tool"])
def test_a_program_reruns_when_what_it_declares_changes(planned, home, declared):
    (home / "bin").mkdir()
    (home / "bin" / "tool").write_text("1")
    arm = f"{{command: [cat, {{query}}], {declared}}}"
    first = planned(arm)
    assert first == planned(arm) and first.settings["command"] == ["cat", "{query}"]
    (home / "bin" / "tool").write_text("2")
    assert planned(arm) != first


def test_a_program_that_declares_nothing_always_reruns(planned):
    assert planned("{command: 'cat {query}'}") != planned("{command: 'cat {query}'}")


def test_options_keep_the_types_that_they_were_written_with(home):
    (home / "c.yaml").write_text("arms: {a: {revision: 1.10, options: {k: 5, s: '5', x: [.5, true, no]}}}")
    assert read_config(home / "c.yaml")["arms"]["a"] == {
        "revision": "1.10",
        "options": {"k": 5, "s": "5", "x": [0.5, True, "no"]},
    }
