"""Ctrl-C, kill -9 and a second run, on real processes."""

import json
import os
import random
import signal
import time

import psutil
import pytest

from goldtrace.cli.main import main
from support.fault_runs import Case, assert_same_results, frozen_job, have_ended, until
from support.harm import cut
from support.running import ROOT, stamps

KILLS, SEED = 20, 8


@pytest.mark.slow
def test_a_live_run_keeps_others_out_and_a_killed_or_interrupted_one_does_not(finished, undisturbed, capsys):
    (finished.out / "report.html").unlink()
    with finished.started() as run:
        processes, before = frozen_job(run), stamps(finished.out, "logs", ".snakemake")
        assert main(finished.arguments) == 2
        assert f"{finished.out}: another run is writing here" in capsys.readouterr().err
        assert stamps(finished.out, "logs", ".snakemake") == before
        assert any((finished.out / ".snakemake" / "locks").iterdir())
        run.kill()  # and not Snakemake or its job
        until(lambda: have_ended(processes))

    with finished.started() as run:
        processes = frozen_job(run)
        for number in (signal.SIGINT, signal.SIGCONT):
            os.killpg(run.pid, number)
        assert run.communicate() == ("", "\nInterrupted. The same command carries on from here.\n")
        assert run.returncode == 130 and have_ended(processes)

    finished.run()
    assert finished.jobs_begun() == ["write the report"]
    assert_same_results(finished.out, undisturbed.out)


@pytest.mark.slow
def test_twenty_kills_at_random_moments(undisturbed, tmp_path):
    """They are chained on one folder: one during each job, and the rest while the run is starting."""
    calm, case = (
        Case(undisturbed.repository, tmp_path / name, "bm25,grep_agent") for name in ("calm", "out")
    )
    spans = _spans(calm)
    start_up, chance = spans.pop(None), random.Random(SEED)
    assert len(spans) <= KILLS - 2
    at_start = set(chance.sample(range(len(spans)), KILLS - len(spans)))
    for number in range(KILLS):
        (case.out / "logs" / "run.log").unlink(missing_ok=True)
        with case.started() as run:
            span = start_up
            if number not in at_start:
                span = spans.pop(until(lambda: next((j for j in case.jobs_begun() if j in spans), None)))
            # On a machine that has grown faster, no job may go by without its kill.
            moment = time.monotonic() + span * chance.random()
            until(lambda: time.monotonic() > moment or spans.keys() & case.jobs_begun())  # noqa: B023
            processes = psutil.Process(run.pid).children(recursive=True)
            (os.killpg if number % 2 else os.kill)(run.pid, signal.SIGKILL)
            assert run.wait() == -signal.SIGKILL or not spans
            until(lambda: have_ended(processes))  # noqa: B023
    assert not spans
    case.run()
    assert_same_results(case.out, calm.out)


def _spans(case):
    """Run it undisturbed. Returns the seconds from each job's start to the next's; None is for start-up."""
    starts = {None: time.monotonic()}
    with case.started() as run:
        while run.poll() is None:
            for job in case.jobs_begun():
                starts.setdefault(job, time.monotonic())
            time.sleep(0.02)
        assert run.returncode == 0
    times = [*starts.values(), time.monotonic()]
    return {job: end - start for job, start, end in zip(starts, times, times[1:], strict=False)}


@pytest.mark.slow
def test_bare_snakemake_recovers_too(finished, undisturbed, tmp_path):
    config = {"repos": [str(finished.repository)], "arms": ["bm25"], "out": str(finished.out)}
    (tmp_path / "config.json").write_text(json.dumps(config))
    command = ("snakemake", "--snakefile", ROOT / "Snakefile", "--cores", 1, "--configfile", "config.json")
    cut(finished.out / "scores.parquet")
    with finished.started(*command, cwd=tmp_path) as run:
        processes = frozen_job(run)
        assert "another run is writing here" in finished.run(*command, cwd=tmp_path, status=2).stderr
        run.kill()
        until(lambda: have_ended(processes))
    cut(finished.out / "rankings" / "bm25.parquet", 0)
    assert "next needed: rankings/bm25.parquet" in finished.run(*command, cwd=tmp_path).stderr
    assert_same_results(finished.out, undisturbed.out)
