"""The Agents section: tokens to gold, cost and conduct, and each agent beside each retriever."""

import math
from collections.abc import Callable, Iterator, Mapping
from itertools import product
from statistics import fmean

import pyarrow.compute as pc

from goldtrace.agents.traces.records import CENSORED, HOOK
from goldtrace.io.parquet import Row, group_rows
from goldtrace.report import tokens_to_gold
from goldtrace.report.blocks import (
    TERMINAL,
    Block,
    Cautions,
    Columns,
    Findings,
    Folded,
    Footnote,
    KeyResult,
    Plot,
    ReportSection,
    Sentences,
    Subheading,
    TextTable,
)
from goldtrace.report.privacy import Publication, PublishedTable, picked
from goldtrace.report.results import Results, data_frame, is_of_traces
from goldtrace.report.steps import reads_gold
from goldtrace.report.task_view import first_runs
from goldtrace.report.tokens_to_gold import TESTED, median_of, or_never, ratio_interval
from goldtrace.report.wording import (
    MARKS,
    MISSING,
    UNDEFINED,
    amount,
    counted,
    listed,
    money,
    number,
    p_value,
    percent,
)
from goldtrace.score.compare.strata import ALL
from goldtrace.score.settings import budget_label

SCRIPTS = ("grep_agent", "search_agent")
FLAGS = {
    "network": "reached for the network in {runs}, and may have seen more than the snapshot",
    "fix": "reached for the fix in {runs}, and may have seen the answer",
    "cut_off": "has a cut-off log in {runs}, scored as far as it goes",
    "unread": "has log events that were not understood in {runs}, so steps may be missing",
}
_EXAMPLES = 3
_SEEDS = ("none", "random", "ranker", "oracle")
_CUTOFFS = (5, 20)
_CELLS = {
    (True, True): "both",
    (True, False): "retriever_only",
    (False, True): "agent_only",
    (False, False): "neither",
}
_SAVINGS = {
    "Tokens to gold": ("capped_tokens_to_gold", amount),
    "Tokens received": ("tokens_received", amount),
    "Billed tokens": ("billed_tokens", amount),
    "Money": ("usd", money),
}

Cells = list[list[str]]
Column = Callable[[Row], str]


def _facts(results: Results) -> Row:
    if not results.agents:
        return {}
    rows, findings, join = agent_rows(results), tokens_to_gold.findings(results), _retriever_by_agent(results)
    tables = [
        make(results, rows)
        for make in (_medians_table, _cost_table, _savings_table, _conduct_table, _seed_table)
    ]
    facts = {
        "baseline": results.agent_baseline,
        "headline": tokens_to_gold.headline(results, findings),
        "exploratory": not is_of_traces(results.primary),
        "notes": _notes(results),
        "findings": findings,
        "arms": rows,
        "retriever_by_agent": join,
        "flagged": _flagged(results),
        "table": _brief_table(results, rows, findings),
        "tables": [table for table in (*tables, _join_table(join)) if table["table"]],
    }
    return {"agents": facts}


_FOUND = Plot(
    "found",
    "Gold found against tokens",
    "The share of tasks on which a gold file has been read. Seed tokens count.",
)


def _blocks(facts: Row) -> Iterator[Block]:
    if not (agents := facts.get("agents")):
        return
    yield Sentences(" ".join([agents["headline"], *agents["notes"]]), shows=TERMINAL)
    yield TextTable(agents["table"], shows=TERMINAL)
    yield KeyResult(agents["headline"])
    yield Cautions(agents["notes"])
    findings = [
        row | {"claim": ""} if row["claim"] == agents["headline"] else row for row in agents["findings"]
    ]
    note = "These results are exploratory. " * agents["exploratory"] + (
        "An agent searches step by step. Its tokens to gold are all that it received up to and including its "
        "first read of a gold file."
    )
    if findings:
        note += (
            ' "Sooner" and "later" rest on a paired test of their logarithm, in which a miss counts as the '
            "largest budget; the ratio of medians only describes."
        )
    yield Columns(
        [Findings([row for row in findings if row["claim"] or row["evidence"]]), Footnote(note)], [_FOUND]
    )
    for found in agents["tables"]:
        if found["name"] == "join":
            summary = f"{found['title']}: who finds what the other misses"
            yield Folded(summary, [TextTable(found["table"]), Footnote(found["note"])])
        else:
            yield Subheading(found["title"])
            yield from (TextTable(found["table"], agents["baseline"]), Footnote(found["note"]))


