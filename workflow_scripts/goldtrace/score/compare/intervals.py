"""The interval of an arm's own mean, drawn as that of a difference is."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from goldtrace.io.parquet import Row
from goldtrace.score.compare.cube import cube, equal_repositories, plain
from goldtrace.score.compare.settings import CompareSettings
from goldtrace.score.compare.statistics import bootstrap_interval
from goldtrace.score.compare.strata import MACRO, members

Key = tuple[str, str, str]
"""Arm, stratum and metric."""


def mean_intervals(
    tasks: Sequence[Row], scores: pa.Table, wanted: Collection[Key], settings: CompareSettings
) -> Iterator[tuple[Key, Row]]:
    if not wanted:
        return
    tasks = sorted(tasks, key=lambda task: task["task_id"])
    arms, metrics = (sorted({key[at] for key in wanted}) for at in (0, 2))
    scores = scores.filter(pc.field("arm").isin(arms) & pc.field("metric").isin(metrics))
    values = cube(scores, [task["task_id"] for task in tasks], arms, metrics)
    groups, repos = (np.array([task[column] for task in tasks]) for column in ("group_id", "repo"))
    places = {stratum: np.array(own) for stratum, own in members(tasks).items()}

    on_same_tasks: dict[tuple[bytes, bool], list[Key]] = {}
    for arm, stratum, metric in wanted:
        own = places[stratum]
        scored = own[~np.isnan(values[own, arms.index(arm), metrics.index(metric)])]
        on_same_tasks.setdefault((scored.tobytes(), stratum == MACRO), []).append((arm, stratum, metric))
    for (packed, is_macro), keys in on_same_tasks.items():
        rows = np.frombuffer(packed, int)
        weights = equal_repositories(repos[rows]) if is_macro else np.ones(len(rows))
        group = np.unique(groups[rows], return_inverse=True)[1]
        columns = (values[rows, arms.index(arm), metrics.index(metric)] for arm, _, metric in keys)
        sums = np.column_stack([np.bincount(group, column * weights) for column in columns]).astype(float)
        sizes = np.bincount(group, weights).astype(float)
        ends = bootstrap_interval(sums, sizes, settings.resamples, settings.seed)
        for key, low, high in zip(keys, *ends, strict=True):
            yield key, {"ci_low": plain(low), "ci_high": plain(high)}
