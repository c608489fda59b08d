"""A trained model: its boosted trees, its confidence, and its file.

The file is a NumPy archive of the trees and a JSON header, with no code in it.
"""

import json
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goldtrace.errors import InputError
from goldtrace.index.arrays import Floats
from goldtrace.io.atomic import replacing
from goldtrace.io.version import FORMAT_VERSION, require_readable
from goldtrace.learning.features import families_of

MAX_LEAVES = 32


_SHIPPED = Path(__file__).parent / "models"

CONFIDENCE_DEPTH = 5
# Read off the best candidate. Shares and ranks would not do: some file is the best even where none fits.
_EVIDENCE = ("lexical.title_cover.value", "lexical.unknown_code", "path.name_in_title.value", "given.count")


class Forest(NamedTuple):
    """Boosted trees as arrays, scored with NumPy: importing LightGBM takes longer than a hundred queries.

    Each array has a row for each tree, and spare tests have an infinite threshold. Leaves are numbered from
    the left. Each test that sends a candidate right rules out the leaves on its left, and the candidate
    ends in the first leaf that none has ruled out (Lucchese et al., 2015).
    """

    signal: NDArray[np.int16]
    threshold: NDArray[np.float32]
    ruled_out: NDArray[np.uint32]
    """A bit for each leaf."""
    leaves: NDArray[np.float32]

    @property
    def size(self) -> int:
        return len(self.leaves)

    def scores(self, values: NDArray[np.float32]) -> Floats:
        """Each candidate's score. `values` is candidates by signals."""
        by_signal = np.ascontiguousarray(values.T)
        gone = np.zeros((self.size, len(values)), np.uint32)
        for signal, threshold, ruled_out in zip(
            self.signal.T, self.threshold.T, self.ruled_out.T, strict=True
        ):
            gone |= (by_signal[signal] > threshold[:, None]) * ruled_out[:, None]
        leaf = np.bitwise_count(gone & ~(gone + 1))
        return np.asarray(np.take_along_axis(self.leaves, leaf, axis=1).sum(axis=0, dtype=float))


def joined(forests: Sequence[Forest]) -> Forest:
    return Forest(*map(np.concatenate, zip(*forests, strict=True)))


class FunctionModel(NamedTuple):
    """The trees that rank the leading files' functions. A function's score is theirs plus its file's."""

    forest: Forest
    signals: list[str]
    feedback: float
    """How much the functions' scores weigh in the order of their files."""


@dataclass(frozen=True)
class Model:
    forest: Forest
    signals: list[str]
    """The names of the columns that the trees read."""
    confidence: dict[str, float]
    """Logistic weights, by the names that `confidence_inputs` gives."""
    examples: dict[str, int]
    """How many examples it was trained on, by repository."""
    bases: list[str]
    changes: list[str]
    """With `bases`, the commits of its tasks: a snapshot that precedes any must not meet this model."""
    earlier_bases: list[str] = field(default_factory=list)
    """Those of the model that it added trees to."""
    functions: FunctionModel | None = None
    """None if it was trained on too few changed functions, or before there was such a model."""

    @property
    def reads_history(self) -> bool:
        return any("history" in families_of(signal) for signal in self.signals)


def shipped_file(history: bool) -> Path:
    return _SHIPPED / ("learned.npz" if history else "learned_nohistory.npz")


@cache
def shipped_model(history: bool) -> Model:
    return read_model(shipped_file(history))


def function_model(model: Model) -> FunctionModel:
    """The model's own, or else the shipped one, which then chooses spans but moves no file."""
    if model.functions:
        return model.functions
    shipped = shipped_model(model.reads_history).functions
    assert shipped
    return shipped._replace(feedback=0.0)


def write_model(path: Path, model: Model) -> None:
    header = {own.name: getattr(model, own.name) for own in fields(model) if own.name != "forest"}
    arrays = model.forest._asdict()
    if second := model.functions:
        header["functions"] = {"signals": second.signals, "feedback": second.feedback}
        arrays |= {f"functions_{name}": array for name, array in second.forest._asdict().items()}
    text = json.dumps({"format_version": FORMAT_VERSION} | header)
    with replacing(path) as temporary, temporary.open("wb") as file:
        np.savez_compressed(file, header=np.frombuffer(text.encode(), np.uint8), **arrays)


def read_model(path: Path) -> Model:
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            header = json.loads(archive["header"].tobytes())
            require_readable(header.pop("format_version"), path)
            if second := header.get("functions"):
                forest = Forest(*(archive[f"functions_{name}"] for name in Forest._fields))
                header["functions"] = FunctionModel(forest, **second)
            return Model(Forest(*(archive[name] for name in Forest._fields)), **header)
    except OSError as error:
        raise InputError(
            f"{path}: cannot be read ({error.strerror}); make it with `goldtrace train`"
        ) from None
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error):
        raise InputError(f"{path}: not a whole goldtrace model; make it with `goldtrace train`") from None


def confidence_inputs(
    scores: Floats, values: NDArray[np.float32], signals: Sequence[str]
) -> dict[str, float]:
    order = np.argsort(-scores, kind="stable")
    shares = np.exp(scores[order] - scores[order[0]])
    shares /= shares.sum()
    found = {
        "constant": 1.0,
        "best_score": scores[order[0]],
        "best_share": shares[0],
        "share_left_out": np.log(shares[CONFIDENCE_DEPTH:].sum() + 1e-3),
    }
    found |= {name: min(values[order[0], signals.index(name)], 1) for name in _EVIDENCE if name in signals}
    return {name: float(value) for name, value in found.items()}


def confidence_of(weights: Mapping[str, float], found: Mapping[str, float]) -> float:
    """The probability that a gold file is among the first CONFIDENCE_DEPTH."""
    odds = sum(weight * found[name] for name, weight in weights.items())
    return round(float(1 / (1 + np.exp(-odds))), 6)
