"""Start-up savings for goldtrace's own processes. Importing libraries is most of a search or a small job.

As a script, with `MODULE ARGUMENTS`, it runs another program's module with the same savings.
"""

import atexit
import gc
import importlib.util
import os
import runpy
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder

_ALLOCATIONS_BETWEEN_COLLECTIONS = 200_000
# Importing SciPy touches each of these, and uses none. They are a third of that import.
_UNUSED_BY_SCIPY = frozenset({"numpy.f2py", "numpy.testing", "numpy.polynomial"})


def start_quickly() -> None:
    """Collect garbage rarely and defer NumPy's tools. Never call this in another program's process."""
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)  # imports make many objects and hardly any cycles
    atexit.register(gc.freeze)  # spares the collection of every library's objects at exit
    if _LazyNumpyTools not in sys.meta_path:
        sys.meta_path.insert(0, _LazyNumpyTools)


def use_one_blas_thread() -> None:
    """Keep OpenBLAS from starting threads, which spin while idle. A search gives them no work."""
    if "numpy" not in sys.modules:  # afterwards it would only affect a calling program's children
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


class _LazyNumpyTools:
    """A module finder that loads some of NumPy's subpackages on first use, not on import."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in _UNUSED_BY_SCIPY else None
        if spec and spec.loader:
            spec.loader = importlib.util.LazyLoader(spec.loader)
        return spec


if __name__ == "__main__":
    start_quickly()
    runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
