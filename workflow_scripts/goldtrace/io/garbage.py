"""Imports and tables make many objects and hardly any cycles, so Python's collector is mostly waste.

As a script, with `MODULE ARGUMENTS`, it runs another program's module under the same policy.
"""

import atexit
import gc
import runpy
import sys

_ALLOCATIONS_BETWEEN_COLLECTIONS = 200_000


def collect_rarely() -> None:
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # spares the collection of every library's objects at exit


if __name__ == "__main__":
    collect_rarely()
    runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
