import csv
import json
import shutil

import pandas as pd
import pytest

from goldtrace.cli.main import main
from goldtrace.errors import InputError
from goldtrace.workflow.plan.build import make_plan
from goldtrace.workflow.plan.loading import make_config
from support.histories import History, shop
from support.plans import provenance_of, specs_by_rule
from support.running import goldtrace, jobs_run, stamps


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A run, an audit that drops its newest task, and the set frozen from both."""
    folder = tmp_path_factory.mktemp("frozen")
    shop(folder / "shop", 8)
    goldtrace("run", "shop", "--arms", "bm25,grep", cwd=folder)
    goldtrace("audit", cwd=folder)
    with (folder / "audit.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    rows[-1][1:3] = "Drop", "unfair"
    with (folder / "audit.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows(rows)
    options = ("--dev", 6, "--test", 8, "--metric", "recall@1", "--audit", "audit.csv")
    goldtrace("freeze", "--to", "set", *options, cwd=folder)
    return folder


@pytest.fixture
def frozen(made, tmp_path):
    return shutil.copytree(made / "set", tmp_path / "set")


def planned(frozen, chosen=None, **config):
    return make_plan(
        make_config({"frozen": str(frozen), "out": str(frozen.parent / "out"), **config}, "c"), "c", chosen
    )


def test_the_plan_is_written_beside_the_tasks(made):
    plan = json.loads((made / "set" / "plan.json").read_bytes())
    newest = pd.read_parquet(made / "results" / "tasks.parquet")["task_id"].iloc[-1]
    assert (plan["format_version"], plan["compared"]) == (1, ["bm25", "grep"])
    assert (plan["compare"]["baseline"], plan["compare"]["primary_metric"]) == ("bm25", "recall@1")
    assert plan["exclusions"] == [{"task_id": newest, "reason": "dropped_in_audit", "note": "unfair"}]
    assert [plan["repositories"]["shop"][split] for split in ("dev", "test")] == [6, 8]


@pytest.fixture
def with_agents(made, tmp_path):
    """The run's folder, as far as `freeze` reads it, had two agents taken part."""
    config = {"repos": [str(made / "shop")], "out": str(tmp_path / "out")}
    plan = make_plan(make_config(config, "c"), "c", ["bm25", "grep_agent", "search_agent"])
    folder = shutil.copytree(made / "results", tmp_path / "results")
    (folder / "provenance.json").write_text(json.dumps(provenance_of(plan)))
    return str(folder)


@pytest.mark.parametrize(
    ("options", "agent_baseline"),
    [
        (["--arms", "bm25"], None),
        (["--arms", "bm25,search_agent"], "search_agent"),
        (["--baseline", "search_agent", "--metric", "log_tokens_to_gold"], "search_agent"),
    ],
)
def test_a_set_frozen_from_a_run_with_agents_runs_as_planned(with_agents, tmp_path, options, agent_baseline):
    assert main(["freeze", with_agents, "--to", str(tmp_path / "set"), *options]) == 0
    provenance = provenance_of(planned(tmp_path / "set"))
    assert provenance["config"]["compare"]["agent_baseline"] == agent_baseline
    assert provenance["frozen"]["departures"] == []


def test_a_frozen_set_runs_some_agents_without_the_planned_agent_baseline(with_agents, tmp_path):
    assert main(["freeze", with_agents, "--to", str(tmp_path / "set")]) == 0
    config = make_config({"frozen": str(tmp_path / "set"), "out": str(tmp_path / "out")}, "c")
    plan = make_plan(config, "c", ["bm25", "search_agent"])
    assert provenance_of(plan)["config"]["compare"]["agent_baseline"] == "search_agent"

    own = {"frozen": config.frozen, "out": config.out, "compare": {"agent_baseline": "search_agent"}}
    with pytest.raises(InputError, match="'search_agent', which is no agent of this run"):
        make_plan(make_config(own, "c"), "c", ["bm25", "grep_agent"])


@pytest.mark.slow
def test_the_gate_takes_a_frozen_sets_dev_tasks_and_metric_but_not_its_arms(with_agents, tmp_path):
    assert main(["freeze", with_agents, "--to", str(tmp_path / "set"), "--metric", "recall@1"]) == 0
    config = {"arms": {"mine": {"python": "mine.py:rank"}}, "questions": {"suites": ["all"]}}
    ranker = "def rank(snapshot, request):\n    return snapshot.paths\n"
    History(own := tmp_path / "own").commit("Rank", {"mine.py": ranker, "gate.yaml": json.dumps(config)})
    options = ("--config", "gate.yaml", "--arm", "mine", "--base", "HEAD", "--latency-tasks", 0, "--json")
    result = json.loads(goldtrace("gate", "--frozen", tmp_path / "set", *options, cwd=own).stdout)

    dev = json.loads((tmp_path / "set" / "plan.json").read_bytes())["repositories"]["shop"]["dev"]
    assert (result["identical"], result["measures"][0]["metric"]) == (True, "recall@1")
    assert result["measures"][0]["n"] == dev
    assert [path.stem for path in sorted((own / "results/gate/outcomes").iterdir())] == ["mine.base", "mine"]
    assert not (tmp_path / "set" / "test_uses.jsonl").exists()


