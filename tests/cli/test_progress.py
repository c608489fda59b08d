import io
import sys

from goldtrace.cli.progress import Progress
from goldtrace.errors import NEWS
from goldtrace.workflow.snakemake_internals import LogParser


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
        for line in ("Job 3: index folder", f"{NEWS}[red]news", "2 of 7 steps (29%) done"):
            progress.read(line)
    return stream.getvalue()


def test_a_terminal_shows_the_bar_with_names_as_they_are(monkeypatch, capsys):
    shown = show_a_job(monkeypatch, Terminal())
    assert "2/7" in shown
    assert "index [/bold]:smile:" in shown
    assert capsys.readouterr().out == "[red]news\n"


def test_a_pipe_gets_no_bar_even_when_colour_is_forced(monkeypatch, capsys):
    assert show_a_job(monkeypatch, io.StringIO()) == ""
    assert capsys.readouterr().out == "[red]news\n"
