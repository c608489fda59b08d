"""A decision in words: for a pull request's comment, and for the terminal."""

from collections.abc import Callable, Iterator

from goldtrace.cli.gate.decision import Decision
from goldtrace.cli.gate.measures import LATENCY, Measure
from goldtrace.report.markdown import code_span, escaped, markdown_table
from goldtrace.report.terminal import text_table, wrapped
from goldtrace.report.wording import (
    UNDEFINED,
    compared_cells,
    counted,
    listed,
    metric_label,
    number,
    p_value,
    standing,
)

Quote = Callable[[str], str]
"""Makes safe the text that comes from a user, a repository or an arm."""

_DECIMALS = {"tokens": 0, LATENCY: 1}
_MAX_FAILURES = 5
_SHORT_HASH = 10


def as_markdown(decision: Decision) -> str:
    blocks = [
        f"### {_headline(decision, code_span)}",
        _reason(decision),
        "\n".join(f"- {line}" for line in _failure_lines(decision, code_span)),
        *map(markdown_table, _tables(decision)),
        _latency_note(decision),
        escaped(decision.scope),
        *(f"> {escaped(caution)}" for caution in decision.cautions),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def as_text(decision: Decision) -> str:
    blocks = [
        wrapped(f"{_headline(decision, str)}. {_reason(decision)}"),
        *map(wrapped, _failure_lines(decision, str)),
        *map(text_table, _tables(decision)),
        *map(wrapped, (_latency_note(decision), decision.scope, *decision.cautions)),
    ]
    return "\n\n".join(filter(None, blocks))


def _headline(decision: Decision, quote: Quote) -> str:
    versions = decision.versions
    base = quote(versions.base_commit[:_SHORT_HASH])
    if not versions.base_commit.startswith(versions.base_revision):
        base = f"{quote(versions.base_revision)} ({base})"
    outcome, worse_on = decision.verdict.outcome.capitalize(), list(decision.verdict.worse_on)
    if 0 < len(worse_on) < len(decision.by_kind.kinds):
        outcome += f"{', and worse' * decision.by_kind.disagree} on {listed(worse_on)}"
    return f"{outcome}: {quote(versions.arm)} against its version at {base}"


def _reason(decision: Decision) -> str:
    if decision.failures:
        return "A version did not answer every task, so the two are not compared. The gate fails."
    verdict, primary = decision.verdict, decision.measures[0]
    row, metric = primary.comparison, metric_label(primary.metric)
    if needed := verdict.changes_needed:
        return (
            f"The tasks come from {counted(row['groups'], 'change')}, and under {needed} the gate "
            f"cannot fail. It needs at least {counted(verdict.more_tasks or 0, 'more task')}."
        )
    if verdict.identical:
        return f"Both versions have the same {metric} on all {counted(row['n'], 'task')}. The gate passes."
    if verdict.worse_on or verdict.outcome == "mixed":
        return _reason_by_kind(decision)
    p = p_value(row["p_holm"])
    evidence = (
        f"{metric} differs by {number(row['delta'], '+')} (p {'< ' + p[1:] if p[0] == '<' else '= ' + p}): "
        f"better on {counted(row['wins'], 'task')} of {row['n']:,}, and worse on {row['losses']:,}."
    )
    if exceptions := decision.by_kind.exceptions:
        evidence += f" But the candidate {standing(exceptions)}."
    if verdict.outcome == "worse":
        place, result = ("past", "fails") if verdict.regression else ("within", "passes")
        loss = "The overall loss" if exceptions else "That"
        return f"{evidence} {loss} is {place} the margin of {decision.margin:g}. The gate {result}."
    if verdict.more_tasks:
        more = counted(verdict.more_tasks, "more task")
        evidence += f" About {more} would settle a difference of {number(verdict.settles)}."
    elif verdict.more_tasks == 0:
        evidence += f" These tasks are enough to show a difference of {decision.margin:g}, the margin."
    return f"{evidence} The gate passes."


def _reason_by_kind(decision: Decision) -> str:
    verdict, margin = decision.verdict, f"the margin of {decision.margin:g}"
    found = (
        f"On {metric_label(decision.measures[0].metric)}, the candidate {standing(decision.by_kind.kinds)}."
    )
    if verdict.worse_on:
        return f"{found} Its loss on {listed(list(verdict.worse_on))} is past {margin}. The gate fails."
    if verdict.regression:
        return f"{found} Its losses outweigh its gains by more than {margin}. The gate fails."
    return f"{found} No loss is both clear and past {margin}. The gate passes."


def _failure_lines(decision: Decision, quote: Quote) -> list[str]:
    lines = [
        f"The {'candidate' if failure.arm == decision.versions.arm else 'base'} "
        f"{'was not run on' if failure.status == 'not_run' else 'failed on'} "
        f"{counted(failure.tasks, 'task')}: {quote(failure.error)}"
        for failure in decision.failures[:_MAX_FAILURES]
    ]
    if rest := sum(failure.tasks for failure in decision.failures[_MAX_FAILURES:]):
        lines.append(f"The outcomes tables have {counted(rest, 'more failure')}.")
    return lines


def _tables(decision: Decision) -> Iterator[list[list[str]]]:
    if decision.measures:
        yield [["Measure", "Base", "Candidate", "Difference", "95% interval"], *map(_row, decision.measures)]
    if kinds := decision.by_kind.kinds:
        label = metric_label(decision.measures[0].metric)
        yield [[f"{label} by kind", "Tasks", "Difference", "95% interval", "p (corrected)"]] + [
            [one.kind, f"{one.comparison['n']:,}", *compared_cells(one.comparison | {"p_holm": one.p})]
            for one in kinds
        ]


def _row(measure: Measure) -> list[str]:
    row, decimals = measure.comparison, _DECIMALS.get(measure.metric.partition("@")[0], 3)

    def shown(value: float | None, sign: str = "") -> str:
        return UNDEFINED if value is None else f"{value:{sign}z,.{decimals}f}"

    return [
        "Mean latency, ms" if measure.metric == LATENCY else metric_label(measure.metric),
        shown(measure.base),
        shown(measure.candidate),
        shown(row["delta"], "+"),
        UNDEFINED
        if row["ci_low"] is None
        else f"{shown(row['ci_low'], '+')} to {shown(row['ci_high'], '+')}",
    ]


def _latency_note(decision: Decision) -> str:
    if not decision.latency:
        return ""
    base, candidate = (decision.latency[arm] for arm in (decision.versions.base_arm, decision.versions.arm))
    return (
        f"Latency was measured in turns on {counted(decision.measures[-1].comparison['n'], 'task')}: "
        f"median {base['p50']:,.1f} ms for the base and {candidate['p50']:,.1f} ms for the candidate, "
        f"p95 {base['p95']:,.1f} and {candidate['p95']:,.1f}. It does not decide the gate."
    )
