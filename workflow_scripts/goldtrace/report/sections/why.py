"""The Why section: where each arm loses, and what to mend. `goldtrace why` prints the same blocks."""

import shlex
from collections.abc import Iterator, Sequence

from goldtrace.io.parquet import Row
from goldtrace.report.blocks import (
    Block,
    Bullets,
    Columns,
    Folded,
    Footnote,
    ReportSection,
    Sentences,
    TextTable,
)
from goldtrace.report.results import Results
from goldtrace.report.wording import MISSING, VIEW_MEANINGS, counted, number, shortened

_HEADINGS = {
    "outcome": "What happened",
    "above": "What stood above gold ranked low",
    "kind": "Kind of task",
    "language": "Language",
    "file_type": "Gold's file type",
    "word_share": "Query's words in the gold",
    "word_place": "How the gold holds them",
}
_TITLES = {
    "failed": "failures",
    "abstained": "abstentions",
    "left_out": "a sort of file left out",
    "buried": "best hit buried",
    "unsplit": "identifiers not split",
    "unwanted": "unwanted files first",
    "weak_spot": "a weak spot",
    "missed": "gold never returned",
}
_QUERY_CHARS = 70
LEGEND = (
    "A task's loss is one minus the reciprocal rank of its first gold file. Each table's losses add up to "
    "the arm's; those of what stood above add up to gold ranked low."
)


def score_line(why: Row) -> str:
    view = f", {VIEW_MEANINGS[why['view']]}" if why["view"] else ""
    rival = f" {why['against']} has {number(why['against_mrr'])}." if why["against_mrr"] is not None else ""
    return (
        f"{why['arm']} has MRR {number(why['mrr'])} on {counted(why['tasks'], 'task')}{view}, "
        f"so it loses {number(why['loss'])}.{rival}"
    )


def tables(why: Row) -> list[TextTable]:
    """The splits, leaving out those with a single part, which would only repeat the total."""
    shown = (
        name for name in _HEADINGS if len(why["splits"].get(name, ())) > (name not in ("outcome", "above"))
    )
    return [TextTable(_table(why, name)) for name in shown]


def _table(why: Row, name: str) -> list[list[str]]:
    means = {"mrr": "MRR"} | ({"against_mrr": why["against"]} if why["against"] else {})
    if name in ("outcome", "above"):
        means = {}
    return [
        [_HEADINGS[name], "Tasks", "Loss", *means.values()],
        *(
            [part["part"], f"{part['tasks']:,}", number(part["loss"])]
            + [MISSING if part[key] is None else number(part[key]) for key in means]
            for part in why["splits"][name]
        ),
    ]


def notes(why: Row) -> list[str]:
    found = []
    if round(why["unwanted_cost"], 3):
        found.append(
            "Files of a sort that a task does not ask for are not counted. As returned, they would cost "
            f"{number(why['unwanted_cost'])} more."
        )
    if "word_share" not in why["splits"]:
        found.append(
            "The query's words and the splitting of identifiers are left out: this folder has no "
            "overlap.parquet, which `goldtrace run` makes from the files' text."
        )
    return found


def largest(why: Row) -> list[str]:
    def line(task: Row) -> str:
        own = f"gold at {task['rank']}" if task["rank"] else task["outcome"]
        return (
            f"{task['task_id']} ({task['kind']}): {own}; {task['against']} has it at {task['against_rank']}. "
            f'"{shortened(task["query"], _QUERY_CHARS)}"'
        )

    return list(map(line, why["largest"]))


def inspect_command(why: Row, options: Sequence[str] = ()) -> str:
    """The command that shows the arm's files on the task of its largest loss."""
    task = why["largest"][0]["task_id"]
    last = ["--", task] if task.startswith("-") else [task]
    return shlex.join(["goldtrace", "inspect", *options, "--arm", why["arm"], *last])


def advice(why: Row) -> list[str]:
    """The closing sentences, most MRR at stake first."""
    if why["causes"]:
        return [
            f"{cause['text']} Up to {number(cause['at_stake'])} MRR is at stake." for cause in why["causes"]
        ]
    if not why["loss"]:
        return ["It put gold first on every task."]
    most, above = max(why["splits"]["outcome"], key=lambda part: part["loss"]), why["splits"]["above"]
    text = (
        f"No one cause stands out. The largest part of the loss, {number(most['loss'])}, is: {most['part']}"
    )
    if most["part"] == "gold ranked low":
        text += f", mostly below {above[0]['part']} files. It finds the gold, so work on how it scores files"
    return [f"{text}.", *_costliest_kind(why)]


def _costliest_kind(why: Row) -> Iterator[str]:
    """The kind of task that has most of the loss but not most of the tasks, if there is one."""
    for part in why["splits"]["kind"]:
        if part["loss"] > why["loss"] / 2 and part["tasks"] < why["tasks"] / 2:
            theirs = part["against_mrr"] if why["against"] else None
            rival = "" if theirs is None else f" against {number(theirs)} for {why['against']}"
            tasks = counted(part["tasks"], f"{part['part']} task")
            yield (
                f"{number(part['loss'])} of the loss is on its {tasks}, where its MRR is "
                f"{number(part['mrr'])}{rival}."
            )


def _page_blocks(results: Results, _: Row) -> Iterator[Block]:
    # Here, since the terminal's summary loads every section and must not wait for pandas.
    from goldtrace.report.causes import Diagnosis
    from goldtrace.report.losses import Losses

    if not results.gold:
        return
    diagnosis = Diagnosis(Losses(results))
    whys = [diagnosis.of(arm) for arm in diagnosis.losses.competing]
    if whys:
        yield Footnote(f"{LEGEND} `goldtrace why ARM --against OTHER` compares any two arms.")
    for why in whys:
        split = tables(why)
        half = len(split) // 2
        blocks = [Sentences(score_line(why)), Bullets(advice(why)), Columns(split[:half], split[half:])]
        blocks += map(Footnote, notes(why))
        if why["largest"]:
            blocks += [Sentences("Its largest losses against another arm:"), Bullets(largest(why))]
            blocks.append(Footnote(f"To see the first: `{inspect_command(why)}`"))
        causes = "; ".join(_TITLES[cause["cause"]] for cause in why["causes"]) or "no one cause"
        yield Folded(f"{why['arm']} loses {number(why['loss'])}: {causes}", blocks, is_open=len(whys) == 1)


SECTION = ReportSection("why", "Why arms lose", page_blocks=_page_blocks, on_questions=False)
