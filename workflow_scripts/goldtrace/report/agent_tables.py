"""The tables of the Agents section, as text."""

import math
from collections.abc import Callable, Mapping

from goldtrace.io.parquet import Row
from goldtrace.report.results import Results
from goldtrace.report.retriever_join import CELLS, CUTOFFS
from goldtrace.report.tokens_to_gold import TESTED, ratio_interval
from goldtrace.report.wording import MARKS, MISSING, UNDEFINED, amount, money, number, p_value, percent
from goldtrace.score.settings import budget_label

Table = list[list[str]]
Column = Callable[[Row], str]

_SAVINGS = {
    "Tokens to gold": ("capped_tokens_to_gold", amount),
    "Tokens received": ("tokens_received", amount),
    "Billed tokens": ("billed_tokens", amount),
    "Money": ("usd", money),
}


def medians_table(results: Results, rows: list[Row]) -> Table:
    budgets = map(budget_label, sorted(results.config["score"]["budgets"]))
    columns = {
        "Named": _median("tokens_to_named"),
        "Glimpsed": _median("tokens_to_glimpsed"),
        "Read": _median("tokens_to_gold"),
        "Gold line": _median("tokens_to_gold_line"),
        "Turns": _median("turns_to_gold"),
    }
    columns |= {f"Found@{at}": _mean(f"found@{at}", percent) for at in budgets}
    return _table(results, rows, columns | {"Tasks": lambda row: amount(row["tasks"])})


def cost_table(results: Results, rows: list[Row]) -> Table:
    columns = {
        "Calls": _mean("tool_calls", "{:.1f}".format),
        "Tokens received": _mean("tokens_received", amount),
        "Billed tokens": _mean("billed_tokens", amount),
        "Money": _mean("usd", money),
        "Wall time": _mean("ms", lambda ms: f"{ms / 1000:,.2f} s"),
        "Answer precision": _mean("answer_precision", number),
        "Answer recall": _mean("answer_recall", number),
        "Answer F1": _mean("answer_f1", number),
    }
    return _table(results, rows, columns)


def savings_table(results: Results, rows: list[Row]) -> Table:
    bases = {
        row["arm"]: found["baseline"] for row in rows if (found := results.comparison(row["arm"], TESTED))
    }

    def saved(metric: str, shown: Callable[[float], str]) -> Column:
        def cell(row: Row) -> str:
            found = results.comparison(row["arm"], metric)
            if not found or found["baseline"] != bases[row["arm"]]:
                return MISSING
            ends = (shown(-found[end]) for end in ("ci_high", "ci_low") if found[end] is not None)
            return f"{shown(-found['delta'])} ({' to '.join(ends) or UNDEFINED}){MARKS[results.side(found)]}"

        return cell

    columns = {heading: saved(*how) for heading, how in _SAVINGS.items()}
    columns["Against"] = lambda row: results.label(bases[row["arm"]])
    return _table(results, [row for row in rows if row["arm"] in bases], columns)


def conduct_table(results: Results, rows: list[Row]) -> Table:
    columns = {
        "Used the retriever": _mean("used_retriever", percent),
        "Retriever calls": _mean("retriever_calls", "{:.1f}".format),
    }
    if any(row["means"]["hook_steps"] for row in rows):
        columns["Hook messages"] = _mean("hook_steps", "{:.1f}".format)
    columns["Reached a limit"] = _mean("reached_limit", percent)
    return _table(
        results, rows, columns | {"Unattributed steps": _mean("unattributed_share", "{:.1%}".format)}
    )


def seed_table(results: Results, rows: list[Row]) -> Table:
    seeded = {row["arm"] for row in rows if row["seed"] != "none"}
    shown = seeded | {results.variants.get(arm, results.agent_baseline) for arm in seeded}

    def seed(row: Row) -> str:
        ranker = results.settings_of(row["arm"]).get("seed_from")
        names = {
            "random": "random files",
            "ranker": f"top files of {ranker}",
            "oracle": "the gold: an oracle",
        }
        return names.get(row["seed"], "none")

    columns = {
        "Seed": seed,
        "Seed tokens": _mean("seed_tokens", amount),
        "Other tokens": lambda row: amount(row["means"]["tokens_received"] - row["means"]["seed_tokens"]),
        "To gold, with seed": _median("tokens_to_gold"),
        "To gold, after seed": _median("tokens_to_gold_after_seed"),
        "Found": _mean("found", percent),
        "Answer F1": _mean("answer_f1", number),
    }
    return _table(results, [row for row in rows if row["arm"] in shown], columns)


def join_table(joined: list[Row]) -> Table:
    pes = {(row["agent"], row["retriever"], row["k"]): row["pes"] for row in joined}
    body = [
        [row["agent"], row["retriever"], *(amount(row[cell]) for cell in CELLS.values())]
        + [f"{pes[row['agent'], row['retriever'], k]:.2f}" for k in CUTOFFS]
        for row in joined
        if row["k"] == CUTOFFS[0]
    ]
    cells = (cell.replace("_", " ").capitalize() for cell in CELLS.values())
    return [["Agent", "Retriever", *cells, *(f"PES@{k}" for k in CUTOFFS)], *body] if body else []


def brief_table(results: Results, rows: list[Row], findings: list[Row]) -> Table:
    """The columns that fit a terminal."""
    by_arm = {finding["arm"]: finding for finding in findings}

    def compared(shown: Column) -> Column:
        return lambda row: shown(by_arm[row["arm"]]) if row["arm"] in by_arm else MISSING

    columns = {
        "Median to gold": _median("tokens_to_gold"),
        "Ratio": compared(lambda found: UNDEFINED if found["ratio"] is None else f"{found['ratio']:.2f}"),
        "95% interval": compared(ratio_interval),
        "Paired p": compared(lambda found: p_value(found["p_holm"])),
        "Found": _mean("found", percent),
        "Calls": _mean("tool_calls", "{:.1f}".format),
        "Money": _mean("usd", money),
    }
    return _table(results, rows, columns)


def _median(metric: str) -> Column:
    def cell(row: Row) -> str:
        if metric not in row["medians"]:
            return MISSING
        value = math.inf if row["medians"][metric] is None else row["medians"][metric]
        return f"{value:g}" if value < 100 else amount(value)  # a median of turns can be 2.5

    return cell


def _mean(metric: str, shown: Callable[[float], str]) -> Column:
    return lambda row: shown(row["means"][metric]) if metric in row["means"] else MISSING


def _table(results: Results, rows: list[Row], columns: Mapping[str, Column]) -> Table:
    """Less the columns in which no agent has a value."""
    filled = [[heading, *map(cell, rows)] for heading, cell in columns.items()]
    kept = [column for column in filled if set(column[1:]) != {MISSING}]
    names = ["Agent", *(results.label(row["arm"]) for row in rows)]
    return [list(line) for line in zip(names, *kept, strict=True)] if rows else []
