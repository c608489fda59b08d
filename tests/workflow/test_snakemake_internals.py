"""What goldtrace assumes of Snakemake, against the installed one. A release that breaks it fails here."""

import json
import re
from pathlib import Path

import pytest

from goldtrace.workflow.snakemake_internals import LOG_START, STATE_FOLDER, UP_TO_DATE, LogParser, lock_files
from support.running import ROOT, python

SNAKEFILE = """
import json, sys
from pathlib import Path
from goldtrace.workflow.snakemake_internals import Engine, lock_files

ENGINE, SEEN = Engine(workflow), {"outputs": [], "logs": []}

def is_whole(name, is_folder):
    SEEN["outputs"].append([name, is_folder])
    return name != config.get("damaged")

rule all:
    input: "a.txt", "folder"

rule write:
    message: "write {wildcards.name}"
    output: "{name}.txt"
    log: "{name}.log"
    params: untracked=lambda wildcards, output: config.get("untracked")
    shell: "test ! -e fail || (echo 'KeyError: 1'; false); echo x > {output}"

rule make:
    message: "make the folder"
    output: directory("folder")
    shell: "mkdir {output}"

ENGINE.guard(is_whole, SEEN["logs"].append)
settings = {key: value for key, value in vars(ENGINE).items() if not key.startswith("_")}
Path("settings.json").write_text(json.dumps(settings, default=str))

onstart:
    limited = [bool(workflow.scheduler.job_rate_limiter)]
    ENGINE.lift_rate_limit()
    limited.append(bool(workflow.scheduler.job_rate_limiter))
    locked = [name for lock in lock_files(Path()) for name in lock.read_text().splitlines()]
    SEEN.update(limited=limited, locked=locked, targets=sorted(ENGINE.targets()))
    Path("seen.json").write_text(json.dumps(SEEN))
"""


@pytest.fixture
def snakemake(tmp_path, monkeypatch):
    """Runs the toy workflow, and returns the parsed log, the news in it and the jobs that started."""
    monkeypatch.chdir(tmp_path)
    Path("Snakefile").write_text(SNAKEFILE)

    def run(*options):
        profile = ("--workflow-profile", ROOT / "profiles" / "default")
        done = python("-m", "snakemake", "all", "--cores", 1, *profile, *options)
        assert LOG_START.match(done.stderr.encode())
        log, news, started = LogParser({"a": "the file"}), [], set()
        for line in (done.stdout + done.stderr).splitlines():
            news += filter(None, [log.read(line)])
            started.update(log.running.values())
        return log, news, started

    return run


def written(name):
    return json.loads(Path(f"{name}.json").read_text())


def test_a_run_shows_its_settings_files_locks_and_progress(snakemake):
    Path("c.yaml").write_text("a: 1")
    log, _, started = snakemake("--configfile", "c.yaml", "--config", "key=2")
    assert written("settings") == {
        "uses_conda": False,
        "config_sources": [[str(Path("c.yaml").absolute())], ["key=2"]],
        "cores": 1,
        "is_main_process": True,
        "is_dry_run": False,
    }
    seen = written("seen")
    assert (seen["targets"], seen["limited"], set(seen["logs"])) == (["all"], [True, False], {"a.log"})
    assert set(map(tuple, seen["outputs"])) == {("a.txt", False), ("folder", True)}
    assert "a.txt" in seen["locked"] and lock_files(Path()) == []
    assert (started, log.running, log.done, log.total) == ({"write the file", "make the folder"}, {}, 3, 3)

    assert snakemake("--config", "untracked=changed")[1] == [UP_TO_DATE]
    assert snakemake("--dry-run", "--config", "damaged=a.txt")[2] == {"write the file"}
    assert written("settings")["is_dry_run"]
    for record in Path(".snakemake", "metadata").iterdir():
        record.unlink()
    assert snakemake("--dry-run")[2] == started


def test_a_failure_is_named_with_its_cause_and_a_users_rate_limit_stays(snakemake):
    Path("fail").touch()
    log, _, _ = snakemake("--max-jobs-per-timespan", "5/1s")
    assert log.failure().startswith("could not write the file")
    assert written("seen")["limited"] == [True, True]


@pytest.mark.parametrize(
    ("package", "words"),
    [
        ("snakemake", ("Creating conda environment ", "Could not create conda environment from ")),
        ("snakemake_executor_plugin_slurm", ("SLURM sbatch failed. ", "SLURM-job ", "SLURM status is: ")),
    ],
)
def test_the_messages_that_need_conda_or_slurm_are_still_in_the_source(package, words):
    folder = Path(pytest.importorskip(package).__file__).parent
    source = "".join(path.read_text("utf-8") for path in folder.rglob("*.py"))
    assert [text for text in words if text not in source] == []


def test_a_job_that_slurm_ends_is_named_with_the_reason():
    log = LogParser({"shop-1a2b3c": "shop"})
    for line in (
        "Job 6: embed shard 1 with mini for shop-1a2b3c",
        "Error in rule embed:",
        "    message: SLURM-job '12' failed, SLURM status is: 'TIMEOUT'. Reason: TimeLimit.",
        "    jobid: 6",
    ):
        log.read(line)
    assert log.failure() == "could not embed shard 1 with mini for shop (Slurm reports TIMEOUT)"


def test_no_other_file_names_the_state_folder():
    files = (ROOT / "Snakefile", *ROOT.glob("rules/*"), *ROOT.glob("workflow_scripts/**/*.py"))
    naming = [file.name for file in files if f'"{STATE_FOLDER}' in file.read_text("utf-8")]
    assert naming == ["snakemake_internals.py"]


def test_no_other_file_reads_the_workflow_object():
    files = (ROOT / "Snakefile", *ROOT.glob("rules/*"), *ROOT.glob("workflow_scripts/**/*.py"))
    used = {
        name
        for file in files
        if file.name != "snakemake_internals.py"
        for name in re.findall(r"(?<![\w.])workflow\.(\w+)", file.read_text("utf-8"))
    }
    assert used == {"basedir", "cores"}  # which Snakemake documents
