"""How a job that left work undone gets another try: it writes a file whose content the next plan holds."""

import secrets
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from goldtrace.io.atomic import write_text

RETRY_NAME = "retry"


def retry_needs(arm: str, out: Path) -> dict[str, str | None]:
    """What to add to the arm's spec."""
    file = out / "work" / "arms" / arm / RETRY_NAME
    return {"retry_file": str(file.relative_to(out)), "retry": file.read_text() if file.is_file() else None}


def ask_for_retry(spec: Mapping[str, Any]) -> None:
    write_text(Path(spec["retry_file"]), secrets.token_hex(8))


def retry_tokens(out: Path) -> Callable[[Any], str]:
    """The params function of the rules that run a ranker, each of whose jobs has a file of its own.

    The files are read now, since a job that fails again writes another token.
    """
    patterns = (f"*/arms/*/{RETRY_NAME}", f"*/arms/*/shards/*/{RETRY_NAME}")
    files = (file for pattern in patterns for file in (out / "work" / "repos").glob(pattern))
    tokens = {file.parent.relative_to(out / "work" / "repos").parts[::2]: file.read_text() for file in files}
    return lambda w: tokens.get(tuple(filter(None, (w.repo, w.arm, w.get("shard")))), "")


def ask_for_job_retry(folder: Path) -> None:
    """`folder` holds the job's outputs."""
    write_text(folder / RETRY_NAME, secrets.token_hex(8))
