"""A Python arm's key covers what it loaded, and only that."""

import os
from pathlib import Path

import pytest

from goldtrace.arms.external import loaded
from goldtrace.arms.external.audit_hook import AuditHook
from goldtrace.arms.external.loaded import loaded_needs, recording
from support.histories import shop


@pytest.fixture
def key(tmp_path):
    return lambda: loaded_needs(tmp_path / "arms" / "mine" / "loaded.json", "source", lambda path: False)


@pytest.fixture
def run(key, home, monkeypatch):
    """Runs code as an arm's job would, and says whether the next plan finds the arm up to date."""
    monkeypatch.chdir(home)
    # Every run would hash the thousands of library modules that pytest's process has imported.
    libraries = str(Path(pytest.__file__).parents[1])
    monkeypatch.setattr(loaded, "AuditHook", lambda log, ignored: AuditHook(log, [*ignored, libraries]))

    def run(code, meanwhile=None):
        before = key()
        with recording(before):
            exec(compile(code, str(home / "arm.py"), "exec"), {})
            if meanwhile:
                os.system(meanwhile)
        return key()["token"] == before["token"]

    return run


@pytest.mark.parametrize(
    ("code", "change"),
    [
        ("open('da' + str(1)).read()", "echo 2 > da1"),
        ("open('da' + str(1), 'r+').read()", "echo 2 > da1"),
        ("open('da' + str(1)).read()", "rm da1"),
        ("import os; os.path.exists('extra')", "touch extra"),
        ("try: open('extra')\nexcept OSError: pass", "touch extra"),
        ("import glob; glob.glob('rules/*')", "touch rules/new"),
        ("import pathlib; pathlib.Path('link/a').resolve().read_text()", "ln -sfn other link"),
        ("import pyarrow.csv; pyarrow.csv.read_csv('rules' + chr(47) + 'a')", "echo 3 >> rules/a"),
        ("import pyarrow; pyarrow.OSFile('model.bin').read()", "echo 2 > model.bin"),
        ("import subprocess; subprocess.run(['cat', 'da' + str(1)])", "echo 2 > da1"),
    ],
)
def test_a_change_to_what_was_loaded_makes_the_arm_stale_once(run, key, home, code, change):
    os.system(
        "mkdir rules other; ln -s rules link; for f in da1 model.bin rules/a other/a; do echo 1 > $f; done"
    )
    assert run(code)
    before = key()["token"]
    os.system("touch da1 model.bin rules/a rules; echo 1 > unrelated")
    assert key()["token"] == before
    os.system(change)
    assert key()["token"] == key()["token"] != before
    if not change.startswith("rm"):
        assert run(code)


@pytest.mark.parametrize(
    "code",
    [
        "import os; n = os.path.exists('n') and open('n').read() or ''; open('n', 'w').write(n + 'x')",
        "import os, uuid; os.makedirs('c', exist_ok=True); os.listdir('c'); open(f'c/{uuid.uuid4()}', 'w')",
        "import tempfile\nwith tempfile.NamedTemporaryFile() as f: open(f.name).read()",
        "import os, tempfile\nwith tempfile.TemporaryDirectory() as d:\n"
        "    os.system(f'date > {d}/a'); open(f'{d}/a').read(); os.listdir(d)",
        "import sqlite3; c = sqlite3.connect('c.db'); c.execute('create table if not exists t (a)')\n"
        "c.execute('insert into t values (random())'); c.commit(); c.close()",
        "import os, uuid; open('d', 'w').write(str(uuid.uuid4())); os.replace('d', 'c'); open('c').read()",
    ],
)
def test_an_arms_own_caches_and_temporary_files_rerun_nothing(run, code):
    assert run(code) and run(code)


def test_a_file_edited_after_it_was_read_reruns_the_arm(run, home):
    (home / "weights").write_text("1")
    assert not run("open('weights').read()", meanwhile="echo 2 > weights")
    assert run("open('weights').read()")


def test_a_cache_that_is_written_unseen_costs_one_rerun_and_no_more(run, home):
    (home / "tags").write_text("1")
    assert [run("open('tags').read()", meanwhile="echo 1 >> tags") for _ in range(3)] == [False, True, True]


def test_a_file_that_the_arm_built_counts_once_the_user_edits_it(run, key, home):
    assert run("import os\nif not os.path.exists('words'): open('words', 'w').write('a')")
    before = key()["token"]
    (home / "words").write_text("b")
    assert key()["token"] != before


def test_modules_count_wherever_they_live(ask, planned, home, tmp_path, monkeypatch):
    library = tmp_path / "library"
    (library / "plugins").mkdir(parents=True)
    (library / "plugins" / "late.py").write_text("FIRST = 'shop/cart.py'\n")
    (home / "mine.py").write_text(
        "import importlib\n"
        "try: import optional\nexcept ImportError: pass\n"
        "def rank(s, r):\n"
        "    (s.folder / 'shop/cart.py').read_text()\n"
        "    return [importlib.import_module('plugins.late').FIRST]\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(library))
    arm = {"python": "mine.py"}
    first = planned(arm)
    assert ask(shop(tmp_path / "shop", 1), arm, "cart")[0].paths == ["shop/cart.py"]
    (home / "notes.py").write_text("")
    assert planned(arm).program.loaded["token"] == first.program.loaded["token"]
    assert planned(arm).version == first.version
    (library / "optional.py").write_text("")
    second = planned(arm)
    (library / "plugins" / "late.py").write_text("FIRST = 'shop/refunds.py'\n")
    assert len({first.version, second.version, planned(arm).version}) == 3
