import json
import runpy
import shlex
import shutil
import subprocess
from types import SimpleNamespace

import pandas as pd
import pyarrow as pa
import pytest

from goldtrace.arms.protocol import Hit, Ranking
from goldtrace.arms.runner import RunningArm
from goldtrace.arms.settings import RunSettings
from goldtrace.cli.main import main
from goldtrace.io import schemas
from goldtrace.io.parquet import from_rows, write_table
from goldtrace.report.sections.why import advice
from goldtrace.score.catalog import directions
from goldtrace.score.compare.settings import CompareSettings
from goldtrace.score.compare.stage import compare
from goldtrace.score.overlap import overlap
from goldtrace.score.settings import ScoreSettings
from goldtrace.score.stage import score
from goldtrace.tasks.sample.build import sample_repository
from goldtrace.workflow.plan.checking import as_plain
from goldtrace.workflow.plan.config import Config
from support.running import ROOT
from support.stages import Stages, harness

Ranker = runpy.run_path(ROOT / "benchmarks" / "faulty_ranker.py")["Ranker"]
PLANTED = {
    "no_py": ({"skip": ".py"}, "left_out", "never returned .py files"),
    "no_go": ({"skip": ".go"}, "left_out", "never returned .go files"),
    "unsplit": ({"split": False}, "unsplit", "not to split identifiers"),
    "fifth": ({"bury": 5}, "buried", "at rank 5"),
    "twentieth": ({"bury": 20}, "buried", "buried"),
    "last": ({"bury": 1000}, "buried", "puts last"),
}


def as_arm(ranker):
    def rank(snapshot, request):
        return Ranking([Hit(path) for path in ranker.rank(snapshot, request)])

    return SimpleNamespace(prepare=ranker.prepare, rank=rank)


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """The tables of a run on the bundled sample: a TF-IDF ranker, its faulty twins, and a BM25."""
    top = tmp_path_factory.mktemp("planted")
    options = {"bm25": {"model": "bm25"}, "sound": {}} | {arm: own[0] for arm, own in PLANTED.items()}
    with Stages(top) as stages:
        folder = sample_repository(top)
        head = subprocess.check_output(["git", "-C", folder, "rev-parse", "HEAD"], text=True).strip()
        history = SimpleNamespace(folder=folder, head=head)
        valid = stages.validate(history)
        matrices = stages.index(
            history.folder, list(dict.fromkeys(valid.requests["base_commit"].to_pylist()))
        )
        tables = {"tasks": valid.tasks, "gold": valid.gold, "rejects": valid.rejects}
        tables["overlap"], scores = overlap(valid.tasks, valid.gold, matrices.index), []
        for arm, own in options.items():
            context = harness(SimpleNamespace(_matrices=matrices))
            with RunningArm(lambda _, own=own: as_arm(Ranker(**own)), context, RunSettings()) as running:
                rankings, outcomes, *_ = running.ask_all(arm, valid.requests)
            tables |= {f"rankings/{arm}": rankings, f"outcomes/{arm}": outcomes}
            scores.append(score(valid.tasks, valid.gold, rankings, outcomes, None, ScoreSettings()).scores)
    scores = pa.concat_tables(scores)
    mrr = from_rows((row for row in scores.to_pylist() if row["metric"] == "mrr"), schemas.SCORES)
    settings = CompareSettings("bm25", resamples=200)
    tables |= compare(
        valid.tasks.to_pylist(), mrr, list(options), directions(ScoreSettings()), settings
    )._asdict()
    for name, table in (tables | {"scores": scores}).items():
        write_table(top / "out" / f"{name}.parquet", table, table.schema)
    return top / "out"


@pytest.fixture
def why(planted, capsys):
    """Runs the command as if the run had only the arm, bm25 and the arms `beside`."""

    def run(arm, *options, beside=(), out=planted):
        arms = list(dict.fromkeys(["bm25", arm, *beside]))
        config = as_plain(Config(compare=CompareSettings("bm25")))
        (out / "provenance.json").write_text(
            json.dumps({"format_version": 1, "arms": arms, "config": config})
        )
        assert main(["why", arm, "--out", str(out), *options]) == 0
        printed = capsys.readouterr().out
        return json.loads(printed) if "--json" in options else printed

    return run


