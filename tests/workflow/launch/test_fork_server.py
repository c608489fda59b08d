"""Jobs run as forks of a real server, with this process's child in the scheduler's place."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from support.fault_runs import have_ended, until
from support.running import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the fork server")

# A job that says what it sees, and then does as its spec says.
PROBE = """
import json, os, sys, time
from goldtrace.errors import InputError
from goldtrace.workflow.jobs.job import Job

def run(job: Job[dict]):
    try:
        seen = {"pid": os.getpid(), "folder": os.getcwd(), "word": os.getenv("WORD")}
        print(json.dumps(seen | {"command": sys.orig_argv}), flush=True)
        if job.spec["do"] == "refuse":
            raise InputError("no good")
        if job.spec["do"] == "wait":
            time.sleep(600)
    except KeyboardInterrupt:
        time.sleep(0.2)
        print("cleared up", flush=True)
        raise
"""
PROBE_AMONG_THE_JOBS = (
    "import os, goldtrace.workflow.jobs as jobs; jobs.__path__.append(os.path.dirname(__file__))"
)

# Starts the server, and for each line a job, as the Snakefile does.
SCHEDULER = """
import json, os, subprocess, sys
from goldtrace.workflow.launch.forking import start_server

start_server()
for line in sys.stdin:
    command, folder = json.loads(line)
    given = os.environ | {"GOLDTRACE_PARENT": str(os.getpid()), "WORD": "own"}
    with open(f"{folder}/printed", "w") as printed:
        job = subprocess.Popen(command, cwd=folder, env=given, stdout=printed, stderr=printed)
    print(job.pid, flush=True)
    print(job.wait(), flush=True)
"""


def command(do, threads=1):
    return [
        sys.executable,
        "-m",
        "goldtrace.workflow.jobs",
        "probe",
        json.dumps({"do": do}),
        "[{}, {}]",
        str(threads),
    ]


class Scheduler:
    def __init__(self, process, environment):
        self.process, self.environment = process, environment

    def start(self, folder, do, threads=1):
        self.printed = folder / "printed"
        print(json.dumps([command(do, threads), str(folder)]), file=self.process.stdin, flush=True)
        self.client = int(self.process.stdout.readline())
        until(lambda: "\n" in self.printed.read_text())
        return json.loads(self.printed.read_text().splitlines()[0])

    def status(self):
        return int(self.process.stdout.readline())

    def server(self):
        return next(
            child for child in psutil.Process(self.process.pid).children() if is_server(child.cmdline())
        )


def is_server(words):
    return "goldtrace.workflow.launch.fork_server" in words


@pytest.fixture
def scheduler(tmp_path):
    (tmp_path / "probe.py").write_text(PROBE)
    (tmp_path / "sitecustomize.py").write_text(PROBE_AMONG_THE_JOBS)
    environment = os.environ | {"PYTHONPATH": f"{ROOT / 'workflow_scripts'}:{tmp_path}", "WORD": "server's"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", SCHEDULER], env=environment, text=True, **pipes) as process:
        yield Scheduler(process, environment)
        process.kill()


def test_a_fork_has_the_jobs_own_folder_environment_streams_and_status(scheduler, tmp_path):
    seen = scheduler.start(tmp_path, "nothing")
    assert is_server(seen["command"])
    assert (Path(seen["folder"]), seen["word"], scheduler.status()) == (tmp_path, "own", 0)

    scheduler.start(tmp_path, "refuse")
    assert scheduler.status() == 2
    assert scheduler.printed.read_text().endswith("goldtrace: error: no good\n")


def test_to_kill_the_fork_its_client_or_the_scheduler_is_to_kill_the_job(scheduler, tmp_path):
    os.kill(scheduler.start(tmp_path, "wait")["pid"], signal.SIGTERM)
    assert scheduler.status() == -signal.SIGTERM

    fork = psutil.Process(scheduler.start(tmp_path, "wait")["pid"])
    os.kill(scheduler.client, signal.SIGKILL)
    assert scheduler.status() == -signal.SIGKILL
    until(lambda: have_ended([fork]))

    scheduler.start(tmp_path, "wait")
    everything = psutil.Process(scheduler.process.pid).children(recursive=True)
    scheduler.process.kill()
    until(lambda: have_ended(everything))


def test_ctrl_c_lets_a_job_clear_up(scheduler, tmp_path):
    scheduler.start(tmp_path, "wait")
    client = Path(f"/proc/{scheduler.client}/status")
    until(lambda: int(client.read_text().split("SigIgn:")[1].split()[0], 16) >> signal.SIGINT - 1 & 1)
    for process in psutil.Process(scheduler.process.pid).children(recursive=True):
        process.send_signal(signal.SIGINT)
    assert scheduler.status() == -signal.SIGINT
    assert "cleared up" in scheduler.printed.read_text()


def test_a_job_runs_by_itself_with_several_threads_or_no_server(scheduler, tmp_path):
    assert scheduler.start(tmp_path, "nothing", threads=2)["pid"] == scheduler.client
    assert scheduler.status() == 0

    scheduler.server().kill()
    assert scheduler.start(tmp_path, "nothing")["pid"] == scheduler.client
    assert scheduler.status() == 0


def test_the_server_forks_for_none_but_the_schedulers_children(scheduler, tmp_path):
    scheduler.start(tmp_path, "nothing")
    assert scheduler.status() == 0
    asking = (
        "from goldtrace.workflow.launch.fork_link import *; "
        f"print(run_in_fork({scheduler.process.pid}, sys.argv[1:]))"
    )
    stranger = [sys.executable, "-c", asking, *command("nothing")[3:]]
    assert subprocess.check_output(stranger, env=scheduler.environment, text=True) == "None\n"
