"""The deterministic agents, through the whole pipeline."""

import pandas as pd
import pytest

from support.histories import shop
from support.running import goldtrace, inputs_of

CONFIG = """
arms:
  bm25:
  grep_agent:
  search_agent:
  fused_agent: {ranker: search_agent, search: rrf}
sweeps:
  grep_agent: {seed: [random, ranker, oracle]}
"""


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("agents")
    (folder / "c.yaml").write_text(CONFIG)
    goldtrace("run", shop(folder / "shop", 7).folder, "--config", "c.yaml", "--cores", 2, cwd=folder)
    return folder / "results"


def steps(out, arm):
    return pd.read_parquet(out / "steps" / f"{arm}.parquet")


def test_the_two_agents_differ_in_how_they_find_leads(out):
    assert set(steps(out, "grep_agent")["action"]) == {"list_dir", "grep", "read_file", "submit"}
    assert set(steps(out, "search_agent")["action"]) == {"search", "read_file", "submit"}
    means = (
        pd.read_parquet(out / "means.parquet").query("stratum == 'all'").set_index(["arm", "metric"])["mean"]
    )
    assert all(means[arm, "found@4k"] > 0.6 for arm in ("grep_agent", "search_agent", "fused_agent"))
    assert (means["grep_agent", "used_retriever"], means["search_agent", "used_retriever"]) == (0, 1)


def test_a_fusion_as_the_search_tool_ranks_as_its_arm_does(out):
    (stored,) = (out / "work" / "repos").glob("*/arms/rrf/rankings.parquet")
    best = pd.read_parquet(stored).query("rank == 1").set_index("task_id")["path"]
    first = steps(out, "fused_agent").query("step == 1").set_index("task_id")["refs"]
    assert {task: refs[0]["path"] for task, refs in first.items()} == best.to_dict()


def test_traces_are_compared_between_agents_and_answers_with_the_baseline(out):
    rows = pd.read_parquet(out / "comparisons.parquet").query("stratum == 'all'").set_index(["arm", "metric"])
    assert rows.index.is_unique
    assert rows["baseline"]["search_agent", "log_tokens_to_gold"] == "grep_agent"
    assert rows["baseline"]["search_agent", "mrr"] == "bm25"
    assert rows["baseline"]["grep_agent.seed_oracle", "found@4k"] == "grep_agent"
    assert ("search_agent", "tokens_to_gold") not in rows.index


def test_only_the_oracles_seed_is_gold_and_a_random_one_never_is(out):
    gold = set(pd.read_parquet(out / "gold.parquet")[["task_id", "path"]].itertuples(index=False, name=None))

    def seeded(kind):
        rows = steps(out, f"grep_agent.seed_{kind}").query("action == 'seed'")
        return set(zip(rows["task_id"], rows["input"], strict=True))

    assert seeded("oracle") == gold
    assert seeded("random") and seeded("random").isdisjoint(gold)
    assert seeded("ranker") & gold and seeded("ranker") - gold
    scores = pd.read_parquet(out / "scores.parquet").query("arm == 'grep_agent.seed_oracle'")
    assert (scores.query("metric == 'steps_to_gold'")["value"] == 0).all()
    assert (scores.query("metric == 'seed_tokens'")["value"] > 0).all()


def test_no_agents_job_has_gold_among_its_inputs(out):
    inputs = [name for job in inputs_of(out, "run_agent") for name in job]
    assert inputs and not any(name.endswith(("/gold.parquet", "/tasks.parquet")) for name in inputs)
