"""`python -m goldtrace.workflow.jobs NAME SPEC FILES THREADS`: run one job. SPEC and FILES are JSON."""

import os
import sys

from goldtrace.io.orphans import PARENT_VARIABLE, die_with
from goldtrace.workflow.launch.fork_link import run_in_fork


def main(name: str, spec: str, files: str, threads: str) -> int:
    if scheduler := os.environ.pop(PARENT_VARIABLE, None):
        die_with(int(scheduler))
        # Libraries size their thread pools as they load, which the fork server did for one thread.
        if threads == "1" and (status := run_in_fork(int(scheduler), sys.argv[1:])) is not None:
            return status
    from goldtrace.workflow.jobs.launch import launch

    return launch(name, spec, files, threads)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
