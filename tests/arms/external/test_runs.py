"""External arms through the whole pipeline."""

import json
import re
import shutil

import pandas as pd
import pytest

from support.histories import shop
from support.running import ROOT, goldtrace, jobs_run

REPORTING = {"compare arms", "write summaries", "draw figures", "write the report"}


@pytest.mark.slow
def test_the_readmes_retriever_runs_and_an_edit_reruns_only_its_arm(tmp_path):
    section = (ROOT / "README.md").read_text().partition("## Your own retriever")[2]
    source, config = re.findall(r"```(?:python|yaml)\n(.*?)```", section, re.DOTALL)[:2]
    assert len(source.splitlines()) == 15
    (tmp_path / "overlap.py").write_text(source)
    (tmp_path / "mine.yaml").write_text(config)
    command, out = ("run", shop(tmp_path / "shop", 4).folder, "--config", "mine.yaml"), tmp_path / "results"

    def mrr():
        goldtrace(*command, cwd=tmp_path)
        return pd.read_csv(out / "leaderboard.csv").set_index("arm")["mrr"]["overlap"]

    before = mrr()
    assert before > 0.5
    (tmp_path / "overlap.py").write_text(source.replace("get(path, 0) +", "get(path, 0) -"))
    assert mrr() < before
    assert jobs_run(out) == {"run overlap on shop", "score overlap on shop", "merge overlap", *REPORTING}


@pytest.mark.skipif(not shutil.which("rg"), reason="needs ripgrep")
@pytest.mark.slow
def test_the_examples_run_and_the_server_ranks_as_the_arm_that_it_serves(tmp_path):
    out = tmp_path / "out"
    options = ("--config", "outside.yaml", "--out", out, "--cores", 2)
    goldtrace("run", shop(tmp_path / "shop", 4).folder, *options, cwd=ROOT / "examples")
    board = pd.read_csv(out / "leaderboard.csv").set_index("arm")
    assert (board["mrr"] > 0.3).all() and not board["failed"].any()
    served, own = (
        pd.read_parquet(out / "rankings" / f"{arm}.parquet") for arm in ("served", "learned_nohistory")
    )
    # A search leaves out the files that match nothing, which the arm ranks too.
    shown = own.merge(served[["task_id", "path"]])
    assert set(shown["task_id"]) == set(own["task_id"]) and len(shown) > len(own) / 2
    unserved = ["arm", "rank", "places"]  # a reply lists file by file
    pd.testing.assert_frame_equal(served.drop(columns=unserved), shown.drop(columns=unserved))


@pytest.mark.slow
def test_an_arm_that_lacks_the_dev_gold_is_not_ready_and_is_tried_again(tmp_path):
    history = shop(tmp_path / "shop")
    names = [f"{letter}_module" for letter in "abcdef"]
    history.commit(
        "Add the modules", {f"lib/{name}.py": f"def only_in_{name}():\n    pass\n" for name in names}
    )
    for name in names:
        history.append(f"Handle a missing coupon in {name}", f"lib/{name}.py")
    search = 'echo "$1" >> "$0/asked"; test -e "$0/repaired" && grep -rlF -e "$1" . || true'
    arm = {"command": ["sh", "-c", search, "{home}", "{query}"], "version": "true"}
    arm["ready"] = {"sample": 0, "timeout_s": 1, "poll_s": 0.2}
    (tmp_path / "c.yaml").write_text(json.dumps({"arms": {"bm25": None, "lexical": None, "mine": arm}}))
    command = ("run", history.folder, "--config", "c.yaml", "--one-snapshot", "--split", "test")
    out = tmp_path / "results"

    goldtrace(*command, cwd=tmp_path)
    summary = json.loads((out / "summary.json").read_text())
    assert summary["table"][-1][:2] == ["mine", "not ready"]
    assert [finding["arm"] for finding in summary["findings"]] == ["lexical"]
    assert "gold files of the dev split were found" in summary["cautions"][0]
    assert "mine" not in set(pd.read_parquet(out / "scores.parquet")["arm"])
    probed = set(re.findall(r"only_in_(\w+)", (tmp_path / "asked").read_text()))
    test_gold = {path[4:-3] for path in pd.read_parquet(out / "gold.parquet")["path"]}
    assert probed and test_gold and probed == set(names) - test_gold

    (tmp_path / "repaired").touch()
    goldtrace(*command, cwd=tmp_path)
    assert "not_run" not in set(pd.read_parquet(out / "outcomes" / "mine.parquet")["status"])
