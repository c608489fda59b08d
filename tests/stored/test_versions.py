"""What an earlier release stored opens whole, and what a later one stored is refused by name."""

import csv
import json
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from goldtrace.cli.main import main
from goldtrace.io.version import FORMAT_VERSION
from goldtrace.learning.model import read_model
from goldtrace.workflow.plan.build import make_plan
from goldtrace.workflow.plan.loading import make_config
from support.harm import cut
from support.histories import SHOP, shop
from support.plans import provenance_of, specs_by_rule
from support.running import stamps
from support.stages import ranked

STORED = Path(__file__).parent
NEWER = FORMAT_VERSION + 1
REFUSAL = f"has format version {NEWER}, but this goldtrace reads up to {FORMAT_VERSION}"
FIRST_TASK = "3f756d8203a929a0"


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs one in a copy of version1/, and returns what it printed."""
    monkeypatch.chdir(shutil.copytree(STORED / "version1", tmp_path / "stored"))

    def command(line, status=0):
        before = stamps(tmp_path)
        assert main(line.split()) == status
        assert not status or stamps(tmp_path) == before
        return capsys.readouterr()[bool(status)]

    return command


def restamp(file):
    Path(file).write_text(json.dumps(json.loads(Path(file).read_bytes()) | {"format_version": NEWER}))


def test_every_format_version_has_its_folder():
    assert {path.name for path in STORED.glob("version*")} == {f"version{n}" for n in range(1, NEWER)}


def test_a_result_folder_can_be_inspected_exported_audited_and_frozen(command):
    assert "read gold at step 6, after 49 tokens" in command(f"inspect {FIRST_TASK} --arm grep_agent")
    assert "no overlap.parquet" in " ".join(command("why bm25").split())
    assert command("export --format run --arm bm25").startswith(f"{FIRST_TASK} Q0 README.md 1 ")
    command("audit")
    with Path("audit.csv").open(encoding="utf-8-sig", newline="") as sheet:
        assert len(list(csv.DictReader(sheet))) == 12
    command("freeze --to again")
    assert json.loads(Path("again/plan.json").read_bytes())["score"]["roles"] == "all"
    again, stored = (Path(name, "tasks.jsonl").read_text().splitlines() for name in ("again", "frozen"))
    for ours, theirs in zip(map(json.loads, again), map(json.loads, stored), strict=True):
        assert all(ours[key] == theirs[key] for key in theirs if key != "goldtrace_format")


def test_a_frozen_set_plans_the_run_that_it_was_frozen_for_into_the_old_folder(command):
    shop(Path("shop").absolute(), 7)
    plan = make_plan(make_config({"frozen": "frozen", "splits": {"use": "all"}}, "test"), "test")
    standing = provenance_of(plan)["frozen"]
    assert standing["sha256"].startswith("a04056d8159f")
    assert (standing["departures"], standing["planned_arms"]) == ([], ["bm25", "grep_agent"])
    assert specs_by_rule(plan)["count_tasks"].frozen["tasks"] == 12
    # The set was frozen before rankings were condensed, so it planned to score all of each.
    assert specs_by_rule(plan)["score"].settings.roles == "all"
    plan = make_plan(make_config({"frozen": "frozen", "score": {"roles": "wanted"}}, "test"), "test")
    assert provenance_of(plan)["frozen"]["departures"] == ["score.roles is wanted, not all"]


def test_a_trained_model_still_ranks(stages):
    file = STORED / "version1" / "model.npz"
    model = read_model(file)
    assert (model.forest.size, model.examples) == (8, {"sample": 73})
    found = ranked("learned", stages.snapshot(SHOP), "Refund a paid order", {"model": str(file)})
    assert found[0] == "shop/refunds.py"


@pytest.mark.parametrize("stamp", [".goldtrace.json", "provenance.json"])
def test_a_newer_result_folder_is_refused_by_every_command(command, stamp):
    restamp(f"results/{stamp}")
    Path("results/tasks.parquet").rename("results/renamed.parquet")
    for line in (
        *("run builtin:sample", "run builtin:sample --dry-run", "train builtin:sample", "audit"),
        *(f"inspect {FIRST_TASK}", "export", "export --format beir --to beir", "freeze --to again"),
        "publish --to public",
        "score --tasks frozen/tasks.jsonl --run frozen/tasks.jsonl --out results",
    ):
        assert f"results {REFUSAL}" in command(line, status=2), line


def test_a_newer_table_is_refused(command):
    table = pq.read_table("results/gold.parquet")
    assert table.schema.metadata[b"goldtrace.format_version"] == b"1"
    pq.write_table(
        table.replace_schema_metadata({"goldtrace.format_version": str(NEWER)}), "results/gold.parquet"
    )
    assert f"results/gold.parquet {REFUSAL}" in command("export", status=2)


def test_a_newer_frozen_set_is_refused(command):
    restamp("frozen/plan.json")
    assert f"frozen {REFUSAL}" in command("run --frozen frozen", status=2)


@pytest.mark.parametrize("name", ["tasks.jsonl", "plan.json"])
def test_a_cut_frozen_set_is_refused(command, name):
    cut(Path("frozen", name))
    assert "frozen: has drifted" in command("run --frozen frozen", status=2)
