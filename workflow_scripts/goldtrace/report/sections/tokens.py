"""The section on where an agent's tokens went, what a search could have saved, and its costliest habits."""

from collections.abc import Iterator
from statistics import median

from goldtrace.agents.traces.habits import COLUMNS, LONG_TOKENS, Tally
from goldtrace.agents.traces.tables import usage_of_run
from goldtrace.io.parquet import Row
from goldtrace.report.blocks import (
    EVERYWHERE,
    Block,
    Bullets,
    Footnote,
    KeyResult,
    ReportSection,
    Sentences,
    Subheading,
    TextTable,
)
from goldtrace.report.privacy import Publication, PublishedTable, picked
from goldtrace.report.results import Results
from goldtrace.report.sections.agents import SCRIPTS
from goldtrace.report.wording import amount, counted, dollars, percent

TOP = 5
_MOST_HABITS = 4
_HABITS = {
    "reread": (
        "Reading files again, unchanged",
        "Tell the agent that what it has read is still in its context.",
    ),
    "listing": ("Listing whole trees", "Describe the layout in its instructions, or give it a search tool."),
    "unused": ("Reading files that were never used", "A search tool may lead it to the right ones first."),
    "long_read": (
        f"Reading over {LONG_TOKENS:,} tokens of a file at once",
        "Have it ask for ranges of lines.",
    ),
    "long_output": (f"Outputs of over {LONG_TOKENS:,} tokens from {{tool}}", "Have it ask for less."),
    "failed": ("Calls that failed", "Put the commands that work in its instructions."),
}


def _facts(results: Results) -> Row:
    # A script has no habits to mend, and the steps of the first release lack the columns.
    agents = [arm for arm in results.agents if results.settings_of(arm).get("ranker") not in SCRIPTS]
    rows = [
        _row(results, arm)
        for arm in agents
        if set(COLUMNS) <= {*results.of_arm("steps", arm, COLUMNS).schema.names}
    ]
    return {"tokens": rows} if any(row["tokens"]["tokens"] for row in rows) else {}


def _row(results: Results, arm: str) -> Row:
    tally, before = Tally(), dict[str, list[int]]()
    for run in results.runs_with_steps(arm, results.gold, ["task_id", "repeat", *COLUMNS]):
        if run["end"] != "not_run":
            gold = {row["path"] for row in results.gold[run["task_id"]]}
            before.setdefault(run["task_id"], []).append(tally.add(run["steps"], gold, run["answer"]))
            tally.bill(usage_of_run(run), run["usd"])
    spent = {task: sum(repeats) / len(repeats) for task, repeats in before.items()}
    retrievers = [other for other in results.ranked_arms if other not in results.agents]
    replay = [row for other in retrievers if (row := _replay(results, other, spent))]
    return {"arm": arm, "tokens": tally.as_row(), "replay": replay, **results.sessions.get(arm, {})}


def _replay(results: Results, retriever: str, spent: dict[str, float]) -> Row | None:
    ranks = {task: rank for task, rank in results.first_ranks(retriever, "all").items() if task in spent}
    spared = [spent[task] for task, rank in ranks.items() if rank <= TOP]
    return (
        {
            "retriever": retriever,
            "tasks": len(ranks),
            "hits": len(spared),
            "before_gold": round(sum(spent[task] for task in ranks)),
            "saving_at_most": round(sum(spared)),
            "median_saving_at_most": median(spared) if spared else None,
        }
        if ranks
        else None
    )


def _blocks(facts: Row) -> Iterator[Block]:
    for row in facts.get("tokens", ()):
        tally, is_own = row["tokens"], "requests" in row
        yield from [Subheading(row["arm"])] * (len(facts["tokens"]) > 1)
        # With several agents, the terminal has room only for their comparison.
        shows = EVERYWHERE if is_own or len(facts["tokens"]) == 1 else Block().shows
        yield KeyResult(_totals(row), shows=shows)
        yield TextTable(_tools_table(tally, "the edited file" if is_own else "gold"))
        yield Footnote(
            "An output is received once, and then sent to the model again "
            "with every later request, until the "
            "context is compacted. The first column counts what came before "
            + (
                "the first read of a file that the request went on to edit. "
                if is_own
                else "gold was first read. "
            )
            + "Tokens are goldtrace's own count, which is not the provider's."
            + " Money is an estimate: tokens sent, at the mean price of a billed token."
            * (tally["usd"] is not None)
        )
        if row["replay"]:
            yield Subheading("Which search would have saved them")
            yield Sentences(_best_replay(row["replay"]), shows=shows)
            yield TextTable(_replay_table(row["replay"]))
            yield Footnote(
                "Each task's query is put to each retriever. Where its first "
                f"{TOP} files hold a gold one, the tokens "
                "that the agent received before it read one are an upper "
                "bound on the saving: a search has a cost "
                "of its own, and some of what was read on the way was needed."
            )
        if habits := _habits(tally):
            yield Subheading("The habits that cost most", shows=shows)
            yield Bullets(habits, shows=shows)


