"""Train one model on every repository's examples."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from goldtrace.io.parquet import read_table
from goldtrace.learning.features import leaving_out
from goldtrace.learning.model import read_model, shipped_file, write_model
from goldtrace.workflow.jobs.job import Job


@dataclass(frozen=True)
class FitSpec:
    without: Sequence[str]
    start: str | None
    """A hash of the shipped model, if training starts from it."""
    trees: int
    seed: int


def run(job: Job[FitSpec]) -> None:
    # Every plan imports FitSpec, and LightGBM takes a second to load.
    from goldtrace.learning.training.stage import CandidateList, lists_of, signals_in, train

    spec = job.spec
    start = read_model(shipped_file("history" not in spec.without)) if spec.start else None
    signals = start.signals if start else []
    lists: list[CandidateList] = []
    for path in job.inputs["examples"]:
        if (examples := read_table(Path(path))).num_rows:
            signals = signals or leaving_out(signals_in(examples), spec.without)
            lists += lists_of(examples, signals)
    model = train(lists, signals, spec.trees, spec.seed, job.threads, start)
    write_model(job.target("model"), model)
    job.announce(f"{job.target('model').stem}: {spec.trees} trees grown on {len(lists):,} examples")
