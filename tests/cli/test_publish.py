import csv
import json
import re
import shutil

import numpy as np
import pyarrow.compute as pc
import pytest
from scipy.stats import bootstrap, mannwhitneyu

from goldtrace.cli.main import main
from goldtrace.io.parquet import read_rows, read_table, write_table
from support.answered import answered_run
from support.histories import History
from support.running import ROOT, goldtrace

# Everything private has this word in it; what only --anonymous hides has the other.
CANARY, NAMED = "canary", "heron"
PARTS = ("cart", "price", "refund", "stock", "order", "coupon", "invoice", "ledger")
RANKER = """
def rank(snapshot, request, model):
    if "cart" in request.text:
        raise RuntimeError(f"canary_error in {snapshot.folder} on {request.text}")
    return snapshot.paths
"""


@pytest.fixture(scope="module")
def private_run(tmp_path_factory):
    home = tmp_path_factory.mktemp(f"{CANARY}_home")
    history = History(home / f"{CANARY}_folder")
    paths = {part: f"{CANARY}_src/{CANARY}_{part}.py" for part in PARTS}
    code = "".join(f"def {CANARY}_{{0}}_{at}(item):\n    return item.{{0}} + {at}\n" for at in range(4))
    history.commit("Start", {path: code.format(part) for part, path in paths.items()})
    for part, path in paths.items():
        history.append(f"Fix the rounding of each {CANARY} {part} total", path)
    common = {"repo": NAMED, "base_commit": history.head, "tags": [f"{NAMED}_tag", f"/{CANARY}/tag"]}
    rows = [
        {"id": f"{CANARY}-{part}", "query": f"{CANARY} weather near the {part}", "no_gold": True}
        for part in PARTS
    ]
    (home / "tasks.jsonl").write_text("".join(json.dumps(common | row) + "\n" for row in rows))
    (home / f"{CANARY}.py").write_text(RANKER)
    (home / "other").mkdir()
    (home / "other" / f"{CANARY}_two.py").write_text(RANKER)
    own = {"python": f"{CANARY}.py:rank", "options": {"model": CANARY}}
    config = {
        "repos": [{"location": str(home / f"{CANARY}_folder"), "name": NAMED}],
        "tasks": [str(home / "tasks.jsonl")],
        "tags": {f"{NAMED}_rule": {"query": CANARY}},
        "arms": {"bm25": {}, "grep_agent": {}, "own": own},
        "sweeps": {"own": {"python": [f"other/{CANARY}_two.py:rank"]}},
        "compare": {"resamples": 2000},
    }
    (home / "config.yaml").write_text(json.dumps(config))
    goldtrace("run", "--config", "config.yaml", "--out", f"{CANARY}_out", "--cores", 1, cwd=home)
    return home / f"{CANARY}_out", history.head


def publish(out, target, *options):
    assert main(["publish", str(out), "--to", str(target), *options]) == 0
    return {path.name: path.read_text("utf-8") for path in target.iterdir()}


def rows_of(text, **wanted):
    return [row for row in csv.DictReader(text.splitlines()) if wanted.items() <= row.items()]


@pytest.mark.slow
def test_nothing_private_is_published(private_run, tmp_path):
    out, head = private_run
    report = (out / "report.html").read_text("utf-8")
    assert all(f"{CANARY}_{part}" in report for part in ("src", "error", "two"))
    named = publish(out, tmp_path / "named", "--full")
    hidden = publish(out, tmp_path / "hidden", "--full", "--anonymous")
    assert {"index.html", "found.svg", "agents.csv", "ablations.csv", "timings.csv"} <= named.keys()
    task_ids = [task["task_id"] for task in read_rows(out / "tasks.parquet")]
    for files, secrets in ((named, []), (hidden, [NAMED, head[:10]])):
        for name, text in files.items():
            assert not [word for word in (CANARY, *secrets, *task_ids) if word in text.lower()], name
    assert f"tag={NAMED}_rule" in named["leaderboard.csv"]
    assert head in named["manifest.json"]
    assert rows_of(hidden["leaderboard.csv"], stratum="repo=repo#1")
    assert rows_of(hidden["arms.csv"], arm="own.variant#1", baseline="own", change="python", failed="2")


