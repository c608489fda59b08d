"""A trained model, and its file: a NumPy archive of the trees and a JSON header, with no code in it."""

import json
import zipfile
import zlib
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from goldtrace.errors import InputError
from goldtrace.io.atomic import replacing
from goldtrace.io.version import FORMAT_VERSION, require_readable
from goldtrace.learning.families import families_of
from goldtrace.learning.forest import Forest

_SHIPPED = Path(__file__).parent / "models"


@dataclass(frozen=True)
class Model:
    forest: Forest
    signals: list[str]
    """The names of the columns that the trees read."""
    confidence: dict[str, float]
    """Logistic weights, by clue."""
    examples: dict[str, int]
    """How many it was trained on, by repository."""
    bases: list[str]
    changes: list[str]
    """With `bases`, the commits of its tasks: a snapshot that precedes any must not meet this model."""

    @property
    def reads_history(self) -> bool:
        return any("history" in families_of(signal) for signal in self.signals)


def shipped_file(history: bool) -> Path:
    return _SHIPPED / ("learned.npz" if history else "learned_nohistory.npz")


def write_model(path: Path, model: Model) -> None:
    header = {field.name: getattr(model, field.name) for field in fields(model) if field.name != "forest"}
    text = json.dumps({"format_version": FORMAT_VERSION} | header)
    with replacing(path) as temporary, temporary.open("wb") as file:
        np.savez_compressed(file, header=np.frombuffer(text.encode(), np.uint8), **model.forest._asdict())


def read_model(path: Path) -> Model:
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            header = json.loads(archive["header"].tobytes())
            require_readable(header.pop("format_version"), path)
            return Model(Forest(*(archive[name] for name in Forest._fields)), **header)
    except OSError as error:
        raise InputError(
            f"{path}: cannot be read ({error.strerror}); make it with `goldtrace train`"
        ) from None
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error):
        raise InputError(f"{path}: not a whole goldtrace model; make it with `goldtrace train`") from None
