"""Convert a model, pooling included, to ONNX with int8 weights, and check it against the original."""

import tempfile
import traceback
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from onnx import TensorProto
from onnxruntime.quantization import QuantType, quantize_dynamic
from tokenizers import Tokenizer
from transformers import AttentionInterface

from goldtrace.embedding.encoder import Input, Recipe, Role, Rows, unit_length
from goldtrace.embedding.onnx_encoder import NETWORK, TOKENIZER, OnnxEncoder
from goldtrace.embedding.torch_encoder import TorchEncoder

_FUSED = "goldtrace_fused"
_UNMASKED_TYPES = ("bert", "distilbert", "roberta", "xlm-roberta")
"""Architectures in which each token of an unpadded input attends to all, with no bias or window."""

MIN_COSINE = 0.97
MAX_SCORE_ERROR = 0.1  # as a share of the range of the probes' scores

_OPSET = 17
_PROBE_TOKENS = 512
_PROBES = (
    "Retry a request when the connection is reset",
    " src/retry.py\ndef retry(request):\n\tfor _ in range(3):\n\t\ttry: return send(request)\n"
    '\t\texcept ConnectionResetError: log("Verbindung zurückgesetzt")\n',
    "## Colours\n\n" + "".join(f"Theme {number} draws its headings in blue. " for number in range(90)),
)


def prepare_for_export(transformer: Any) -> None:
    """Switch the model to an attention that ONNX can export. It is then good for tracing only."""
    config = transformer.config
    if config.model_type in _UNMASKED_TYPES and not getattr(config, "is_decoder", False):
        AttentionInterface.register(_FUSED, _fused)
        transformer.set_attn_implementation(_FUSED)
    else:
        transformer.set_attn_implementation("eager")


class _MultiHeadAttention(torch.autograd.Function):  # type: ignore[misc]
    """ONNX Runtime's own operator, which never holds a whole matrix of attention weights."""

    @staticmethod
    def forward(_: Any, query: Any, key: Any, value: Any, heads: int, scale: float) -> Any:
        return query.clone()  # a trace keeps only the shape

    @staticmethod
    def symbolic(graph: Any, query: Any, key: Any, value: Any, heads: int, scale: float) -> Any:
        node = graph.op(
            "com.microsoft::MultiHeadAttention", query, key, value, num_heads_i=heads, scale_f=scale
        )
        return node.setType(query.type())


def _fused(_: Any, query: Any, key: Any, value: Any, __: Any, scaling: float, **___: Any) -> tuple[Any, None]:
    heads, size = int(query.shape[1]), int(query.shape[3])
    joined = (part.transpose(1, 2).reshape(1, -1, heads * size) for part in (query, key, value))
    return _MultiHeadAttention.apply(*joined, heads, scaling).reshape(1, -1, heads, size), None


class Unfaithful(Exception):
    """The model cannot be run in int8. The message says why."""


def convert(recipe: Recipe, target: Path) -> None:
    """Fill the folder `target` for `OnnxEncoder`, or leave it empty and raise `Unfaithful`."""
    recipe = replace(recipe, device="cpu", dtype="float32", max_length=None)
    original = TorchEncoder(recipe, threads=1)
    try:
        _require_plain(original)
        _write_tokenizer(original, target / TOKENIZER)
        original.limit = original.model[0].max_seq_length = min(original.limit, _PROBE_TOKENS)
        expected, _ = original.encode(*_probes(original))
        _write_network(original, target / NETWORK)
        converted = OnnxEncoder(replace(recipe, max_length=original.limit), target, threads=1)
        _compare(original, expected, converted)
    except Exception as error:  # tracing runs the model's own code, which can fail in any way
        for name in (NETWORK, TOKENIZER):
            (target / name).unlink(missing_ok=True)
        if isinstance(error, Unfaithful):
            raise
        traceback.print_exception(error)
        raise Unfaithful(f"its export fails with {type(error).__name__}") from error


class _OneInput(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, encoder: TorchEncoder, names: list[str]) -> None:
        super().__init__()
        self.model, self._encoder, self._names = encoder.model, encoder, names

    def forward(self, *columns: torch.Tensor) -> torch.Tensor:
        features = dict(zip(self._names, columns, strict=True), attention_mask=torch.ones_like(columns[0]))
        return self._encoder.output(features, _probes(self._encoder)[1])


def _probes(encoder: TorchEncoder) -> tuple[list[Input], Role]:
    if encoder.recipe.pairs:
        return [(_PROBES[0], text) for text in _PROBES], "pair"
    return list(_PROBES), "document"


def _require_plain(encoder: TorchEncoder) -> None:
    """Refuse a model unless one graph, which sees only token ids, can serve queries and chunks."""
    first = encoder.model[0]
    if not hasattr(first, "auto_model") or hasattr(first, "sub_modules"):
        raise Unfaithful("it is not one transformer")
    if getattr(first, "query_length", None) or getattr(first, "document_length", None):
        raise Unfaithful("it has separate limits for queries and documents")
    if not all(getattr(module, "include_prompt", True) for module in encoder.model):
        raise Unfaithful("its pooling leaves out the prompt")


def _write_tokenizer(encoder: TorchEncoder, path: Path) -> None:
    wrapper = encoder.model.tokenizer
    tokenizer = Tokenizer.from_str(wrapper.backend_tokenizer.to_str())
    tokenizer.no_padding()
    tokenizer.enable_truncation(encoder.limit, direction=wrapper.truncation_side)
    tokenizer.save(str(path))


def _write_network(encoder: TorchEncoder, path: Path) -> None:
    inputs, role = _probes(encoder)
    features = encoder.features(inputs[1:2], role)
    names: list[str] = [name for name in ("input_ids", "token_type_ids") if name in features]
    prepare_for_export(encoder.model[0].auto_model)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # what the tracer warns of is checked by `_compare`
        full = Path(scratch) / NETWORK
        torch.onnx.export(
            _OneInput(encoder, names).eval(),
            tuple(features[name] for name in names),
            str(full),
            input_names=names,
            dynamic_axes={name: {1: "tokens"} for name in names},
            opset_version=_OPSET,
            dynamo=False,
        )
        # Weights get 7 bits: with 8, sums saturate on processors that lack VNNI instructions.
        quantize_dynamic(
            full,
            path,
            ["MatMul"],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
            extra_options={"DefaultTensorType": TensorProto.FLOAT},  # ONNX cannot infer past fused attention
        )


def _compare(original: TorchEncoder, expected: Rows, converted: OnnxEncoder) -> None:
    inputs, role = _probes(original)
    for item in inputs:
        if converted.tokens(item, role).ids != original.features([item], role)["input_ids"][0].tolist():
            raise Unfaithful("it prepares text in a way of its own")
    found, _ = converted.encode(inputs, role)
    if role == "pair":
        if (error := np.abs(found - expected).max()) > MAX_SCORE_ERROR * np.ptp(expected):
            raise Unfaithful(f"a score moves by {error:.2g}")
    elif (cosine := (unit_length(found) * unit_length(expected)).sum(axis=1).min()) < MIN_COSINE:
        raise Unfaithful(f"a vector's cosine with the original is only {cosine:.2f}")
