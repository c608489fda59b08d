"""The comparison stage: each arm's means and its paired differences, for every stratum and metric."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from goldtrace.agents.traces.records import CENSORED
from goldtrace.io import schemas
from goldtrace.io.parquet import Row
from goldtrace.score.compare import statistics
from goldtrace.score.compare.settings import CompareSettings, variants_among
from goldtrace.score.compare.statistics import TIE, Floats
from goldtrace.score.compare.strata import ALL, MACRO, members
from goldtrace.tasks.candidate import QUESTION

Positions = NDArray[np.intp]

_DECIMALS = 10  # drops the last bits, in which matrix products differ between processors


class Compared(NamedTuple):
    means: pa.Table
    comparisons: pa.Table


class _Family(NamedTuple):
    """Arms that are compared with one base, and whose p is corrected together."""

    base: int
    rivals: list[int]
    decides: bool
    """Whether the verdict rests on it."""
    metrics: list[int] | None = None
    """Those that it is about, if not all."""


def compare_code(
    tasks: Sequence[Row],
    scores: pa.Table,
    arms: Sequence[str],
    directions: Mapping[str, int],
    settings: CompareSettings,
    planned: Sequence[str],
) -> Compared:
    """Compare arms on the code tasks. Every comparison of an arm that is not `planned` is exploratory."""
    averaged = scores.filter(pc.invert(pc.is_in(scores["metric"], pa.array(CENSORED))))
    on_code = [task for task in tasks if task["kind"] != QUESTION]
    means, comparisons = compare(on_code, averaged, arms, directions, settings)
    unplanned = pc.invert(pc.is_in(comparisons["arm"], pa.array(planned, pa.string())))
    column = comparisons.schema.get_field_index("exploratory")
    exploratory = pc.or_(comparisons[column], unplanned)
    return Compared(means, comparisons.set_column(column, "exploratory", exploratory))


def compare_questions(
    tasks: Sequence[Row],
    scores: pa.Table,
    arms: Sequence[str],
    directions: Mapping[str, int],
    settings: CompareSettings,
    baseline: str,
    primary_metric: str,
) -> Compared:
    """Compare arms on the questions, which have a baseline and a primary metric of their own."""
    own = replace(settings, baseline=baseline, primary_metric=primary_metric, variants={})
    return compare([task for task in tasks if task["kind"] == QUESTION], scores, arms, directions, own)


def compare(
    tasks: Sequence[Row],
    scores: pa.Table,
    arms: Sequence[str],
    directions: Mapping[str, int],
    settings: CompareSettings,
) -> Compared:
    """Average and compare the arms' scores. `directions` has -1 for each metric on which lower is better."""
    array = ScoreArray(tasks, scores, arms)
    return Compared(_means(array), _comparisons(array, directions, settings))


