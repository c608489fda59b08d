"""A failure is not a result: the next run asks those tasks again, and no others."""

import pandas as pd
import pytest

from goldtrace.answering.runner import ends
from goldtrace.arms.catalog import load_arm
from goldtrace.arms.faults import needs_retry
from support.histories import shop
from support.running import goldtrace, jobs_run

ARM = """\
import os
def rank(snapshot, request):
    print(snapshot.commit, file=open("shown", "a"), flush=True)
    snapshot.text("shop/cart.py")  # so it fails on the sample, where a run checks it first
    if not request.title.startswith("Handle"):
        return []
    print(request.title, file=open("asked", "a"), flush=True)
    if os.getenv("OUTAGE") and "currency" in request.title:
        os._exit(1)
    return [] if "coupon" in request.title else sorted(snapshot.paths)
"""


@pytest.mark.slow
def test_only_the_failed_task_is_asked_again_and_then_all_is_up_to_date(tmp_path):
    (tmp_path / "arm.py").write_text(ARM)
    (tmp_path / "c.yaml").write_text("arms: {mine: {python: arm.py}}\ncompare: {baseline: mine}\n")
    options = ("--config", "c.yaml", "--kinds", "commit2code", "--cores", 1)
    command, out = ("run", shop(tmp_path / "shop", 3).folder, *options), tmp_path / "results"

    def run(**variables):
        (tmp_path / "asked").write_text("")
        run.said = goldtrace(*command, cwd=tmp_path, **variables).stdout
        outcomes = pd.read_parquet(out / "outcomes" / "mine.parquet")
        return len((tmp_path / "asked").read_text().splitlines()), list(outcomes["error"].fillna(""))

    assert run(OUTAGE="1") == (3, ["returned nothing", "exit status 1", ""])
    assert "shop: mine failed on 1 of 3 tasks (exit status 1)" in run.said
    assert run() == (1, ["returned nothing", "", ""])
    assert pd.read_parquet(out / "rankings" / "mine.parquet")["task_id"].nunique() == 2
    (tmp_path / "shown").write_text("")
    assert run()[0] == 0 and jobs_run(out) == set()
    assert not (tmp_path / "shown").read_text()  # nor is it checked


@pytest.mark.parametrize(
    ("error", "as_asked", "in_a_trial"),
    [
        ("ConnectionRefusedError: refused", True, True),
        ("timeout: no answer within 1 s", True, True),
        ("IndexError: list index out of range", True, False),
        ("neither answered nor abstained", False, False),
    ],
)
def test_an_answerer_is_retried_after_a_crash_and_not_after_a_miss(error, as_asked, in_a_trial):
    rows, arm = [{"end": "failed", "error": error}], load_arm("own_answerer")
    assert (needs_retry(arm, ends(rows, [])), needs_retry(arm, ends([], rows))) == (as_asked, in_a_trial)
