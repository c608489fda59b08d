import numpy as np
import pandas as pd
import pytest
from scipy import stats

from goldtrace.io import schemas
from goldtrace.io.parquet import from_rows
from goldtrace.score.compare.settings import CompareSettings
from goldtrace.score.compare.stage import compare, holm
from goldtrace.score.compare.statistics import bootstrap_interval, detectable_difference, sign_flip_p


def reciprocal_ranks(random, *shape):
    return 1 / random.geometric(0.35, shape)


def scipy_p(differences, resamples):
    def total(values, axis):
        return values.sum(axis)

    options = {"permutation_type": "samples", "n_resamples": resamples, "rng": np.random.default_rng(1)}
    return stats.permutation_test((differences,), total, **options).pvalue


@pytest.mark.parametrize("groups", [2, 5, 9, 14])
def test_small_samples_have_scipys_exact_p(groups):
    random = np.random.default_rng(groups)
    sums = reciprocal_ranks(random, groups, 8) - reciprocal_ranks(random, groups, 8)
    assert sign_flip_p(sums, 100, 0) == pytest.approx([scipy_p(column, np.inf) for column in sums.T])


def test_large_samples_have_scipys_p_within_sampling_error():
    sums = np.random.default_rng(0).normal(0.15, 1, (80, 5))
    assert sign_flip_p(sums, 100_000, 0) == pytest.approx([scipy_p(c, 100_000) for c in sums.T], abs=0.01)


def test_p_is_never_zero_and_ties_do_not_spoil_exactness():
    sums = np.zeros((200, 3))
    sums[:, 0], sums[:7, 1] = 1, 0.5
    assert sign_flip_p(sums, 999, 0).tolist() == [1 / 1000, 2 / 2**7, 1]


def test_the_interval_is_scipys_percentile_bootstrap_of_whole_groups():
    random = np.random.default_rng(0)
    sizes = random.integers(1, 4, 60).astype(float)
    sums = random.exponential(1, 60) * sizes

    def pooled(sums, sizes, axis):
        return sums.sum(axis) / sizes.sum(axis)

    expected = stats.bootstrap(
        (sums, sizes), pooled, paired=True, n_resamples=100_000, method="percentile", rng=random
    )
    interval = np.concatenate(bootstrap_interval(sums[:, None], sizes, 100_000, 0))
    assert interval == pytest.approx(tuple(expected.confidence_interval), abs=0.006)


def test_the_detectable_difference_has_four_fifths_power():
    sums = np.random.default_rng(0).normal(0, 0.3, (50, 1))
    (difference,) = detectable_difference(sums, np.ones(50), 0.05)
    power = stats.nct.sf(stats.t.ppf(0.975, 49), 49, difference / stats.sem(sums[:, 0]))
    assert power == pytest.approx(0.8, abs=0.005)


def test_holm():
    p = np.array([[0.01, 0.5], [0.04, np.nan], [0.03, 0.6], [0.005, 0.2]])
    corrected = holm(pd.Series(p.ravel()), pd.Series([0, 1] * 4)).to_numpy().reshape(p.shape)
    np.testing.assert_allclose(corrected, [[0.03, 1], [0.06, np.nan], [0.06, 1], [0.02, 0.6]])


def compared(values, groups=None, repos=None, directions=None, **settings):
    """`values` maps each arm to an array of tasks by metrics, with NaN where a task has none."""
    count = len(values["base"])
    plain = {"kind": "k", "language": "go", "split": "dev", "leak_path": False}
    tasks = [
        plain
        | {
            "task_id": f"{n:04}",
            "group_id": str(groups[n] if groups is not None else n),
            "tags": ["odd"] * (n % 2),
        }
        | {"repo": repos[n] if repos else "one"}
        for n in range(count)
    ]
    rows = (
        {"task_id": f"{task:04}", "arm": arm, "metric": f"m{metric}", "value": value}
        for arm, array in values.items()
        for (task, metric), value in np.ndenumerate(np.reshape(array, (count, -1)).astype(float))
        if not np.isnan(value)
    )
    chosen = CompareSettings(baseline="base", primary_metric="m0", **settings)
    result = compare(tasks, from_rows(rows, schemas.SCORES), list(values), directions or {}, chosen)
    return {(row["arm"], row["stratum"], row["metric"]): row for row in result.comparisons.to_pylist()}


@pytest.mark.parametrize(("groups", "size"), [(60, 1), (30, 3), (12, 4)])
def test_with_no_true_difference_about_one_test_in_twenty_rejects(groups, size):
    random, trials = np.random.default_rng(size), 2000

    def scores():
        """Each trial is a metric of its own. Tasks of a group mostly share their outcome."""
        shared = np.repeat(reciprocal_ranks(random, groups, trials), size, axis=0)
        return np.where(random.random(shared.shape) < 0.8, shared, reciprocal_ranks(random, *shared.shape))

    def rejected(values, group_of):
        rows = compared(values, group_of, resamples=2000)
        return np.mean([rows["arm", "all", f"m{trial}"]["p"] < 0.05 for trial in range(trials)])

    values = {"base": scores(), "arm": scores()}
    assert 0.035 < rejected(values, np.arange(groups * size) // size) < 0.065
    if size > 1:
        assert rejected(values, None) > 0.12  # what taking the tasks for independent would give


def test_pooled_macro_and_strata():
    rows = compared({"base": [0] * 8, "arm": [1, 1, 1, 1, 1, 1, 0, -1]}, repos="aaaaaabb")
    deltas = {stratum: row["delta"] for (_, stratum, _), row in rows.items()}
    everything = dict.fromkeys(["all", "kind=k", "language=go", "split=dev", "leak_path=false"], 5 / 8)
    assert deltas == everything | {"macro": 0.25, "repo=a": 1, "repo=b": -0.5, "tag=odd": 0.5}
    overall = rows["arm", "all", "m0"]
    assert [overall[name] for name in ("n", "wins", "ties", "losses")] == [8, 6, 1, 1]
    assert [key[1] for key, row in rows.items() if not row["exploratory"]] == ["all"]


def test_a_cost_is_won_by_being_lower_and_a_metric_counts_only_tasks_that_have_it():
    rows = compared({"base": [[1, 5], [1, np.nan]], "arm": [[0, 3], [0, np.nan]]}, directions={"m1": -1})
    assert [(rows["arm", "all", m]["n"], rows["arm", "all", m]["wins"]) for m in ("m0", "m1")] == [
        (2, 0),
        (1, 1),
    ]


def test_too_few_groups_are_undefined_not_zero():
    row = compared({"base": [0] * 9, "arm": [1] * 9}, groups=[0] * 9)["arm", "all", "m0"]
    assert row["delta"] == 1
    assert [row[name] for name in ("ci_low", "ci_high", "p", "p_holm", "detectable")] == [None] * 5


def test_another_arm_changes_only_the_holm_correction():
    random = np.random.default_rng(0)
    values = {"base": random.random(40), "arm": random.random(40) + 0.2}
    alone = compared(values)["arm", "all", "m0"]
    joined = compared({"other": values["base"]} | values)["arm", "all", "m0"]
    assert joined == alone | {"p_holm": pytest.approx(2 * alone["p"])}
    assert compared(values, seed=1)["arm", "all", "m0"]["ci_low"] != alone["ci_low"]
