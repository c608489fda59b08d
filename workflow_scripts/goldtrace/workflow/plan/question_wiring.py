"""What rules/questions.smk needs."""

from collections.abc import Mapping, Sequence
from typing import Any

from goldtrace.answering.documents.records import CORPUS_TABLES
from goldtrace.workflow.jobs.question_files import SUMMARIES
from goldtrace.workflow.plan.specs import as_param, one_of


class QuestionPlan:
    index_tables = CORPUS_TABLES

    def __init__(self, specs: Mapping[str, Any]) -> None:
        self._specs = specs["questions"]
        self.corpora: list[str] = list(self._specs["corpora"])
        self.arms: list[str] = list(self._specs["answer"])
        self.pattern = one_of(self.arms)
        self.summaries = SUMMARIES if self.corpora else {}
        self.grade_spec = as_param(self._specs["grade"])

    def parts(self, table: str) -> list[str]:
        return [f"work/corpora/{corpus}/{table}.parquet" for corpus in self.corpora]

    def if_any(self, *paths: str) -> Sequence[str]:
        return list(paths) if self.corpora else []

    def corpus_spec(self, wildcards: Any) -> str:
        return as_param(self._specs["corpora"][wildcards.corpus])

    def answer_spec(self, wildcards: Any) -> str:
        return as_param(self._specs["answer"][wildcards.arm])
