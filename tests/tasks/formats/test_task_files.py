import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from goldtrace.errors import InputError
from goldtrace.io.parquet import read_table
from goldtrace.io.unified_diff import parse_patch
from goldtrace.tasks.formats.task_files import read_samples
from goldtrace.tasks.mine.stage import Mined
from goldtrace.workflow.jobs import import_tasks
from goldtrace.workflow.jobs.job import Job, Repo
from goldtrace.workflow.plan.loading import make_config
from goldtrace.workflow.plan.repo_specs import import_spec
from goldtrace.workflow.plan.sources import find_sources
from support.histories import SHOP, shop

PATCH = "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1,3 +1,3 @@\n one\n--- two\n+++ 2\n \n"
ISSUE = {
    "instance_id": "owner__shop-12",
    "repo": "owner/shop",
    "base_commit": "a" * 40,
    "problem_statement": "Totals are wrong\r\nSee #12 and #3.",
    "hints_text": "It is in a.py",
    "patch": PATCH,
}


def written(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str) else "".join(json.dumps(row) + "\n" for row in content)
    path.write_text(text, encoding="utf-8")
    return path


def imported(tasks, **config):
    """What the plan and the import job make of a task file for one repository."""
    (source,) = find_sources(make_config({"tasks": [str(tasks)], "mine": {"per_kind": 0}, **config}, "test"))
    spec = import_spec(source, Repo(source.name, "folder", source.folder))
    outputs = {name: [str(tasks.parent / f"{name}.parquet")] for name in ("candidates", "hunks", "rejects")}
    import_tasks.run(Job(spec, {}, outputs, 1))
    return Mined(*(read_table(Path(path)) for (path,) in outputs.values()))


@pytest.mark.parametrize("name", ["rows.jsonl", "rows.json", "rows.parquet", "no-suffix"])
def test_swebench_rows_in_every_container(tmp_path, name):
    path = written(tmp_path / name, json.dumps([ISSUE], indent=1) if name == "rows.json" else [ISSUE])
    if name == "rows.parquet":
        pq.write_table(pa.Table.from_pylist([ISSUE]), path)
    (sample,) = read_samples([path])
    task = sample.candidate
    assert (task.task_id, task.kind, task.gold) == ("owner__shop-12", "issue2code", ["a.py"])
    assert (task.title, task.body) == ("Totals are wrong", "See  and #3.")
    assert sample.hunks["a.py"][0].lines == [b" one", b"--- two", b"+++ 2", b" "]


@pytest.mark.parametrize(
    "patch",
    [
        PATCH.replace("\n", "\r\n"),
        PATCH.strip(),
        PATCH.partition("\n")[2],
        PATCH.replace(" a/", " ").replace(" b/", " "),
    ],
)
def test_a_patch_that_was_converted_or_stripped(patch):
    (file,) = parse_patch(patch)
    assert (file.path, file.hunks[0].lines[:3]) == ("a.py", [b" one", b"--- two", b"+++ 2"])


def test_gold_and_spans_come_from_the_patch_and_are_held_to_the_base(tmp_path, stages):
    history = shop(tmp_path / "shop")
    odd = {"shop/größe.py": "a = 1\r\nb = 2\r\n", "shop/my notes.py": "c = 3"}
    base = history.commit("Add more", odd)
    history.git("mv", "shop/cart.py", "shop/basket.py")
    edits = {"shop/basket.py": SHOP["shop/cart.py"].replace("sum(", "max("), "shop/new.py": "x = 1\n"}
    history.commit("Fix", edits | {"shop/größe.py": "a = 1\r\nb = 5\r\n", "shop/my notes.py": None})
    patch = history.git("diff", "-M", base, "HEAD") + "\n"
    patches = {
        "exact": patch,
        "shifted": patch.replace("@@ -2,4", "@@ -40,4"),
        "stale": patch.replace("-    return sum(", "-    return min("),
        "only-new": history.git("diff", base, "HEAD", "--", "shop/new.py"),
    }
    assert len(set(patches.values())) == 4
    rows = [
        ISSUE | {"instance_id": k, "repo": "shop", "base_commit": base, "patch": v}
        for k, v in patches.items()
    ]
    result = stages.validate(
        history, imported(written(tmp_path / "t.jsonl", rows), repos=[str(history.folder)])
    )

    spans = {
        ("shop/cart.py", 5, 5, "cart_total"),
        ("shop/größe.py", 2, 2, "b"),
        ("shop/my notes.py", 1, 1, "c"),
    }
    found = {tuple(row.values()) for row in result.gold.to_pylist()}
    assert found == {(task_id, *span) for task_id in ("exact", "shifted") for span in spans}
    reasons = {row["change"]: row["reason"] for row in result.rejects.to_pylist()}
    assert reasons == {"stale": "hunk_mismatch", "only-new": "gold_not_at_base"}


