"""The leaderboard: each arm's means, its difference from the baseline and its speed, best first."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping

import numpy as np

from goldtrace.io.parquet import Row
from goldtrace.report import limits
from goldtrace.report.blocks import TERMINAL, Block, Bullets, Folded, Footnote, ReportSection, TextTable
from goldtrace.report.privacy import Publication, PublishedTable, picked
from goldtrace.report.results import Results, is_of_traces
from goldtrace.report.sections.agents import agent_rows
from goldtrace.report.wording import (
    COMPARED_HEADINGS,
    MARKS,
    MISSING,
    amount,
    compared_cells,
    metric_label,
    metric_meaning,
    number,
    shortened,
)
from goldtrace.score.compare.settings import CompareSettings
from goldtrace.score.compare.strata import ALL, Key

_COMPARED = ("delta", "ci_low", "ci_high", "p", "p_holm", "wins", "ties", "losses", "detectable")
_HEADLINE_METRICS = (
    "mrr",
    "recall@5",
    "recall@20",
    "bcy@8k",
    "definition_acc@5",
    "citation_f1",
    "abstention_accuracy",
    "forbidden_source",
    "current_source",
    "budget_used",
    "agreement",
)
_BESIDE_HOLDS_ANSWER = ("cites_source", "answer_words", "abstention_accuracy", "agreement")
_PERCENTILES = (50, 95, 99)
_BY_KIND_AND_REPO = ("mrr", "recall@20", "bcy@8k")
_OF_VARIANTS = (*_BY_KIND_AND_REPO, "oracle_mrr", "duplicate_rate@10", "log_tokens_to_gold")
_SHORT = {"Abstention accuracy": "Abstention", "Forbidden source": "Forbidden", "Current source": "Current"}
_OUTCOME_MARKS = {"better": MARKS[1], "worse": MARKS[-1]}


def _facts(results: Results) -> Row:
    board = leaderboard(results)
    return {"leaderboard": board, "table": short_table(results, board)}


def _blocks(facts: Row) -> Iterator[Block]:
    # The questions' table is too wide to read whole, so summary.json also has it in two parts.
    tables = [facts["compared"], facts["beside"]] if "beside" in facts else [facts["table"]]
    marks = {found["arm"]: _OUTCOME_MARKS.get(found["outcome"], "") for found in facts["findings"]}
    for heading, *rows in tables:
        yield TextTable([[_SHORT.get(cell, cell) for cell in heading], *rows], shows=TERMINAL)
        if heading[2] == "Difference":
            rows = [[arm, mean, delta + marks.get(arm, ""), *rest] for arm, mean, delta, *rest in rows]
        yield TextTable([heading, *rows], facts["baseline"], "leaderboard.csv")
    yield Footnote(
        _exploratory_note(facts["primary_metric"], facts["baseline"])
        + " ▲ and ▼ mark clearly better and worse."
    )


def _page_blocks(results: Results, facts: Row) -> Iterator[Block]:
    meanings = [
        f"{label}: {metric_meaning(metric)}."
        for metric in results.metrics
        if (label := metric_label(metric)) in facts["table"][0] and metric != results.primary
    ]
    if results.primary == "overall":
        meanings.insert(0, "Overall blends several things, so read it beside the others.")
    elif results.agents and not results.is_questions:
        meanings.append(
            "An agent's ranking is its final answer, which may be short, and then has low recall at depth."
        )
    yield Footnote(" ".join(meanings))
    if len(results.shown_arms) < len(results.arms):
        yield Footnote(
            f"To keep this page small, it has only {len(results.shown_arms):,} of the {len(results.arms):,} "
            "arms in all that follows. All are in leaderboard.csv and means.parquet."
        )
    yield Folded("What each arm is", [Bullets([_description(results, arm) for arm in results.shown_arms])])
    board = [row for row in facts["leaderboard"] if row["arm"] in results.shown_arms]
    yield Folded("Every metric, and speed", list(_every_metric(results, board)))


def _published(results: Results, publication: Publication) -> Iterator[Block | PublishedTable]:
    from goldtrace.score.compare.intervals import mean_intervals

    board = leaderboard(results)
    present = [row for row in board if not results.absence(row["arm"])]
    yield TextTable(short_table(results, present), results.baseline, "the CSV files")
    yield Footnote(_exploratory_note(results.primary, results.baseline))
    about = "Each arm, best first, and how its attempts ended"
    yield PublishedTable("arms", about, list(_arms(results)), ["arm", "baseline", "change"])

    keys, settings = _published_keys(results, publication), CompareSettings(**results.config["compare"])
    tasks = [task | {"split": task["split"] or "unstated"} for task in results.tasks]  # as they were compared
    intervals = dict(mean_intervals(tasks, results.table("scores"), keys, settings))
    rows = [
        _named(key, publication) | picked(results.means[key], "n", "mean") | intervals[key]
        for key in keys
        if publication.is_full or key[0] not in results.variants or key[1] == ALL
    ]
    yield PublishedTable("leaderboard", "Means with 95% intervals", rows, ["arm", "stratum", "metric"])
    rows = list(published_comparisons(results, publication, results.arms).values())
    about = "Paired differences from the baseline"
    yield PublishedTable("comparisons", about, rows, ["arm", "stratum", "metric", "baseline"])

    if publication.has_timings:
        runs = {row["arm"]: {"run_ms": row["means"].get("ms")} for row in agent_rows(results)}
        times = [column for column in board[0] if column.endswith("_ms")]
        rows = [picked(row, "arm", *times) | runs.get(row["arm"], {}) for row in board]
        yield PublishedTable("timings", "Milliseconds, which differ from run to run", rows, ["arm"])


SECTION = ReportSection("leaderboard", "Leaderboard", _facts, _blocks, _page_blocks, _published)


def leaderboard(results: Results) -> list[Row]:
    """The rows of leaderboard.csv. `index_ms` is the shared index plus the arm's own preparation."""
    timings = results.rows("timings")
    rows = []
    for rank, arm in enumerate(results.ranked_arms, start=1):
        outcomes = results.outcomes[arm]
        times = [outcome["ms"] for outcome in outcomes if outcome["ms"] is not None]
        comparison = results.comparison(arm) or {}
        index_ms = sum(timing["ms"] for timing in timings if timing["arm"] in (None, arm))
        rows.append(
            {"rank": rank, "arm": arm, "baseline": results.baseline, "tasks": len(outcomes)}
            | {results.primary: results.mean(arm)}
            | {name: comparison.get(name) for name in _COMPARED}
            | {metric: results.mean(arm, metric) for metric in results.metrics}
            | _ends(outcomes)
            | ({"is_oracle": results.is_oracle(arm)} if any(map(results.is_oracle, results.arms)) else {})
            | {
                f"latency_p{at}_ms": round(float(np.percentile(times, at)), 3) if times else None
                for at in _PERCENTILES
            }
        )
        if not results.is_questions:
            rows[-1]["kinds_disagree"] = bool(comparison) and results.pools_disagreement(comparison)
            rows[-1]["index_ms"] = None if results.scored_runs else round(index_ms, 3)
    return rows


