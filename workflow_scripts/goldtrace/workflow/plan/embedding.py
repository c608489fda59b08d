"""The models that arms name: fetched, checked and pinned, with the specs of the jobs that prepare them.

A *space* is a model and all else that its chunk vectors depend on. Arms that differ only in how they
use the vectors share one space, and so one set of jobs.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from itertools import product
from typing import Any

from goldtrace.arms.catalog import load_arm
from goldtrace.embedding.encoder import Recipe
from goldtrace.embedding.fetching import FetchedModel, fetch_borrowed_code, fetch_model
from goldtrace.embedding.settings import ModelSettings, VectorSettings
from goldtrace.errors import InputError
from goldtrace.workflow.fingerprint import fingerprint
from goldtrace.workflow.jobs.convert import ConvertSpec
from goldtrace.workflow.jobs.embed import EmbedSpec
from goldtrace.workflow.jobs.job import Repo
from goldtrace.workflow.jobs.passages import PassagesSpec
from goldtrace.workflow.jobs.run_arm import ArmModel
from goldtrace.workflow.plan.arms import Lineup
from goldtrace.workflow.plan.checking import blaming
from goldtrace.workflow.plan.plan import (
    PlannedJob,
    Wildcards,
    content_id,
    planned,
)

_CPU_THREADS = 4
_BASE_MEMORY_MB = 4000
_COPIES_OF_WEIGHTS = 6  # half-precision files double on loading, and an export holds three copies


@dataclass
class Models:
    """The models of a run's arms."""

    arms: dict[str, ArmModel] = field(default_factory=dict)
    options: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By arm, the `label`, `mem_mb`, `gpu` and `threads` of the jobs that prepare its model."""
    provenance: dict[str, Any] = field(default_factory=dict)
    conversions: dict[str, PlannedJob] = field(default_factory=dict)
    spaces: dict[str, "Space"] = field(default_factory=dict)


@dataclass(frozen=True)
class Space:
    arm: str
    """One of the arms that use it."""
    recipe: Recipe
    cache_key: str
    with_path: bool


def plan_models(lineup: Lineup) -> Models:
    models, fetch = Models(), cache(fetch_model)
    for name, arm in lineup.arms.items():
        settings = load_arm(arm.ranker).Settings
        if issubclass(settings, ModelSettings):
            chosen = settings(**arm.settings)
            with blaming(f"arms.{name}"):
                _add(models, name, chosen, fetch(chosen.model, chosen.revision))
    return models


def model_jobs(models: Models, repos: Iterable[Repo]) -> Iterator[PlannedJob]:
    yield from models.conversions.values()
    for repo, (key, space) in product(repos, models.spaces.items()):
        model, options = models.arms[space.arm], models.options[space.arm]
        yield planned("passages", PassagesSpec(repo, space.with_path), repo=repo.folder, space=key)
        needs = {"converted": model_needs([model], repo)["converted"]}
        for shard in range(1, model.shards + 1):
            spec = EmbedSpec(repo, space.recipe, space.cache_key, shard, model.shards, options["label"])
            yield planned(
                "embed", spec, needs=needs, options=options, repo=repo.folder, space=key, shard=str(shard)
            )


def model_needs(models: Sequence[ArmModel], repo: Repo) -> dict[str, list[Wildcards]]:
    """The inputs of a job that loads `models`."""
    spaces = [({"repo": repo.folder, "space": model.space}, model.shards) for model in models if model.space]
    return {
        "converted": [{"conversion": model.conversion} for model in models if model.conversion],
        "chunk_keys": [space for space, _ in spaces],
        "vectors": [space | {"shard": str(at)} for space, shards in spaces for at in range(1, shards + 1)],
    }


def _add(models: Models, arm: str, settings: ModelSettings, model: FetchedModel) -> None:
    _check(settings, model)
    recipe, borrowed = _recipe(settings, model), fetch_borrowed_code(model)
    pinned = {"revision": model.revision, "borrowed_code": borrowed}
    models.provenance[arm] = {"model": settings.model, **pinned} | {
        key: getattr(recipe, key) for key in ("device", "dtype", "query_prompt", "passage_prompt")
    }
    options = models.options[arm] = {
        "label": settings.model.rstrip("/").rpartition("/")[2],
        "mem_mb": _BASE_MEMORY_MB + _COPIES_OF_WEIGHTS * model.weight_bytes() // 2**20,
        "gpu": int(recipe.device == "cuda"),
        "threads": 1 if recipe.device == "cuda" else _CPU_THREADS,  # one is enough to feed a GPU
    }
    own = ArmModel(asdict(recipe), model.revision, borrowed)
    if recipe.dtype in ("auto", "int8"):
        bare = Recipe(recipe.folder, recipe.pairs, recipe.trust_remote_code, dtype=recipe.dtype)
        key, spec = content_id(pinned, asdict(bare)), ConvertSpec(settings.model, bare)
        models.conversions[key] = planned("convert", spec, options=options, conversion=key)
        own = replace(own, conversion=key)
    if isinstance(settings, VectorSettings):
        chunks = replace(recipe, query_prompt="")
        runtime = fingerprint("goldtrace.embedding.loading", "goldtrace.embedding.conversion")
        # Neither where the model lies nor how many texts are in flight decides a vector.
        stored = content_id(pinned, asdict(replace(chunks, folder="", batch_size=0)), runtime)
        key = content_id(stored, settings.shards, settings.batch_size, settings.with_path)
        models.spaces[key] = Space(arm, chunks, stored, settings.with_path)
        own = replace(own, space=key, shards=settings.shards)
    models.arms[arm] = own


def _check(settings: ModelSettings, model: FetchedModel) -> None:
    if model.own_code() and not settings.trust_remote_code:
        raise InputError(
            f"model {settings.model} comes with Python code of its own; read it, "
            "then set trust_remote_code: true and pin its revision"
        )
    if settings.dtype == "int8" and settings.device != "cpu":
        raise InputError(f"int8 runs only on a CPU; for {settings.device}, set dtype: float16 or bfloat16")
    config = model.config("config.json")
    most = config.get("max_position_embeddings")
    if settings.max_length and most and settings.max_length > most:
        raise InputError(f"max_length is {settings.max_length}, but the model reads {most} tokens; lower it")
    heads = ("ForSequenceClassification", "ForCausalLM")
    scores_pairs = any(name.endswith(heads) for name in config.get("architectures") or heads)
    if not isinstance(settings, VectorSettings) and not scores_pairs and not model.is_cross_encoder():
        raise InputError(f"model {settings.model} is no cross-encoder; name one, or use it in a dense arm")


def _recipe(settings: ModelSettings, model: FetchedModel) -> Recipe:
    own = model.config("config_sentence_transformers.json")

    def prompt(chosen: str | None, *names: str) -> str:
        found = ((own.get("prompts") or {}).get(name) for name in (*names, own.get("default_prompt_name")))
        return next(filter(None, found), "") if chosen is None else chosen

    recipe = Recipe(
        str(model.folder),
        trust_remote_code=settings.trust_remote_code,
        device=settings.device,
        dtype="float32" if settings.dtype == "auto" and settings.device != "cpu" else settings.dtype,
        batch_size=settings.batch_size,
        max_length=settings.max_length,
        query_prompt=prompt(settings.query_prompt, "query"),
    )
    if isinstance(settings, VectorSettings):
        return replace(
            recipe, passage_prompt=prompt(settings.passage_prompt, "document", "passage", "corpus")
        )
    return replace(recipe, pairs=True)
