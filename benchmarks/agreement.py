"""Measure how far the verdict by a change's title agrees with that by the real issue.

    python benchmarks/agreement.py CONFIG FOLDER

CONFIG is that of a finished run on the tasks of agreement_tasks.py. FOLDER gets agreement.csv, with a row for
each view of the rankings; orders.csv, with each arm's MRR; and issues.csv, with what became of each issue.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from agreement_tasks import BY_ISSUE, BY_TITLE, outcomes_file
from task_writing import config_and_folder, run, task_file, write_published

from goldtrace.errors import InputError
from goldtrace.io.parquet import Row
from goldtrace.report.wording import as_csv
from goldtrace.score.compare.pairs import all_pairs, clear_sign
from goldtrace.score.compare.settings import CompareSettings
from goldtrace.score.compare.stage import rounded
from goldtrace.score.compare.statistics import Floats, bootstrap_counts
from goldtrace.score.roles import VIEWS, in_view
from goldtrace.workflow.plan.loading import make_config, read_config


def kendall_tau(one: Floats, other: Floats) -> Floats:
    """Kendall's tau-b of each row of `one` with that of `other`. SciPy's is too slow for 10,000 draws."""
    first, second = np.triu_indices(one.shape[1], 1)
    a, b = (np.sign(np.round(sums[:, first] - sums[:, second], 9)) for sums in (one, other))
    with np.errstate(invalid="ignore"):
        return np.asarray((a * b).sum(axis=1) / np.sqrt(np.abs(a).sum(axis=1) * np.abs(b).sum(axis=1)))


def agreement(arms: Sequence[str], by_title: Floats, by_issue: Floats, settings: CompareSettings) -> Row:
    """How two arrays of scores, each of fixes by arms, agree on the arms' order and on clear differences."""
    fixes = len(by_title)
    draws = np.vstack(
        [*bootstrap_counts(fixes, settings.resamples, np.random.default_rng(settings.seed), fixes)]
    )
    (tau,) = kendall_tau(by_title.sum(axis=0)[None], by_issue.sum(axis=0)[None])
    low, high = np.nanpercentile(kendall_tau(draws @ by_title, draws @ by_issue), [2.5, 97.5])
    pairs = list(combinations(arms, 2))
    row: Row = {"fixes": fixes, "arms": len(arms), "pairs": len(pairs)}
    row |= {"tau": rounded(tau), "ci_low": rounded(low), "ci_high": rounded(high)}
    title, issue = (all_pairs(arms, scores, np.ones(fixes), settings) for scores in (by_title, by_issue))
    for name, own, other in (("title", title, issue), ("issue", issue, title)):
        clear = {pair: sign for pair in pairs if (sign := clear_sign(own[pair], settings.alpha))}
        row[f"clear_by_{name}"] = len(clear)
        row[f"kept_of_{name}"] = sum(other[pair]["delta"] * sign > 0 for pair, sign in clear.items())
    both = [
        clear_sign(title[pair], settings.alpha) * clear_sign(issue[pair], settings.alpha) for pair in pairs
    ]
    return row | {"clear_by_both": both.count(1), "clearly_flipped": both.count(-1)}


def scores_by_view(out: Path) -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame]]:
    """Each view, with its MRR by title and by issue, as fixes by arms."""
    if not (out / "scores.parquet").is_file():
        raise InputError(f"{out} has no scores; run the config first")
    tasks = pd.read_parquet(out / "tasks.parquet", columns=["task_id", "kind", "change"])
    scores = pd.read_parquet(out / "scores.parquet").merge(tasks, on="task_id")
    for view in VIEWS:
        own = scores[scores["metric"] == in_view("mrr", view)]
        table = own.pivot_table("value", "change", ["kind", "arm"])
        if table.isna().to_numpy().any() or table.shape[1] != 2 * scores["arm"].nunique():
            raise InputError(f"{out}: not every arm was asked every fix both ways; its report says why")
        yield view, pd.DataFrame(table[BY_TITLE]), pd.DataFrame(table[BY_ISSUE])


def main() -> None:
    origin, folder = config_and_folder(__doc__)
    data = read_config(origin)
    config, views, orders = make_config(data, str(origin)), [], []
    for view, title, issue in scores_by_view(Path(config.out).expanduser()):
        arms = list(title.columns)
        views.append({"view": view} | agreement(arms, title.to_numpy(), issue.to_numpy(), config.compare))
        orders += [
            {
                "view": view,
                "arm": arm,
                "by_title": rounded(title[arm].mean()),
                "by_issue": rounded(issue[arm].mean()),
            }
            for arm in arms
        ]
    issues = outcomes_file(task_file(data, origin)).read_text("utf-8")
    texts = {"agreement.csv": as_csv(views), "orders.csv": as_csv(orders), "issues.csv": issues}
    write_published(folder, texts)


if __name__ == "__main__":
    run(main)
