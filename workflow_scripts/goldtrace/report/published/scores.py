"""Means and paired comparisons, for either track."""

import json
from collections import Counter
from collections.abc import Iterator

from goldtrace.io.parquet import Row
from goldtrace.report.published.names import PublishedNames
from goldtrace.report.published.sheet import PublishedTable, picked
from goldtrace.report.results import Results, is_of_traces
from goldtrace.score.compare.intervals import Key, mean_intervals
from goldtrace.score.compare.settings import CompareSettings
from goldtrace.score.compare.strata import ALL

_HEADLINE = ("mrr", "recall@20", "bcy@8k")
_OF_VARIANTS = (*_HEADLINE, "oracle_mrr", "duplicate_rate@10", "log_tokens_to_gold")
_PAIRED = ("n", "groups", "delta", "ci_low", "ci_high", "p", "p_holm", "wins", "ties", "losses", "detectable")


def score_sheets(results: Results, names: PublishedNames, is_full: bool) -> Iterator[PublishedTable]:
    order = [*results.ranked_arms, *results.variants]
    keys = [
        (arm, stratum, metric)
        for stratum in results.strata
        for metric in results.metrics
        for arm in order
        if (arm, stratum, metric) in results.means and (is_full or _is_chief(results, arm, stratum, metric))
    ]
    settings = CompareSettings(**results.config["compare"])
    intervals = dict(mean_intervals(results.tasks, results.table("scores"), keys, settings))

    def named(key: Key) -> Row:
        return {"arm": key[0], "stratum": names.stratum(key[1]), "metric": key[2]}

    def paired(key: Key) -> Row:
        row = results.comparisons[key]
        own = named(key) | picked(row, "baseline", *_PAIRED, "exploratory")
        return own | {"side": results.side(row)}

    def varied(key: Key) -> Row:
        arm, stratum, metric = key
        base = results.mean(results.variants[arm], metric, stratum)
        return paired(key) | {"mean": results.means[key]["mean"], "baseline_mean": base}

    compared = [key for key in keys if key in results.comparisons and (is_full or _is_paired(results, key))]
    yield PublishedTable(
        "arms", "Each arm, best first, and how its attempts ended", list(_arms(results, order))
    )
    yield PublishedTable(
        "leaderboard",
        "Means with 95% intervals",
        [
            named(key) | picked(results.means[key], "n", "mean") | intervals[key]
            for key in keys
            if is_full or key[0] not in results.variants or key[1] == ALL
        ],
    )
    yield PublishedTable(
        "comparisons",
        "Paired differences from the baseline",
        [paired(key) for key in compared if key[0] not in results.variants],
    )
    yield PublishedTable(
        "ablations",
        "Paired differences of each variant from the arm that it varies",
        [varied(key) for key in compared if key[0] in results.variants],
    )


def _is_chief(results: Results, arm: str, stratum: str, metric: str) -> bool:
    """Every metric on every stratum would be megabytes, and nearly all of it exploratory."""
    facet, is_primary = stratum.partition("=")[0], metric == results.primary
    if arm in results.variants:
        return (is_primary and facet in (ALL, "kind", "tag")) or (facet == ALL and metric in _OF_VARIANTS)
    if results.is_questions:
        return is_primary or facet in (ALL, "split")
    return is_primary or facet == ALL or (metric in _HEADLINE and facet in ("kind", "repo"))


def _is_paired(results: Results, key: Key) -> bool:
    _, stratum, metric = key
    is_shown = results.is_questions or metric in _OF_VARIANTS or is_of_traces(metric)
    return metric == results.primary or (stratum == ALL and is_shown)


def _arms(results: Results, order: list[str]) -> Iterator[Row]:
    for arm in order:
        ends = Counter(outcome["status"] for outcome in results.outcomes[arm])
        row = {"arm": arm, "is_oracle": results.is_oracle(arm), "tasks": ends.total()}
        row |= {end: ends[end] for end in ("failed", "abstained", "not_run")}
        if arm in results.variants:
            row |= {"baseline": results.variants[arm], "change": _change(results, arm)}
        yield row


def _change(results: Results, variant: str) -> str:
    """A setting's value is given only if it is a number or a switch: any other may be a path or a command."""
    return "; ".join(
        f"{key}: {json.dumps(value)}" if value is None or isinstance(value, int | float) else key
        for key, value in results.changed_settings(variant).items()
        if key.isidentifier()
    )
