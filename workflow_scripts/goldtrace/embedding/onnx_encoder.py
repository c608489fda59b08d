"""Run a converted model in int8 with ONNX Runtime. It needs no PyTorch, so it starts at once."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Encoding, Tokenizer

from goldtrace.embedding.encoder import Encoder, Input, Recipe, Role, Rows

NETWORK, TOKENIZER = "network.onnx", "tokenizer.json"


class OnnxEncoder(Encoder):
    """An encoder on ONNX Runtime.

    Activations are scaled by their whole tensor's range, so each input must run alone.
    That also spares all padding, and threads that each take an input never wait for one another.
    """

    def __init__(self, recipe: Recipe, converted: Path, threads: int) -> None:
        self.recipe, self.dtype = recipe, "int8"
        self._tokenizer = Tokenizer.from_file(str(converted / TOKENIZER))
        self._whole = Tokenizer.from_file(str(converted / TOKENIZER))
        self._whole.no_truncation()
        truncation = self._tokenizer.truncation or {}
        self.limit = recipe.max_length or truncation["max_length"]
        self._tokenizer.enable_truncation(self.limit, direction=truncation["direction"])
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            converted / NETWORK,
            options,
            ["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # the fused operator is slower than its two parts
        )
        self._wanted = [node.name for node in self._session.get_inputs()]
        self._pool = ThreadPoolExecutor(threads)

    def tokens(self, item: Input, role: Role) -> Encoding:
        return self._tokenizer.encode(*self._prompted(item, role))

    def _length(self, item: Input, role: Role) -> int:
        return len(self._whole.encode(*self._prompted(item, role)))

    def _prompted(self, item: Input, role: Role) -> tuple[str, str | None]:
        first, second = (item, None) if isinstance(item, str) else item
        return self.recipe.prompt(role) + first, second

    def _run(self, inputs: Sequence[Input], role: Role, width: int) -> Rows:
        return np.vstack(list(self._pool.map(lambda item: self._forward(self.tokens(item, role)), inputs)))

    def _forward(self, tokens: Encoding) -> Rows:
        columns = {"input_ids": tokens.ids, "token_type_ids": tokens.type_ids}
        feed = {name: np.array([columns[name]], np.int64) for name in self._wanted}
        return np.asarray(self._session.run(None, feed)[0], np.float32)
