"""Which arm to use: the highest score, the arms that cannot be told apart from it, and what each costs."""

import math
from collections import Counter
from collections.abc import Iterator
from statistics import median

import numpy as np
import pyarrow.compute as pc

from goldtrace.io.parquet import Row, group_rows
from goldtrace.report.blocks import (
    HTML,
    MARKDOWN,
    TERMINAL,
    Block,
    Footnote,
    KeyResult,
    ReportSection,
    Sentences,
    TextTable,
    Widget,
)
from goldtrace.report.privacy import Publication
from goldtrace.report.results import Results
from goldtrace.report.wording import MISSING, counted, listed, metric_label, number, stratum_label
from goldtrace.score.compare.settings import CompareSettings
from goldtrace.score.compare.statistics import groups_needed
from goldtrace.score.compare.strata import ALL
from goldtrace.score.settings import budget_label
from goldtrace.tasks.kinds import JOBS

_MAX_ARMS = 20  # with many more pairs, the default draws give no p that outlasts the correction
_MAX_NAMED = 3
_TWO_LINES = 200  # characters
_CHEAPER = 2 / 3  # of the leader's cost: a smaller saving is no reason to give up the highest score
_NOTICEABLE_MS = 5
_MARKS = {"best": " ★", "level": " ≈", "behind": "", "untested": ""}


def choice(results: Results, with_timings: bool = True) -> Row | None:
    """The `choice` of summary.json, or None if there are no two arms to choose between."""
    left_out = {arm: why for arm in results.ranked_arms if (why := _why_left_out(results, arm))}
    arms = [arm for arm in results.ranked_arms if arm not in left_out][:_MAX_ARMS]
    if len(arms) < 2:
        return None
    budget = results.config["score"]["snippet_budget"]
    costs = {
        arm: {
            "latency_ms": _latency(results, arm) if with_timings else None,
            "tokens": results.mean(arm, "tokens_received" if is_agent else f"tokens@{budget_label(budget)}"),
            "is_agent": is_agent,
        }
        for arm in arms
        for is_agent in [arm in results.agents]
    }
    pooled, *by_kind = _standings(results, arms)
    jobs = by_kind if _depends_on_job(results, pooled, by_kind) else [pooled]
    for job in jobs:
        job["cheaper"] = _cheaper(job, costs)
    return {
        "metric": results.primary,
        "jobs": jobs,
        "costs": costs,
        "token_budget": budget,
        "left_out": left_out,
        "not_shown": len(results.arms) - len(left_out) - len(arms),
    }


def _why_left_out(results: Results, arm: str) -> str | None:
    if results.is_oracle(arm):
        return "oracle"
    if arm in results.failing:
        return "mostly failed"
    if not_run := results.not_run(arm):
        # Its mean is of other tasks than theirs. The reason may quote an error, so it is not repeated.
        return f"not run on {counted(len(not_run), 'task')}"
    return f"has no {metric_label(results.primary)}" if results.mean(arm) is None else None


def _latency(results: Results, arm: str) -> float | None:
    """The median time for a query. A fusion needs the arms that it fuses, so their time is added."""

    def parts(name: str) -> set[str]:
        return {name}.union(*map(parts, results.settings_of(name).get("of") or ()))

    needed = parts(arm)
    timed = (row for name in needed for row in results.outcomes.get(name, ()) if row["ms"] is not None)
    times = [
        sum(row["ms"] for row in rows)
        for rows in group_rows(timed, "task_id").values()
        if len(rows) == len(needed)
    ]
    return round(median(times), 3) if times else None


def _standings(results: Results, arms: list[str]) -> Iterator[Row]:
    """How each arm stands against the best: on all tasks, and then on each kind if there are several."""
    # Imported here, since the terminal's summary must not wait for pandas.
    from goldtrace.score.compare.pairs import all_pairs, clear_sign
    from goldtrace.score.compare.stage import ScoreArray, rounded

    scores = results.table("scores").filter(pc.field("metric") == results.primary)
    array, sign = ScoreArray(results.tasks, scores, arms), results.directions[results.primary]
    values, settings = array.values[:, :, 0], CompareSettings(**results.config["compare"])
    scored = {name: rows[~np.isnan(values[rows]).any(axis=1)] for name, rows in array.strata.items()}
    kinds = [name for name, rows in scored.items() if name.startswith("kind=") and len(rows)]
    for stratum in [ALL, *kinds] if len(kinds) > 1 else [ALL]:
        sums, sizes = array.group_sums(scored[stratum], False, values[scored[stratum]])
        means = dict(zip(arms, sums.sum(axis=0) / sizes.sum(), strict=True))
        best, *others = sorted(arms, key=lambda arm: -sign * round(means[arm], 10))
        pairs = all_pairs(arms, sums, sizes, settings)
        can_tell = len(sizes) >= groups_needed(math.comb(len(arms), 2), results.alpha)
        standings = {best: {"standing": "best"}}
        for arm in others:
            pair = pairs[arm, best]
            if results.baseline in (arm, best):
                # The verdict has tested this pair, corrected for every arm that could have been the best.
                rival = best if arm == results.baseline else arm
                pair = pair | {"p_holm": _verdicts_p(results, rival, stratum) or pair["p_holm"]}
            is_behind = clear_sign(pair, results.alpha)
            standings[arm] = {
                "standing": "behind" if is_behind else "level" if can_tell else "untested"
            } | pair
        yield {
            "stratum": stratum,
            "tasks": len(scored[stratum]),
            "best": best,
            "arms": {arm: {"mean": rounded(means[arm])} | own for arm, own in standings.items()},
        }