def _published(results: Results, _: Publication) -> Iterator[Block | PublishedTable]:
    if not results.agents:
        return
    findings = tokens_to_gold.findings(results)
    yield from (KeyResult(tokens_to_gold.headline(results, findings)), _FOUND)
    rows = [_published_row(results, row) for row in agent_rows(results)]
    yield PublishedTable(
        "agents", "Medians, in which inf is never, and means per task", rows, ["arm", "seed"]
    )
    rows = [_published_ratio(results, finding) for finding in findings]
    about = "Tokens to gold against another agent's"
    yield PublishedTable("agent_ratios", about, rows, ["arm", "baseline", "outcome"])
    about = "Tasks on which a retriever or an agent found gold"
    yield PublishedTable("retriever_by_agent", about, _retriever_by_agent(results), ["agent", "retriever"])
    rows = [
        picked(row, "arm", "runs", "of") | {"flag": row["flag"] if row["flag"] in FLAGS else "other"}
        for row in _flagged(results)
    ]
    about = "Runs that may have seen too much, or whose log is cut off"
    yield PublishedTable("agent_flags", about, rows, ["arm", "flag"])


SECTION = ReportSection("agents", "Agents", _facts, _blocks, published=_published, on_questions=False)


def agent_rows(results: Results) -> list[Row]:
    """Each scored agent's medians and means. A median of "never" is null; an unknown one is absent."""
    return [_row(results, arm) for arm in results.agents if results.trace_values(arm, "tokens_to_gold")]


def _row(results: Results, arm: str) -> Row:
    spent, seeded = (results.trace_values(arm, metric) for metric in ("tokens_to_gold", "seed_tokens"))
    medians = {metric: median_of(results.trace_values(arm, metric).values()) for metric in CENSORED}
    medians["tokens_to_gold_after_seed"] = median_of([max(spent[task] - seeded[task], 0) for task in spent])
    runs = [run for run in results.runs[arm] if run["end"] != "not_run" and run["task_id"] in spent]
    hooks = results.of_arm("steps", arm, ["task_id", "action"]).filter(pc.field("action") == HOOK)
    means = {metric: results.mean(arm, metric) for metric in results.metrics if is_of_traces(metric)}
    means |= {
        "found": fmean(tokens < math.inf for tokens in spent.values()),
        "ms": fmean(times) if (times := [run["ms"] for run in runs if run["ms"] is not None]) else None,
        "hook_steps": sum(task in spent for task in hooks["task_id"].to_pylist()) / len(runs),
        "reached_limit": fmean(run["end"] in ("turn_limit", "token_limit") for run in runs),
    }
    return {
        "arm": arm,
        "seed": results.settings_of(arm).get("seed", "none"),
        "is_oracle": results.is_oracle(arm),
        "tasks": len(spent),
        "runs": len(runs),
        "medians": {name: None if v == math.inf else v for name, v in medians.items() if v is not None},
        "means": {name: value for name, value in means.items() if value is not None},
    }


def _retriever_by_agent(results: Results) -> list[Row]:
    """Who found gold, and the steps that could be spared, for each agent, retriever and cutoff."""
    agents = [arm for arm in results.agents if arm in results.arms and not results.is_oracle(arm)]
    retrievers = [arm for arm in results.ranked_arms if arm not in results.agents] if agents else []
    steps = {arm: results.trace_values(arm, "steps_to_gold") for arm in agents}
    by_task = data_frame(steps | {arm: results.first_ranks(arm, "all") for arm in retrievers})
    rows = []
    for agent, retriever, k in product(agents, retrievers, _CUTOFFS):
        if len(both_ran := by_task[[agent, retriever]].dropna()):
            ranked, read = both_ran[retriever] <= k, both_ran[agent] < math.inf
            spared = (both_ran[agent][ranked & read] - 1).clip(lower=0)
            rows.append(
                {"agent": agent, "retriever": retriever, "k": k, "tasks": len(both_ran)}
                | {name: int((ranked.eq(a) & read.eq(b)).sum()) for (a, b), name in _CELLS.items()}
                | {"pes": float(spared.sum()) / len(both_ran)}
            )
    return rows


