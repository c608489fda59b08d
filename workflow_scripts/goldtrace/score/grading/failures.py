"""Failure classes: one cause for each answer that is not right, from the first check that applies."""

from collections.abc import Sequence

from goldtrace.answering.documents.evidence import covers
from goldtrace.io.parquet import Row
from goldtrace.score.grading.metrics import Graded

FAILURES = {
    "under_abstention": "it answered a question that the corpus does not",
    "stale_source_selected": "it cited an old version, or gave a superseded value",
    "forbidden_source_used": "it cited another forbidden source",
    "budget_exhausted": "its budget ran out before it saw the evidence or answered",
    "table_row_missed": "it never saw a row that it needed",
    "graph_expansion_noise": "it cited a wrong page that a link or an entity led it to",
    "query_decomposition_bad": "it searched with several queries of its own, and none found the evidence",
    "retrieval_miss": "it never saw a passage that it needed",
    "over_abstention": "it saw the evidence and abstained",
    "unsupported_claim": "no citation bears its answer out",
    "answer_extraction_error": "it saw the evidence and answered wrongly, or crashed",
    "citation_mismatch": "its answer is right, but its citations are not the gold sources",
    "declined": "it abstained on a question that has an answer",
    "wrong_answer": "its answer does not hold the gold one",
}

_GRAPH_TOOLS = ("expand_entity", "follow_reference")


def failure_of(graded: Graded, steps: Sequence[Row]) -> str | None:
    gold, given, values, library = graded.gold, graded.given, graded.values, graded.library
    is_spent = (given["spent"] or 0) >= given["budget"]
    if graded.has_failed:
        return "budget_exhausted" if is_spent else "answer_extraction_error"
    if not graded.is_answerable:
        return None if given["abstained"] else "under_abstention"
    is_right = values["answer" if gold["required"] else "holds_answer"] > 0
    if is_right and values.get("citation_f1", values.get("cites_source", 1)) == 1 and not graded.forbidden:
        return None
    if given["spent"] is None or not gold["evidence"]:  # what it saw, or had to see, is not known
        return "citation_mismatch" if is_right else "declined" if given["abstained"] else "wrong_answer"
    found_by: dict[str, str] = {}
    for step in steps:
        for ref in step["refs"]:
            found_by.setdefault(f"{ref['path']}:{ref['start_line']}", step["action"])
    unseen = [
        name for name in gold["evidence"] if not (is_right or any(covers(name, one) for one in found_by))
    ]
    strays = [passage for passage in graded.cited if passage.path not in graded.gold_sources]
    queries = {step["input"] for step in steps if step["action"].startswith("search")}
    applies = {
        "stale_source_selected": graded.is_stale or (graded.cited and values["current_source"] < 1),
        "forbidden_source_used": graded.forbidden,
        "budget_exhausted": unseen and is_spent,
        "table_row_missed": any(library.by_id[name].cells for name in unseen if name in library.by_id),
        "graph_expansion_noise": any(found_by.get(passage.id) in _GRAPH_TOOLS for passage in strays),
        "query_decomposition_bad": unseen and len(queries) > 1,
        "retrieval_miss": unseen,
        "over_abstention": given["abstained"],
        "unsupported_claim": not graded.supporting,
        "answer_extraction_error": not is_right,
    }
    return next((name for name, holds in applies.items() if holds), "citation_mismatch")
