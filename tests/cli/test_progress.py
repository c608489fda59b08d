import io
import sys
import time

from goldtrace.cli.progress import Progress
from goldtrace.errors import NEWS
from goldtrace.io import ticker
from goldtrace.workflow.snakemake_internals import LogParser

TICK = "goldtrace progress: index [/bold]:smile:\t3/9 tasks"


def test_what_a_job_prints_cannot_steer_the_terminal(capsys):
    with Progress(log := LogParser({})) as progress:
        progress.read(f"{NEWS}a\x1b[2Jb\n")
        progress.read("KeyError: a\x1b[2Jb\n")
    assert capsys.readouterr().out == "a [2Jb\n"
    assert log.failure() == "the workflow stopped (KeyError: a [2Jb)"


class Terminal(io.StringIO):
    def isatty(self):
        return True


def show_a_job(monkeypatch, stream):
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("FORCE_COLOR", "1")
    with Progress(LogParser({"folder": "[/bold]:smile:"})) as progress:
        for line in ("Job 3: index folder", f"{NEWS}[red]news", "2 of 7 steps (29%) done", TICK):
            progress.read(line)
        progress.refresh()
    return stream.getvalue()


def test_a_terminal_shows_the_bar_with_names_as_they_are(monkeypatch, capsys):
    shown = show_a_job(monkeypatch, Terminal())
    assert "2/7" in shown
    assert "index [/bold]:smile: (1 s): 3/9 tasks" in shown
    assert capsys.readouterr().out == "[red]news\n"


def test_a_pipe_gets_no_bar_even_when_colour_is_forced(monkeypatch, capsys):
    assert show_a_job(monkeypatch, io.StringIO()) == ""
    assert capsys.readouterr().out == "[red]news\n"


def test_a_pipe_gets_a_line_on_a_job_that_has_been_silent(monkeypatch, capsys):
    now = [100.0]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    monkeypatch.setattr(ticker, "_SECONDS", 0.01)
    monkeypatch.setattr("goldtrace.cli.progress._REFRESH_SECONDS", 3600)
    with Progress(LogParser({})) as progress:
        for line in ("total      9", "Job 1: run mine on shop", "Job 2: mine shop"):
            progress.read(line)
        with ticker.Ticker("run mine on shop", 43) as job:
            job.detail = lambda: "1 failed (no\nluck)"
            for seconds in job.each([200, 10, 10]):  # the first waits for an index
                now[0] += seconds
            for _ in range(3000):
                time.sleep(0.01)
                if "3/43" in (said := capsys.readouterr().out):
                    break
        for line in said.splitlines():
            progress.read(line)
        capsys.readouterr()
        now[0] += 30
        progress.refresh()
        progress.refresh()
    assert capsys.readouterr().out == (
        "0/9 jobs done; run mine on shop (4 min): 3/43 tasks, 7 min left, 1 failed (no luck); "
        "mine shop (4 min)\n"
    )


def test_a_count_within_a_job_is_shown_as_that_jobs(monkeypatch, capsys):
    monkeypatch.setattr(ticker, "_SECONDS", 0.01)
    said = ""
    with ticker.Ticker("ask mine", 5, "questions"), ticker.Ticker("embed", 70, "passages"):
        for _ in range(3000):
            time.sleep(0.01)
            if "passages" in (said := said + capsys.readouterr().out):
                break
    assert "goldtrace progress: ask mine\t0/70 passages\n" in said
