import csv
import json
from dataclasses import replace

import pyarrow as pa
import pytest

from goldtrace.arms.catalog import load_arm
from goldtrace.arms.harness import Harness
from goldtrace.arms.protocol import Hit, Ranking
from goldtrace.arms.runner import RunningArm
from goldtrace.arms.settings import RunSettings
from goldtrace.cli.main import main
from goldtrace.index.roles import role_of
from goldtrace.io import schemas
from goldtrace.io.parquet import from_rows
from goldtrace.score.catalog import directions
from goldtrace.score.returned import ReturnedFiles
from goldtrace.score.settings import ScoreSettings
from goldtrace.score.stage import score
from goldtrace.tasks.formats.arb import sample_lines
from goldtrace.tasks.kinds import GOLD_ROLES, WANT_BY_KIND
from support.histories import shop
from support.stages import Stages

RANKING = ["README.md", "tests/test_a.py", "CHANGELOG.md", "examples/a.py", "vendor/a.py", "a.py", "a.toml"]
RELATED = ["README.md", "tests/test_a.py", "examples/a.py", "a.py"]
COSTS = {name for name, sign in directions(ScoreSettings()).items() if sign < 0}


@pytest.mark.parametrize(
    ("kind", "gold", "kept"),
    [
        *((kind, [], ["a.py"]) for kind in ("commit2code", "issue2code", "trace2code")),
        ("code2test", [], ["tests/test_a.py"]),
        *((kind, [], RELATED) for kind in ("edit2ripple", "comment2context")),
        ("issue2code", ["vendor/a.py"], ["vendor/a.py", "a.py"]),
    ],
)
def test_a_ranking_keeps_what_could_be_gold_and_what_is(kind, gold, kept):
    files = ReturnedFiles(pa.table({"task_id": ["t"] * len(RANKING), "path": RANKING}))
    files.assign_roles(hits := files.of_task("t"), {})
    assert hits.condensed(kind, gold).paths == kept


class SortedByRole:
    """bm25 that knows how gold was chosen. It sorts its whole ranking, before any cut."""

    def __init__(self, plain):
        self.plain = plain

    def rank(self, snapshot, request):
        hits = self.plain.rank(snapshot, replace(request, limit=len(snapshot))).hits
        hits = sorted(hits, key=lambda hit: (-hit.score, hit.path))
        hits.sort(key=lambda hit: role_of(hit.path) not in GOLD_ROLES[request.want])
        return Ranking([Hit(hit.path, None, hit.spans) for hit in hits])


@pytest.fixture(scope="module")
def mined(tmp_path_factory):
    """Tasks of a project whose docs match every query well, and a function that scores bm25 on them."""
    folder = tmp_path_factory.mktemp("roles")
    history = shop(folder / "shop")
    history.commit(
        "Start the manual", {f"docs/{n}.md": "Handle a missing cart, refunds.\n" for n in range(5)}
    )
    for topic, area in zip(
        ("coupon", "currency", "voucher", "invoice"), ("cart", "refunds") * 2, strict=True
    ):
        history.append(f"Handle a missing {topic} in {area}", f"shop/{area}.py", f"tests/test_{area}.py")
    with Stages(folder) as stages:
        made, bm25 = stages.validate(history), load_arm("bm25")
        matrices = stages.index(history.folder, sorted(set(made.tasks["base_commit"].to_pylist())))

        def means(knows_roles=False, roles=None, tasks=made.tasks):
            def build(context):
                plain = bm25.Arm(bm25.Settings(), context)
                return SortedByRole(plain) if knows_roles else plain

            with RunningArm(build, Harness(matrices, {}, matrices.history), RunSettings()) as arm:
                ran = arm.ask_all("arm", made.requests)
            settings = ScoreSettings(roles=roles)
            scores = score(tasks, made.gold, ran.rankings, ran.outcomes, matrices.index, settings).scores
            return scores.to_pandas().groupby("metric")["value"].mean().to_dict()

        yield made, means


def test_mined_gold_has_the_roles_that_scoring_keeps(mined):
    kinds = {task["task_id"]: task["kind"] for task in mined[0].tasks.to_pylist()}
    assert set(kinds.values()) == {"commit2code", "code2test", "edit2ripple"}
    for row in mined[0].gold.to_pylist():
        assert role_of(row["path"]) in GOLD_ROLES[WANT_BY_KIND[kinds[row["task_id"]]]]


