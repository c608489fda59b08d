"""The confidence interval of an arm's own mean, by the same bootstrap as that of a difference."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from goldtrace.io.parquet import Row
from goldtrace.score.compare.settings import CompareSettings
from goldtrace.score.compare.stage import ScoreArray, rounded
from goldtrace.score.compare.statistics import Floats, bootstrap_interval
from goldtrace.score.compare.strata import MACRO, Key


def mean_intervals(
    tasks: Sequence[Row], scores: pa.Table, wanted: Collection[Key], settings: CompareSettings
) -> Iterator[tuple[Key, Row]]:
    if not wanted:
        return
    arms, metrics = (sorted({key[at] for key in wanted}) for at in (0, 2))
    array = ScoreArray(
        tasks, scores.filter(pc.field("arm").isin(arms) & pc.field("metric").isin(metrics)), arms
    )
    on_same_tasks: dict[tuple[bytes, bool], dict[Key, Floats]] = {}
    for arm, stratum, metric in wanted:
        values = array.values[:, arms.index(arm), array.metrics.index(metric)]
        rows = array.strata[stratum][~np.isnan(values[array.strata[stratum]])]
        on_same_tasks.setdefault((rows.tobytes(), stratum == MACRO), {})[arm, stratum, metric] = values[rows]
    for (packed, is_macro), columns in on_same_tasks.items():
        rows = np.frombuffer(packed, int)
        sums, sizes = array.group_sums(rows, is_macro, np.column_stack(list(columns.values())))
        ends = bootstrap_interval(sums, sizes, settings.resamples, settings.seed)
        for key, low, high in zip(columns, *ends, strict=True):
            yield key, {"ci_low": rounded(low), "ci_high": rounded(high)}
