"""The section that only questions have: dev and test halves, budgets, tools, controls and failures."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from goldtrace.answering.settings import DEFAULT_ANSWERERS
from goldtrace.io.parquet import Row, group_rows
from goldtrace.report import trials
from goldtrace.report.blocks import (
    EVERYWHERE,
    HTML,
    MARKDOWN,
    TERMINAL,
    Block,
    Bullets,
    Columns,
    Folded,
    Footnote,
    Plot,
    ReportSection,
    Sentences,
    Subheading,
    TextTable,
)
from goldtrace.report.privacy import Publication, PublishedTable, picked
from goldtrace.report.results import QuestionResults, data_frame, records
from goldtrace.report.sections.leaderboard import leaderboard, short_table
from goldtrace.report.wording import (
    COMPARED_HEADINGS,
    MARKS,
    MISSING,
    compared_cells,
    counted,
    listed,
    metric_label,
    number,
    p_value,
)
from goldtrace.score.compare.strata import ALL
from goldtrace.score.grading.failures import FAILURES

if TYPE_CHECKING:
    import pandas as pd

_UP_TO_P = 5  # columns of the leaderboard
_OF_TRIALS = ("evidence", "answer", "citation_f1", "abstention_accuracy", "budget_used")
_CAPTIONS = {
    "halves": (
        "The two halves",
        "Of the shipped corpora, dev has those that the built-in agents were developed on, and test those "
        "that were written after the agents were frozen. A suite of your own sets its half in its file. "
        "Holm's p is corrected for the number of agents; p alone suits only an agent named beforehand.",
    ),
    "payoff": (
        "Where more steps pay",
        "Each cell is the gain in {metric} over {baseline}, for so many more units of budget a question. "
        "{charge}▲ and ▼ mark clearly better and worse. A question can have "
        "several tags, and with this many cells a few marks will be chance.",
    ),
    "sweep": ("{metric} under each budget", "Every question is asked again with this many units to spend."),
    "controls": (
        "Controls",
        "Answers that no agent gave, against {baseline}. They show whether the scores tell good from cheap; "
        "the oracle is a bound and no result. {controls}.",
    ),
    "failures": ("Failures", "Each answer that is not fully right has one class. {classes}"),
}
_TOOLS_NOTE = (
    "Differences are in the primary metric, paired by question with the same agent with all its tools; "
    "p is corrected for the number of its tools. These are exploratory. An agent may fall back on another "
    "tool, and one that is cheaper can score higher through the budget alone."
)
_SWEEP = Plot(
    "budget_sweep",
    "Budget sweep",
    "The vertical axis does not start at zero. Overall also rises when an agent spends no more, since "
    "it credits the share of the budget that is left. The CSV file of budgets has each component.",
)

Cells = list[list[str]]


def _facts(results: QuestionResults) -> Row:
    from goldtrace.score.grading.stage import CONTROLS

    board = short_table(results, leaderboard(results))
    gains, swept = trials.payoff(results), trials.sweep(results)
    ablated, controls = trials.without_tools(results), trials.controls(results)
    made = {
        "halves": _halves_table(results),
        "payoff": _payoff_table(gains),
        "sweep": _sweep_table(results, swept),
        "controls": _controls_table(results, controls),
        "failures": _failures_table(results),
    }
    classes = " ".join(f"{row[0]}: {FAILURES[row[0]]}." for row in made["failures"][1:-1])
    meanings = "; ".join(f"{name}: {meaning}" for name, meaning in CONTROLS.items())
    charge = "Overall already charges for budget. " * (results.primary == "overall")
    words = {"metric": metric_label(results.primary), "charge": charge}
    return {
        "left_out": list(_left_out(results)),
        "is_demo": all(corpus["synthetic"] for corpus in results.plan["corpora"])
        and all(results.settings_of(arm)["ranker"] in DEFAULT_ANSWERERS for arm in results.arms),
        "compared": [row[:_UP_TO_P] for row in board],
        "beside": [[*row[:2], *row[_UP_TO_P:]] for row in board],
        "payoff_sentence": _payoff_in_words(gains, results.baseline, words["metric"]),
        "payoff": gains,
        "budget_sweep": swept,
        "without_tools": ablated,
        "controls": controls,
        "problems": [{"corpus": note["repo"], "problem": note["reason"]} for note in results.notes],
        "tables": {
            name: {"title": title.format(**words), "table": made[name]}
            | {
                "note": note.format(
                    baseline=results.baseline, classes=classes, controls=meanings, **words
                ).strip()
            }
            for name, (title, note) in _CAPTIONS.items()
            if made[name]
        },
        "tool_tables": [
            {"arm": arm, "sentence": _tools_in_words(arm, own)}
            | {"table": _trials_table(results, "Without", "nothing", own)}
            for arm, own in group_rows(ablated, "arm").items()
        ],
    }


def _left_out(results: QuestionResults) -> Iterator[str]:
    """Which metrics are missing, and why."""
    bare = sum(bool(row["answer"] and not row["evidence"]) for row in results.questions.values())
    assistants = [arm for arm in results.arms if results.settings_of(arm)["ranker"] == "assistant"]
    mute = [arm for arm in assistants if results.mean(arm, "cites_source") is None]
    if bare:
        questions = counted(bare, "question")
        yield f"Overall and the metrics of evidence and citations leave out the {questions} with no evidence."
    if assistants:
        names = listed(assistants)
        yield f"Overall and the metrics of passages and budget are left out for {names}: no steps show."
    if mute and any(row["evidence"] for row in results.questions.values()):
        yield f"No page of the corpus was cited by {listed(mute)}, so citations are not scored there."


def _blocks(facts: Row) -> Iterator[Block]:
    def captioned(name: str, shaded: str | None = None, lead: str = "") -> list[Block]:
        if not (found := facts["tables"].get(name)):
            return []
        table = TextTable(found["table"], shaded)
        return [Subheading(found["title"]), Sentences(lead), table, Footnote(found["note"])]

    yield Bullets(facts.get("left_out", []), shows=EVERYWHERE)
    if facts["is_alone"]:
        yield TextTable(facts["tables"].get("halves", {}).get("table", []), shows=TERMINAL)
        yield Sentences(facts["payoff_sentence"], shows=TERMINAL)
    yield from captioned("halves")
    yield from captioned("payoff", "All questions", facts["payoff_sentence"])
    if swept := captioned("sweep", facts["baseline"]):
        yield Columns([_SWEEP], swept)
    if tools := facts["tool_tables"]:
        yield Subheading("Each agent without each of its tools")
        for found in tools:
            yield Folded(
                found["sentence"], [TextTable(found["table"], "nothing")], found is tools[0], shows=HTML
            )
        yield Footnote(_TOOLS_NOTE, shows=HTML)
        yield Bullets([found["sentence"] for found in tools], shows=MARKDOWN)
        yield Footnote("ablation_report.md has the figures.", shows=MARKDOWN)
    yield from captioned("controls", facts["baseline"])
    yield from captioned("failures", "none")
    if facts["problems"]:
        yield Subheading("Problems in the documents")
        yield Bullets([f"In {found['corpus']}, {found['problem']}" for found in facts["problems"]])


def _published(results: QuestionResults, publication: Publication) -> Iterator[Block | PublishedTable]:
    yield _SWEEP
    rows = [
        {"arm": row["arm"], "stratum": publication.names.stratum(f"tag={row['tag']}") if row["tag"] else ALL}
        | picked(row, "questions", "gain", "ci_low", "ci_high", "p_holm", "side", "extra_budget")
        for row in trials.payoff(results)
    ]
    about = "Gain over the baseline, and the budget that it took, by tag"
    yield PublishedTable("payoff", about, rows, ["arm", "stratum"])
    yield PublishedTable("budgets", "Means under each budget", trials.sweep(results), ["arm"])
    rows = [
        {"arm": row.pop("arm"), "tool": row.pop("setting"), **row} for row in trials.without_tools(results)
    ]
    about = "Each agent without one tool, against itself"
    yield PublishedTable("tools", about, rows, ["arm", "tool", "baseline"])
    rows = [
        {"control": row.pop("arm")} | picked(row, *(key for key in row if key != "setting"))
        for row in trials.controls(results)
    ]
    about = "Answers that no agent gave, against the baseline"
    yield PublishedTable("controls", about, rows, ["control", "baseline"])

    graded = _graded(results)
    rows = records(graded.groupby(["arm", "split", "failure"]).agg(count=("arm", "size")))
    yield PublishedTable(
        "failures", "Answers by half and class of failure", rows, ["arm", "split", "failure"]
    )
    groups = graded.groupby(["arm", "split", "is_answerable"])
    rows = records(groups.agg(questions=("arm", "size"), abstained=("abstained", "sum")))
    about = "Abstentions on questions with an answer and without"
    yield PublishedTable("abstention", about, rows, ["arm", "split"])


SECTION = ReportSection(
    "documents", "Budgets, tools and failures", _facts, _blocks, published=_published, on_code=False
)


def _graded(results: QuestionResults) -> "pd.DataFrame":
    """A row for each answer that was graded."""
    rows = [
        {"arm": arm, "split": results.questions[task_id]["split"]}
        | {"failure": results.failures.get((arm, task_id), "none")}
        | {"is_answerable": bool(results.questions[task_id]["answer"])}
        | {"abstained": bool(results.answer(arm, task_id)["abstained"])}
        for arm, task_id in results.scores
    ]
    return data_frame(rows, ["arm", "split", "failure", "is_answerable", "abstained"])


def _failures_table(results: QuestionResults) -> Cells:
    counts = _graded(results).pivot_table(index="failure", columns="arm", aggfunc="size", fill_value=0)
    arms = [arm for arm in results.ranked_arms if arm in counts]
    commonest = sorted(
        (name for name in FAILURES if name in counts.index), key=lambda n: -counts.loc[n].sum()
    )
    shown = counts.reindex([*commonest, "none"], columns=arms, fill_value=0).map("{:,}".format)
    return [["Failure", *arms], *map(list, shown.itertuples())]


def _halves_table(results: QuestionResults) -> Cells:
    table = [["Agent, half", "Questions", metric_label(results.primary), *COMPARED_HEADINGS, "p (alone)"]]
    present = [half for half in ("dev", "test") if f"split={half}" in results.strata]
    if len(present) < 2 and not any(corpus["synthetic"] for corpus in results.plan["corpora"]):
        return []
    for half in present:
        for arm in results.ranked_arms:
            if mean := results.means.get((arm, f"split={half}", results.primary)):
                row = results.comparison(arm, stratum=f"split={half}")
                rest = [*compared_cells(row, results.side(row)), p_value(row["p"])] if row else []
                alone = ["baseline" if arm == results.baseline else MISSING, "", "", ""]
                table.append([f"{arm}, {half}", f"{mean['n']:,}", number(mean["mean"]), *(rest or alone)])
    return table


def _payoff_table(rows: list[Row]) -> Cells:
    arms = list(group_rows(rows, "arm"))
    by_tag = sorted(group_rows(rows, "tag").items(), key=lambda pair: (bool(pair[0]), -pair[1][0]["gain"]))
    table = [["Tag (questions)", *arms]]
    for tag, own in by_tag:
        cells = {
            row["arm"]: f"{number(row['gain'], '+')} for {row['extra_budget']:+.1f}{MARKS[row['side']]}"
            for row in own
        }
        count = max(row["questions"] for row in own)
        table.append(
            [f"{tag} ({count:,})" if tag else "All questions", *(cells.get(arm, MISSING) for arm in arms)]
        )
    return table if rows else []


def _sweep_table(results: QuestionResults, rows: list[Row]) -> Cells:
    heading = ["Agent", *map(str, group_rows(rows, "budget_allowed"))]
    body = [
        [arm, *(number(row[results.primary]) for row in own)] for arm, own in group_rows(rows, "arm").items()
    ]
    return [heading, *body] if rows else []


def _controls_table(results: QuestionResults, rows: list[Row]) -> Cells:
    # The oracle is handed the gold, so it gets no mark for being better.
    oracle = {"setting": "oracle (given the gold)", "side": 0}
    shown = [row | oracle if row["arm"] == "oracle" else row for row in rows]
    return _trials_table(results, "Control", results.baseline, shown) if rows else []


def _trials_table(results: QuestionResults, title: str, reference: str, rows: list[Row]) -> Cells:
    """A row for each trial, under one named `reference` for the agent that they are compared with."""
    metrics = (results.primary, *(metric for metric in _OF_TRIALS if metric in results.metrics))

    def line(name: str, values: Iterable[str], compared: Iterable[str]) -> list[str]:
        primary, *others = values
        return [name, primary, *compared, *others]

    return [
        line(title, map(metric_label, metrics), COMPARED_HEADINGS),
        line(reference, (number(results.mean(rows[0]["baseline"], m)) for m in metrics), ["", "", ""]),
        *(
            line(row["setting"], (number(row.get(m)) for m in metrics), compared_cells(row, row["side"]))
            for row in rows
        ),
    ]


def _payoff_in_words(rows: list[Row], baseline: str, metric: str) -> str:
    """Where the extra budget pays, for the best agent that spends more than the baseline."""
    best = next((row for row in rows if row["tag"] is None and row["extra_budget"] > 0), None)
    if best is None:
        return f"No agent spends more budget than {baseline}." if rows else ""
    tagged = sorted(
        (row for row in rows if row["arm"] == best["arm"] and row["tag"]), key=lambda r: -r["gain"]
    )
    judged = [row for row in tagged if not row["too_few"]]
    groups = {
        "That clearly pays on": [row for row in judged if row["side"] > 0],
        "It gains, but not clearly, on": [row for row in judged if not row["side"] and row["gain"] > 0],
        "It gains nothing on": [row for row in judged if not row["side"] and row["gain"] <= 0],
        "It clearly loses on": [row for row in judged if row["side"] < 0],
    }
    sentences = [
        f"{best['arm']}, the best agent that spends more than {baseline}, takes {best['extra_budget']:.1f} "
        f"more units a question for {number(best['gain'], '+')} in {metric}.",
        *(f"{opening} {listed([_with_gain(row) for row in own])}." for opening, own in groups.items() if own),
    ]
    if few := [row["tag"] for row in tagged if row["too_few"]]:
        sentences.append(f"There are too few questions to tell on {listed(few)}.")
    return " ".join(sentences)


def _with_gain(row: Row) -> str:
    return f"{row['tag']} ({number(row['gain'], '+')})"


def _tools_in_words(arm: str, rows: list[Row]) -> str:
    needed, harmful = ([row["setting"] for row in rows if row["side"] == side] for side in (-1, 1))
    parts = [
        f"clearly {change} without {' or '.join(tools)}"
        for change, tools in (("worse", needed), ("better", harmful))
        if tools
    ]
    if not parts and all(row["too_few"] for row in rows):
        return f"There are too few questions to tell whether {arm} needs any one tool."
    return f"{arm} is {listed(parts) or 'not clearly changed by losing any one tool'}."
