"""The report of a very large run: its size, what it costs to build, and how soon it answers in Chromium.

    goldtrace run --out results
    python benchmarks/report_size.py results [--tasks 10000] [--draws 1000] [--keep DIR]

No arm is run on so many tasks. The finished run's tasks, rankings, scores and traces are copied until there
are enough, each copy with ids and paths of its own. The real jobs then compare the arms and write the report.
To save time, the comparison makes fewer draws than a run does, which changes nothing in the report's size.
"""

import argparse
import json
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

import pyarrow as pa
import pyarrow.compute as pc
from costs import MACHINE, show_costs, timed
from playwright.sync_api import Page, sync_playwright

from goldtrace.io.parquet import Row, read_table, write_table
from goldtrace.report.results import result_files
from goldtrace.tasks.candidate import QUESTION

ROUNDS = 3
PREFIXED = ("task_id", "group_id", "path", "given", "answer", "refs")
OF_TASKS = ("tasks", "gold", "scores", "rankings", "outcomes", "steps", "runs")
FIGURES = ("forest", "recall", "bcy", "funnel", "found", "budget_sweep")
WRITTEN = ("leaderboard", "ablations", "markdown", "json", "provenance")
OF_QUESTIONS = ("per_task", "traces", "failure_analysis", "budget_sweep", "ablation_report")


def prefixed(values: pa.Array, prefix: str) -> pa.Array:
    if pa.types.is_list(values.type):
        return pa.ListArray.from_arrays(values.offsets, prefixed(values.values, prefix))
    if pa.types.is_struct(values.type):
        names = values.type.names
        fields = (prefixed(values.field(n), prefix) if n in PREFIXED else values.field(n) for n in names)
        return pa.StructArray.from_arrays(list(fields), names)
    return pc.binary_join_element_wise(prefix, values, "")


def copies(table: pa.Table, task_ids: list[str], count: int) -> Iterator[pa.Table]:
    """The questions stay as they are."""
    yield table.filter(~pc.field("task_id").isin(task_ids))
    for copy, start in enumerate(range(0, count, len(task_ids))):
        rows = table.filter(pc.field("task_id").isin(task_ids[: count - start])).to_struct_array()
        yield pa.Table.from_struct_array(prefixed(rows.combine_chunks(), f"part{copy}/")).cast(table.schema)


def multiply(out: Path, provenance: Row, count: int) -> None:
    files = result_files(out, provenance)
    tasks = read_table(out / "tasks.parquet").filter(pc.field("kind") != QUESTION)
    for path in (Path(path) for name in OF_TASKS for path in files[name]):
        table = read_table(path)
        asked, *on_code = copies(table, tasks["task_id"].to_pylist(), count)
        if path.name == "scores.parquet":
            write_table(out / "question_scores.parquet", asked, table.schema)
            write_table(out / "code_scores.parquet", pa.concat_tables(on_code), table.schema)
        else:
            write_table(path, pa.concat_tables([*on_code, asked]), table.schema)


def jobs(out: Path, provenance: Row) -> Iterator[tuple[str, Row, Row]]:
    """Each job with its inputs and outputs, as rules/compare.smk and rules/report.smk give them."""
    files = result_files(out, provenance)
    scores = {"scores": ["code_scores.parquet"], "question_scores": ["question_scores.parquet"]}
    drawn = [name for name in FIGURES if (out / "figures" / f"{name}.svg").exists()]
    figures = {form: [f"figures/{name}.{form}" for name in drawn] for form in ("svg", "pdf")}
    yield "compare", files | scores, files
    yield "summarise", files, {name: [f"summarised.{name}"] for name in (*WRITTEN, *OF_QUESTIONS)}
    yield "draw", files, figures
    yield (
        "page",
        files | {"figures": figures["svg"], "summary": ["summarised.json"]},
        {"page": ["report.html"]},
    )


def seconds(page: Page, action: Callable[[], object], shown: str) -> float:
    """Until `shown` is in the page, and a frame has been drawn."""
    started = time.perf_counter()
    action()
    page.wait_for_selector(shown, state="attached")
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    return time.perf_counter() - started


def visit(page: Page, report: Path) -> dict[str, float]:
    page.set_default_timeout(600_000)
    page.on("pageerror", lambda error: sys.exit(f"the page failed: {error}"))
    task = "#task-list .task"
    return {
        "open": seconds(page, lambda: page.goto(report.as_uri()), task),
        "filter by outcome": seconds(page, lambda: page.select_option("#filter-outcome", index=1), task),
        "search": seconds(page, lambda: page.fill("#search", "part"), task),
        "open a task": seconds(page, lambda: page.click(f"{task} summary"), f"{task} .detail"),
    }


def browse(report: Path, rounds: int) -> None:
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program, args=["--disable-background-networking"]
        )
        visits = []
        for _ in range(rounds):
            with browser.new_page() as page:
                visits.append(visit(page, report))
                kept = page.evaluate(
                    "['task-data', 'trace-data'].map((id) => byId(id) && embedded(id).tasks.length)"
                )
        print(f"It holds {kept[0]:,} tasks, and the steps of {kept[1] or 0:,}.")
        print(f"Chromium {browser.version}, median of {rounds}:")
    for step in visits[0]:
        print(f"  {step:20}{median(one[step] for one in visits):7.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("results", type=Path, help="a finished run on code")
    parser.add_argument("--tasks", type=int, default=10_000)
    parser.add_argument("--draws", type=int, default=1000, help="of the comparison; a run makes 10,000")
    parser.add_argument("--rounds", type=int, default=ROUNDS, help="visits to the page")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder in which to leave the report")
    arguments = parser.parse_args()
    plan = json.loads((arguments.results / "logs" / "plan.json").read_bytes())["goldtrace_plan"]
    specs = {job["rule"]: job["spec"] for job in plan["jobs"]}
    specs["compare"]["settings"]["resamples"] = arguments.draws
    provenance = specs["page"]["provenance"]
    with tempfile.TemporaryDirectory() as scratch:
        out = (arguments.keep or Path(scratch) / "results").resolve()
        shutil.copytree(arguments.results, out, ignore=shutil.ignore_patterns(".snakemake", "cache", "repos"))
        with ProcessPoolExecutor(1) as apart:  # or the jobs would inherit its peak of memory
            apart.submit(multiply, out, provenance, arguments.tasks).result()
        print(f"{arguments.tasks:,} tasks, {len(provenance['arms'])} arms on code; {MACHINE}", flush=True)
        command = (sys.executable, "-m", "goldtrace.workflow.jobs")
        show_costs(
            {
                job: timed(out, *command, job, json.dumps(specs[job]), json.dumps([inputs, outputs]), 1)
                for job, inputs, outputs in jobs(out, provenance)
            }
        )
        print(f"report.html is {(out / 'report.html').stat().st_size / 1e6:.1f} MB.", flush=True)
        if arguments.rounds:
            browse(out / "report.html", arguments.rounds)


if __name__ == "__main__":
    main()
