"""comment2context: a review comment, and the other files that were changed in answer to it."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath

from goldtrace.index.scope import Scope
from goldtrace.io.ids import stable_id
from goldtrace.io.parquet import Row, group_rows
from goldtrace.tasks.candidate import Candidate
from goldtrace.tasks.forges.merges import Lineage, Range
from goldtrace.tasks.forges.proposals import Dropped, Proposal, cleaned, is_vague
from goldtrace.tasks.forges.schemas import Window
from goldtrace.tasks.kinds import GOLD_ROLES, Shape
from goldtrace.tasks.mine.edits import Diff, Edit
from goldtrace.tasks.mine.limits import size_fault
from goldtrace.tasks.mine.settings import MineSettings
from goldtrace.tasks.queries import clean_title, without_change

KIND = "comment2context"

_SUGGESTION = re.compile(r"(?<!`)```+suggestion.*?```+", re.DOTALL)
_ROLE_WORDS = {
    "test": r"tests?|testing|specs?",
    "docs": r"docs?|document\w*|readme",
    "example": r"examples?",
}


@dataclass(frozen=True)
class Reviews:
    repo: str
    lineage: Lineage
    settings: MineSettings
    scope: Scope

    def of_pulls(self, pulls: Sequence[Row], comments: Sequence[Row]) -> Iterator[Proposal | Dropped]:
        window = Window.of_days(self.settings.since, self.settings.until)
        by_pull = group_rows(comments, "pull")
        merges = {pull["merge_commit"] for pull in pulls}
        for pull in pulls:
            if pull["merged"] not in window:
                yield Dropped(pull["label"], "outside_dates")
            elif pull["number"] not in by_pull:
                yield Dropped(pull["label"], "no_review_comment")
            else:
                yield from self._of_pull(pull, by_pull[pull["number"]], self.lineage.landing(pull, merges))

    def _of_pull(
        self, pull: Row, comments: Sequence[Row], landing: Range | str
    ) -> Iterator[Proposal | Dropped]:
        threads = [c for c in comments if not c["is_reply"] and c["author"] != pull["author"]]
        answers = {c["id"]: self._answer(pull, c, threads, landing) for c in threads}
        for comment in comments:
            label = f"{pull['label']}#discussion_r{comment['id']}"
            answer = answers.get(comment["id"], "not_a_review")
            if comment["by_bot"]:
                yield Dropped(label, "bot")
            elif isinstance(answer, str):
                yield Dropped(label, answer)
            elif is_vague("", _SUGGESTION.sub("", comment["body"])):
                yield Dropped(label, "vague_message")
            else:
                competing = [
                    other for other in threads if other is not comment and answers[other["id"]] == answer
                ]
                yield self._propose(label, pull, comment, answer, competing)

    def _answer(self, pull: Row, comment: Row, threads: Sequence[Row], landing: Range | str) -> Range | str:
        """The commits that answer a comment, up to the next reviewed commit or the last."""
        if isinstance(landing, str):
            return landing
        seen, head = comment["commit"], pull["head_commit"]
        if not (last := self.lineage.header(head)):
            return "pull_commits_missing"
        if not self.lineage.header(seen):
            return "rewritten_after_comment"
        later = self.lineage.listed("--first-parent", "--reverse", f"{seen}..{head}")
        steps = [(oid, header) for oid in later if (header := self.lineage.header(oid))]
        if seen != head and (not steps or steps[0][1].parents[:1] != [seen]):
            # Amended in place, the two versions differ only by the answer; rebased, by others' work too.
            forks = [self.lineage.listed("--count", landing.base, f"^{tip}") for tip in (seen, head)]
            is_answer = forks[0] == forks[1] and last.committed > comment["written"]
            return Range(seen, head) if is_answer else "rewritten_after_comment"
        reviewed = {thread["commit"] for thread in threads}
        base = end = seen
        for oid, header in steps:
            if base == end and header.committed <= comment["written"]:
                base = end = oid
            elif len(header.parents) > 1:  # a merge brings in others' changes
                if base != end:
                    break
                return "rewritten_after_comment"
            else:
                end = oid
                if oid in reviewed:
                    break
        return Range(base, end) if base != end else "no_change_after_comment"

    def _propose(
        self, label: str, pull: Row, comment: Row, answer: Range, competing: Sequence[Row]
    ) -> Proposal:
        commits = {pull["merge_commit"], answer.end, *(commit["oid"] for commit in pull["commits"])}
        hunk = shown = without_change(comment["hunk"].replace("\r\n", "\n"), None, [str(pull["number"])])
        if len(hunk) > self.settings.max_diff_chars:  # the comment is on the hunk's last line
            shown = "[truncated]...\n" + hunk[-self.settings.max_diff_chars :].partition("\n")[2]
        task = Candidate(
            task_id=stable_id(self.repo, label, KIND),
            group_id=pull["merge_commit"],
            repo=self.repo,
            kind=KIND,
            base_commit=answer.base,
            gold=[],
            title=clean_title(pull["title"]),
            body=cleaned(comment["body"], pull["number"], commits),
            diff=shown,
            given=[comment["path"]],
            change=answer.end,
            truncated=shown != hunk,
        )
        evidence = {"source": "review", "url": comment["url"], "author": comment["author"], "text": task.body}
        shape = partial(self._shape, comment, {other["path"] for other in competing})
        return Proposal(label, comment["written"], task, [evidence], answer.end, shape)

    def _shape(self, comment: Row, competing_paths: Collection[str], diff: Diff) -> Shape | str:
        if fault := size_fault(diff, self.settings):
            return fault
        related = (e for e in diff.edits if e.role in GOLD_ROLES["related"] and e.path in self.scope)
        others = [e for e in related if e.path != comment["path"]]
        if not others:
            return "no_other_file"
        # With several comments on one commit, only its own words can tie a file to this one.
        gold = [e for e in others if _is_named(e, comment["body"])] if competing_paths else others
        gold = [edit for edit in gold if edit.path not in competing_paths]
        return Shape(gold) if gold else "answer_unclear"


def _is_named(edit: Edit, text: str) -> bool:
    names = filter(None, (re.escape(PurePosixPath(edit.path).stem), _ROLE_WORDS.get(edit.role)))
    return bool(re.search(rf"\b(?:{'|'.join(names)})\b", text, re.IGNORECASE))