@pytest.mark.parametrize("beside", [(), ("sound",)])
@pytest.mark.parametrize("arm", PLANTED)
def test_a_planted_fault_is_named_first_and_no_other_is(why, arm, beside):
    first, *rest = why(arm, "--json", beside=beside)["causes"]
    assert (first["cause"], PLANTED[arm][2] in first["text"]) == (PLANTED[arm][1], True)
    assert first["at_stake"] > 0 and "Every other arm" not in first["text"]
    assert {cause["cause"] for cause in rest}.isdisjoint({"left_out", "unsplit", "buried"})


@pytest.mark.parametrize("beside", [(), PLANTED])
def test_a_sound_ranker_is_accused_of_nothing(why, beside):
    assert why("sound", "--json", beside=beside)["causes"] == []


def test_a_fault_that_all_arms_share_is_said_to_be_shared(why, planted, tmp_path):
    out = shutil.copytree(planted, tmp_path / "out")
    for table in ("rankings", "outcomes"):
        shutil.copy(out / table / "no_py.parquet", out / table / "bm25.parquet")
    assert why("no_py", "--json", out=out)["causes"][0]["text"].endswith("has the same trouble.")


@pytest.mark.parametrize("arm", ["sound", "no_py"])
def test_every_split_adds_up_to_the_loss_that_was_scored(why, planted, arm):
    found = why(arm, "--json")
    scored = (
        pd.read_parquet(planted / "scores.parquet").query("arm == @arm").groupby("metric")["value"].mean()
    )
    assert found["loss"] == pytest.approx(1 - scored["mrr"])
    assert found["unwanted_cost"] == pytest.approx(scored["mrr"] - scored["mrr_all"]) != 0
    splits, above = found["splits"], found["splits"].pop("above")
    assert len(splits) == 6
    for parts in splits.values():
        assert sum(part["loss"] for part in parts) == pytest.approx(found["loss"])
        assert sum(part["tasks"] for part in parts) == found["tasks"]
    (low,) = (part for part in splits["outcome"] if part["part"] == "gold ranked low")
    assert sum(part["loss"] for part in above) == pytest.approx(low["loss"])


def test_the_largest_losses_are_against_the_arm_named_and_can_be_inspected(why, capsys):
    printed = why("last", "--against", "sound", beside=["sound"])
    assert printed.count("; sound has it at 1.") == 5
    command = shlex.split(printed.split("To see the first: ")[1].splitlines()[0])
    assert main(command[1:]) == 0 and f"Task {command[-1]}" in capsys.readouterr().out


def test_without_the_files_text_the_words_are_left_out_and_the_rest_stands(why, planted, tmp_path):
    out = shutil.copytree(planted, tmp_path / "out", ignore=shutil.ignore_patterns("overlap.parquet"))
    printed = " ".join(why("fifth", out=out).split())
    assert "no overlap.parquet" in printed and "words in the gold" not in printed
    assert "1. Its best hit looks buried" in printed


def test_each_word_of_the_query_counts_once_where_the_file_holds_it(stages):
    files = {"net/retry.py": "def parseHeader(): timeout, retry", "notes.py": "header " + "filler " * 9}
    snapshot = stages.snapshot(files)
    task = {"task_id": "t", "base_commit": snapshot.commit, "given": []}
    tasks = from_rows([task | {"query": "Retry the retry: parse header, Timeout zebra"}], schemas.TASKS)
    gold = from_rows([{"task_id": "t", "path": "net/retry.py"}], schemas.GOLD)
    rows = overlap(tasks, gold, snapshot._matrices.index).drop_columns("task_id").to_pylist()
    assert [list(row.values()) for row in rows] == [
        ["net/retry.py", 5, 1, 1, 2, 1, 1],
        ["notes.py", 5, 0, 1, 0, 2, 2],
    ]