@pytest.mark.slow
def test_dev_is_the_default_and_each_look_at_test_is_logged_and_marked(made, frozen, tmp_path):
    out, log = tmp_path / "out", frozen / "test_uses.jsonl"
    done = goldtrace("run", "--frozen", frozen, "--out", out)
    assert pd.read_parquet(out / "tasks.parquet")["split"].tolist() == ["dev"] * 6
    assert "Frozen set set (" in " ".join(done.stdout.split())
    assert "exploratory" not in done.stdout.lower()
    assert not log.exists()
    again, first = (
        pd.read_parquet(folder / "rankings" / "grep.parquet") for folder in (out, made / "results")
    )
    pd.testing.assert_frame_equal(
        again, first[first["task_id"].isin(again["task_id"])].reset_index(drop=True)
    )

    log.write_text('{"key": "an earlier set-up"}\n{"key": "cut sho')
    on_test = ("run", "--frozen", frozen, "--out", out, "--split", "test", "--arms", "bm25,grep,lexical")
    done = goldtrace(*on_test)
    assert "Not in the frozen plan, and so exploratory: lexical" in done.stdout
    assert "with 2 different set-ups" in done.stdout
    assert "Exploratory: lexical" in (out / "report.html").read_text("utf-8")
    comparisons = pd.read_parquet(out / "comparisons.parquet")
    assert comparisons[~comparisons["exploratory"]][["arm", "metric"]].to_numpy().tolist() == [
        ["grep", "recall@1"]
    ]

    goldtrace(*on_test, "--dry-run")
    goldtrace(*on_test)
    assert jobs_run(out) == set()
    assert [json.loads(line)["arms"] for line in log.read_text().splitlines()[2:]] == [
        ["bm25", "grep", "lexical"]
    ] * 2


@pytest.mark.parametrize(
    ("arms", "config", "departure"),
    [
        (None, {"compare": {"primary_metric": "mrr"}}, "compare.primary_metric is mrr, not recall@1"),
        (None, {"compare": {"baseline": "grep"}}, "compare.baseline is grep, not bm25"),
        (None, {"run": {"given": "keep"}}, "run.given is keep, not drop"),
        (None, {"arms": {"bm25": {"b": 0}}}, "the baseline, bm25, has other settings"),
        (["bm25"], {}, "grep of the planned arms did not run"),
    ],
)
def test_a_departure_from_the_plan_makes_everything_exploratory(frozen, arms, config, departure):
    plan = planned(frozen, arms, **config)
    assert provenance_of(plan)["frozen"]["departures"] == [departure]
    assert specs_by_rule(plan)["compare"].planned == []


def test_an_arm_with_other_settings_is_not_the_planned_one(frozen):
    assert specs_by_rule(planned(frozen, arms=["bm25", "grep"]))["compare"].planned == ["bm25", "grep"]
    assert specs_by_rule(planned(frozen, arms={"grep": {"max_literals": 1}}))["compare"].planned == ["bm25"]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("tasks.jsonl", b'"dev"', b'"test"'),
        ("plan.json", b"recall@1", b"mrr"),
        ("tasks.jsonl", b"}\n", b"\n"),
    ],
)
def test_a_drifted_set_is_refused(frozen, name, old, new):
    (frozen / name).write_bytes((frozen / name).read_bytes().replace(old, new, 1))
    with pytest.raises(InputError, match="has drifted"):
        planned(frozen)


def test_converted_line_ends_are_no_drift_but_other_tasks_are_refused(frozen):
    expected = planned(frozen).jobs_of("count_tasks")
    for path in frozen.iterdir():
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert planned(frozen).jobs_of("count_tasks") == expected
    with pytest.raises(InputError, match="would change a frozen set's tasks"):
        planned(frozen, one_snapshot=True)


def test_a_clone_that_no_longer_supports_the_set_is_refused(made, frozen, tmp_path):
    history = shop(tmp_path / "shop", 8)
    history.lose_blob("HEAD~4:shop/cart.py")
    done = goldtrace("run", history.folder, "--frozen", frozen, "--out", tmp_path / "out", status=2)
    assert "the frozen set has drifted" in done.stderr
    assert not (tmp_path / "out" / "tasks.parquet").exists()


def test_scoring_an_outside_run_on_the_test_split_is_logged(frozen, tmp_path):
    (tmp_path / "mine.trec").write_text(
        "".join(
            f"{json.loads(line)['id']} Q0 shop/cart.py 1 1 mine\n"
            for line in (frozen / "tasks.jsonl").read_text().splitlines()
        )
    )
    assert main(["score", "--tasks", str(frozen / "tasks.jsonl"), "--run", str(tmp_path / "mine.trec")]) == 0
    assert json.loads((frozen / "test_uses.jsonl").read_text())["arms"] == ["mine"]


@pytest.mark.slow
def test_a_run_honours_an_audit(made, tmp_path):
    out = shutil.copytree(made / "results", tmp_path / "out")
    sheet = tmp_path / "audit.csv"
    sheet.write_bytes((made / "audit.csv").read_bytes() + b"id:gone;drop\n")
    done = goldtrace("run", made / "shop", "--arms", "bm25", "--audit", sheet, "--out", out)
    before, after = (pd.read_parquet(folder / "tasks.parquet") for folder in (made / "results", out))
    assert after[["task_id", "split"]].equals(before[["task_id", "split"]][:-1])
    assert "Of 2 rows marked drop in the audit, 1 matched no task" in done.stdout


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("freeze --to set", "never overwritten"),
        ("audit", "may hold verdicts"),
        ("freeze --to new --dev 3", "go together"),
        ("freeze --to new --metric mmr", "did you mean 'mrr'"),
        ("freeze shop --to new", "no finished run"),
        ("run --frozen shop", "not a frozen task set"),
    ],
)
def test_bad_input_changes_nothing(made, monkeypatch, capsys, command, message):
    monkeypatch.chdir(made)
    before = stamps(made)
    assert main(command.split()) == 2
    assert message in capsys.readouterr().err
    assert stamps(made) == before
