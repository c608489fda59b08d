"""Formatting of numbers, metric names and lists, and what each metric means."""

import csv
import io
import math
from collections.abc import Sequence
from itertools import chain

from goldtrace.io.parquet import Row
from goldtrace.score.compare.kinds import KindResult
from goldtrace.score.compare.strata import ALL, MACRO
from goldtrace.score.roles import IN_BOTH_VIEWS, VIEWS, in_view
from goldtrace.tasks.kinds import JOBS

UNDEFINED = "undefined"
MISSING = "–"
"""Shown where an arm has no value of a metric."""
MARKS = {1: " ▲", 0: "", -1: " ▼"}
COMPARED_HEADINGS = ("Difference", "95% interval", "p (Holm)")
VIEW_MEANINGS = {
    "wanted": "counting only the sort of file that a task asks for, such as source files or tests",
    "all": "counting every file that an arm returned",
}

_OF_VIEWS = {in_view(metric, view): (metric, view) for metric in IN_BOTH_VIEWS for view in VIEWS}
_CAPITALS = {"mrr": "MRR", "map": "MAP", "ndcg": "nDCG", "bcy": "BCY", "oracle_mrr": "Oracle MRR"}
_CAPITALS |= {"usd": "Money, USD", "answer_f1": "Answer F1", "log_tokens_to_gold": "Log2 tokens to gold"}
_CAPITALS |= {"citation_f1": "Citation F1", "abstention_freshness": "Abstention and freshness"}
_CAPITALS |= {"budget": "Budget saved", "definition_mrr": "Definition MRR"}
_MEANINGS = {
    "mrr": "one over the rank of the first right file: 1 when it comes first, 0.5 when second, 0 when missed",
    "map": "the mean precision at the rank of each right file",
    "ndcg": "right files discounted by rank, as a share of the best possible",
    "recall": "the share of the right files among the top {k}",
    "hit": "whether any right file is among the top {k}",
    "acc": "whether the top {k} hold as many right files as they could",
    "precision": "the share of the top {k} that are right files",
    "f0.5": "precision and recall of the top {k} combined, with precision weighing more",
    "bcy": "the share of the right files that reach a context of {k} tokens, packed in rank order",
    "oracle_mrr": "the MRR of the arm's own files in a perfect order",
    "tokens": "tokens handed over within a budget of {k}; lower is better",
    "duplicate_rate": "the share of the top {k} that nearly repeat a higher result; lower is better",
    "line": "lines packed into {k} tokens, against the lines that changed",
    "definition": "definitions packed into {k} tokens, against those that changed",
    "definition_acc": "whether the top {k} functions hold as many of the changed ones as they could",
    "definition_mrr": "one over the rank of the first changed function",
    "selective": "answering well where there is a right file, and abstaining where there is none",
    "found": "whether the agent read a gold file within {k} tokens",
    "log_tokens_to_gold": "log2 of the capped tokens to gold, so a difference of -1 is half; lower is better",
    "capped_tokens_to_gold": "tokens until a gold file is read, at most the largest budget; lower is better",
    **dict.fromkeys(
        ("answer_precision", "answer_recall", "answer_f1"),
        "the files of the agent's final answer, against the gold",
    ),
    "read_file_precision": "the share of the files that the agent read that are gold",
    "read_file_recall": "the share of the gold files that the agent read",
    "read_line_precision": "the share of the lines that the agent read that changed",
    "read_line_recall": "the share of the changed lines that the agent read",
    "used_retriever": "whether the agent called the retriever",
    "retriever_calls": "how often the agent called the retriever",
    "tool_calls": "how many calls the agent made; lower is better",
    "tokens_received": "all tokens of tool results, hooks and seeds; lower is better",
    "seed_tokens": "tokens of the files that the agent was shown before its first turn",
    "billed_tokens": "tokens that the provider billed, cached ones included; lower is better",
    "usd": "what a run cost; lower is better",
    "unattributed_share": "the share of calls whose output may show a file that could not be identified",
    "overall": "a weighted sum of evidence, answer, citation F1, abstention and freshness, and budget saved",
    "holds_answer": "whether the answer holds the gold one, or the agent abstained where there is none",
    "cites_source": "whether a gold document is cited",
    "holds_and_cites": "whether the answer holds the gold one and a gold document is cited",
    "answer_words": "the words of an answer; a longer one holds more by chance",
    "evidence": "the share of the gold passages and rows among the agent's five best pieces of evidence",
    "answer": "token F1 with the gold answer; zero if a required fact is missing or an outdated one is given",
    "citation_f1": "F1 of cited against gold sources, counting only citations that support the answer",
    "abstention_freshness": "zero for a wrong decision or a forbidden source, else the current-source share",
    "budget": "the share of the budget that is left, or zero if the answer scores zero",
    "abstention_accuracy": "whether the agent was right to answer, or to abstain",
    "current_source": "the share of citations that are of the right version",
    "agreement": "the share of a question's paraphrases on which the agent said the same",
    "forbidden_source": "how often a forbidden source is cited; lower is better",
    "budget_used": "the share of the budget that was spent; lower is better",
}


