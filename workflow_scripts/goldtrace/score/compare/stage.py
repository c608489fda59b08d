"""Scores in; means and paired comparisons out, for every stratum and metric."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from goldtrace.agents.traces.records import CENSORED
from goldtrace.io import schemas
from goldtrace.io.parquet import Row, from_rows, group_rows
from goldtrace.score.compare import statistics
from goldtrace.score.compare.cube import cube, equal_repositories, plain
from goldtrace.score.compare.settings import CompareSettings, variants_among
from goldtrace.score.compare.statistics import TIE, Floats
from goldtrace.score.compare.strata import ALL, MACRO, members
from goldtrace.tasks.candidate import QUESTION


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
    """`directions` has -1 for each metric on which lower is better."""
    tasks = sorted(tasks, key=lambda task: task["task_id"])
    metrics = sorted(scores["metric"].unique().to_pylist())
    values = cube(scores, [task["task_id"] for task in tasks], arms, metrics)
    groups, repos = (np.array([task[column] for task in tasks]) for column in ("group_id", "repo"))
    families = _families(arms, values, settings)
    signs = np.array([directions.get(metric, 1) for metric in metrics])

    means, comparisons = [], []
    known: dict[tuple[bytes, bool, tuple[int, ...], tuple[int, ...]], dict[str, NDArray[Any]]] = {}
    everyone = _cohorts(values, range(len(arms)))
    rival_cohorts = [_cohorts(values, family.rivals) for family in families]
    for stratum, tasks_in in members(tasks).items():
        places = np.array(tasks_in)

        def weigh(rows: NDArray[np.intp], is_macro: bool = stratum == MACRO) -> Floats:
            return equal_repositories(repos[rows]) if is_macro else np.ones(len(rows))

        for cohort, rows, columns, block in _blocks(values, places, everyone):
            for (arm, column), mean in np.ndenumerate(np.average(block, axis=0, weights=weigh(rows))):
                names = {"arm": arms[cohort[arm]], "stratum": stratum, "metric": metrics[columns[column]]}
                means.append(names | {"n": len(rows), "mean": plain(mean)})
        for (base, _, decides, own), cohorts in zip(families, rival_cohorts, strict=True):
            found = []
            for pair, rows, columns, block in _blocks(values, places, [[base, *c] for c in cohorts]):
                # A language is often exactly one repository, and one repository often all there is.
                key = (rows.tobytes(), stratum == MACRO, tuple(columns), tuple(pair))
                if key not in known:
                    differences = block[:, 1:] - block[:, :1]
                    known[key] = _paired(differences, groups[rows], weigh(rows), signs[columns], settings)
                for rival, column in np.ndindex(len(pair) - 1, len(columns)):
                    if own is not None and columns[column] not in own:
                        continue
                    metric = metrics[columns[column]]
                    found.append(
                        {"arm": arms[pair[1 + rival]], "baseline": arms[base]}
                        | {"stratum": stratum, "metric": metric}
                        | {name: array[rival, column] for name, array in known[key].items()}
                        | {"exploratory": not decides or (stratum, metric) != (ALL, settings.primary_metric)}
                    )
            comparisons += _corrected(found)
    return Compared(from_rows(means, schemas.MEANS), from_rows(comparisons, schemas.COMPARISONS))


def _families(arms: Sequence[str], values: Floats, settings: CompareSettings) -> list[_Family]:
    """The baseline's rivals, then each arm's variants, so that adding a sweep moves no verdict."""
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


def _cohorts(values: Floats, arms: Iterable[int]) -> list[list[int]]:
    """Arms with scores in just the same places. One that was not run on some tasks then shrinks no other."""
    alike: dict[bytes, list[int]] = {}
    for arm in arms:
        alike.setdefault(np.isnan(values[:, arm]).tobytes(), []).append(arm)
    return list(alike.values())


def _blocks(
    values: Floats, places: NDArray[np.intp], cohorts: Sequence[list[int]]
) -> Iterator[tuple[list[int], NDArray[np.intp], list[int], Floats]]:
    """(arms, tasks, metrics, values) such that those arms have all those metrics on exactly those tasks."""
    for cohort in cohorts:
        own = values[places][:, cohort]
        present = np.asarray(~np.isnan(own).any(axis=1))
        alike: dict[bytes, list[int]] = {}
        for column in np.flatnonzero(present.any(axis=0)).tolist():
            alike.setdefault(present[:, column].tobytes(), []).append(column)
        for columns in alike.values():
            kept = present[:, columns[0]]
            yield cohort, places[kept], columns, own[kept][:, :, columns]


def _corrected(family: Sequence[Row]) -> list[Row]:
    """With Holm's correction across the arms, for each metric, and in plain numbers."""
    for rows in group_rows(family, "metric").values():
        for row, p in zip(rows, statistics.holm(np.array([[row["p"]] for row in rows]))[:, 0], strict=True):
            row["p_holm"] = p
    return [{k: plain(v) if isinstance(v, np.generic) else v for k, v in row.items()} for row in family]


def _paired(
    differences: Floats,
    groups: NDArray[np.str_],
    weights: Floats,
    signs: NDArray[Any],
    settings: CompareSettings,
) -> dict[str, NDArray[Any]]:
    """The numeric columns of the comparisons table, each as arms by metrics."""
    count, *shape = differences.shape
    names, group = np.unique(groups, return_inverse=True)
    sums = np.zeros((len(names), math.prod(shape)))
    np.add.at(sums, group, differences.reshape(count, -1) * weights[:, None])
    sizes = np.bincount(group, weights).astype(float)
    low, high = statistics.bootstrap_interval(sums, sizes, settings.resamples, settings.seed)
    p = statistics.sign_flip_p(sums, settings.resamples, settings.seed).reshape(shape)
    wins, losses = ((side * signs * differences > TIE).sum(axis=0) for side in (1, -1))
    return {
        "n": np.full(shape, count),
        "groups": np.full(shape, len(names)),
        "delta": (sums.sum(axis=0) / sizes.sum()).reshape(shape),
        "ci_low": low.reshape(shape),
        "ci_high": high.reshape(shape),
        "p": p,
        "wins": wins,
        "ties": count - wins - losses,
        "losses": losses,
        "detectable": statistics.detectable_difference(sums, sizes, settings.alpha).reshape(shape),
    }