@pytest.mark.parametrize(
    "content",
    [
        "query,files\nWhere are totals?,src/a b.py; src/c.py\n",
        'Question;Relevant files\nWhere are totals?;"src\\a b.py, ./src/c.py"\n',
        "query,gold\nWhere are totals?,\"['src/a b.py', 'src/c.py']\"\n",
        "query,gold\nWhere are totals?,['src/a b.py' 'src/c.py']\n",
        "query\tfile\nWhere are totals?\tsrc/a b.py\nWhere are totals?\tsrc/c.py\n",
        '{"query": "Where are totals?", "goldFiles": ["src/a b.py", "src/c.py"]}',
    ],
)
def test_plain_tables_give_the_same_task(tmp_path, content):
    (sample,) = read_samples([written(tmp_path / "tasks.txt", content)])
    (first,) = read_samples([written(tmp_path / "first.csv", "query,files\nWhere are totals?,x")])
    task = sample.candidate
    assert (task.title, task.gold) == ("Where are totals?", ["src/a b.py", "src/c.py"])
    assert task.task_id == first.candidate.task_id


def test_a_plain_table_keeps_its_labels(tmp_path):
    content = (
        "id,query,files,given,split,group_id,tags,no_gold,kind\n"
        "007,Totals,[id].tsx,b.py,Test,g,x; y,FALSE,code2test\n8,Weather,,,,,,yes,\n"
    )
    one, other = (sample.candidate for sample in read_samples([written(tmp_path / "t.csv", content)]))
    assert (one.task_id, one.gold, one.given, one.kind) == ("007", ["[id].tsx"], ["b.py"], "code2test")
    assert (one.split, one.group_id, one.tags) == ("test", "g", ["x", "y"])
    assert (other.kind, other.gold) == ("no_gold", [])


def test_a_row_without_a_place_takes_the_only_repo_at_its_revision(tmp_path):
    history = shop(tmp_path / "shop", 2)
    commits = history.git("rev-list", "--reverse", "HEAD").split()
    tasks = written(
        tmp_path / "t.csv", f"query,files,commit\nTotals,shop/cart.py,\nPaid,README.md,{commits[0][:8]}"
    )
    for rev, base in (("", commits[2]), ("@HEAD~1", commits[1])):
        rows = imported(tasks, repos=[f"{history.folder}{rev}"]).candidates.to_pylist()
        assert [(row["repo"], row["base_commit"]) for row in rows] == [("shop", base), ("shop", commits[0])]


def test_a_row_whose_place_is_unclear_is_refused(tmp_path):
    repos = [str(shop(tmp_path / name).folder) for name in ("one", "two")]
    loose = written(tmp_path / "t.csv", "query,files\nTotals,shop/cart.py\n")
    with pytest.raises(InputError, match=r"t\.csv:2: .*and neither does the run; add a 'repo' column"):
        imported(loose)
    with pytest.raises(InputError, match="the run has 2"):
        imported(loose, repos=repos)
    with pytest.raises(InputError, match="'base_commit' is missing, and three is no REPO"):
        imported(written(loose, "query,files,repo\nTotals,shop/cart.py,three\n"), repos=repos)


def test_the_releases_of_a_folder_are_read_together(tmp_path):
    other = ISSUE | {"instance_id": "other"}
    written(tmp_path / "benchmark" / "one" / "samples.jsonl", [ISSUE])
    written(tmp_path / "benchmark" / "two" / "samples.jsonl", [other, ISSUE])
    assert [sample.candidate.task_id for sample in read_samples([tmp_path])] == ["owner__shop-12", "other"]
