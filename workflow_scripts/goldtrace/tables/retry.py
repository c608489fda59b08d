"""How a job that left work undone gets another try: it writes a file whose content the next plan holds."""

import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from goldtrace.tables.atomic import write_text


def retry_needs(arm: str, out: Path) -> dict[str, str | None]:
    """What to add to the arm's spec."""
    file = out / "work" / "arms" / arm / "retry"
    return {"retry_file": str(file.relative_to(out)), "retry": file.read_text() if file.is_file() else None}


def ask_for_retry(spec: Mapping[str, Any]) -> None:
    write_text(Path(spec["retry_file"]), secrets.token_hex(8))
