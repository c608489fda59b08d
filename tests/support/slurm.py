"""Shell scripts run beside a real three-node Slurm."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec

import pytest

from support.running import ROOT


def slurm_shell():
    """A function that runs a script, whose `$0` is Python. The test is skipped where Slurm cannot run."""
    if not find_spec("snakemake_executor_plugin_slurm"):
        pytest.skip("needs the slurm extra; run `make embed`")
    installed = all(map(shutil.which, ("slurmctld", "slurmd", "slurmdbd", "mariadbd")))
    if not installed or os.geteuid() or subprocess.run(["unshare", "-nmpf", "true"]).returncode:
        pytest.skip("needs Slurm's programs, and root with the right to make namespaces")

    def run(script, *arguments):
        command = [ROOT / "scripts" / "with_slurm.sh", "bash", "-c", script, sys.executable, *arguments]
        environment = os.environ | {"PYTHONPATH": str(ROOT / "workflow_scripts")}
        return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, timeout=900)

    return run
