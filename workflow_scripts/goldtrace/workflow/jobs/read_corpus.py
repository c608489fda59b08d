"""Index one corpus, and check its questions against it."""

from goldtrace.answering.documents.folders import read_corpus
from goldtrace.answering.documents.tables import corpus_tables
from goldtrace.answering.question_tasks import CorpusSpec, question_tables
from goldtrace.io import schemas
from goldtrace.io.parquet import from_rows
from goldtrace.workflow.jobs.job import Job


def run(job: Job[CorpusSpec]) -> None:
    name, corpus = job.spec.name, read_corpus(job.spec.folder)
    tables = question_tables(job.spec, corpus)
    notes = (
        {"repo": name, "event": "broken_in_corpus", "reason": str(one), "count": 1} for one in corpus.problems
    )
    job.write(corpus_tables(corpus) | tables | {"notes": from_rows(notes, schemas.NOTES)})
    job.announce(f"{name}: {len(corpus.documents):,} documents, {tables['tasks'].num_rows:,} questions")
