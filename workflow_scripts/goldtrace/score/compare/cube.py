"""Scores as an array, and its figures as plain numbers again."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from goldtrace.score.compare.statistics import Floats

_DECIMALS = 10  # drops the last bits, in which matrix products differ between processors


def cube(scores: pa.Table, task_ids: Sequence[str], arms: Sequence[str], metrics: Sequence[str]) -> Floats:
    """Tasks by arms by metrics. Repeats are averaged; NaN marks a metric that a task does not have."""
    axes = {"task_id": task_ids, "arm": arms, "metric": metrics}
    shape = tuple(map(len, axes.values()))
    places = [
        pc.index_in(scores[name], pa.array(labels, pa.string())).to_numpy() for name, labels in axes.items()
    ]
    cells = np.ravel_multi_index(places, shape)
    totals, counts = (np.bincount(cells, w, math.prod(shape)) for w in (scores["value"].to_numpy(), None))
    return np.where(counts > 0, totals / np.maximum(counts, 1), np.nan).reshape(shape)


def equal_repositories(repos: NDArray[np.str_]) -> Floats:
    _, which, counts = np.unique(repos, return_inverse=True, return_counts=True)
    return np.asarray(len(repos) / len(counts) / counts[which])


def plain(number: Any) -> float | int | None:
    value = number.item()
    if isinstance(value, int):
        return value
    return None if math.isnan(value) else float(round(value, _DECIMALS)) + 0.0
