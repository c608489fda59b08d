"""Ablations and sweeps, from the config to the tables."""

import json
import re

import pandas as pd
import pytest

from goldtrace.workflow.plan.build import make_plan
from goldtrace.workflow.plan.loading import make_config
from support.histories import shop
from support.plans import provenance_of, specs_by_rule
from support.running import ROOT, goldtrace, python

CONFIG = """
repos: [shop]
arms: [bm25, lexical]
ablations: {lexical: [name_bonus]}
sweeps:
  bm25: {b: [0.0, 0.75], unit: {chunks: chunk}}
"""
VARIED = {"bm25.b_0": "bm25", "bm25.chunks": "bm25", "lexical.no_name_bonus": "lexical"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ablations")
    shop(folder / "shop", 8)
    (folder / "c.yaml").write_text(CONFIG)
    (folder / "said").write_text(goldtrace("run", "--config", "c.yaml", cwd=folder).stdout, "utf-8")
    return folder


def test_each_variant_is_paired_with_the_arm_that_it_varies(folder):
    scores = pd.read_parquet(folder / "results" / "scores.parquet")
    means = scores.groupby(["arm", "metric"])["value"].mean()
    table = pd.read_parquet(folder / "results" / "ablations.parquet").query("stratum == 'all'")
    assert dict(zip(table["arm"], table["baseline"], strict=True)) == VARIED
    assert table["delta"].abs().max() > 0
    for row in table.itertuples():
        assert row.delta == pytest.approx(
            means[row.arm, row.metric] - means[row.baseline, row.metric], abs=1e-9
        )
        assert row.oracle_mrr == pytest.approx(means[row.arm, "oracle_mrr"])
    assert table.query("metric == 'mrr'")["ci_low"].notna().all()
    assert set(table["change"]) == {"b: 0.0", "unit: chunk", "name_bonus: 0.0"}


def test_variants_are_in_every_report_but_not_in_the_verdict(folder):
    for name in ("said", "results/summary.md", "results/report.html"):
        text = (folder / name).read_text("utf-8").replace("<wbr>", "")
        assert all(word in text for word in (*VARIED, "Oracle MRR")), name
    summary = json.loads((folder / "results" / "summary.json").read_bytes())
    assert [finding["arm"] for finding in summary["findings"]] == ["lexical"]
    deciding = pd.read_parquet(folder / "results" / "comparisons.parquet").query("not exploratory")
    assert deciding[["arm", "baseline"]].to_numpy().tolist() == [["lexical", "bm25"]]


def test_bare_snakemake_makes_the_same_arms(folder):
    command = ("-m", "snakemake", "-s", ROOT / "Snakefile", "--configfile", "c.yaml", "--cores", 1, "-n")
    done = python(*command, "--config", "out=bare", cwd=folder)
    assert set(re.findall(r": run (\S+) on ", done.stdout + done.stderr)) == {"bm25", "lexical", *VARIED}


def test_a_frozen_set_keeps_its_variants_and_more_are_no_departure(folder, tmp_path):
    goldtrace("freeze", "--to", tmp_path / "set", cwd=folder)

    def planned(chosen=None, **config):
        data = {"frozen": str(tmp_path / "set"), "out": str(tmp_path / "out"), **config}
        plan = make_plan(make_config(data, "c"), "c", chosen)
        return (
            plan.values("merge_arm", "arm"),
            specs_by_rule(plan)["compare"].settings.variants,
            provenance_of(plan)["frozen"],
        )

    arms, variants, _ = planned()
    assert (set(arms), variants) == ({"bm25", "lexical", *VARIED}, VARIED)
    arms, variants, standing = planned(["lexical", "bm25.b_0", "bm25.b_1"], sweeps={"bm25": {"b": [0, 1]}})
    assert (variants["bm25.b_1"], "bm25.chunks" in arms, standing["departures"]) == ("bm25", False, [])


def test_making_a_planned_arm_a_variant_departs_from_the_plan(folder, tmp_path):
    goldtrace("freeze", "--to", tmp_path / "set", "--arms", "bm25,grep", cwd=folder)
    arms = {"grep": {"varies": "other"}, "other": {"ranker": "grep"}}
    config = make_config({"frozen": str(tmp_path / "set"), "out": str(tmp_path / "out"), "arms": arms}, "c")
    standing = provenance_of(make_plan(config, "c"))["frozen"]
    assert standing["departures"] == ["grep of the planned arms ran only as a variant"]
