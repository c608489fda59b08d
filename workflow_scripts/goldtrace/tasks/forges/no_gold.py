"""Natural no-gold tasks: issues closed with no fix here, whose cause a maintainer placed elsewhere."""

import re
from collections.abc import Iterator, Sequence

from goldtrace.io.ids import stable_id
from goldtrace.io.parquet import Row
from goldtrace.tasks.candidate import NO_GOLD, Candidate
from goldtrace.tasks.forges.merges import Lineage
from goldtrace.tasks.forges.proposals import Dropped, Proposal, cleaned, is_vague
from goldtrace.tasks.forges.schemas import Window

_FAULT = r"(?:bug|issue|problem|regression|limitation)"
_OUTSIDE = r"(?:upstream|third[- ]party|external)"
_NOT_OURS = (
    rf"\bnot (?:a|an) {_FAULT} (?:in|with|of) (?:this (?:library|project|repo\w*|package|crate)|{{name}})\b"
    rf"|\bnot (?:a|an) {{name}} {_FAULT}\b|\bnot our {_FAULT}\b"
    r"|\bnothing (?:that )?we can do (?:about (?:it|this|that) )?(?:here|on our (?:end|side))\b"
)
_THEIRS = re.compile(
    rf"\b(?:is|was|it's|that's|as) (?:an? )?(?:known )?{_OUTSIDE} {_FAULT}\b"
    rf"|\b(?:{_FAULT}|caused by|comes from) (?:is )?(?:in |with )?(?:an? |the )?"
    rf"(?:upstream\b(?! of)|{_OUTSIDE} (?:library|package|dependency|crate|plugin|tool)\b)"
    r"|\b(?:report(?:ed)?|filed?|raised?|fixed|tracked) (?:this |it |that |an issue )?upstream\b",
    re.IGNORECASE,
)
_DOUBT = re.compile(r"\?|\b(?:if|whether|unless|maybe|might|may|could|perhaps|sure|doubt)\b", re.IGNORECASE)
_DENIAL = re.compile(r"\b(?:not|never|no)\b|n't\b", re.IGNORECASE)
_FIXED_HERE = re.compile(
    r"\b(?:fixed|resolved|closed|addressed) (?:in|by|on|via|with) "
    r"(?:#\d+|main\b|master\b|[0-9a-f]{7,40}\b|the next release)",
    re.IGNORECASE,
)
_DUPLICATE = re.compile(r"\bduplicate of #\d+", re.IGNORECASE)
_NOT_THEIR_WORDS = re.compile(r"```.*?```|^ *>[^\n]*", re.DOTALL | re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")


def no_gold_proposals(
    repo: str, issues: Sequence[Row], lineage: Lineage, window: Window, outside_labels: Sequence[str]
) -> Iterator[Proposal | Dropped]:
    not_ours = re.compile(_NOT_OURS.replace("{name}", re.escape(repo.rpartition("/")[2])), re.IGNORECASE)
    for issue in issues:
        label = f"issues/{issue['number']}"
        title, body = (cleaned(issue[part], issue["number"]) for part in ("title", "body"))
        evidence = [*_labels(issue, outside_labels), *_remarks(issue, not_ours)]
        base = lineage.as_of(issue["opened"])
        if fault := _fault(issue, window) or (None if evidence else "no_outside_evidence"):
            yield Dropped(label, fault)
        elif base is None:
            yield Dropped(label, "not_in_history")
        elif is_vague(title, body):
            yield Dropped(label, "vague_message")
        else:
            verdict = min(issue["closed"], *(item["written"] for item in evidence))
            task_id = stable_id(repo, label, NO_GOLD)
            task = Candidate(task_id, task_id, repo, NO_GOLD, base, [], title, body, no_gold="natural")
            task.tags = ["issue_edited_after_verdict"] if (issue["edited"] or 0) > verdict else []
            yield Proposal(label, issue["closed"], task, evidence)


def _fault(issue: Row, window: Window) -> str | None:
    said = "\n".join(remark["body"] for remark in issue["remarks"])
    if issue["closed"] not in window:
        return "outside_dates"
    if issue["by_bot"]:
        return "bot"
    if issue["has_fix"] or _FIXED_HERE.search(said):
        return "fixed_here"
    labelled = any(" duplicate " in _spaced(label) for label in issue["labels"])
    return "duplicate_issue" if issue["is_duplicate"] or labelled or _DUPLICATE.search(said) else None


def _spaced(label: str) -> str:
    return " " + " ".join(re.findall(r"[^\W_]+", label.casefold())) + " "


def _labels(issue: Row, outside_labels: Sequence[str]) -> Iterator[Row]:
    for label in issue["labels"]:
        # "external contributor" tells who wrote the issue, not where its cause is.
        if (
            any(_spaced(words) in _spaced(label) for words in outside_labels)
            and "contrib" not in label.lower()
        ):
            yield {"source": "label", "url": issue["url"], "text": label, "written": issue["closed"]}


def _remarks(issue: Row, not_ours: re.Pattern[str]) -> Iterator[Row]:
    for remark in issue["remarks"]:
        for sentence in _SENTENCE_END.split(_NOT_THEIR_WORDS.sub("", remark["body"].replace("’", "'"))):
            theirs = _THEIRS.search(sentence)
            is_claimed = theirs and not _DENIAL.search(sentence, 0, theirs.end())
            if (is_claimed or not_ours.search(sentence)) and not _DOUBT.search(sentence):
                yield remark | {"source": "comment", "text": sentence.strip()}