def metric_label(metric: str) -> str:
    if named := _OF_VIEWS.get(metric):
        return f"{metric_label(named[0])}, {named[1]} files"
    name, at, cutoff = metric.partition("@")
    return _CAPITALS.get(name, name.replace("_", " ").capitalize()) + at + cutoff


def metric_meaning(metric: str) -> str:
    if named := _OF_VIEWS.get(metric):
        return f"{metric_label(named[0])} {VIEW_MEANINGS[named[1]]}"
    name, _, cutoff = metric.partition("@")
    return (_MEANINGS.get(name) or _MEANINGS.get(name.partition("_")[0], "")).format(k=cutoff)


def stratum_label(stratum: str) -> str:
    fixed = {
        ALL: "All tasks",
        MACRO: "Mean of repositories",
        "leak_path=true": "query names a gold file",
        "leak_path=false": "query names none",
    }
    return fixed.get(stratum, stratum.partition("=")[2])


def number(value: float | None, sign: str = "") -> str:
    if value is None:
        return UNDEFINED
    return f"{value:{sign},.0f}" if abs(value) >= 100 else f"{round(value, 3) + 0.0:{sign}.3f}"


def amount(value: float) -> str:
    return "never" if value == math.inf else f"{round(value):,}"


def money(usd: float) -> str:
    return f"{'-' * (round(usd, 4) < 0)}${abs(usd):,.4f}"


def dollars(usd: float) -> str:
    return f"${usd:.4f}" if 0 < usd < 0.1 else f"${usd:,.2f}"


def percent(share: float) -> str:
    return f"{share:.0%}"


def interval(comparison: Row) -> str:
    if comparison["ci_low"] is None:
        return UNDEFINED
    return f"{number(comparison['ci_low'], '+')} to {number(comparison['ci_high'], '+')}"


def p_value(p: float | None) -> str:
    return UNDEFINED if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def compared_cells(comparison: Row, side: int = 0) -> list[str]:
    """A comparison's cells under `COMPARED_HEADINGS`."""
    return [
        number(comparison["delta"], "+") + MARKS[side],
        interval(comparison),
        p_value(comparison["p_holm"]),
    ]


def p_clause(p: float) -> str:
    """A p-value for use in a sentence, such as "p < 0.001"."""
    shown = p_value(p)
    return f"p < {shown[1:]}" if shown[0] == "<" else f"p = {shown}"


def shortened(text: str, max_chars: int) -> str:
    return text[:max_chars] + "…" * (len(text) > max_chars)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def standing(kinds: Sequence[KindResult]) -> str:
    """Where an arm leads and trails, as in "leads at finding tests (+0.210)"."""
    clauses = []
    is_hint = len({one.lean for one in kinds}) == 1 and not any(one.side for one in kinds)
    for lean, verb in zip(
        (1, -1), ("may lead", "may trail") if is_hint else ("leads", "trails"), strict=True
    ):
        jobs = [
            f"at {JOBS[one.kind]} ({number(one.comparison['delta'], '+')}{'' if one.side else ', unclear'})"
            for one in sorted(kinds, key=lambda one: not one.side)
            if one.lean == lean
        ]
        clauses += [f"{verb} {listed(jobs)}"] * bool(jobs)
    return ", and ".join(clauses)


def as_csv(rows: list[Row], first: Sequence[str] = ()) -> str:
    """Rows as CSV. No cell is escaped, so none may hold text that could begin a spreadsheet formula."""
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(chain(first, *rows))), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()
