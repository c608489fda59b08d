"""Settings of the rankers that run a model. The plan prepares whatever a subclass of these asks for."""

from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Ge, Le, MinLen


@dataclass(frozen=True)
class ModelSettings:
    model: Annotated[str, MinLen(1)]
    revision: str | None = None
    """The hub's commit, tag or branch; its main branch by default."""
    trust_remote_code: bool = False
    """Allow a model to run the Python code that comes with it."""
    device: Literal["cpu", "cuda", "mps"] = "cpu"
    """Where the model runs. With `cuda`, each of its jobs asks the cluster for a GPU."""
    dtype: Literal["auto", "int8", "float32", "float16", "bfloat16"] = "auto"
    """`auto` is int8 on a CPU if the model converts faithfully, and otherwise float32."""
    batch_size: Annotated[int, Ge(1)] = 32
    """How many texts are in flight at once."""
    max_length: Annotated[int, Ge(8)] | None = None
    """Longer inputs are cut to this many tokens, and counted; by default the model's own limit."""
    query_prompt: str | None = None
    """Put before each query; by default the model's own."""
    with_path: bool = True
    """Show the model each chunk's path, on a line above it."""


@dataclass(frozen=True)
class VectorSettings(ModelSettings):
    """Settings of a bi-encoder, whose vectors of all chunks are made before the arm runs."""

    model: Annotated[str, MinLen(1)] = "sentence-transformers/all-MiniLM-L6-v2"
    """A sentence-transformers model: its name on the Hugging Face hub, or its folder."""
    passage_prompt: str | None = None
    """Put before each chunk; by default the model's own."""
    shards: Annotated[int, Ge(1), Le(1000)] = 2
    """How many jobs share the embedding of each repository."""


@dataclass(frozen=True)
class PairSettings(ModelSettings):
    """Settings of a cross-encoder, which scores a query and a chunk together."""

    model: Annotated[str, MinLen(1)] = "cross-encoder/ms-marco-MiniLM-L6-v2"
    """A cross-encoder: its name on the Hugging Face hub, or its folder."""
