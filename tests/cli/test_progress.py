from goldtrace.cli.progress import Progress
from goldtrace.workflow.jobs.signals import NEWS
from goldtrace.workflow.snakemake_internals import LogParser


def test_what_a_job_prints_cannot_steer_the_terminal(capsys):
    with Progress(log := LogParser({})) as progress:
        progress.read(f"{NEWS}a\x1b[2Jb\n")
        progress.read("KeyError: a\x1b[2Jb\n")
    assert capsys.readouterr().out == "a [2Jb\n"
    assert log.failure() == "the workflow stopped (KeyError: a [2Jb)"
