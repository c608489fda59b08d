"""benchmarks/agreement_tasks.py and agreement.py, which ask the same fixes by issue and by title."""

import csv
import importlib
import json
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.stats import kendalltau

from goldtrace.errors import InputError
from goldtrace.score.compare.settings import CompareSettings
from support.histories import shop
from support.running import ROOT


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return importlib.import_module


def test_tau_is_scipys_with_ties_too(script):
    one, other = np.random.default_rng(0).integers(5, size=(2, 20, 8)).astype(float)
    expected = [kendalltau(*rows).statistic for rows in zip(one, other, strict=True)]
    assert script("agreement").kendall_tau(one, other) == pytest.approx(expected)


def test_kept_and_flipped_differences_are_counted_each_way(script):
    noise = np.tile([[0.1, 0, 0, 0], [-0.1, 0, 0, 0]], (15, 1))
    # By title a > b > c > d. By issue a is a little under b, and d is clearly over c.
    by_title, by_issue = np.tile([0.9, 0.7, 0.4, 0.2], (30, 1)), noise + np.array([0.69, 0.7, 0.2, 0.4])
    row = script("agreement").agreement("abcd", by_title, by_issue, CompareSettings(resamples=1000))
    assert (row["clear_by_title"], row["kept_of_title"]) == (6, 4)
    assert (row["clear_by_issue"], row["kept_of_issue"]) == (5, 4)
    assert (row["clear_by_both"], row["clearly_flipped"]) == (4, 1)
    assert (row["tau"], row["ci_low"], row["ci_high"]) == pytest.approx((1 / 3, 1 / 3, 2 / 3))


def test_each_usable_fix_is_asked_twice_and_the_scores_are_paired_by_fix(script, tmp_path, monkeypatch):
    history = shop(tmp_path / "shop")
    base = history.head
    fix = history.append("Round the cart total (#7)", "shop/cart.py", "tests/test_cart.py")
    history.append("Fix typos (#8)", "shop/prices.py")
    history.append("Refuse a second refund (#9)", "shop/refunds.py")
    issue = {"repo": "shop", "base_commit": base, "query": "Totals are off\nSee #7 and #3"}
    files = {7: "shop/cart.py", 8: "shop/prices.py", 9: "shop/cart.py", 70: "shop/cart.py"}
    rows = [issue | {"id": f"shop-{number}", "files": [file]} for number, file in files.items()]
    (tmp_path / "issues.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (tmp_path / "c.yaml").write_text("{repos: [shop], tasks: [t.jsonl], out: ., mine: {per_kind: 0}}")
    monkeypatch.chdir(tmp_path)

    def main(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        script(name).main()

    main("agreement_tasks", "issues.jsonl", "c.yaml")
    title, asked = map(json.loads, (tmp_path / "t.jsonl").read_text().splitlines())
    assert (title["query"]["text"], title["task_type"]) == ("Round the cart total", "commit2code")
    assert asked["query"]["text"].split() == ["Totals", "are", "off", "See", "and", "#3"]
    assert title["base_commit"] == asked["base_commit"] == base
    assert title["gold"] == asked["gold"] == {"files": ["shop/cart.py"], "fix_commit": fix}

    kinds = {"t": "commit2code", "i": "issue2code"}
    tasks = [{"task_id": f"{key}{n}", "kind": kinds[key], "change": n} for key in kinds for n in range(8)]
    mrr = {"mrr_wanted": {"ta": 1, "tb": 0.5, "ia": 0.4, "ib": 0.2}, "mrr_all": {"ta": 1, "ib": 1}}
    scores = [
        {
            "task_id": task["task_id"],
            "arm": arm,
            "metric": name,
            "value": own.get(task["task_id"][0] + arm, 0),
        }
        for task in tasks
        for arm in "ab"
        for name, own in mrr.items()
    ]
    pd.DataFrame(tasks).to_parquet("tasks.parquet")
    pd.DataFrame(scores).to_parquet("scores.parquet")
    main("agreement", "c.yaml", "numbers")

    def column(file, name):
        return [row[name] for row in csv.DictReader((tmp_path / "numbers" / file).read_text().splitlines())]

    assert column("issues.csv", "outcome") == ["used", "housekeeping", "other_files", "not_found"]
    assert column("agreement.csv", "tau") == ["1.0", "-1.0"]
    assert column("agreement.csv", "clearly_flipped") == ["0", "1"]
    assert column("orders.csv", "by_issue") == ["0.4", "0.2", "0.0", "1.0"]
    (tmp_path / "numbers" / "orders.csv").write_text("mine")
    with pytest.raises(InputError, match="did not write it"):
        main("agreement", "c.yaml", "numbers")
    pd.DataFrame(scores[2:]).to_parquet("scores.parquet")
    with pytest.raises(InputError, match="not every arm was asked every fix"):
        main("agreement", "c.yaml", "other")
