"""The check before a run. tests/workflow/test_retries.py has it in a whole run."""

import json
from types import SimpleNamespace

import pytest

from goldtrace.errors import InputError
from goldtrace.io import schemas
from goldtrace.io.parquet import from_rows, write_table
from goldtrace.workflow import preflight
from goldtrace.workflow.plan.build import make_plan
from goldtrace.workflow.plan.loading import make_config
from goldtrace.workflow.plan.paid import requests_file
from support.histories import shop
from support.plans import provenance_of
from support.running import goldtrace

# It notes each commit that it is shown, and then runs the lines that a test adds.
SCRIPT = 'echo "$1" >> "$0/seen"; '


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    return shop(tmp_path_factory.mktemp("checked") / "shop", 3)


@pytest.fixture
def check(history, tmp_path):
    """Checks an arm as a run does whose tasks are on the two commits before the last."""
    commits = history.git("rev-parse", "HEAD~2", "HEAD~1").split()

    def check(arm, **config):
        if isinstance(arm, str):
            arm = {"command": ["sh", "-c", SCRIPT + arm, "{home}", "{commit}", "{query}"], "version": "true"}
        config |= {"repos": [str(history.folder)], "out": str(tmp_path / "out")}
        plan = make_plan(make_config(config | {"arms": {"mine": arm | {"home": str(tmp_path)}}}, "c"), "c")
        texts = {"title": "real task", "body": "", "diff": "", "given": [], "want": "source"}
        rows = [texts | {"task_id": commit, "base_commit": commit} for commit in commits]
        file = plan.out / requests_file(next(iter(plan.repos)))
        write_table(file, from_rows(rows, schemas.REQUESTS), schemas.REQUESTS)
        (tmp_path / "seen").write_text("")
        told, checker = [], preflight.Preflight(plan, "my config.yaml")
        display = SimpleNamespace(begin=str, tell=told.append)
        checker.on_the_tasks(checker.on_the_sample(display), display)
        seen = (tmp_path / "seen").read_text().split()
        own = set(seen) & set(history.git("rev-list", "HEAD").split())
        return SimpleNamespace(plan=plan, asked=len(seen), own_commits=own, told=told)

    check.oldest = commits[0]
    return check


def test_a_run_ends_in_one_line_before_any_job(history, tmp_path):
    (tmp_path / "arm.py").write_text("import no_such_library\ndef rank(snapshot, request): ...")
    (tmp_path / "c.yaml").write_text("arms: {bm25: , mine: {python: arm.py}}")
    done = goldtrace("run", history.folder, "--config", "c.yaml", cwd=tmp_path, status=2)
    (line,) = (done.stdout + done.stderr).splitlines()
    assert "No module named 'no_such_library'" in line
    assert line.endswith(f"`goldtrace try mine --config c.yaml --repo {history.folder}`")
    assert not (tmp_path / "results" / "work").exists()


def test_an_arm_that_finds_nothing_is_asked_once_and_is_shown_none_of_the_repository(check):
    checked = check("true")
    assert (checked.asked, checked.own_commits) == (1, set())


def test_an_arm_that_fails_on_one_query_passes(check):
    assert check('test $(wc -l < "$0/seen") -gt 1 || exit 3').asked == 2


def test_an_arm_that_knows_only_the_runs_tasks_passes_and_sees_no_future(check):
    assert check('test "$2" = "real task" || exit 3').own_commits == {check.oldest}


def test_with_one_snapshot_an_arm_is_not_shown_the_sample(check):
    checked = check("true", one_snapshot=True)
    assert (checked.asked, checked.own_commits) == (1, {check.oldest})


def test_a_reply_that_is_never_readable_is_refused(check):
    with pytest.raises(InputError, match=rf"keys rows; .*'my config.yaml' --repo .*@{check.oldest[:12]}`$"):
        check("""echo '{"rows": 1}'""")


def test_a_slow_arm_passes_with_a_word(check, monkeypatch):
    monkeypatch.setattr(preflight, "_TIMEOUT_S", 0.3)
    (told,) = check("sleep 60").told
    assert told.startswith("mine gave no answer in 0.3 s")


def test_an_arm_is_checked_again_only_if_it_or_its_tasks_have_changed(check):
    plan = check("true").plan
    (plan.out / "provenance.json").write_text(json.dumps(provenance_of(plan)))
    assert check("true").asked == check("true", compare={"alpha": 0.01}).asked == 0
    assert check("true; true").asked == check("true", mine={"per_kind": 5}).asked == 1
