"""Run the commands of one part of a study in turn, none of which outlives the scheduler.

python -m goldtrace.workflow.launch.in_turn SCHEDULER_PID COMMANDS_AS_JSON
"""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from functools import partial

from goldtrace.io.orphans import die_with


def run(commands: Sequence[Sequence[str]]) -> int:
    """Run the commands, and return the status of the first that fails, or 0."""
    for command in commands:
        if status := subprocess.call(command, preexec_fn=partial(die_with, os.getpid())):
            return status
    return 0


if __name__ == "__main__":
    die_with(int(sys.argv[1]))
    try:
        sys.exit(run(json.loads(sys.argv[2])))
    except KeyboardInterrupt:  # the command in flight got it too, and has said so
        sys.exit(130)