def _ends(outcomes: list[Row]) -> Row:
    return {end: sum(row["status"] == end for row in outcomes) for end in ("failed", "abstained", "not_run")}


def short_table(results: Results, rows: list[Row]) -> list[list[str]]:
    """The leaderboard as text, with only the columns that fit a terminal."""
    usual = _BESIDE_HOLDS_ANSWER if results.primary == "holds_answer" else _HEADLINE_METRICS
    others = results.beside_primary + [
        metric for metric in usual if metric in results.metrics and metric != results.primary
    ]
    table = [["Arm", metric_label(results.primary), *COMPARED_HEADINGS, *map(metric_label, others), "Failed"]]
    for row in rows:
        if absence := results.absence(row["arm"]):
            cells = [absence, *[""] * (len(table[0]) - 2)]
        else:
            compared = ["baseline", "", ""] if row["arm"] == results.baseline else compared_cells(row)
            compared = ["mixed", "", ""] if row.get("kinds_disagree") else compared
            means = (amount(row[m]) if m == "answer_words" and row[m] else number(row[m]) for m in others)
            cells = [number(row[results.primary]), *compared, *means, str(row["failed"])]
        table.append([results.label(row["arm"]), *cells])
    return table


def _exploratory_note(primary: str, baseline: str) -> str:
    return (
        f"The difference, interval and p are for {metric_label(primary)} against {baseline}; "
        "all else is exploratory."
    )


