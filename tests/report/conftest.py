import json

import pyarrow as pa
import pytest

from goldtrace.agents.traces.records import CENSORED, SEED, Ref, Step, Trace, Usage
from goldtrace.agents.traces.tables import Recorder
from goldtrace.io import schemas
from goldtrace.io.parquet import from_rows, write_table
from goldtrace.score.catalog import directions
from goldtrace.score.compare.settings import CompareSettings
from goldtrace.score.compare.stage import compare
from goldtrace.score.settings import ScoreSettings
from goldtrace.score.stage import score
from goldtrace.score.traces import score_traces, trace_directions
from goldtrace.workflow.jobs import draw, page, summarise
from goldtrace.workflow.jobs.job import Job
from goldtrace.workflow.jobs.report_spec import ReportSpec
from goldtrace.workflow.plan.checking import as_plain
from goldtrace.workflow.plan.config import Config

TASKS = [f"t{number}x" for number in range(10)]
HOSTILE = "</script><img src=x onerror=alert(1)>\x1b[2J\x9b\x07\u202e"
SIGNS = directions(ScoreSettings()) | trace_directions(ScoreSettings())


def read(path, tokens, action="read_file", **more):
    return Step(action, path, "w " * tokens, 1, [Ref(path, "read", 1, 9)], **more)


def slow(number):
    """Three calls and 800 tokens to gold, but it misses the last two tasks."""
    steps = [
        read("a.py", 300),
        read("b.py", 300, is_attributed=False),
        read("gold.py" if number < 8 else "c.py", 200),
    ]
    return Trace(
        steps,
        ["a.py", "gold.py"],
        usage=Usage(1000, 100),
        usd=0.05,
        ms=2000,
        flags=["network"] * (number == 3),
    )


def quick(number):
    """Two calls and 200 tokens to gold, until a spending cap stops it before the last task."""
    if number == 9:
        return Trace(end="not_run", error="spending cap: reached")
    search = Step("search", HOSTILE, "w " * 50, 1, [Ref("gold.py")], HOSTILE, is_retriever=number < 3)
    return Trace([search, read("gold.py", 150)], ["a.py", "gold.py"], usage=Usage(400, 100), usd=0.02)


ARMS = {
    "ranker": ({}, lambda number: Trace(answer=["a.py", "gold.py"] if number % 2 else ["a.py"])),
    "slow": ({"ranker": "grep_agent"}, slow),
    "quick": ({}, quick),
    "lost": (
        {},
        lambda number: Trace([read("a.py", 10)], ["a.py"], "cut_off" if number == 0 else "answered"),
    ),
    "cheat": (
        {"ranker": "grep_agent", "seed": "oracle"},
        lambda _: Trace([read("gold.py", 40, SEED), read("a.py", 5)], ["gold.py"]),
    ),
}


@pytest.fixture(scope="session")
def make_run(tmp_path_factory):
    """Scores scripted traces, and writes a run's folder with the real stages and jobs."""

    def make(arms=tuple(ARMS), drawn=()):
        out, agents = tmp_path_factory.mktemp("traced"), [arm for arm in arms if arm != "ranker"]
        common = {"repo": "r", "kind": "commit2code", "base_commit": "c" * 40, "given": [], "tags": []}
        common |= {"split": "test", "language": "python", "leak_path": False, "query": f"Fix {HOSTILE}"}
        tasks = [common | {"task_id": task, "group_id": task, "base_date": task} for task in TASKS]
        gold = from_rows(({"task_id": task, "path": "gold.py"} for task in TASKS), schemas.GOLD)
        tables, parts = {"tasks": from_rows(tasks, schemas.TASKS), "gold": gold}, []
        for arm in arms:
            recorder = Recorder(arm)
            for number, task in enumerate(TASKS):
                for repeat in range(2 if arm == "lost" else 1):
                    recorder.add(task, repeat, ARMS[arm][1](number + repeat * 10))
            made = recorder.tables(TASKS)
            tables |= {f"{name}/{arm}": table for name, table in made._asdict().items()}
            scored = score(tables["tasks"], gold, made.rankings, made.outcomes, None, ScoreSettings())
            parts.append(scored.scores)
            parts += [score_traces(gold, made.steps, made.runs, ScoreSettings())] * (arm in agents)
        settings = CompareSettings("ranker", next(iter(agents), None), resamples=200)
        scores = pa.concat_tables(parts)
        averaged = from_rows((r for r in scores.to_pylist() if r["metric"] not in CENSORED), schemas.SCORES)
        tables |= {"scores": scores, **compare(tasks, averaged, arms, SIGNS, settings)._asdict()}
        tables |= {
            n: getattr(schemas, n.upper()).empty_table() for n in ("rejects", "notes", "timings", "funnel")
        }
        files = {}
        for name, table in tables.items():
            write_table(out / f"{name}.parquet", table, table.schema)
            if name not in ("steps/ranker", "runs/ranker"):
                files.setdefault(name.partition("/")[0], []).append(out / f"{name}.parquet")
        config = as_plain(Config(arms={arm: ARMS[arm][0] for arm in arms}, compare=settings))
        provenance = {"config": config, "arms": arms, "agents": agents, "repositories": [], "goldtrace": "0"}
        provenance |= {"descriptions": dict.fromkeys(arms, ""), "format_version": 1}
        names = {"markdown": "summary.md", "json": "summary.json", "page": "report.html"}
        names |= {"provenance": "provenance.json", "leaderboard": "board.csv", "ablations": "ablations"}
        outputs = {key: [out / name] for key, name in names.items()}
        outputs |= {form: [out / f"{name}.{form}" for name in drawn] for form in ("svg", "pdf")}
        for name in ("forest", "recall", "bcy", "funnel"):
            (out / f"{name}.svg").write_text("<svg></svg>")
            files.setdefault("figures", []).append(out / f"{name}.svg")
        files["figures"] += outputs["svg"]
        files["summary"] = outputs["json"]
        for job in (summarise, draw, page):
            job.run(Job(ReportSpec(provenance, SIGNS), files, outputs, 1))
        return out, json.loads((out / "summary.json").read_bytes())

    return make


@pytest.fixture(scope="session")
def traced(make_run):
    return make_run(drawn=["found"])
