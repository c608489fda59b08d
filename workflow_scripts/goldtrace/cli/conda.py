"""`--sdm conda`: have Snakemake run each job in an environment from envs/."""

import os
import shutil
from pathlib import Path

from goldtrace.errors import InputError
from goldtrace.paths.cache import default_cache


def conda_options() -> list[str]:
    if not shutil.which("conda"):
        raise InputError("--sdm conda needs conda on PATH; install it, as Miniforge does, or leave that out")
    # Left to itself, Snakemake would make the environments again in every output folder.
    folder = Path(os.getenv("SNAKEMAKE_CONDA_PREFIX") or Path(default_cache(), "conda"))
    return ["--software-deployment-method", "conda", "--conda-prefix", str(folder.expanduser().absolute())]
