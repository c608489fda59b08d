import os
import subprocess
import sys

import pyarrow as pa
import pytest

from goldtrace.cli import listing
from goldtrace.cli.main import main
from goldtrace.errors import ERROR
from goldtrace.io.memory import OUT_OF_MEMORY
from support.running import ROOT

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces `ulimit -v`")


def score_within(megabytes, folder):
    (folder / "qrels").write_text("t0 0 src/f1.py 1\n")
    command = [sys.executable, "-m", "goldtrace", "score", "--tasks", "qrels", "--run", "run"]
    return subprocess.run(
        ["sh", "-c", f'ulimit -v {megabytes * 1000}; exec "$@"', "sh", *command],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(ROOT / "workflow_scripts")},
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize("error", [MemoryError(), pa.ArrowMemoryError("malloc of size 64 failed")])
def test_any_command_that_runs_out_says_so_in_one_line(error, monkeypatch, capsys):
    def execute(arguments):
        raise error

    monkeypatch.setattr(listing, "execute", execute)
    assert main(["list"]) == 2
    assert capsys.readouterr().err == f"{ERROR}{OUT_OF_MEMORY}\n"


@on_linux
def test_a_million_lines_are_scored_under_a_limit(tmp_path):
    with (tmp_path / "run").open("w") as file:
        file.writelines(f"t{n // 1000} Q0 src/f{n % 1000}.py {n % 1000} {-n} mine\n" for n in range(10**6))
    done = score_within(1500, tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert ["mrr", "0.5000"] in map(str.split, done.stdout.splitlines())


@on_linux
def test_a_file_that_does_not_fit_ends_in_one_line(tmp_path):
    (tmp_path / "run").write_text("w" * 1000)
    os.truncate(tmp_path / "run", 450 * 10**6)
    done = score_within(900, tmp_path)
    assert (done.returncode, done.stderr) == (2, f"{ERROR}{OUT_OF_MEMORY}\n")