class ScoreArray:
    """Scores as an array of tasks by arms by metrics, in which NaN marks a score that a task lacks."""

    def __init__(self, tasks: Sequence[Row], scores: pa.Table, arms: Sequence[str]) -> None:
        tasks = sorted(tasks, key=lambda task: task["task_id"])
        self.arms, self.metrics = list(arms), sorted(scores["metric"].unique().to_pylist())
        self.strata = {stratum: np.array(rows) for stratum, rows in members(tasks).items()}
        self._groups, self._repos = (np.array([task[key] for task in tasks]) for key in ("group_id", "repo"))
        axes = {"task_id": [task["task_id"] for task in tasks], "arm": self.arms, "metric": self.metrics}
        over_repeats = scores.to_pandas(strings_to_categorical=True).groupby(list(axes), observed=True)
        values = over_repeats["value"].mean().reindex(pd.MultiIndex.from_product(list(axes.values())))
        self.values: Floats = values.to_numpy(float).reshape([len(labels) for labels in axes.values()])

    def weights(self, rows: Positions, is_macro: bool) -> Floats:
        """Each task's weight: 1, except that in the macro stratum every repository weighs the same."""
        if not is_macro:
            return np.ones(len(rows))
        _, repo, sizes = np.unique(self._repos[rows], return_inverse=True, return_counts=True)
        return np.asarray(len(rows) / len(sizes) / sizes[repo])

    def group_sums(self, rows: Positions, is_macro: bool, columns: Floats) -> tuple[Floats, Floats]:
        """The weighted sums of `columns` over each group of tasks, and the groups' weights."""
        weights = self.weights(rows, is_macro)
        names, group = np.unique(self._groups[rows], return_inverse=True)
        sums = np.zeros((len(names), columns.shape[1]))
        np.add.at(sums, group, columns * weights[:, None])
        return sums, np.bincount(group, weights).astype(float)

    def cohorts(self, arms: Iterable[int]) -> list[list[int]]:
        """Group the arms that have the same scores missing, so that one arm's gaps shrink no other's mean."""
        alike: dict[bytes, list[int]] = {}
        for arm in arms:
            alike.setdefault(np.isnan(self.values[:, arm]).tobytes(), []).append(arm)
        return list(alike.values())

    def blocks(self, cohorts: Sequence[list[int]]) -> Iterator["_Block"]:
        """Cut each stratum's scores of each cohort into blocks with no score missing."""
        for stratum, rows in self.strata.items():
            for arms in cohorts:
                own = self.values[rows][:, arms]
                present = np.asarray(~np.isnan(own).any(axis=1))
                alike: dict[bytes, list[int]] = {}
                for metric in np.flatnonzero(present.any(axis=0)).tolist():
                    alike.setdefault(present[:, metric].tobytes(), []).append(metric)
                for metrics in alike.values():
                    kept = present[:, metrics[0]]
                    yield _Block(stratum, rows[kept], arms, metrics, own[kept][:, :, metrics])

    def labels(self, stratum: str, arms: Sequence[int], metrics: Sequence[int]) -> dict[str, Any]:
        """The columns that name each pair of an arm and a metric."""
        return {
            "stratum": stratum,
            "arm": [self.arms[arm] for arm in arms for _ in metrics],
            "metric": [self.metrics[metric] for metric in metrics] * len(arms),
        }


class _Block(NamedTuple):
    """Arms that all have some metrics on exactly the same tasks of a stratum."""

    stratum: str
    rows: Positions
    arms: list[int]
    metrics: list[int]
    values: Floats


def rounded(number: float) -> float | None:
    return None if math.isnan(number) else round(float(number), _DECIMALS) + 0.0


def _means(array: ScoreArray) -> pa.Table:
    frames = []
    for stratum, rows, arms, metrics, values in array.blocks(array.cohorts(range(len(array.arms)))):
        means = np.average(values, axis=0, weights=array.weights(rows, stratum == MACRO)).ravel()
        frames.append(pd.DataFrame(array.labels(stratum, arms, metrics) | {"n": len(rows), "mean": means}))
    return _as_table(pd.concat(frames), schemas.MEANS) if frames else schemas.MEANS.empty_table()