def _flagged(results: Results) -> list[Row]:
    found = []
    for arm, runs in results.runs.items():
        made = [run for run in runs if run["end"] != "not_run"]
        marks = (
            run | {"flag": flag} for run in made for flag in {*run["flags"], *{run["end"]} & {"cut_off"}}
        )
        for flag, own in sorted(group_rows(marks, "flag").items()):
            tasks = list(group_rows(own, "task_id"))
            found.append({"arm": arm, "flag": flag, "runs": len(own), "of": len(made), "task_ids": tasks})
    return found


def flag_cautions(results: Results) -> list[str]:
    cautions = []
    for row in _flagged(results):
        runs, tasks = f"{row['runs']:,} of {counted(row['of'], 'run')}", row["task_ids"]
        known = FLAGS.get(row["flag"])
        what = known.format(runs=runs) if known else f"is flagged {row['flag']} in {runs}"
        more = [f"{len(tasks) - _EXAMPLES:,} more"] * (len(tasks) > _EXAMPLES)
        cautions.append(
            f"{results.label(row['arm'])} {what}. Flagged runs stay in its figures: "
            f"see {listed([*tasks[:_EXAMPLES], *more])}."
        )
    return cautions


def _notes(results: Results) -> list[str]:
    scripted = [arm for arm in results.agents if results.settings_of(arm).get("ranker") in SCRIPTS]
    named = [results.label(arm) for arm in scripted if results.variants.get(arm) not in scripted]
    if not named:
        return []
    what = "is a deterministic script" if len(named) == 1 else "are deterministic scripts"
    return [f"{listed(named)} {what}, with no model: a model may search quite differently."]


def _captioned(name: str, title: str, table: Cells, note: str) -> Row:
    return {"name": name, "title": title, "table": table, "note": note}


def _medians_table(results: Results, rows: list[Row]) -> Row:
    budgets = map(budget_label, sorted(results.config["score"]["budgets"]))
    columns = {
        "Named": _median("tokens_to_named"),
        "Glimpsed": _median("tokens_to_glimpsed"),
        "Read": _median("tokens_to_gold"),
        "Gold line": _median("tokens_to_gold_line"),
        "Turns": _median("turns_to_gold"),
    }
    columns |= {f"Found@{at}": _mean(f"found@{at}", percent) for at in budgets}
    columns["Tasks"] = lambda row: amount(row["tasks"])
    note = (
        "Tokens received until a gold file is first named, glimpsed (any line of it) or read (five lines in"
        " a row), and until a changed line is shown; then turns until it is read. A miss ranks last, so "
        '"never" means that half of the tasks or more were missed. Found@B is the share read within B tokens.'
    )
    return _captioned("medians", "Median tokens before gold is seen", _table(results, rows, columns), note)


def _cost_table(results: Results, rows: list[Row]) -> Row:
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
    note = (
        "Means per task. Tokens received are those of tool results, hooks and seeds. The answer is the "
        "files that the agent gave at the end, which are also its ranking in the leaderboard."
    )
    return _captioned("cost", "Cost and answer quality", _table(results, rows, columns), note)


def _savings_table(results: Results, rows: list[Row]) -> Row:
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
    note = (
        "Mean savings with 95% intervals, on the tasks that both ran; a negative one is a loss. ▲ and ▼ "
        "mark clearly better and worse, and an oracle gets neither. Tokens to gold are capped at "
        f"{max(results.config['score']['budgets']):,}, which is what a miss counts as."
    )
    priced = {row["arm"] for row in rows if "usd" in row["means"]}
    if len(priced) > 1 and results.agent_baseline not in priced:
        note += " To compare money, make a paid agent the compare.agent_baseline."
    table = _table(results, [row for row in rows if row["arm"] in bases], columns)
    return _captioned("savings", "Saved per task", table, note)


def _conduct_table(results: Results, rows: list[Row]) -> Row:
    columns = {
        "Used the retriever": _mean("used_retriever", percent),
        "Retriever calls": _mean("retriever_calls", "{:.1f}".format),
    }
    if any(row["means"]["hook_steps"] for row in rows):
        columns["Hook messages"] = _mean("hook_steps", "{:.1f}".format)
    columns["Reached a limit"] = _mean("reached_limit", percent)
    columns["Unattributed steps"] = _mean("unattributed_share", "{:.1%}".format)
    note = (
        "The share of runs in which the agent itself called the retriever, and its calls per run; what a "
        "hook hands over is not counted as use. A step is unattributed if its output may show a file that "
        "could not be identified, so a high share can hide gold that was read."
    )
    table = _table(results, rows, columns)
    return _captioned("conduct", "Use of the retriever, limits and attribution", table, note)