def test_sorting_by_the_wanted_role_gains_nothing_on_mined_tasks(mined):
    _, means = mined
    plain, knowing = means(), means(knows_roles=True)
    assert means(True, "all")["mrr"] - means(False, "all")["mrr"] > 0.2
    for metric in plain.keys() - COSTS:
        assert "_all" in metric or abs(knowing[metric] - plain[metric]) < 0.01, metric


def test_both_views_are_kept_and_costs_are_of_all_that_was_returned(mined):
    wanted, whole = (mined[1](roles=roles) for roles in ("wanted", "all"))
    for means in (wanted, whole):
        assert (means["mrr_wanted"], means["mrr_all"]) == (wanted["mrr"], whole["mrr"])
        assert (means["bcy_wanted@8k"], means["recall_all@20"]) == (wanted["bcy@8k"], whole["recall@20"])
    assert {name: wanted[name] for name in COSTS} == {name: whole[name] for name in COSTS}
    assert wanted["line_precision@8k"] > whole["line_precision@8k"]


def test_each_task_has_the_default_of_its_origin(mined):
    made, means = mined
    rows = made.tasks.to_pylist()
    some, every = (
        means(tasks=from_rows([t | {"origin": "imported"} for t in rows[:n]] + rows[n:], schemas.TASKS))
        for n in (len(rows) // 2, len(rows))
    )
    assert every["mrr"] == every["mrr_all"] < some["mrr"] < some["mrr_wanted"]


@pytest.fixture
def scored_file(mined, tmp_path):
    """Exports a task and scores a ranking of it, in which None stands for the gold. Gives the summary."""
    made, _ = mined
    task = next(task for task in made.tasks.to_pylist() if task["kind"] == "commit2code")
    gold = [row for row in made.gold.to_pylist() if row["task_id"] == task["task_id"]]

    def scored_file(ranking, *options, origin="mined"):
        run = {"id": task["task_id"], "files": [path or gold[0]["path"] for path in ranking]}
        (tmp_path / "tasks.jsonl").write_text("".join(sample_lines([task | {"origin": origin}], gold)))
        (tmp_path / "run.jsonl").write_text(json.dumps(run))
        files = [f"--{name}={tmp_path / name}.jsonl" for name in ("tasks", "run")]
        assert main(["score", *files, "--out", str(tmp_path / "out"), *options]) == 0
        return json.loads((tmp_path / "out" / "summary.json").read_bytes())

    return scored_file


@pytest.mark.parametrize(
    ("origin", "options", "mrr"),
    [
        ("mined", [], 1),
        ("mined", ["--roles", "all"], 0.5),
        ("imported", [], 0.5),
        ("imported", ["--roles", "wanted"], 1),
    ],
)
def test_an_exported_task_keeps_its_default(scored_file, origin, options, mrr):
    summary = scored_file(["README.md", None], *options, origin=origin)
    assert (summary["leaderboard"][0]["mrr"], summary["roles"]) == (mrr, "wanted" if mrr == 1 else "all")
    assert ("MRR, all files" if mrr == 1 else "MRR, wanted files") in summary["table"][0]


def test_a_ranking_that_unwanted_files_fill_is_flagged(scored_file):
    def flagged(ranking):
        return [caution for caution in scored_file(ranking)["cautions"] if "could hide" in caution]

    assert "up to 0.490 MRR" in flagged(["a.py", *(f"docs/{n}.md" for n in range(99))])[0]
    assert not flagged([f"{n}.py" for n in range(100)])


def test_a_published_set_has_both_views(scored_file, tmp_path):
    scored_file(["README.md", None])
    public = tmp_path / "public"
    assert main(["publish", str(tmp_path / "out"), "--to", str(public)]) == 0
    rows = csv.DictReader((public / "leaderboard.csv").read_text().splitlines())
    means = {row["metric"]: row["mean"] for row in rows if row["stratum"] == "kind=commit2code"}
    assert (means["mrr"], means["mrr_all"]) == ("1", "0.5")
    assert json.loads((public / "manifest.json").read_bytes())["code"]["roles"] == "wanted"