def _comparisons(array: ScoreArray, directions: Mapping[str, int], settings: CompareSettings) -> pa.Table:
    signs = np.array([directions.get(metric, 1) for metric in array.metrics])
    frames = []
    known: dict[tuple[object, ...], dict[str, Any]] = {}
    for number, family in enumerate(_families(array.arms, array.values, settings)):
        about = {"family": number, "baseline": array.arms[family.base], "decides": family.decides}
        for block in array.blocks([[family.base, *rivals] for rivals in array.cohorts(family.rivals)]):
            # A language is often exactly one repository, and one repository often all there is.
            key = (block.rows.tobytes(), block.stratum == MACRO, tuple(block.arms), tuple(block.metrics))
            if key not in known:
                known[key] = _paired(array, block, signs[block.metrics], settings)
            labels = array.labels(block.stratum, block.arms[1:], block.metrics)
            frame = pd.DataFrame(labels | about | known[key])
            if family.metrics is not None:
                frame = frame[frame["metric"].isin([array.metrics[metric] for metric in family.metrics])]
            frames.append(frame)
    if not frames:
        return schemas.COMPARISONS.empty_table()
    order = {stratum: place for place, stratum in enumerate(array.strata)}
    table = pd.concat(frames).sort_values("stratum", key=lambda names: names.map(order), kind="stable")
    table = table.reset_index(drop=True)
    table["p_holm"] = holm(table["p"], table.groupby(["family", "stratum", "metric"]).ngroup())
    is_primary = (table["stratum"] == ALL) & (table["metric"] == settings.primary_metric)
    table["exploratory"] = ~(table["decides"] & is_primary)
    return _as_table(table, schemas.COMPARISONS)


def holm(p: "pd.Series[float]", families: "pd.Series[int]") -> "pd.Series[float]":
    """Holm's step-down correction of the p-values within each family."""
    ascending = p.sort_values(kind="stable")
    grouped = ascending.groupby(families)
    remaining = grouped.transform("count") - grouped.cumcount()
    return (ascending * remaining).groupby(families).cummax().clip(upper=1).sort_index()


def _families(arms: Sequence[str], values: Floats, settings: CompareSettings) -> list[_Family]:
    """The families to compare: the baseline's, then each varied arm's, so that a sweep moves no verdict."""
    baseline = settings.baseline or arms[0]
    variants = variants_among(arms, settings.variants, baseline)
    rivals = [place for place, arm in enumerate(arms) if arm != baseline and arm not in variants]
    families = [_Family(arms.index(baseline), rivals, True)] if rivals else []
    if settings.agent_baseline in arms and settings.agent_baseline != baseline:
        # The baseline has no traces, so the metrics that it lacks have a base of their own.
        base, held = arms.index(settings.agent_baseline), np.asarray(~np.isnan(values).all(axis=0))
        of_traces = np.flatnonzero(held[base] & ~held[arms.index(baseline)]).tolist()
        if agents := [rival for rival in rivals if rival != base and held[rival, of_traces].any()]:
            families.append(_Family(base, agents, False, of_traces))
    for varied in dict.fromkeys(variants.values()):
        own = [arms.index(arm) for arm in variants if variants[arm] == varied]
        families.append(_Family(arms.index(varied), own, False))
    return families


def _paired(array: ScoreArray, block: _Block, signs: NDArray[Any], settings: CompareSettings) -> Row:
    """The numeric columns of the comparisons of a block's first arm with each of its others."""
    differences = block.values[:, 1:] - block.values[:, :1]
    count = len(block.rows)
    sums, sizes = array.group_sums(block.rows, block.stratum == MACRO, differences.reshape(count, -1))
    # Several metrics often have the same differences, such as hit@1 and acc@1.
    distinct, column = np.unique(sums, axis=1, return_inverse=True)
    low, high = statistics.bootstrap_interval(distinct, sizes, settings.resamples, settings.seed)
    wins, losses = ((side * signs * differences > TIE).sum(axis=0).ravel() for side in (1, -1))
    return {
        "n": count,
        "groups": len(sizes),
        "delta": sums.sum(axis=0) / sizes.sum(),
        "ci_low": low[column],
        "ci_high": high[column],
        "p": statistics.sign_flip_p(distinct, settings.resamples, settings.seed)[column],
        "wins": wins,
        "ties": count - wins - losses,
        "losses": losses,
        "detectable": statistics.detectable_difference(sums, sizes, settings.alpha),
    }


def _as_table(frame: pd.DataFrame, schema: pa.Schema) -> pa.Table:
    figures = frame.select_dtypes(float).map(rounded)
    return pa.Table.from_pandas(
        frame.assign(**figures), schema, preserve_index=False
    ).replace_schema_metadata()