def _seed_table(results: Results, rows: list[Row]) -> Row:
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
    note = (
        "The agent starts with some files already in its context. Seed and other tokens are means; tokens "
        "to gold are medians, with the seed counted and without. An oracle is given the answer: it shows "
        "what perfect retrieval would be worth, and is no result."
    )
    table = _table(results, [row for row in rows if row["arm"] in shown], columns)
    return _captioned("seeds", "Seed experiment", table, note)


def _join_table(joined: list[Row]) -> Row:
    pes = {(row["agent"], row["retriever"], row["k"]): row["pes"] for row in joined}
    body = [
        [row["agent"], row["retriever"], *(amount(row[cell]) for cell in _CELLS.values())]
        + [f"{pes[row['agent'], row['retriever'], k]:.2f}" for k in _CUTOFFS]
        for row in joined
        if row["k"] == _CUTOFFS[0]
    ]
    cells = (cell.replace("_", " ").capitalize() for cell in _CELLS.values())
    table = [["Agent", "Retriever", *cells, *(f"PES@{k}" for k in _CUTOFFS)], *body] if body else []
    note = (
        f"Tasks on which the retriever has a gold file in its top {_CUTOFFS[0]}, the agent reads one, both "
        "or neither. PES@k is the mean number of calls before the agent's first gold read, which the "
        "retriever's top k could have spared; it counts zero where either missed."
    )
    return _captioned("join", "Retriever by agent", table, note)


def _brief_table(results: Results, rows: list[Row], findings: list[Row]) -> Cells:
    """The agents' main figures, in columns that fit a terminal."""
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
        value = or_never(row["medians"][metric])
        return f"{value:g}" if value < 100 else amount(value)  # a median of turns can be 2.5

    return cell


def _mean(metric: str, shown: Callable[[float], str]) -> Column:
    return lambda row: shown(row["means"][metric]) if metric in row["means"] else MISSING


def _table(results: Results, rows: list[Row], columns: Mapping[str, Column]) -> Cells:
    """A row for each agent. Columns in which no agent has a value are left out."""
    filled = [[heading, *map(cell, rows)] for heading, cell in columns.items()]
    kept = [column for column in filled if set(column[1:]) != {MISSING}]
    names = ["Agent", *(results.label(row["arm"]) for row in rows)]
    return [list(line) for line in zip(names, *kept, strict=True)] if rows else []


def _published_row(results: Results, row: Row) -> Row:
    medians = {name: or_never(value) for name, value in row["medians"].items()}
    return (
        picked(row, "arm", "is_oracle", "tasks", "runs")
        | {"seed": row["seed"] if row["seed"] in _SEEDS else None}
        | {f"median_{name}": value for name, value in (medians | _first_read(results, row["arm"])).items()}
        | {name: value for name, value in row["means"].items() if name != "ms"}
    )


def _first_read(results: Results, arm: str) -> Row:
    """Median tokens before the first read of gold, and of that read itself, on each task's first run."""
    before, reads, tasks = [], [], results.trace_values(arm, "tokens_to_gold")
    for run, steps, _ in first_runs(results, arm, tasks, ["task_id", "repeat", "tokens", "refs"]):
        first = next(filter(reads_gold, steps), None)
        if first and run["end"] != "failed":
            reads.append(first["tokens"])
            before.append(first["total"] - first["tokens"])
        else:
            before.append(math.inf)
    return {"tokens_before_gold_read": median_of(before), "tokens_of_gold_read": median_of(reads)}


def _published_ratio(results: Results, finding: Row) -> Row:
    tested = results.comparisons[finding["arm"], ALL, TESTED]
    geometric = {"geometric_ratio": "delta", "geometric_low": "ci_low", "geometric_high": "ci_high"}
    is_unbounded = finding["ratio_low"] is not None and finding["ratio_high"] is None
    return (
        picked(finding, "arm", "baseline", "outcome", "tasks")
        | {name: or_never(finding[name]) for name in ("median", "baseline_median")}
        | picked(finding, "ratio", "ratio_low")
        | {"ratio_high": math.inf if is_unbounded else finding["ratio_high"]}
        | {name: None if tested[key] is None else 2 ** tested[key] for name, key in geometric.items()}
        | {"sooner": tested["wins"], "later": tested["losses"], "p_holm": tested["p_holm"]}
    )
