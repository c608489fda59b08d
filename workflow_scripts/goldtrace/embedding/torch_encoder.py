"""Run a model with sentence-transformers, in floating point, on any device."""

import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import torch
from sentence_transformers import CrossEncoder, SentenceTransformer
from sentence_transformers.util import batch_to_device

from goldtrace.embedding.encoder import Encoder, Input, Recipe, Role, Rows
from goldtrace.errors import InputError

_NO_LIMIT = sys.maxsize - 1


class TorchEncoder(Encoder):
    """An encoder on PyTorch.

    Rounding depends on a tensor's shape and on how threads split it, so both are held still.
    On a CPU each input runs alone on one thread. With `stacked`, which is the default elsewhere, every
    batch has `batch_size` + 1 rows, and is padded to a width that each of its inputs has on its own.
    """

    def __init__(self, recipe: Recipe, threads: int, stacked: bool | None = None) -> None:
        torch.set_num_threads(1)
        self.recipe, self.dtype = recipe, recipe.dtype
        self.model = load_model(recipe)
        self.limit = int(min(self.model.max_seq_length or _NO_LIMIT, _NO_LIMIT))
        self._stacked = recipe.device != "cpu" if stacked is None else stacked
        self._pool = ThreadPoolExecutor(threads)

    def features(self, inputs: Sequence[Input], role: Role, **options: Any) -> dict[str, Any]:
        extra = {"processing_kwargs": {"text": options}} if options else {}
        prompt = self.recipe.prompt(role) or None
        return dict(self.model.preprocess(list(inputs), prompt=prompt, **_task(role), **extra))

    def output(self, features: dict[str, Any], role: Role) -> torch.Tensor:
        found = self.model(features, **_task(role))
        values: torch.Tensor = (
            found["scores"].reshape(-1, 1) if role == "pair" else found["sentence_embedding"]
        )
        return values

    def _length(self, item: Input, role: Role) -> int:
        return int(self.features([item], role, max_length=self.limit + 1)["input_ids"].shape[-1])

    def _run(self, inputs: Sequence[Input], role: Role, width: int) -> Rows:
        if not self._stacked or role == "query":
            # Tokenizers change their own state on each call, so they stay on this thread.
            each = [self.features([item], role) for item in inputs]
            return np.vstack(list(self._pool.map(partial(self._forward, role=role), each)))
        # At least one short row: a batch with no padding loses its mask, and so may get another kernel.
        short: Input = (".", ".") if role == "pair" else "."
        filled = [*inputs, *[short] * (self.recipe.batch_size + 1 - len(inputs))]
        features = self.features(filled, role, padding="max_length", max_length=width)
        return self._forward(features, role)[: len(inputs)]

    def _forward(self, features: dict[str, Any], role: Role) -> Rows:
        try:
            with torch.inference_mode():
                values = self.output(batch_to_device(features, self.model.device), role)
                return np.asarray(values.float().cpu().numpy(), np.float32)
        except torch.OutOfMemoryError:
            raise InputError("the GPU ran out of memory; lower the arm's batch_size or max_length") from None


def load_model(recipe: Recipe) -> Any:
    _require_device(recipe.device)
    try:
        model = (CrossEncoder if recipe.pairs else SentenceTransformer)(
            recipe.folder,
            device=recipe.device,
            trust_remote_code=recipe.trust_remote_code,
            local_files_only=True,
            model_kwargs={"dtype": getattr(torch, recipe.dtype)},
        )
    except Exception as error:  # each file format, and each model's own code, has errors of its own
        raise InputError(
            f"{recipe.folder}: the model does not load ({error!s:.200}); repair it or name another"
        ) from error
    if isinstance(model, CrossEncoder) and model.num_labels != 1:
        raise InputError(
            f"{recipe.folder}: the model gives {model.num_labels} scores; name one that gives one"
        )
    if recipe.max_length:
        model[0].max_seq_length = recipe.max_length
    return model.eval()


def _task(role: Role) -> dict[str, str]:
    """The `task` argument, by which some models route queries and documents through different layers."""
    return {} if role == "pair" else {"task": role}


def _require_device(device: str) -> None:
    if device != "cpu" and not getattr(torch, device).is_available():
        raise InputError(
            f"device is {device}, but PyTorch {torch.__version__} finds no such GPU where this job runs; "
            "run it on a node that has one, or set device: cpu"
        )
