"""Compare agents by their median tokens to gold, where a miss ranks last."""

import math
from collections.abc import Collection, Sequence
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goldtrace.io.parquet import Row
from goldtrace.report.results import Results
from goldtrace.report.wording import UNDEFINED, amount, counted, listed, p_clause, standing
from goldtrace.score.compare.statistics import MIN_GROUPS, Floats, bootstrap_counts

TESTED = "log_tokens_to_gold"
_OUTCOMES = {1: "better", 0: "inconclusive", -1: "worse"}
_NOT_POOLED = ("failed", "mixed")
_CLAIMS = {
    "better": "{arm} reads the right code sooner than {base}",
    "worse": "{arm} reads the right code later than {base}",
    "inconclusive": "{arm} is not clearly sooner or later than {base}",
    "too_few": "There are too few tasks to tell {arm} from {base}",
    "oracle": "{arm} is handed the gold files, so it is no rival to {base}",
}


class Ratio(NamedTuple):
    own: float
    other: float
    ratio: float | None
    """None unless both medians are finite."""
    low: float | None
    high: float | None
    """Infinite if the draws set no upper limit."""


def median_of(values: Collection[float]) -> float | None:
    return median(values) if values else None


def ratio_of_medians(
    own: Sequence[float], other: Sequence[float], groups: Sequence[str], resamples: int, seed: int
) -> Ratio:
    """The ratio of two medians, with a 95% percentile interval from a paired bootstrap over groups."""
    top, bottom = median(own), median(other)
    if math.isinf(top) or math.isinf(bottom) or not bottom:
        return Ratio(top, bottom, None, None, None)
    names, group = np.unique(groups, return_inverse=True)
    if len(names) < MIN_GROUPS:
        return Ratio(top, bottom, top / bottom, None, None)
    draws = bootstrap_counts(len(names), resamples, np.random.default_rng([seed, 2]), width=len(own))
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = np.concatenate([_medians(own, group, n) / _medians(other, group, n) for n in draws])
    # A draw in which neither side has a median could be anything, so it widens both ends.
    low = np.percentile(np.where(np.isnan(ratios), 0, ratios), 2.5, method="lower")
    high = np.percentile(np.where(np.isnan(ratios), np.inf, ratios), 97.5, method="higher")
    return Ratio(top, bottom, top / bottom, float(low), float(high))


