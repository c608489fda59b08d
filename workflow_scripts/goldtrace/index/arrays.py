"""The array types of the index in memory. Importing these loads neither SciPy nor Arrow."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy import sparse

FieldName = Literal[
    "text",
    "path",
    "name",
    "symbols",
    "words",
    "defines",
    "chunks",
    "text_stems",
    "path_stems",
    "name_stems",
    "symbols_stems",
    "chunks_stems",
    "definitions_stems",
    "functions_stems",
    "headings_stems",
]
"""Terms of a file's text, path, file name and definition names; the exact words of its text and
the exact names that it defines; terms by chunk rather than by file; stems in place of terms;
stems by defined name; and by function, the stems of all of it and of its name, signature and comment."""

Ints = NDArray[np.integer]
Floats = NDArray[np.float64]


class Counts(NamedTuple):
    matrix: "sparse.csc_array"
    columns: Mapping[str, int]
    lengths: Floats
    norms: Floats


class Links(NamedTuple):
    file: Ints
    statement: Ints
    key: Ints
