"""goldtrace as a user runs it, from this checkout or from a copy that a test may edit."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

ROOT = Path(__file__).parents[2]
PACKAGE = Path("workflow_scripts/goldtrace")

needs_conda = pytest.mark.skipif(not shutil.which("conda"), reason="needs conda on PATH")


def copy_checkout(target):
    for name in ("workflow_scripts", "rules", "config", "envs", "profiles"):
        shutil.copytree(ROOT / name, target / name)
    for name in ("Snakefile", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy2(ROOT / name, target / name)
    return target


def python(*arguments, checkout=ROOT, cwd=None, **environment):
    variables = os.environ | {"PYTHONPATH": str(checkout / "workflow_scripts")} | environment
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=variables, capture_output=True, encoding="utf-8", timeout=600)


def goldtrace(*arguments, status=0, **options):
    done = python("-m", "goldtrace", *arguments, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def jobs_run(out):
    """The jobs of the last run into `out`."""
    log = (out / "logs" / "run.log").read_text("utf-8")
    return set(re.findall(r"^Job \d+: (.+?)(?:-[0-9a-f]{6})?$", log, re.MULTILINE))


def inputs_of(out, rule):
    """What Snakemake gave each of the rule's jobs, by its own records."""
    paths = (path for path in (out / ".snakemake" / "metadata").rglob("*") if path.is_file())
    records = (json.loads(path.read_bytes()) for path in paths)
    return {tuple(record["input"]) for record in records if record["rule"] == rule}


def stamps(folder, *skipped):
    """When each file under `folder` was written."""
    files = (path for path in folder.rglob("*") if path.is_file())
    names = ((path.relative_to(folder), path.stat().st_mtime_ns) for path in files)
    return {str(name): time for name, time in names if name.parts[0] not in skipped}


def result_stamps(out):
    return stamps(out, ".snakemake", "logs")


def tables(out):
    """Every table under `out`, less what may differ between equal runs."""
    paths = (path for path in out.rglob("*.parquet") if path.name != "timings.parquet")
    paths = (path for path in paths if not path.is_relative_to(out / "history"))
    found = {str(path.relative_to(out)): pq.read_table(path) for path in paths}
    return {name: table.drop_columns({"ms"} & set(table.column_names)) for name, table in found.items()}
