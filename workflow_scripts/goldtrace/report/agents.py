"""The Agents section, as summary.json holds it. The page, summary.md and the terminal all print from this."""

from collections import Counter

from goldtrace.io.parquet import Row
from goldtrace.report import agent_tables, tokens_to_gold
from goldtrace.report.agent_figures import agent_rows
from goldtrace.report.results import Results, is_of_traces
from goldtrace.report.retriever_join import CUTOFFS, joined
from goldtrace.report.wording import counted, listed

_SCRIPTS = ("grep_agent", "search_agent")
FLAGS = {
    "network": "reached for the network in {runs}, and may have seen more than the snapshot",
    "fix": "reached for the fix in {runs}, and may have seen the answer",
    "cut_off": "has a cut-off log in {runs}, scored as far as it goes",
    "unread": "has log events that were not understood in {runs}, so steps may be missing",
}
_EXAMPLES = 3
_CAPTIONS = {
    "medians": (
        "Median tokens before gold is seen",
        "Tokens received until a gold file is first named, glimpsed (any line of it) or read (five lines in"
        " a row), and until a changed line is shown; then turns until it is read. A miss ranks last, so "
        '"never" means that half of the tasks or more were missed. Found@B is the share read within B '
        "tokens.",
    ),
    "cost": (
        "Cost and answer quality",
        "Means per task. Tokens received are those of tool results, hooks and seeds. The answer is the "
        "files that the agent gave at the end, which are also its ranking in the leaderboard.",
    ),
    "savings": (
        "Saved per task",
        "Mean savings with 95% intervals, on the tasks that both ran; a negative one is a loss. ▲ and ▼ "
        "mark clearly better and worse, and an oracle gets neither. Tokens to gold are capped at "
        "{budget:,}, which is what a miss counts as.{money}",
    ),
    "conduct": (
        "Use of the retriever, limits and attribution",
        "The share of runs in which the agent itself called the retriever, and its calls per run; what a "
        "hook hands over is not counted as use. A step is unattributed if its output may show a file that "
        "could not be identified, so a high share can hide gold that was read.",
    ),
    "seeds": (
        "Seed experiment",
        "The agent starts with some files already in its context. Seed and other tokens are means; tokens "
        "to gold are medians, with the seed counted and without. An oracle is given the answer: it shows "
        "what perfect retrieval would be worth, and is no result.",
    ),
    "join": (
        "Retriever by agent",
        "Tasks on which the retriever has a gold file in its top {k}, the agent reads one, both or neither."
        " PES@k is the mean number of calls before the agent's first gold read, which the retriever's top k"
        " could have spared; it counts zero where either missed.",
    ),
}


def agents_section(results: Results) -> Row | None:
    if not results.agents:
        return None
    rows, findings, join = agent_rows(results), tokens_to_gold.findings(results), joined(results)
    return {
        "baseline": results.agent_baseline,
        "headline": tokens_to_gold.headline(results, findings),
        "exploratory": not is_of_traces(results.primary),
        "notes": _notes(results),
        "findings": findings,
        "arms": rows,
        "retriever_by_agent": join,
        "flagged": flagged(results),
        "table": agent_tables.brief_table(results, rows, findings),
        "tables": [table for table in _tables(results, rows, join) if table["table"]],
    }


def flagged(results: Results) -> list[Row]:
    found = []
    for arm, runs in results.runs.items():
        made = [run for run in runs if run["end"] != "not_run"]
        marks = [
            (flag, run["task_id"]) for run in made for flag in {*run["flags"], *{run["end"]} & {"cut_off"}}
        ]
        for flag, count in sorted(Counter(flag for flag, _ in marks).items()):
            tasks = list(dict.fromkeys(task for mark, task in marks if mark == flag))
            found.append({"arm": arm, "flag": flag, "runs": count, "of": len(made), "task_ids": tasks})
    return found


def flag_cautions(results: Results) -> list[str]:
    cautions = []
    for row in flagged(results):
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
    scripted = [arm for arm in results.agents if results.settings_of(arm).get("ranker") in _SCRIPTS]
    named = [results.label(arm) for arm in scripted if results.variants.get(arm) not in scripted]
    if not named:
        return []
    what = "is a deterministic script" if len(named) == 1 else "are deterministic scripts"
    return [f"{listed(named)} {what}, with no model: a model may search quite differently."]


def _tables(results: Results, rows: list[Row], join: list[Row]) -> list[Row]:
    priced = {row["arm"] for row in rows if "usd" in row["means"]}
    remedy = " To compare money, make a paid agent the compare.agent_baseline."
    values = {
        "budget": max(results.config["score"]["budgets"]),
        "k": CUTOFFS[0],
        "money": remedy if len(priced) > 1 and results.agent_baseline not in priced else "",
    }
    tables = {
        "medians": agent_tables.medians_table(results, rows),
        "cost": agent_tables.cost_table(results, rows),
        "savings": agent_tables.savings_table(results, rows),
        "conduct": agent_tables.conduct_table(results, rows),
        "seeds": agent_tables.seed_table(results, rows),
        "join": agent_tables.join_table(join),
    }
    return [
        {"name": name, "title": title, "table": tables[name], "note": note.format(**values)}
        for name, (title, note) in _CAPTIONS.items()
    ]
