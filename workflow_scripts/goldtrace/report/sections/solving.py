"""The section on whether an agent that reaches gold sooner also solves the task more often."""

import math
from collections.abc import Iterator
from statistics import median

from goldtrace.io.parquet import Row
from goldtrace.report.blocks import EVERYWHERE, Block, Footnote, KeyResult, ReportSection, TextTable
from goldtrace.report.results import Results
from goldtrace.report.wording import counted, p_clause, percent
from goldtrace.score.solved import OTHERS


def _facts(results: Results) -> Row:
    given = results.provenance.get("solved", {})
    return {"solving": [_row(results, arm, solved) for arm, solved in given.items()]} if given else {}


def _row(results: Results, arm: str, solved: dict[str, bool]) -> Row:
    from scipy.stats import mannwhitneyu  # slow to load, and few runs have such a file

    spent = results.trace_values(arm, "tokens_to_gold")
    pairs = [
        (tokens, is_solved)
        for task, tokens in spent.items()
        if (is_solved := solved.get(task, solved.get(OTHERS))) is not None
    ]
    middle = median([tokens for tokens, _ in pairs if tokens < math.inf] or [0])
    ranges = {
        f"within {middle:,.0f} tokens": (-1, middle),
        "later": (middle, math.nextafter(math.inf, 0)),
        "never": (math.nextafter(math.inf, 0), math.inf),
    }
    groups = {
        name: [one for tokens, one in pairs if low < tokens <= high] for name, (low, high) in ranges.items()
    }
    row: Row = {"arm": arm, "tasks": len(pairs), "sooner": None, "p": None, "is_clear": False}
    passed, failed = ([tokens for tokens, one in pairs if one == wanted] for wanted in (True, False))
    if passed and failed and len({*passed, *failed}) > 1:
        test = mannwhitneyu(failed, passed)
        row |= {"sooner": float(test.statistic) / len(passed) / len(failed), "p": float(test.pvalue)}
        row["is_clear"] = row["p"] < results.alpha
    return row | {
        "groups": [
            {"read_gold": name, "tasks": len(own), "solved": sum(own)} for name, own in groups.items() if own
        ]
    }


def _blocks(facts: Row) -> Iterator[Block]:
    for row in facts.get("solving", ()):
        yield KeyResult(_claim(row), shows=EVERYWHERE)
        body = [
            [own["read_gold"], f"{own['tasks']:,}", percent(own["solved"] / own["tasks"])]
            for own in row["groups"]
        ]
        yield from [TextTable([["Read gold", "Tasks", "Solved"], *body])] * bool(body)
    if "solving" in facts:
        yield Footnote(
            "The test is Mann and Whitney's, on tokens to gold, in which "
            "a miss ranks last. It shows no cause: "
            "an easy task is both quick to find and likely to be solved."
        )


def _claim(row: Row) -> str:
    tasks = counted(row["tasks"], "task")
    if row["p"] is None:
        return f"{row['arm']}: {tasks} with a result cannot show whether gold sooner goes with solving."
    link = "solving" if row["sooner"] > 0.5 else "failing"
    verdict = f"goes with {link}" if row["is_clear"] else "is not shown to go with solving"
    return (
        f"{row['arm']}: reaching gold sooner {verdict}. Of a solved task "
        "and an unsolved one, it read gold sooner "
        f"in the solved one {percent(row['sooner'])} of the time ({tasks}, {p_clause(row['p'])})."
    )


SECTION = ReportSection("solving", "Finding and solving", _facts, _blocks, on_questions=False)
