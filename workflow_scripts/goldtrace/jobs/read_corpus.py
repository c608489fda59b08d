"""Index one corpus, and check its questions against it."""

from pathlib import Path

from goldtrace.answering.asked import question_tables
from goldtrace.documents.folders import read_corpus
from goldtrace.documents.tables import corpus_tables
from goldtrace.jobs.job import Job
from goldtrace.tables import schemas
from goldtrace.tables.parquet import from_rows


def run(job: Job) -> None:
    name, corpus = job.spec["name"], read_corpus(Path(job.spec["folder"]))
    tables = question_tables(job.spec, corpus)
    notes = (
        {"repo": name, "event": "broken_in_corpus", "reason": str(one), "count": 1} for one in corpus.problems
    )
    job.write(corpus_tables(corpus) | tables | {"notes": from_rows(notes, schemas.NOTES)})
    job.announce(f"{name}: {len(corpus.documents):,} documents, {tables['tasks'].num_rows:,} questions")