def overview_in_words(overview: Row) -> str:
    """All that can be said of sessions without a run."""
    return " ".join([_totals(overview), *_habits(overview["tokens"])])


def _totals(row: Row) -> str:
    tally = row["tokens"]
    runs = f"{row['arm']}, in {counted(tally['runs'], 'run')}," if "requests" not in row else ""
    if not runs:
        repeats = f" ({row['repeats']:,} only repeat others)" * bool(row["repeats"])
        runs = (
            f"{counted(row['logs'], 'log')}{repeats} gave {counted(row['requests'], 'request')}, "
            f"{counted(row['episodes'], 'episode')} with edits and "
            f"{counted(row['tasks'], 'task')}. In all, the agent"
        )
    gold = "it read a file that it went on to edit" if "requests" in row else "it read gold"
    return (
        f"{runs} received {tally['tokens']:,} tokens from its tools, "
        f"{_share(tally['before_gold'], tally['tokens'])} "
        f"of them before {gold}. Sent again with later requests, they "
        f"came to {tally['sent']:,}{_cost(tally)}."
    )


def _tools_table(tally: Row, gold: str) -> list[list[str]]:
    def cells(row: Row) -> list[str]:
        shares = (
            f"{amount(row[key])} ({_share(row[key], tally[key])})"
            for key in ("before_gold", "tokens", "sent")
        )
        return [row["tool"], *shares, amount(row["calls"]), *[dollars(row["usd"] or 0)] * is_priced]

    is_priced = tally["usd"] is not None
    heading = ["Tool", f"Received before {gold}", "Received in all", "Sent", "Calls", *["Money"] * is_priced]
    return [heading, *map(cells, tally["tools"])]


def _best_replay(rows: list[Row]) -> str:
    best = max(rows, key=lambda row: (row["saving_at_most"], row["hits"]))
    return (
        f"{best['retriever']} had a gold file among its first {TOP} for {best['hits']:,} of "
        f"{counted(best['tasks'], 'task')}. On those, the agent received "
        f"{best['saving_at_most']:,} tokens before "
        "it got there: an upper bound on the saving."
    )


def _replay_table(rows: list[Row]) -> list[list[str]]:
    heading = [
        "Retriever",
        f"Gold in the first {TOP}",
        "Saving, at most",
        "Of all before gold",
        "Median for a hit",
    ]
    return [heading] + [
        [
            row["retriever"],
            f"{row['hits']:,} of {row['tasks']:,} ({_share(row['hits'], row['tasks'])})",
            amount(row["saving_at_most"]),
            _share(row["saving_at_most"], row["before_gold"]),
            amount(row["median_saving_at_most"] or 0),
        ]
        for row in rows
    ]


def _habits(tally: Row) -> list[str]:
    """The costliest habits, and always those two that the agent can do without altogether."""
    habits = tally["habits"]
    shown = habits[:_MOST_HABITS] + [
        row for row in habits[_MOST_HABITS:] if row["habit"] in ("reread", "unused")
    ]
    return [
        f"{_HABITS[row['habit']][0].format(tool=row['tool'])}: {row['tokens']:,} tokens in "
        f"{counted(row['calls'], 'call')}, and {_share(row['sent'], tally['sent'])} of all that was sent"
        f"{_cost(row)}. {_HABITS[row['habit']][1]}"
        for row in shown
    ]


def _share(part: float, whole: float) -> str:
    return percent(part / whole if whole else 0)


def _cost(row: Row) -> str:
    return "" if row["usd"] is None else f", about {dollars(row['usd'])}"


def _published(results: Results, _: Publication) -> Iterator[Block | PublishedTable]:
    """Tools and commands are a user's own words, so only the totals, habits and replay are published."""
    if not (rows := _facts(results).get("tokens")):
        return
    numbers = ("calls", "tokens", "sent", "usd")
    totals = [
        {key: row.get(key) for key in ("arm", "logs", "repeats", "requests", "episodes", "tasks")}
        | picked(row["tokens"], *numbers, "before_gold", "billed")
        for row in rows
    ]
    yield PublishedTable("tokens", "Tokens of tool output, received and sent", totals, ["arm"])
    habits = [
        {"arm": row["arm"]} | picked(own, "habit", *numbers)
        for row in rows
        for own in row["tokens"]["habits"]
    ]
    yield PublishedTable(
        "habits", "The habits that cost most; a long output's row is for one tool", habits, ["arm", "habit"]
    )
    replay = [{"arm": row["arm"]} | own for row in rows for own in row["replay"]]
    yield PublishedTable(
        "replay", "Upper bounds on what each retriever could have saved", replay, ["arm", "retriever"]
    )


SECTION = ReportSection(
    "tokens", "Where the tokens went", _facts, _blocks, published=_published, on_questions=False
)