def _verdicts_p(results: Results, arm: str, stratum: str) -> float | None:
    """The p that the verdict gives for an arm against the baseline."""
    of_kinds = {one.comparison["stratum"]: one.p for one in results.by_kind(arm).kinds}
    return of_kinds.get(stratum) or (results.comparison(arm, stratum=stratum) or {}).get("p_holm")


def _depends_on_job(results: Results, pooled: Row, by_kind: list[Row]) -> bool:
    """Whether the best arm is clearly behind at some job, or the verdict finds that kinds disagree."""
    is_behind = any(job["arms"][pooled["best"]]["standing"] == "behind" for job in by_kind)
    is_mixed = any(results.by_kind(arm).disagree for arm in pooled["arms"])
    return bool(by_kind) and (is_behind or (is_mixed and results.baseline in pooled["arms"]))


def _with_standing(job: Row, standing: str) -> list[str]:
    return [arm for arm, own in job["arms"].items() if own["standing"] == standing]


def _cheaper(job: Row, costs: dict[str, Row]) -> dict[str, str]:
    """For each cost, the arm that has least of it among those level with the best, if that saves much."""
    best, level, found = costs[job["best"]], _with_standing(job, "level"), {}
    for cost, least_saving in (("latency_ms", _NOTICEABLE_MS), ("tokens", 1)):
        # A ranker's tokens are cut at a budget and an agent's are not, so the two do not compare.
        alike = (arm for arm in level if cost != "tokens" or costs[arm]["is_agent"] == best["is_agent"])
        own = {arm: costs[arm][cost] for arm in alike if costs[arm][cost] is not None}
        if own and best[cost] and min(own.values()) <= min(best[cost] * _CHEAPER, best[cost] - least_saving):
            found[cost] = min(own, key=own.__getitem__)
    return found


def advice(facts: Row) -> list[str]:
    """Sentences on which arm to use. The first stands alone."""
    metric, jobs = metric_label(facts["metric"]), facts["jobs"]
    if len(jobs) > 1:
        return _advice_by_job(facts)
    (job,) = jobs
    best, level = job["best"], _with_standing(job, "level")
    among = " of the arms that ran on every task" * any("not run" in w for w in facts["left_out"].values())
    opening = f"{best} has the best {metric}{among}"
    if _with_standing(job, "untested"):
        return [f"{opening}, but {counted(job['tasks'], 'task')} cannot settle which arm to use."]
    if not level:
        others = next(iter(_with_standing(job, "behind"))) if len(job["arms"]) == 2 else "every other"
        return [f"Use {best}: it has the best {metric}{among}, clearly ahead of {others}."]
    named = listed(level) if len(level) <= _MAX_NAMED else f"{len(level)} other arms"
    first = f"{opening}, but {counted(job['tasks'], 'task')} cannot tell it apart from {named}."
    return [first, *(_savings(job, facts["costs"]) or _no_saving(job, facts["costs"]))]


def _advice_by_job(facts: Row) -> list[str]:
    metric, jobs = metric_label(facts["metric"]), facts["jobs"]
    leaders = [f"{arm} for {_kinds(own)}" for arm, own in group_rows(jobs, "best").items()]
    first = f"It depends on the job. The best {metric} is that of {'; '.join(leaders)}."
    if len(leaders) == 1:
        first = f"{jobs[0]['best']} has the best {metric} at every job."
    unclear = [job for job in jobs if len(_with_standing(job, "behind")) < len(job["arms"]) - 1]
    doubt = "No lead is clear." if unclear == jobs else f"The lead is not clear for {_kinds(unclear)}."
    savings = (f"For {_kinds([job])}, {text}" for job in jobs for text in _savings(job, facts["costs"])[:1])
    return [f"{first} {doubt}" if unclear else first, *savings]


def _kinds(jobs: list[Row]) -> str:
    return listed([JOBS[stratum_label(job["stratum"])] for job in jobs])


