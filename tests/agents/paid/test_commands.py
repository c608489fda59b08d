"""Paid arms through `goldtrace run`."""

import json
import os
import signal
import subprocess
import sys
import threading
import time

import pandas as pd
import psutil
import pytest

from support.chat_server import calls, prompt_of
from support.running import ROOT, goldtrace, python, stamps

SUBMIT = calls("submit", paths=["shop/cart.py"])


def configure(rig, folder, **settings):
    config = {
        "repos": [str(rig.mined["east"].folder)],
        "out": str(folder / "results"),
        "mine": {"kinds": ["commit2code"]},
        "arms": {"model": rig.arm(key_variable="MODEL_KEY", **settings)},
        "agents": {"concurrency": 2},
    }
    (folder / "c.yaml").write_text(json.dumps(config))
    return folder / "c.yaml", folder / "results"


def test_a_missing_key_is_one_line_before_anything_starts(rig, tmp_path):
    config, out = configure(rig, tmp_path)
    line = "goldtrace: error: arm 'model' has no key; set MODEL_KEY in the environment\n"
    assert goldtrace("run", "--config", config, status=2).stderr == line
    bare = python("-m", "snakemake", "-s", ROOT / "Snakefile", "--configfile", config, "--cores", 1)
    assert bare.returncode and bare.stderr.endswith(line) and not out.exists()


@pytest.mark.slow
def test_a_killed_run_resumes_without_repeating_a_finished_task(rig, server, tmp_path):
    config, out = configure(rig, tmp_path, seed="oracle")
    fresh = goldtrace("run", "--config", config, "--dry-run", "--pilot", 5).stdout
    assert "model: 5 paid runs would start, and 0 are kept; a pilot" in fresh and not out.exists()

    finished, killed = [], threading.Event()

    def three_then_hang(request):
        with server.lock:
            if len(finished) < 3:
                finished.append(prompt_of(request))
                return SUBMIT
        killed.wait(120)
        return SUBMIT

    server.script = three_then_hang
    command = [sys.executable, "-m", "goldtrace", "run", "--config", config]
    with subprocess.Popen(command, env=os.environ | {"MODEL_KEY": "k"}, start_new_session=True) as process:
        while len(server.requests) < 5 and process.poll() is None:
            time.sleep(0.05)
        started = psutil.Process(process.pid).children(recursive=True)
        os.killpg(process.pid, signal.SIGKILL)
    killed.set()
    while any(child.is_running() and child.status() != psutil.STATUS_ZOMBIE for child in started):
        time.sleep(0.05)

    before = stamps(out, ".snakemake")
    midway = goldtrace("run", "--config", config, "--dry-run").stdout
    assert "model: 3 paid runs would start, and 3 are kept; about $0.30" in midway
    assert stamps(out, ".snakemake") == before and len(server.requests) == 5

    goldtrace("run", "--config", config, "--max-usd", 5, MODEL_KEY="k")
    assert len(server.prompts) == 8 and [server.prompts.count(prompt) for prompt in finished] == [1, 1, 1]
    assert all("### shop/cart.py" in prompt for prompt in server.prompts)
    runs = pd.read_parquet(out / "runs" / "model.parquet")
    assert list(runs["end"]) == ["answered"] * 6 and runs["output_tokens"].sum() == 300
