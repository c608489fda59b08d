"""Open a model with the runtime that suits it. Each runtime is imported only when it is used."""

import os
from dataclasses import replace
from importlib import metadata
from pathlib import Path

from goldtrace.embedding.encoder import Encoder, Recipe
from goldtrace.io.ids import stable_id

_LIBRARIES = ("onnxruntime", "sentence-transformers", "tokenizers", "torch", "transformers")


def stay_offline() -> None:
    """Keep a model's libraries offline, as the plan has fetched all. Call it before importing them."""
    os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_DISABLE_PROGRESS_BARS="1", TOKENIZERS_PARALLELISM="false")


def dtype_used(recipe: Recipe, converted: Path | None) -> str:
    """The number type that a model runs in. `converted` is its conversion's folder: empty if that failed."""
    if converted and any(converted.glob("*.onnx")):
        return "int8"
    return "float32" if recipe.dtype == "auto" else recipe.dtype


def runtime_id(dtype: str) -> str:
    """An id of the installed libraries, which in a conda environment are not those that the plan saw."""
    return f"{dtype}-{stable_id(*map(metadata.version, _LIBRARIES))}"


def open_encoder(recipe: Recipe, converted: Path | None, threads: int) -> Encoder:
    dtype = dtype_used(recipe, converted)
    if converted and dtype == "int8":
        from goldtrace.embedding.onnx_encoder import OnnxEncoder

        return OnnxEncoder(recipe, converted, threads)

    from goldtrace.embedding.torch_encoder import TorchEncoder

    return TorchEncoder(replace(recipe, dtype=dtype), threads)
