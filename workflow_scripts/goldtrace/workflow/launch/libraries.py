"""Most jobs are over in less time than Python takes to import their libraries, so that is kept lean."""

import importlib.util
import sys

from goldtrace.io.garbage import collect_rarely

_NUMPY_TOOLS = ("f2py", "testing")


def load_leanly() -> None:
    collect_rarely()
    _keep_pandas_unloaded()
    _defer_numpy_tools()


class _NoPandas:
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def _keep_pandas_unloaded() -> None:
    """pyarrow's first conversion imports pandas if it can, which takes longer than most jobs.

    Refused once, it only tries again when asked for a data frame, so arms may still use pandas.
    """
    import pyarrow as pa

    sys.meta_path.insert(0, refusal := _NoPandas())
    try:
        pa.array([0])
    finally:
        sys.meta_path.remove(refusal)


def _defer_numpy_tools() -> None:
    """SciPy imports all that NumPy offers. These are half of that time, and now load when first used."""
    import numpy as np

    for name in _NUMPY_TOOLS:
        spec = None if name in vars(np) else importlib.util.find_spec(f"numpy.{name}")
        if spec and spec.loader:
            spec.loader = importlib.util.LazyLoader(spec.loader)
            module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            setattr(np, name, module)
