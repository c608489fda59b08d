"""Files that goldtrace did not write, or that were edited since, where a command is about to write."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from goldtrace.cli.main import main
from goldtrace.errors import InputError
from goldtrace.io.manifest import Manifest, State, results_manifest
from goldtrace.report.publish import write_published
from goldtrace.workflow.folder import check_outputs, claim_folder
from goldtrace.workflow.study import Study
from support.running import ROOT, stamps

REFUSAL = "goldtrace did not write it"
SCORE = "score --tasks t.csv --out scored --run"


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs one beside a copy of what a release stored. A refusal is one line, and changes nothing."""
    monkeypatch.chdir(shutil.copytree(ROOT / "tests" / "stored" / "version1", tmp_path / "here"))
    put("t.csv", "id,query,files\na,Round the total,cart.py\n")
    put("r.jsonl", '{"id": "a", "files": ["cart.py"]}\n')

    def command(line, status=0):
        before = stamps(tmp_path)
        assert main(line.split() if isinstance(line, str) else line) == status
        error = capsys.readouterr().err
        assert not status or (stamps(tmp_path), error.count("\n")) == (before, 1)
        return error

    return command


def put(name, text="mine\n"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


@pytest.mark.parametrize(
    "name", ["summary.md", "logs/run.log", "logs/plan.json", "figures/bcy.svg", "rankings/grep.parquet"]
)
def test_a_run_refuses_a_file_at_one_of_its_names(finished, command, name):
    put(finished.out / name)
    assert f"{name}: {REFUSAL}" in command([*finished.arguments, "--arms", "bm25,grep"], status=2)


def test_snakemake_is_stopped_before_it_deletes_an_intermediate_that_is_not_ours(finished):
    put(table := next(finished.out.glob("work/repos/*/index/words.parquet")))
    before = stamps(finished.out, "logs", ".snakemake")
    assert f"{table}: {REFUSAL}" in finished.run(status=2).stderr
    assert stamps(finished.out, "logs", ".snakemake") == before


def test_a_job_writes_its_log_and_replaces_no_other_file_there(finished):
    (log,) = finished.out.glob("logs/jobs/index/*.log")
    assert "snapshots indexed" in log.read_text()
    put(log)
    assert f"{log}: {REFUSAL}" in finished.run(status=2).stderr
    assert log.read_text() == "mine\n"


def test_a_run_leaves_files_that_are_not_in_its_way(finished):
    names = ("figures/mine.png", "rankings/mine.parquet", "work/notes.txt", "logs/mine.log", "traces.jsonl")
    for name in names:
        put(finished.out / name)
    (finished.out / "report.html").unlink()
    finished.run()
    assert finished.jobs_begun() == ["write the report"]
    assert {(finished.out / name).read_text() for name in names} == {"mine\n"}


@pytest.mark.parametrize(
    ("edit", "state"),
    [
        (lambda text: text, State.WHOLE),
        (lambda text: text[:-7], State.DAMAGED),
        (lambda text: text[:-7] + "mine", State.FOREIGN),
        (lambda text: text[:-2] + "!\n", State.FOREIGN),
        (lambda text: text + "mine", State.FOREIGN),
    ],
)
def test_a_cut_is_told_from_an_edit(tmp_path, edit, state):
    manifest, text = results_manifest(tmp_path), "a line\n" * 5000
    manifest.write({"summary.md": text})
    put(tmp_path / "summary.md", edit(text))
    assert manifest.state("summary.md") == state


def test_a_kill_between_the_record_and_the_rename_leaves_the_old_file_ours(tmp_path):
    manifest = Manifest(tmp_path, "export")
    manifest.write({"a.run": "first"})
    put(tmp_path / "draft", "second")
    manifest.record("a.run", tmp_path / "draft")
    manifest.write({"a.run": "third"})
    assert (tmp_path / "a.run").read_text() == "third"


def test_a_folder_with_no_manifest_keeps_its_own_files_and_gains_no_others(command):
    out = Path("results").absolute()
    put(out / "rankings" / "mine.parquet")
    put(out / "summary.md")
    put(out / ".snakemake" / "sizes" / "summary.md.size", "900\n")
    for _ in ("before it has a manifest", "after"):
        check_outputs(out, ["tasks.parquet", "summary.json", "rankings/bm25.parquet"])
        for name in ("summary.md", "rankings/mine.parquet"):
            with pytest.raises(InputError, match=REFUSAL):
                check_outputs(out, [name])
        claim_folder(out).close()


def test_an_export_does_not_take_over_a_frozen_set_with_the_same_tasks(command):
    assert "belongs to a frozen set" in command("export --to frozen/tasks.jsonl", status=2)


@pytest.mark.parametrize("target", ["agent_logs/ledger.jsonl", "results/summary.json", "t.csv"])
def test_an_export_replaces_no_paid_log_result_or_users_file(command, target):
    assert f"{target}: {REFUSAL}" in command(f"export --to {target}", status=2)


def test_an_export_replaces_its_own_until_that_is_edited(command):
    command("export --format trec --to trec")
    whole = Path("trec/qrels.txt").read_text()
    command("export --format trec --to trec --split dev")
    assert 0 < len(Path("trec/qrels.txt").read_text()) < len(whole)
    put("trec/grep_agent.run")
    assert f"grep_agent.run: {REFUSAL}" in command("export --format trec --to trec", status=2)


@pytest.mark.parametrize("line", ["export --to link", "audit --to link"])
def test_a_link_is_not_replaced(command, line):
    Path("link").symlink_to("nowhere")
    command(line, status=2)
    assert Path("link").is_symlink()


def test_score_deletes_only_the_stale_files_that_are_still_its_own(command):
    command(f"{SCORE} a=r.jsonl --run b=r.jsonl")
    for name in ("rankings/b.parquet", "report.html", "work/notes.txt"):
        put(f"scored/{name}")
    command(f"{SCORE} c=r.jsonl")
    assert sorted(path.stem for path in Path("scored/rankings").iterdir()) == ["b", "c"]
    assert Path("scored/report.html").read_text() == "mine\n"
    assert f"b.parquet: {REFUSAL}" in command(f"{SCORE} b=r.jsonl", status=2)
    assert "both an input and an output" in command(f"{SCORE} c=scored/rankings/c.parquet", status=2)
    command(f"{SCORE} d=scored/rankings/c.parquet")
    assert Path("scored/rankings/c.parquet").exists()


def test_an_edit_is_kept_in_a_scored_folder_with_no_manifest(command):
    for _ in range(2):
        command(f"{SCORE} r.jsonl")
        shutil.rmtree("scored/.goldtrace")
    put(summary := Path("scored/summary.md"))
    os.utime(summary, (later := summary.stat().st_mtime + 60, later))
    assert f"summary.md: {REFUSAL}" in command(f"{SCORE} r.jsonl", status=2)


def test_the_gate_refuses_a_comment_file_before_it_runs(command):
    assert f"t.csv: {REFUSAL}" in command("gate --arm mine --base main --markdown t.csv", status=2)


def test_a_plugin_follows_its_python_and_keeps_an_edit(command, monkeypatch):
    command("plugin plug")
    shutil.rmtree("plug/.goldtrace")
    monkeypatch.setattr(sys, "executable", "/other/python")
    command("plugin plug")
    assert "/other/python" in Path("plug/hooks/hooks.json").read_text()
    put("plug/hooks/hooks.json", "{}")
    assert f"hooks.json: {REFUSAL}" in command("plugin plug", status=2)


def test_a_published_file_that_was_edited_is_neither_replaced_nor_deleted(tmp_path):
    write_published(tmp_path, {"a.csv": "1", "b.csv": "1", "c.csv": "1"}, {})
    put(tmp_path / "b.csv")
    with pytest.raises(InputError, match=REFUSAL):
        write_published(tmp_path, {"a.csv": "2", "b.csv": "2"}, {})
    write_published(tmp_path, {"a.csv": "3"}, {})
    assert {path.name: path.read_text() for path in tmp_path.glob("*.csv")} == {
        "a.csv": "3",
        "b.csv": "mine\n",
    }
    assert json.loads((tmp_path / "manifest.json").read_bytes())["files"] == ["a.csv"]


def test_a_study_keeps_a_config_of_the_users_and_another_workflows_lock(command):
    config = {"study": {"first": {}}, "out": "."}
    put("first.yaml")
    put(lock := Path(".snakemake/locks/0.output.lock"))
    with pytest.raises(InputError, match=REFUSAL):
        Study(config, "test").lay_out()
    Path("first.yaml").unlink()
    Study(config, "test").lay_out()
    assert lock.exists()