def _savings(job: Row, costs: dict[str, Row]) -> list[str]:
    gains: dict[str, list[str]] = {}
    for cost, arm in job["cheaper"].items():
        own, best = costs[arm][cost], costs[job["best"]][cost]
        gains.setdefault(arm, []).append(
            f"leaner ({own:,.0f} tokens against {best:,.0f})"
            if cost == "tokens"
            else f"quicker ({_ms(own)} ms against {_ms(best)})"
        )
    sentences = []
    for arm, own in gains.items():
        pair = job["arms"][arm]
        worst = max(abs(pair["ci_low"]), abs(pair["ci_high"]))
        risk = f", and may be up to {number(worst)} behind" if worst else ", with the same scores"
        sentences.append(f"{arm} is {listed(own)}{risk}.")
    return sentences


def _no_saving(job: Row, costs: dict[str, Row]) -> list[str]:
    level = _with_standing(job, "level")
    known = [
        costs[arm]["latency_ms"] is not None and costs[arm]["tokens"] is not None
        for arm in (job["best"], *level)
    ]
    return ["It is the best guess: no close rival saves much time or many tokens."] * all(known)


def _ms(ms: float) -> str:
    return f"{ms:.1f}" if ms < 9.95 else f"{ms:,.0f}"


def _table(facts: Row) -> tuple[list[str], list[Row]]:
    """The heading, and for each arm its scores by job and its costs. A cost that no arm has is left out."""
    jobs, costs = facts["jobs"], facts["costs"]
    columns = [
        (title, cost, shown)
        for title, cost, shown in (("ms", "latency_ms", _ms), ("Tokens", "tokens", "{:,.0f}".format))
        if any(own[cost] is not None for own in costs.values())
    ]
    titles = [stratum_label(job["stratum"]) for job in jobs] if jobs[1:] else [metric_label(facts["metric"])]
    top = max(abs(own["mean"]) for job in jobs for own in job["arms"].values()) or 1
    leads = Counter(arm for job in jobs for arm in (job["best"], job["best"], *_with_standing(job, "level")))
    rows = [
        {
            "arm": arm,
            "scores": [
                own
                | {"text": number(own["mean"]), "mark": _MARKS[own["standing"]]}
                | {"share": round(100 * abs(own["mean"]) / top)}
                for own in (job["arms"][arm] for job in jobs)
            ],
            "costs": [
                MISSING if costs[arm][key] is None else shown(costs[arm][key]) for _, key, shown in columns
            ],
        }
        for arm in (sorted(costs, key=lambda arm: -leads[arm]) if jobs[1:] else costs)
    ]
    return ["Arm", *titles, *(title for title, _, _ in columns)], rows


def _note(facts: Row, heading: list[str]) -> str:
    found = {own["standing"] for job in facts["jobs"] for own in job["arms"].values()}
    has_agents = any(own["is_agent"] for own in facts["costs"].values())
    left_out = [f"{arm} ({why})" for arm, why in facts["left_out"].items()]
    left_out += [f"the {counted(facts['not_shown'], 'arm')} with the lowest scores"] * bool(
        facts["not_shown"]
    )
    parts = (
        "★ marks the best score.",
        "≈ cannot be told apart from it, though more tasks may show a gap." * ("level" in found),
        "Too few tasks were run to test every gap." * ("untested" in found)
        or "The rest are clearly behind." * ("behind" in found),
        "ms is the median time for a query; a fusion's includes its arms'." * ("ms" in heading),
        (
            f"Tokens are the mean handed over, cut at {facts['token_budget']:,}"
            + "; for an agent, all that it received" * has_agents
            + "."
        )
        * ("Tokens" in heading),
        f"Left out: {listed(left_out)}." * bool(left_out),
    )
    return " ".join(filter(None, parts))


def _laid_out(facts: Row, cautions: int = 0) -> Iterator[Block]:
    heading, rows = _table(facts)
    yield KeyResult(" ".join(advice(facts)))
    yield Widget("choice.html", {"heading": heading, "rows": rows, "cautions": cautions}, shows=HTML)
    cells = [
        [row["arm"], *(own["text"] + own["mark"] for own in row["scores"]), *row["costs"]] for row in rows
    ]
    yield TextTable([heading, *cells], shows=MARKDOWN)
    yield Footnote(_note(facts, heading))


def _facts(results: Results) -> Row:
    facts = choice(results)
    return {"choice": facts and {"advice": " ".join(advice(facts))} | facts}


def _blocks(facts: Row) -> Iterator[Block]:
    if own := facts.get("choice"):
        first, *rest = advice(own)
        short = " ".join([first, *rest[:1]])
        yield Sentences(short if len(short) <= _TWO_LINES else first, shows=TERMINAL)
        yield from _laid_out(own, len(facts["cautions"]))


def _published(results: Results, publication: Publication) -> Iterator[Block]:
    if facts := choice(results, publication.has_timings):
        yield from _laid_out(facts)


SECTION = ReportSection(
    "choice", "Which should I use?", _facts, _blocks, published=_published, on_questions=False
)
