"""`python -m goldtrace.jobs NAME SPEC FILES THREADS`: run one job. SPEC and FILES are JSON.

Most jobs are over in less time than Python takes to import their libraries, so start-up is kept lean.
"""

import gc
import importlib.util
import json
import os
import sys
from itertools import chain
from pathlib import Path

from goldtrace.disk import writing_to
from goldtrace.errors import EXIT_BAD_INPUT, InputError
from goldtrace.jobs.signals import ERROR
from goldtrace.jobs.sizes import record_sizes
from goldtrace.orphans import PARENT_VARIABLE, die_with

_ALLOCATIONS_BETWEEN_COLLECTIONS = 200_000  # jobs build many small rows, and hardly any cycles
_NUMPY_TOOLS = ("f2py", "testing")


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


def main(name: str, spec: str, files: str, threads: str) -> int:
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    _keep_pandas_unloaded()
    _defer_numpy_tools()
    from goldtrace.jobs.job import Job

    try:
        module = importlib.import_module(f"goldtrace.jobs.{name}")
        inputs, outputs = json.loads(files)
        with writing_to(f"{Path.cwd()} or the temporary folder"):
            module.run(Job(json.loads(spec), inputs, outputs, int(threads)))
        with writing_to(Path.cwd()):
            record_sizes(chain.from_iterable(outputs.values()))
    except InputError as error:
        print(f"{ERROR}{error}", file=sys.stderr)
        return EXIT_BAD_INPUT
    gc.freeze()  # spares the collection of every library's objects at exit
    return 0


if __name__ == "__main__":
    if scheduler := os.environ.pop(PARENT_VARIABLE, None):
        die_with(int(scheduler))
    sys.exit(main(*sys.argv[1:]))
