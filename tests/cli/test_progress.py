from goldtrace.cli.progress import Progress
from goldtrace.workflow.jobs.signals import NEWS


def test_what_a_job_prints_cannot_steer_the_terminal(capsys):
    with Progress({}) as progress:
        progress.read(f"{NEWS}a\x1b[2Jb\n")
        progress.read("KeyError: a\x1b[2Jb\n")
    assert capsys.readouterr().out == "a [2Jb\n"
    assert progress.failure() == "the workflow stopped (KeyError: a [2Jb)"