def _medians(values: Sequence[float], group: NDArray[np.intp], counts: Floats) -> Floats:
    """The median of each bootstrap draw. A row of `counts` says how often each group was drawn."""
    order = np.argsort(values)
    reached = counts[:, group[order]].cumsum(axis=1)
    total = reached[:, -1:]
    lower, upper = (np.sort(values)[(reached > at).argmax(axis=1)] for at in ((total - 1) // 2, total // 2))
    return np.asarray((lower + upper) / 2)


def findings(results: Results) -> list[Row]:
    """A finding for each agent that is compared with another. A median of "never" is null."""
    return [_finding(results, row) for arm in results.agents if (row := results.comparison(arm, TESTED))]


def headline(results: Results, found: list[Row]) -> str:
    """The main result on tokens to gold, leaving out variants and oracles."""
    rivals = [f for f in found if f["arm"] not in results.variants and f["outcome"] != "oracle"]
    if len(rivals) == 1:
        return str(rivals[0]["claim"])
    if apart := list(dict.fromkeys(f["claim"] for f in rivals if f["outcome"] in _NOT_POOLED)):
        others = [f for f in rivals if f["outcome"] not in _NOT_POOLED]
        return " ".join([headline(results, others), *apart] if others else apart)
    if rivals:
        base = results.label(rivals[0]["baseline"])
        if sooner := [f"{f['arm']} ({_against(f)})" for f in rivals if f["outcome"] == "better"]:
            return f"{listed(sooner)} read{'s' * (len(sooner) == 1)} the right code sooner than {base}."
        if all(f["outcome"] == "too_few" for f in rivals):
            return (
                f"There are too few tasks to tell whether any agent reads the right code sooner than {base}."
            )
        return f"No agent clearly reads the right code sooner than {base}."
    sentences = [
        f"{results.label(arm)} reads the right code after a median of {amount(middle)} tokens."
        if math.isfinite(middle)
        else f"{results.label(arm)} never reads the right code on half of the tasks or more."
        for arm in results.agents
        if arm not in results.variants
        and (middle := median_of(results.trace_values(arm, "tokens_to_gold").values())) is not None
    ]
    return " ".join(sentences) or "No agent was run on a task that has gold files."


def ratio_interval(finding: Row) -> str:
    if finding["ratio_low"] is None:
        return UNDEFINED
    high = "no limit" if finding["ratio_high"] is None else f"{finding['ratio_high']:.2f}"
    return f"{finding['ratio_low']:.2f} to {high}"


def _finding(results: Results, row: Row) -> Row:
    arm, base, settings = row["arm"], row["baseline"], results.config["compare"]
    own, other = (results.trace_values(whose, "tokens_to_gold") for whose in (arm, base))
    groups = {task["task_id"]: task["group_id"] for task in results.tasks}
    shared = sorted(own.keys() & other.keys())
    ratio = ratio_of_medians(
        [own[task] for task in shared],
        [other[task] for task in shared],
        [groups[task] for task in shared],
        settings["resamples"],
        settings["seed"],
    )
    outcome = "too_few" if results.is_too_few(row) else _OUTCOMES[results.side(row)]
    names = ("median", "baseline_median", "ratio", "ratio_low", "ratio_high")
    found: Row = (
        {"arm": arm, "baseline": base, "outcome": "oracle" if results.is_oracle(arm) else outcome}
        | {name: None if value == math.inf else value for name, value in zip(names, ratio, strict=True)}
        | {"tasks": len(shared), "log2_ratio": row["delta"], "p_holm": row["p_holm"]}
    )
    if (failure := results.failure_in(row)) and not results.is_oracle(arm):
        claim = (
            f"{results.label(failure.arm)} failed on {failure.failed:,} of {counted(failure.asked, 'task')}, "
            "so no agent is compared with it."
        )
        return found | {"outcome": "failed", "claim": claim, "evidence": ""}
    if results.pools_disagreement(row):
        claim = (
            f"{results.label(arm)} and {results.label(base)} are sooner at different jobs: in log2 tokens to "
            f"gold, {results.label(arm)} {standing(results.by_kind(arm, TESTED).kinds)}."
        )
        return found | {"outcome": "mixed", "claim": claim, "evidence": ""}
    claim = _CLAIMS[found["outcome"]].format(arm=results.label(arm), base=results.label(base))
    claim += f": {_against(found)}"
    if ratio.ratio is not None:
        within = "" if ratio.low is None else f" (95% interval {ratio_interval(found)})"
        claim += f", a ratio of {ratio.ratio:.2f}{within}"
    if results.settings_of(arm).get("seed", "none") != "none":
        claim += ", seed included"
    if found["outcome"] not in ("too_few", "oracle"):
        claim += f"; paired {p_clause(row['p_holm'])}"
    return found | {"claim": f"{claim}.", "evidence": _evidence(results, row)}


def or_never(median: float | None) -> float:
    """A median from summary.json, where null stands for "never"."""
    return math.inf if median is None else median


def _against(finding: Row) -> str:
    own, other = (amount(or_never(finding[key])) for key in ("median", "baseline_median"))
    return f"median tokens to gold {own} against {other}"


def _evidence(results: Results, row: Row) -> str:
    if results.is_too_few(row):
        return results.too_few_evidence(row)
    mean, low, high = (2 ** row[key] for key in ("delta", "ci_low", "ci_high"))
    return (
        f"Task by task, {results.label(row['arm'])} takes {mean:.2f} times the tokens "
        f"(geometric mean; 95% interval {low:.2f} to {high:.2f}). "
        f"Sooner on {row['wins']:,} of {counted(row['n'], 'task')}, later on {row['losses']:,}."
    )
