"""Files of an output folder that have been cut short."""

import json
import shutil
from base64 import urlsafe_b64encode

import pytest

from goldtrace.cli.main import main
from goldtrace.errors import InputError
from goldtrace.io.cache import cache_root
from goldtrace.io.manifest import results_manifest
from goldtrace.workflow.folder import claim_folder, output_is_whole
from support.fault_runs import assert_same_results, frozen_job
from support.harm import cut
from support.running import stamps


def outputs(out):
    names = stamps(out, ".snakemake", "logs", "cache", "history")
    return sorted(name for name in names if not name.startswith("."))


def record_of(out, name):
    return out / ".snakemake" / "metadata" / urlsafe_b64encode(name.encode()).decode()


def marked(out):
    """The outputs whose jobs will be forced, once the folder has been claimed."""
    claim_folder(out).close()
    return [name for name in outputs(out) if not output_is_whole(out, name, is_folder=False)]


@pytest.mark.parametrize(("share", "keep_time"), [(0, False), (0, True), (0.999, False), (0.5, True)])
def test_any_output_that_is_cut_is_named_and_marked_and_none_is_deleted(finished, share, keep_time, capsys):
    out, names = finished.out, outputs(finished.out)
    assert len(names) > 40 and marked(out) == []
    for name in names:
        cut(out / name, share, keep_time)
    assert marked(out) == names == outputs(out)
    warning = capsys.readouterr().err
    assert warning.startswith(f"{out}: damaged") and warning.endswith(f" and {len(names) - 3} more\n")


def test_an_output_whose_record_is_cut_is_not_trusted(finished):
    cut(results_manifest(finished.out).records / "report.html.record", 0)
    assert marked(finished.out) == ["report.html"]


def test_without_snakemakes_records_nothing_is_deleted_and_every_job_reruns(finished, undisturbed):
    shutil.rmtree(finished.out / ".snakemake")
    before = stamps(finished.out)
    claim_folder(finished.out).close()
    assert stamps(finished.out) == before
    finished.run()
    assert sorted(finished.jobs_begun()) == sorted(undisturbed.jobs_begun())


def test_an_output_that_is_a_folder_is_checked_file_by_file(finished):
    (folder := finished.out / "work" / "model").mkdir()
    (folder / "model.onnx").write_text("weights")
    assert not output_is_whole(finished.out, "work/model", is_folder=True)
    results_manifest(finished.out).record("work/model/model.onnx")
    assert output_is_whole(finished.out, "work/model", is_folder=True)
    cut(folder / "model.onnx")
    assert not output_is_whole(finished.out, "work/model", is_folder=True)
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match=r"notes\.txt: goldtrace did not write it"):
        output_is_whole(finished.out, "work/model", is_folder=True)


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
    for segment in cache_root().glob("blobs/*/*.parquet"):
        cut(segment)
    assert "(0 newly parsed)" not in finished.run().stdout
    assert not any(job.startswith("mine") for job in finished.jobs_begun())
    assert_same_results(out, undisturbed.out)


def test_a_dead_runs_drafts_are_cleared_and_nothing_of_the_users_is(finished):
    out = finished.out
    drafts = [out / ".report.html.0123abcd.tmp", out / "cache" / ".a.parquet.0123abcd.tmp"]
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
