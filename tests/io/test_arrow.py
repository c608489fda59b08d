import subprocess
import sys

import numpy as np
import pyarrow as pa
import pytest

from goldtrace.io.arrow import to_arrow, to_numpy

PAIR = pa.struct({"name": pa.string(), "lines": pa.list_(pa.int32())})


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        ([3, None, np.int64(-1)], pa.int32()),
        (np.arange(12)[::3], pa.int32()),
        ([0.1, None, float("inf"), 2], pa.float64()),
        ([True, None, False] * 5, pa.bool_()),
        (["", None, "naïve 検索", "a\0b"], pa.string()),
        (["long", None], pa.large_string()),
        ([[b"\xff", b""], None, []], pa.list_(pa.binary())),
        ([np.ones(2), None, np.zeros(0)], pa.large_list(pa.float32())),
        ([[("a", [1, 2]), ("b", None)], None], pa.list_(PAIR)),
        ([{"name": "a"}, None, {"lines": [None, 4]}], PAIR),
    ],
)
def test_an_array_equals_pyarrows_own(values, kind):
    for some in (values, values[:1], values[:0]):
        array = to_arrow(some, kind)
        array.validate(full=True)
        assert array.equals(pa.array(some, kind))


def test_a_value_that_does_not_fit_is_refused():
    with pytest.raises(OverflowError):
        to_arrow([2**31], pa.int32())
    with pytest.raises(TypeError):
        to_arrow([1], pa.string())


def test_a_slice_is_viewed_from_its_own_start():
    assert to_numpy(pa.array([1, 2, 3])[1:]).tolist() == [2, 3]


def test_no_conversion_imports_pandas():
    code = (
        "from goldtrace.io.arrow import *; import sys; schema = pa.schema({'a': pa.int32()}); "
        "empty_table(schema); to_numpy(take(from_columns([[1, None]], schema), [0])['a'].chunk(0)); "
        "print('pandas' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
