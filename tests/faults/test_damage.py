"""Files of an output folder that have been cut short."""

import json
import shutil
from base64 import urlsafe_b64decode, urlsafe_b64encode

import pytest

from faults.runs import assert_same_results, frozen_job
from goldtrace.cli.main import main
from goldtrace.jobs.sizes import record_sizes
from goldtrace.plan.folder import claim_folder
from support.harm import cut
from support.running import stamps


def outputs(out):
    return sorted(name for name in stamps(out, ".snakemake", "logs", "cache") if not name.startswith("."))


def record_of(out, name):
    return out / ".snakemake" / "metadata" / urlsafe_b64encode(name.encode()).decode()


def marked(out):
    """The outputs that Snakemake will make again, once the folder has been claimed."""
    claim_folder(out).close()
    folder = out / ".snakemake" / "incomplete"
    codes = (name.replace("@", "").replace("/", "") for name in stamps(folder))
    return sorted(urlsafe_b64decode(code).decode() for code in codes)


@pytest.mark.parametrize(("share", "keep_time"), [(0, False), (0, True), (0.999, False), (0.5, True)])
def test_any_output_that_is_cut_is_named_and_marked_and_none_is_deleted(finished, share, keep_time, capsys):
    out, names = finished.out, outputs(finished.out)
    assert len(names) > 40 and marked(out) == []
    for name in names:
        cut(out / name, share, keep_time)
    assert marked(out) == names == outputs(out)
    warning = capsys.readouterr().err
    assert warning.startswith(f"{out}: damaged") and warning.endswith(f" and {len(names) - 3} more\n")


def test_an_output_whose_record_is_cut_or_gone_is_not_trusted(finished):
    cut(record_of(finished.out, "gold.parquet"))
    cut(record_of(finished.out, "summary.md"), 0)
    record_of(finished.out, "tasks.parquet").unlink()
    cut(finished.out / ".snakemake" / "sizes" / "report.html.size")
    assert marked(finished.out) == ["gold.parquet", "report.html", "summary.md", "tasks.parquet"]


def test_a_folder_with_a_long_name_is_checked_file_by_file(finished, monkeypatch):
    monkeypatch.chdir(finished.out)
    (folder := finished.out / "work" / ("long" * 50)).mkdir()
    (folder / "model.onnx").write_text("weights")
    record_sizes([name := f"work/{folder.name}"])
    code = urlsafe_b64encode(name.encode()).decode()
    (record := record_of(finished.out, "") / f"@{code[:254]}" / code[254:]).parent.mkdir()
    record.write_text('{"rule": "convert"}')
    assert marked(finished.out) == []
    cut(folder / "model.onnx")
    assert marked(finished.out) == [name]


def test_only_what_was_cut_is_made_again(finished, undisturbed):
    cut(finished.out / "summary.json")
    cut(record_of(finished.out, "report.html"))
    for name in (".goldtrace.json", "logs/plan.json"):
        cut(finished.out / name)
    assert finished.run().stderr.endswith("next needed: summary.json\n")
    assert sorted(finished.jobs_begun()) == ["write summaries", "write the report"]
    assert_same_results(finished.out, undisturbed.out)
    assert json.loads((finished.out / ".goldtrace.json").read_bytes()) and marked(finished.out) == []


@pytest.mark.slow
def test_cut_intermediates_results_and_parsed_blobs_are_all_made_again(finished, undisturbed):
    out = finished.out
    for number, name in enumerate(outputs(out)):
        if "/mined/" not in name:
            cut(out / name, (0, 0.5, 0.99)[number % 3], keep_time=number % 2)
    for segment in out.glob("cache/*/*/*.parquet"):
        cut(segment)
    assert "(0 newly parsed)" not in finished.run().stdout
    assert not any(job.startswith("mine") for job in finished.jobs_begun())
    assert_same_results(out, undisturbed.out)


def test_a_dead_runs_drafts_are_cleared_and_nothing_of_the_users_is(finished):
    out = finished.out
    drafts = [out / ".report.html.0123abcd.tmp", next(out.glob("cache/*")) / ".a.parquet.0123abcd.tmp"]
    own = [out / ".notes.tmp", out / "gate" / drafts[0].name, out / "agent_logs" / "ledger.jsonl"]
    for path in (*drafts, *own, out / ".snakemake" / "locks" / "0.output.lock"):
        path.parent.mkdir(exist_ok=True)
        path.write_text("x")
    shutil.rmtree(out / ".snakemake" / "metadata")
    claim_folder(out).close()
    assert [path for path in (*drafts, *own) if path.exists()] == own


@pytest.mark.parametrize(
    ("command", "name"),
    [("export --format run", "rankings/bm25"), ("audit", "gold"), ("freeze --to set", "tasks")],
)
def test_a_command_that_only_reads_names_the_damaged_table(finished, command, name, capsys, monkeypatch):
    monkeypatch.chdir(finished.out.parent)
    cut(table := finished.out / f"{name}.parquet")
    assert main([*command.split(), str(finished.out)]) == 2
    assert f"{table}: is damaged" in capsys.readouterr().err


@pytest.mark.slow
def test_a_trained_model_outlives_a_training_that_fails(finished, tmp_path):
    config, model = tmp_path / "train.yaml", finished.out / "models" / "learned.npz"
    train = ("goldtrace", "train", finished.repository, "--config", config, "--out", finished.out)
    config.write_text("train: {trees: 2}")
    finished.run(*train)
    earlier = model.read_bytes()
    config.write_text("train: {trees: 3}")
    with finished.started(*train) as run:
        frozen_job(run)[-1].kill()
        assert run.wait() == 1
    assert model.read_bytes() == earlier
    assert "3 trees grown" in finished.run(*train).stdout