def _description(results: Results, arm: str) -> str:
    settings = ", ".join(
        f"{key}: {shortened(str(value), limits.MAX_CELL_CHARS)}"
        for key, value in results.settings_of(arm).items()
    )
    return f"{results.label(arm)}: {results.provenance['descriptions'][arm]}" + f" ({settings})" * bool(
        settings
    )


def _every_metric(results: Results, board: list[Row]) -> Iterator[Block]:
    def table(title: str, labels: Mapping[str, str], shown: Callable[[float], str]) -> TextTable:
        heading = [title, *(results.label(row["arm"]) for row in board)]
        rows = (
            [label, *(MISSING if row[key] is None else shown(row[key]) for row in board)]
            for key, label in labels.items()
        )
        return TextTable(
            [heading, *rows], tooltips={label: metric_meaning(key) for key, label in labels.items()}
        )

    for title, of_traces in (("Metric", False), ("Of agents' traces", True)):
        if labels := {m: metric_label(m) for m in results.metrics if is_of_traces(m) == of_traces}:
            yield table(title, labels, number)
    labels = {f"latency_p{at}_ms": f"Latency p{at}" for at in _PERCENTILES}
    has_index = board[0].get("index_ms") is not None
    yield table("Speed, ms", labels | ({"index_ms": "Index time"} if has_index else {}), "{:,.1f}".format)
    if has_index:
        yield Footnote(
            "Index time is the shared index, with whatever was already cached, plus the arm's own "
            "preparation. A fusion's latency leaves out the arms that it fuses."
        )


def published_comparisons(
    results: Results, publication: Publication, arms: Collection[str]
) -> dict[Key, Row]:
    """The published rows of these arms' paired comparisons."""
    return {
        key: _named(key, publication)
        | picked(row, "baseline", "n", "groups", *_COMPARED, "exploratory")
        | {"side": results.side(row)}
        for key in _published_keys(results, publication)
        if key[0] in arms and (row := results.comparisons.get(key))
        if publication.is_full or _is_main_comparison(results, key)
    }


def _published_keys(results: Results, publication: Publication) -> list[Key]:
    return [
        (arm, stratum, metric)
        for stratum in results.strata
        for metric in results.metrics
        for arm in (*results.ranked_arms, *results.variants)
        if (arm, stratum, metric) in results.means
        if publication.is_full or _is_main_mean(results, arm, stratum, metric)
    ]


def _named(key: Key, publication: Publication) -> Row:
    return {"arm": key[0], "stratum": publication.names.stratum(key[1]), "metric": key[2]}


def _is_main_mean(results: Results, arm: str, stratum: str, metric: str) -> bool:
    """Whether a mean is published without --full. All of them would be megabytes, mostly exploratory."""
    facet, is_primary = stratum.partition("=")[0], metric == results.primary
    if arm in results.variants:
        return (is_primary and facet in (ALL, "kind", "tag")) or (facet == ALL and metric in _OF_VARIANTS)
    if results.is_questions:
        return is_primary or facet in (ALL, "split")
    is_broken_down = metric in (*_BY_KIND_AND_REPO, *results.beside_primary)
    return is_primary or facet == ALL or (is_broken_down and facet in ("kind", "repo"))


def _is_main_comparison(results: Results, key: Key) -> bool:
    _, stratum, metric = key
    is_shown = (
        results.is_questions or metric in (*_OF_VARIANTS, *results.beside_primary) or is_of_traces(metric)
    )
    return metric == results.primary or (stratum == ALL and is_shown)


def _arms(results: Results) -> Iterator[Row]:
    for arm in (*results.ranked_arms, *results.variants):
        outcomes = results.outcomes[arm]
        row = {"arm": arm, "is_oracle": results.is_oracle(arm), "tasks": len(outcomes)} | _ends(outcomes)
        if arm in results.variants:
            row |= {"baseline": results.variants[arm], "change": _change(results, arm)}
        yield row


def _change(results: Results, variant: str) -> str:
    """A variant's changed settings. Only numbers and switches show their value: text may be a path."""
    return "; ".join(
        f"{key}: {json.dumps(value)}" if value is None or isinstance(value, int | float) else key
        for key, value in results.changed_settings(variant).items()
        if key.isidentifier()
    )
