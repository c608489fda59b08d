"""Train one model on every repository's examples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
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
    from goldtrace.learning.training import stage

    spec = job.spec
    start = read_model(shipped_file("history" not in spec.without)) if spec.start else None
    second = start.functions if start else None
    signals, of_functions = start.signals if start else [], second.signals if second else []
    lists: list[stage.CandidateList] = []
    functions: list[stage.CandidateList] = []
    for path in job.inputs["examples"]:
        if (examples := read_table(Path(path))).num_rows:
            signals = signals or leaving_out(stage.signals_in(examples), spec.without)
            lists += stage.lists_of(examples, signals)
            of_functions = of_functions or leaving_out(
                stage.signals_in(examples, "function_signals"), spec.without
            )
            functions += stage.function_lists_of(examples, of_functions)
    growth = spec.trees, spec.seed, job.threads
    model = stage.train(lists, signals, *growth, start)
    model = replace(model, functions=stage.train_functions(functions, of_functions, *growth, second))
    write_model(job.target("model"), model)
    job.announce(f"{job.target('model').stem}: {spec.trees} trees grown on {len(lists):,} examples")
