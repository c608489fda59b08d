"""A run's folder of scripted answers, made by the real jobs from reading the corpus onwards."""

import json
import shutil
from collections import defaultdict
from pathlib import Path

import pyarrow as pa

from goldtrace.agents.traces.records import Ref, Step, Trace
from goldtrace.agents.traces.tables import Recorder
from goldtrace.answering.documents.records import CORPUS_TABLES
from goldtrace.answering.protocol import Answer, Attempt
from goldtrace.answering.question_tasks import CorpusSpec, SuiteChoice
from goldtrace.answering.runner import answer_row
from goldtrace.answering.tables import ANSWERS, TRIAL_ANSWERS
from goldtrace.io import schemas
from goldtrace.io.parquet import from_rows, read_rows, read_table, write_table
from goldtrace.score.catalog import directions
from goldtrace.score.compare.settings import CompareSettings
from goldtrace.score.grading.metrics import DIRECTIONS
from goldtrace.score.settings import ScoreSettings
from goldtrace.score.traces import trace_directions
from goldtrace.workflow.jobs import compare, draw, grade, page, read_corpus, summarise
from goldtrace.workflow.jobs.compare_spec import ComparedArms, CompareSpec
from goldtrace.workflow.jobs.job import Job
from goldtrace.workflow.jobs.report_spec import SUMMARIES, ReportSpec
from goldtrace.workflow.plan.checking import as_plain
from goldtrace.workflow.plan.config import Config

HOSTILE = "</script><img src=x onerror=alert(1)> [a](b) | \x1b[2J"
HARD, EASY = range(8), range(8, 16)
FILES = {
    "leaderboard": "leaderboard.csv",
    "markdown": "summary.md",
    "json": "summary.json",
    "provenance": "provenance.json",
    "page": "report.html",
    **SUMMARIES,
}


def fact(number):
    return f"Room {number} has {number + 100} desks."


def attempt(number, is_right, cost):
    """A wrong answer cites the right file, but another passage of it."""
    path, line = f"room{number}.md", 3 if is_right else 7
    step = Step("search_text", "desks", HOSTILE, 1, [Ref(path, "read", line, line)], cost=cost)
    answer = Answer(fact(number) if is_right else HOSTILE, [f"{path}:{line}"], [])
    return Attempt(answer, Trace([step], [path]), cost)


def unasked():
    return Attempt(Answer(), Trace(end="not_run", error="spending cap: reached"), 0)


AGENTS = {
    "static_topk": lambda number: [attempt(number, number in EASY, 2)],
    "deep": lambda number: [attempt(number, True, 5)],
    "paid": lambda number: [unasked()] if number else [attempt(0, False, 1), attempt(0, True, 3)],
    "idle": lambda number: [unasked()],
}
TRIALS = {("budget", "2"): False, ("budget", "16"): True, ("without", "open_doc"): False}


def write_corpus(folder):
    (folder / "rooms").mkdir()
    (folder / "rooms" / "broken.md").write_text("# Broken\n\nSee [this](gone.md).\n")
    for number in (*HARD, *EASY):
        text = f"# Desks\n\n{fact(number)}\n\n# Walls\n\nThe walls are green.\n"
        (folder / "rooms" / f"room{number}.md").write_text(text)
    for split, rest in (("dev", 0), ("test", 1)):
        questions = [
            {"id": f"q{n:02}", "question": f"Desks in <b>room {n}?", "answer": fact(n), "budget": 10}
            | {"evidence": {"path": f"room{n}.md", "quote": fact(n)}, "required": [str(n + 100)]}
            | {"tags": ["hard" if n in HARD else "easy"]}
            for n in (*HARD, *EASY)
            if n % 2 == rest
        ]
        suite = {"corpus": "rooms", "suite": "own", "split": split, "questions": questions}
        (folder / f"{split}.yaml").write_text(json.dumps(suite))
        yield {"file": folder / f"{split}.yaml", "names": ["own"]}


