"""The Documents section, as summary.json holds it. The page, the Markdown and the terminal print from it."""

from goldtrace.answering.settings import DEFAULT_ANSWERERS
from goldtrace.io.parquet import Row, group_rows
from goldtrace.report.questions import tables, trials
from goldtrace.report.questions.payoff import payoff, payoff_in_words
from goldtrace.report.results import QuestionResults
from goldtrace.report.wording import counted, listed
from goldtrace.score.grading.failures import FAILURES
from goldtrace.score.grading.stage import CONTROLS

_UP_TO_P = 5  # columns of the leaderboard
_CAPTIONS = {
    "halves": (
        "The two halves",
        "Of the shipped corpora, dev has those that the built-in agents were developed on, and test those "
        "that were written after the agents were frozen. A suite of your own sets its half in its file. "
        "Holm's p is corrected for the number of agents; p alone suits only an agent named beforehand.",
    ),
    "payoff": (
        "Where more steps pay",
        "Each cell is the gain in Overall over {baseline}, for so many more units of budget a question. "
        "Overall already charges for budget. ▲ and ▼ mark clearly better and worse. A question can have "
        "several tags, and with this many cells a few marks will be chance.",
    ),
    "sweep": ("Overall under each budget", "Every question is asked again with this many units to spend."),
    "controls": (
        "Controls",
        "Answers that no agent gave, against {baseline}. They show whether the scores tell good from cheap; "
        "the oracle is a bound and no result. "
        + "; ".join(f"{name}: {meaning}" for name, meaning in CONTROLS.items())
        + ".",
    ),
    "failures": ("Failures", "Each answer that is not fully right has one class. {classes}"),
}


def documents_section(results: QuestionResults, board: tables.Table) -> Row:
    """`board` is the leaderboard as text. It is too wide to read, so it is also given in two parts."""
    gains, swept = payoff(results), trials.sweep(results)
    ablated, controls = trials.without_tools(results), trials.controls(results)
    made = {
        "halves": tables.halves(results),
        "payoff": tables.payoff(gains),
        "sweep": tables.sweep(results, swept),
        "controls": tables.controls(results, controls),
        "failures": tables.failures(results),
    }
    classes = " ".join(f"{row[0]}: {FAILURES[row[0]]}." for row in made["failures"][1:-1])
    return {
        "compared": [row[:_UP_TO_P] for row in board],
        "beside": [[*row[:2], *row[_UP_TO_P:]] for row in board],
        "payoff_sentence": payoff_in_words(gains, results.baseline),
        "payoff": gains,
        "budget_sweep": swept,
        "without_tools": ablated,
        "controls": controls,
        "problems": [{"corpus": note["repo"], "problem": note["reason"]} for note in results.notes],
        "tables": {
            name: {"title": title, "table": made[name]}
            | {"note": note.format(baseline=results.baseline, classes=classes).strip()}
            for name, (title, note) in _CAPTIONS.items()
            if made[name]
        },
        "tool_tables": [
            {"arm": arm, "sentence": _tools_in_words(arm, own)}
            | {"table": tables.without_tools(results, arm, own)}
            for arm, own in group_rows(ablated, "arm").items()
        ],
    }


def question_scope(results: QuestionResults) -> str:
    split, questions = results.config["splits"]["use"], results.questions.values()
    suites, corpora = (sorted({question[key] for question in questions}) for key in ("suite", "corpus"))
    return (
        f"{counted(len(questions), 'question')}{'' if split == 'all' else f' (the {split} half)'} on "
        f"{listed(corpora)}, from the suite{'s' * (len(suites) > 1)} {listed(suites)}."
    )


def question_cautions(results: QuestionResults) -> list[str]:
    cautions = []
    if made_up := [corpus["name"] for corpus in results.plan["corpora"] if corpus["synthetic"]]:
        cautions.append(
            f"Synthetic and model-written: the documents of {listed(made_up)}, and the questions that ship "
            "with them. To learn what works on your own documents, run `goldtrace run --suite FILE`."
        )
    if plain := [arm for arm in results.arms if results.settings_of(arm)["ranker"] in DEFAULT_ANSWERERS]:
        verbs = "is deterministic and uses" if len(plain) == 1 else "are deterministic and use"
        cautions.append(f"{listed(plain)} {verbs} no model.")
    if results.notes:
        cautions.append(
            f"Reading the documents met {counted(len(results.notes), 'problem')}; the report and summary.md "
            "give each file and line."
        )
    return cautions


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