def test_tasks_that_were_not_run_are_left_out_and_text_stays_text(traced, capsys):
    assert main(["why", "quick", "--out", str(traced[0])]) == 0
    printed = capsys.readouterr().out
    assert printed.startswith("quick has MRR 0.500 on 9 tasks") and "cheat" not in printed
    assert main(["why", "ranker", "--out", str(traced[0])]) == 0
    printed = capsys.readouterr().out
    assert "<img src=x" in printed and printed.replace("\n", "").isprintable()
    section = (traced[0] / "report.html").read_text().split('<section id="why">')[1].split("</section>")[0]
    assert "ranker loses 0.750" in section and "&lt;img src=x" in section and "<img" not in section


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rankr"], "has no arm 'rankr'"),
        (["ranker", "--against", "x"], "has no arm 'x'"),
        (["ranker", "--against", "ranker"], "names ranker itself"),
        (["ranker", "--out", "nowhere"], "holds no finished run"),
    ],
)
def test_bad_input_gets_one_line(traced, capsys, arguments, message):
    assert main(["why", "--out", str(traced[0]), *arguments]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def altered(planted, tmp_path, status=None, kind=None, changes=99, depth=100):
    """A copy of the run in which `sound` is cut at `depth`, and has `status` on some tasks of a kind."""
    out = shutil.copytree(planted, tmp_path / "out")
    tasks = pd.read_parquet(out / "tasks.parquet").query("kind == @kind")["task_id"][:changes]
    rankings, outcomes = (pd.read_parquet(out / name / "sound.parquet") for name in ("rankings", "outcomes"))
    outcomes.loc[outcomes["task_id"].isin(tasks), ["status", "error"]] = status, "timed out"
    outcomes.to_parquet(out / "outcomes" / "sound.parquet")
    kept = ~rankings["task_id"].isin(tasks) & (rankings["rank"] <= depth)
    rankings[kept].to_parquet(out / "rankings" / "sound.parquet")
    return out


@pytest.mark.parametrize(
    ("harm", "words"),
    [
        ({"status": "failed", "kind": "commit2code", "changes": 2}, "No one cause stands out"),
        (
            {"status": "failed", "kind": "commit2code", "changes": 3},
            "failed on 3 tasks, most often with: timed",
        ),
        ({"status": "abstained", "kind": "commit2code", "changes": 3}, "abstained on 3 tasks"),
        ({"status": "ok", "kind": "code2test"}, "code2test tasks: MRR 0.000 against"),
        ({"depth": 1}, "typically gave 1 file there"),
    ],
)
def test_other_causes_are_said_first_but_not_from_two_tasks(why, planted, tmp_path, harm, words):
    closing = " ".join(why("sound", out=altered(planted, tmp_path, **harm)).split()).split("What to mend")[1]
    assert words in closing.split(" 2. ")[0]


@pytest.mark.parametrize("status", ["failed", "abstained", "not_run"])
def test_an_arm_that_returned_nothing_at_all_can_be_read_and_be_a_rival(
    why, planted, tmp_path, capsys, status
):
    out = altered(planted, tmp_path, depth=0)
    outcomes = out / "outcomes" / "sound.parquet"
    pd.read_parquet(outcomes).assign(status=status, error="crashed").to_parquet(outcomes)
    assert why("bm25", "--json", beside=["sound"], out=out)["largest"] == []
    if status == "not_run":
        assert main(["why", "sound", "--out", str(out)]) == 2 and "run on no task" in capsys.readouterr().err
    else:
        (cause,) = why("sound", "--json", out=out)["causes"]
        assert (cause["cause"], cause["at_stake"]) == (status, 1)


@pytest.mark.parametrize(("losses", "is_said"), [((0.3, 0.05, 0.05), True), ((0.15, 0.15, 0.1), False)])
def test_with_no_cause_the_kind_that_has_most_of_the_loss_is_named(losses, is_said):
    kinds = [
        {"part": kind, "tasks": 5, "loss": loss, "mrr": 1 - 3 * loss, "against_mrr": 0.5}
        for kind, loss in zip(("code2test", "commit2code", "edit2ripple"), losses, strict=True)
    ]
    splits = {"outcome": [{"part": "gold never returned", "loss": 0.4}], "above": [], "kind": kinds}
    sentences = advice({"causes": [], "loss": 0.4, "tasks": 15, "against": "bm25", "splits": splits})
    expected = "0.300 of the loss is on its 5 code2test tasks, where its MRR is 0.100 against 0.500 for bm25."
    assert sentences[1:] == [expected] * is_said