def write_answers(out, files, arm):
    recorder, answers, trials, rows = Recorder(arm), [], [], read_rows(out / "asked.parquet")
    for asked in rows:
        number = int(asked["task_id"][1:])
        for repeat, made in enumerate(AGENTS[arm](number)):
            recorder.add(asked["task_id"], repeat, made.trace)
            answers.append(answer_row(asked, arm, made, repeat))
        for (experiment, setting), is_right in TRIALS.items() if arm == "deep" else ():
            row = answer_row(asked, arm, attempt(number, is_right, 5))
            trials.append(row | {"experiment": experiment, "setting": setting})
    tables = recorder.tables([asked["task_id"] for asked in rows])._asdict()
    tables |= {"answers": from_rows(answers, ANSWERS), "tried": from_rows(trials, TRIAL_ANSWERS)}
    for name, table in tables.items():
        write_table(path := out / name / f"{arm}.parquet", table, table.schema)
        files[f"question_{name}"].append(path)


def answered_run(out, baseline="static_topk", code=None):
    """`code` is the folder of a run on code, to be mixed in."""
    empty, arms = ("rejects", "funnel"), list(AGENTS)
    names = ("tasks", "gold", "notes", "asked", "questions", "scores", "trials", "failures", "ablations")
    files = defaultdict(list)
    files |= {name: [out / f"{name}.parquet"] for name in (*names, *empty, "means", "comparisons", "timings")}
    files |= {name: [out / "index" / f"{name}.parquet"] for name in CORPUS_TABLES}
    files |= {key: [out / name] for key, name in FILES.items()}
    corpus = {"name": "rooms", "revision": "c" * 16, "synthetic": True}
    suites = [SuiteChoice(Path(one["file"]), "", one["names"]) for one in write_corpus(out)]
    read_corpus.run(Job(CorpusSpec(**corpus, folder=out / "rooms", suites=suites), {}, files, 1))
    for arm in arms:
        write_answers(out, files, arm)
    given = {"answers": "question_answers", "steps": "question_steps", "trials": "question_tried"}
    grade.run(Job(baseline, files | {key: files[v] for key, v in given.items()}, files, 1))
    track = {"arms": arms, "baseline": baseline, "primary_metric": "overall", "directions": DIRECTIONS}
    config = as_plain(Config(compare=CompareSettings(baseline, resamples=200)))
    scores = {"tasks": files["tasks"], "scores": [], "timings": [], "question_scores": files["scores"]}
    compare.run(
        Job(CompareSpec(CompareSettings(**config["compare"]), None, ComparedArms(**track)), scores, files, 1)
    )
    for name in empty:
        write_table(files[name][0], (table := getattr(schemas, name.upper()).empty_table()), table.schema)
    provenance = {"config": config, "arms": [], "repositories": [], "goldtrace": "0", "format_version": 1}
    if code:
        provenance = json.loads((code / "provenance.json").read_bytes())
        for name in ("tasks", "gold", "scores", "means", "comparisons"):
            both = pa.concat_tables([read_table(folder / f"{name}.parquet") for folder in (code, out)])
            write_table(files[name][0], both, both.schema)
        for name, whose in {
            "rankings": "arms",
            "outcomes": "arms",
            "steps": "agents",
            "runs": "agents",
        }.items():
            files[name] = [
                shutil.copy(code / name / f"{arm}.parquet", out / name) for arm in provenance[whose]
            ]
    track |= {"settings": {arm: {"ranker": arm} for arm in arms}, "descriptions": dict.fromkeys(arms, "")}
    files |= {form: [out / f"budget_sweep.{form}"] for form in ("svg", "pdf")}
    files |= {"figures": files["svg"], "summary": files["json"]}
    provenance |= {"questions": track | {"corpora": [corpus]}}
    signs = directions(ScoreSettings()) | trace_directions(ScoreSettings())
    for job in (summarise, draw, page):
        job.run(Job(ReportSpec(provenance, signs), files, files, 1))
    return out, json.loads((out / "summary.json").read_bytes())
