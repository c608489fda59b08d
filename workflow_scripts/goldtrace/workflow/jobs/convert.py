"""Convert one model to int8, once for all the jobs that run it."""

from dataclasses import dataclass

from goldtrace.embedding.encoder import Recipe
from goldtrace.embedding.loading import stay_offline
from goldtrace.errors import InputError
from goldtrace.workflow.jobs.job import Job


@dataclass(frozen=True)
class ConvertSpec:
    model: str
    recipe: Recipe


def run(job: Job[ConvertSpec]) -> None:
    stay_offline()
    from goldtrace.embedding.conversion import Unfaithful, convert

    recipe, target, model = job.spec.recipe, job.target("converted"), job.spec.model
    target.mkdir(parents=True, exist_ok=True)
    try:
        convert(recipe, target)
    except Unfaithful as reason:
        if recipe.dtype == "int8":
            raise InputError(f"model {model} cannot run in int8 ({reason}); set dtype: float32") from None
        job.announce(f"{model} runs in float32, not int8: {reason}")
