"""Results of one arm against `base`, from its difference in MRR on each task of each kind."""

from goldtrace.io import schemas
from goldtrace.io.parquet import from_rows
from goldtrace.report.results import Results
from goldtrace.score.compare.settings import CompareSettings
from goldtrace.score.compare.stage import compare
from goldtrace.workflow.plan.checking import as_plain
from goldtrace.workflow.plan.config import Config

LABELS = {"repo": "r", "language": "go", "split": "dev", "leak_path": False, "tags": [], "origin": "imported"}


def compared_by_kind(sign=1, **differences):
    """The nth task of each kind comes from one change."""
    tasks, rows = [], []
    for kind, values in differences.items():
        for n, value in enumerate(values):
            tasks.append(LABELS | {"task_id": f"{kind}{n}", "group_id": str(n), "kind": kind})
            rows += [
                {"task_id": f"{kind}{n}", "arm": arm, "metric": "mrr", "value": score}
                for arm, score in (("base", 0.5), ("tool", 0.5 + value))
            ]
    arms, signs, settings = ["base", "tool"], {"mrr": sign}, CompareSettings("base", resamples=1000)
    scores = from_rows(rows, schemas.SCORES)
    tables = {"scores": scores, "timings": schemas.TIMINGS.empty_table()}
    tables |= compare(tasks, scores, arms, signs, settings)._asdict()
    results = Results(
        {}, {"config": as_plain(Config(compare=settings)), "arms": arms, "repositories": []}, signs
    )
    results.tasks, results.table, results.rows = tasks, tables.get, lambda name: tables[name].to_pylist()
    results.outcomes = {arm: [] for arm in arms}
    return results
