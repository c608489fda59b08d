"""The real plan and jobs of a run on documents, in this process and on a tiny suite."""

import json
from contextlib import chdir

import pyarrow.parquet as pq

from goldtrace.answering.documents.records import CORPUS_TABLES
from goldtrace.workflow.folder import claim_folder
from goldtrace.workflow.jobs import answer, answer_paid, read_corpus
from goldtrace.workflow.jobs.job import Job
from goldtrace.workflow.plan.build import make_plan
from goldtrace.workflow.plan.loading import make_config
from support.corpora import OFFICE, written
from support.plans import spec_of

QUESTIONS = [
    {
        "id": "annex",
        "question": "When does the Annex close?",
        "answer": "The Annex closes at 18:00 on weekdays.",
        "evidence": [{"path": "annex.md", "quote": "closes at 18:00"}],
        "budget": "6",
    },
    {
        "id": "leave",
        "question": "How many days of leave do staff get a year?",
        "answer": "28 days",
        "evidence": [{"path": "leave.md", "quote": "28 days"}],
    },
    {"id": "zebra", "question": "Who feeds zebras?", "abstain": "true"},
]


class Office:
    def __init__(self, folder):
        self.folder, self.out = folder, folder / "out"
        written(folder / "office", OFFICE)
        (folder / "suite.yaml").write_text(json.dumps({"corpus": "office", "questions": QUESTIONS}))

    def config(self, arms, **sections):
        questions = {"suites": [str(self.folder / "suite.yaml")], "budgets": [1, 6]}
        return {"out": str(self.out), "arms": arms, "questions": questions} | sections

    def plan(self, arms, **sections):
        with chdir(self.folder):
            return make_plan(make_config(self.config(arms, **sections), "test"), "test")

    def run(self, arm, **sections):
        """By name, the rows of each table of an arm with these settings."""
        plan = self.plan({"it": arm}, **sections)
        (job,) = plan.jobs_of("answer", arm="it")
        corpus = {name: [f"work/c/index/{name}.parquet"] for name in CORPUS_TABLES}
        corpus |= {
            name: [f"work/c/{name}.parquet"] for name in ("tasks", "gold", "questions", "asked", "notes")
        }
        names = ("answers", "steps", "runs", "rankings", "outcomes", "trials")
        outputs = {name: [f"work/it/{name}.parquet"] for name in names}
        claim_folder(self.out).close()
        with chdir(self.out):
            read_corpus.run(Job(spec_of(*plan.jobs_of("read_corpus")), {}, corpus, 1))
            {"answer": answer, "answer_paid": answer_paid}[job.module].run(
                Job(spec_of(job), {"asked": corpus["asked"]}, outputs, 1)
            )
            return {name: pq.read_table(path).to_pylist() for name, (path,) in outputs.items()}
