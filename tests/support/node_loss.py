"""`python -P node_loss.py CACHE COMMAND...`: run COMMAND in scripts/with_slurm.sh, and lose a node midway.

The node is that of the first embedding shard, once that has stored two batches in CACHE. The last line
printed is JSON: the node, the job's Python, and how many vectors its shard had stored.
"""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pyarrow.parquet as pq


def first_shard():
    """Its process and the number of shards, if it runs. Only this cluster's processes can be seen."""
    for process in psutil.process_iter(["cmdline"]):
        words = process.info["cmdline"] or []
        if words[2:5] == ["-m", "goldtrace.workflow.jobs", "embed"]:
            spec = json.loads(words[5])
            if spec["shard"] == 1:
                return process, spec["shards"]
    return None


def stored_batches(cache, shards):
    """How many vectors each of the first shard's segments holds."""
    for path in cache.glob("vectors/*/*.parquet"):
        with suppress(FileNotFoundError), path.open("rb") as file:  # a finished shard merges its own
            keys = pq.ParquetFile(file).read(["key"], use_threads=False)["key"].to_pylist()
            if int(keys[0], 16) % shards == 0:
                yield len(keys)


def main(cache, command):
    run = subprocess.Popen(command)

    def until(look, pause):
        while not (found := look()):
            if run.poll() is not None:
                sys.exit("the command ended before a node was lost")
            time.sleep(pause)
        return found

    job, shards = until(first_shard, 0.2)
    node, python = job.environ()["SLURMD_NODENAME"], job.exe()
    until(lambda: len(list(stored_batches(cache, shards))) >= 2, 0.01)
    job.suspend()  # so that it cannot finish while the node is taken down
    subprocess.run(["ip", "link", "set", node, "down"], check=True)
    os.kill(int(Path(os.environ["WITH_SLURM_STATE"], f"{node}.pid").read_text()), signal.SIGKILL)
    job.wait()
    stored = sum(stored_batches(cache, shards))
    status = run.wait()
    print(json.dumps({"node": node, "python": python, "stored": stored}))
    return status


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
