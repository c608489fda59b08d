"""benchmarks/query_strata.py, which writes the synthetic tasks."""

import json

from rapidfuzz.distance import OSA

from goldtrace.tasks.formats.task_files import read_samples
from support.histories import History
from support.running import ROOT, python


def test_each_stratum_is_derived_from_the_repository_and_is_the_same_each_time(tmp_path):
    history = History(tmp_path / "app")
    files = {"app/pool.py": "def drain_connection_pool():\n    pass\n", "docs/use.md": "# Use\n"}
    history.commit("Start", files)
    history.append("docs: explain proxy timeouts", "docs/use.md")
    history.append("Speed up pool draining", "app/pool.py")
    (tmp_path / "c.yaml").write_text("repos: [app]\ntasks: [t.jsonl]\nmine: {per_kind: 0}\n")
    written = set()
    for seed in "12":
        done = python(ROOT / "benchmarks" / "query_strata.py", "c.yaml", cwd=tmp_path, PYTHONHASHSEED=seed)
        assert done.returncode == 0, done.stderr
        written.add((tmp_path / "t.jsonl").read_text())
    (text,) = written
    rows = {row["tags"][1]: row for row in map(json.loads, text.splitlines())}
    assert len(read_samples([tmp_path / "t.jsonl"])) == len(rows) == 4
    assert (rows["documentation"]["query"], rows["documentation"]["files"]) == (
        "explain proxy timeouts",
        ["docs/use.md"],
    )
    assert "DCP" in rows["acronym"]["query"].split()
    assert min(OSA.distance(word, "drain_connection_pool") for word in rows["misspelt"]["query"].split()) == 1
