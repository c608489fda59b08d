"""Score a run on the tasks of semble_tasks.py as that benchmark does, beside semble's published scores.

    python benchmarks/semble_scores.py CONFIG FOLDER

A target that has lines is found only if the arm's spans overlap them. Scores are averaged by repository and
then over repositories, which the intervals resample. FOLDER gets semble.csv.
"""

import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from semble_tasks import targets_file
from task_writing import config_and_folder, run, task_file, write_published

from goldtrace.index.mentions import names
from goldtrace.io.parquet import Row, group_rows, read_rows
from goldtrace.report.wording import as_csv
from goldtrace.score.compare.stage import rounded
from goldtrace.workflow.plan.loading import make_config, read_config

DEPTH, RESAMPLES = 10, 10_000
PUBLISHED = "semble, as published"


def ndcg(hits: Sequence[Row], targets: Sequence[Row]) -> float:
    def finds(hit: Row, target: Row) -> bool:
        first, last = target.get("start_line") or 1, target.get("end_line") or math.inf
        overlaps = (span["start_line"] <= last and first <= span["end_line"] for span in hit["spans"])
        return names(target["path"], hit["path"]) and (not hit["spans"] or any(overlaps))

    ranks = {next((at for at, hit in enumerate(hits[:DEPTH]) if finds(hit, one)), None) for one in targets}
    ideal = sum(1 / math.log2(at + 2) for at in range(min(DEPTH, len(targets))))
    return sum(1 / math.log2(at + 2) for at in ranks if at is not None) / ideal


def summaries(scores: pd.DataFrame, published: Row) -> Iterator[Row]:
    """`scores` has a row for each query: its `repo`, its `category`, and a column for each arm."""
    for category, own in (("all", scores), *scores.groupby("category")):
        by_repo = own.drop(columns="category").groupby("repo").mean()
        by_repo[PUBLISHED] = [
            published[repo]["by_category"].get(category, published[repo]["ndcg10"]) for repo in by_repo.index
        ]
        draws = np.random.default_rng(0).integers(len(by_repo), size=(RESAMPLES, len(by_repo)))
        for arm in by_repo:
            row: Row = {"arm": arm, "category": category, "repositories": len(by_repo), "queries": len(own)}
            for name, values in (("mean", by_repo[arm]), ("delta", by_repo[arm] - by_repo[PUBLISHED])):
                low, high = np.quantile(values.to_numpy()[draws].mean(axis=1), [0.025, 0.975])
                row |= {
                    name: rounded(values.mean()),
                    f"{name}_low": rounded(low),
                    f"{name}_high": rounded(high),
                }
            yield row


def main() -> None:
    origin, folder = config_and_folder(__doc__)
    data = read_config(origin)
    config = make_config(data, str(origin))
    beside = json.loads(targets_file(task_file(data, origin)).read_bytes())
    queries = beside["queries"]
    scores = pd.DataFrame(queries.values(), columns=["repo", "category"])
    for arm in config.arms:
        hits = group_rows(read_rows(Path(config.out, "rankings", f"{arm}.parquet").expanduser()), "task_id")
        scores[arm] = [ndcg(hits.get(task_id, []), query["targets"]) for task_id, query in queries.items()]
    write_published(folder, {"semble.csv": as_csv(list(summaries(scores, beside["published"])))})


if __name__ == "__main__":
    run(main)