@pytest.mark.slow
def test_the_figures_are_the_runs_own(private_run, tmp_path):
    out, _ = private_run
    files = publish(out, tmp_path)
    scores = read_rows(out / "scores.parquet")
    values = [row["value"] for row in scores if (row["arm"], row["metric"]) == ("own", "mrr")]
    (row,) = rows_of(files["leaderboard.csv"], arm="own", stratum="all", metric="mrr")
    low, high = bootstrap([values], np.mean, method="percentile", rng=0).confidence_interval
    assert float(row["mean"]) == pytest.approx(np.mean(values), abs=1e-4)
    assert (float(row["ci_low"]), float(row["ci_high"])) == pytest.approx((low, high), abs=0.03)

    confidence = {
        row["task_id"]: row["confidence"] or 0 for row in read_rows(out / "outcomes" / "bm25.parquet")
    }
    sides = [
        [confidence[task] for task in confidence if task.startswith(CANARY) == side] for side in (False, True)
    ]
    (row,) = rows_of(files["abstention.csv"], arm="bm25")
    area = mannwhitneyu(*sides).statistic / len(sides[0]) / len(sides[1])
    assert float(row["roc_area"]) == pytest.approx(area, abs=1e-4)
    means = [float(row["mean_confidence"]) for row in rows_of(files["confidence.csv"], arm="bm25")]
    assert len(means) == 4
    assert means == sorted(means)


@pytest.mark.slow
def test_without_timings_another_folder_and_hash_seed_give_the_same_bytes(private_run, tmp_path):
    out, _ = private_run
    first = publish(out, tmp_path / "first", "--no-timings")
    moved = shutil.copytree(out, tmp_path / "moved")
    for name in ("timings.parquet", "outcomes/bm25.parquet", "runs/grep_agent.parquet"):
        table = read_table(moved / name)
        later = pc.add(table["ms"], 1000)
        write_table(moved / name, table.drop_columns("ms").append_column("ms", later), table.schema)
    goldtrace("publish", moved, "--to", tmp_path / "second", "--no-timings", PYTHONHASHSEED="7")
    assert first == {path.name: path.read_text("utf-8") for path in (tmp_path / "second").iterdir()}
    assert not any("matplotlib.org" in text for text in first.values())


@pytest.mark.slow
def test_only_an_earlier_publish_is_replaced(private_run, tmp_path, capsys):
    out, _ = private_run
    (tmp_path / "mine.csv").write_text("mine")
    assert {"index.html", "timings.csv"} <= publish(out, tmp_path).keys()
    files = publish(out, tmp_path, "--no-page", "--no-timings")
    assert files.keys() == {"manifest.json", "mine.csv", *json.loads(files["manifest.json"])["files"]}
    assert not {"index.html", "timings.csv"} & files.keys()

    (tmp_path / "index.html").write_text("mine")
    assert main(["publish", str(out), "--to", str(tmp_path)]) == 2
    assert "index.html: goldtrace did not write it" in capsys.readouterr().err
    assert (tmp_path / "index.html").read_text() == (tmp_path / "mine.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("manifest", "said"),
    [
        ({"name": "a web app"}, "did not write it"),
        ({"format": "goldtrace numbers", "format_version": 99, "files": []}, "has format version 99"),
    ],
)
def test_a_manifest_that_is_not_ours_is_refused(tmp_path, capsys, manifest, said):
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    assert main(["publish", "results", "--to", str(tmp_path)]) == 2
    assert said in capsys.readouterr().err


def test_a_run_without_its_intermediates_is_to_be_repeated(tmp_path, capsys):
    out = ROOT / "tests" / "stored" / "version1" / "results"
    assert main(["publish", str(out), "--to", str(tmp_path / "to")]) == 2
    assert f"{out}/work/funnel.parquet: is missing; repeat the command" in capsys.readouterr().err
    assert not (tmp_path / "to").exists()


def test_questions_are_published_without_their_text(tmp_path):
    (tmp_path / "out").mkdir()
    out = answered_run(tmp_path / "out")[0]
    files = publish(out, tmp_path / "to", "--anonymous")
    assert {f"document_{name}.csv" for name in ("leaderboard", "failures", "controls")} <= files.keys()
    assert rows_of(files["document_leaderboard.csv"], stratum="repo=corpus#1")
    assert not [name for name, text in files.items() if re.search("desks|room|onerror", text, re.I)]
