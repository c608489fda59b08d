"""What a run's provenance and summary say of it, in an output folder or in a kept copy of one."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from goldtrace.io.parquet import Row, read_table

CODE, QUESTIONS = "code", "questions"


@dataclass(frozen=True)
class RunRecord:
    folder: Path
    provenance: Row
    summary: Row

    def table(self, name: str, columns: Sequence[str] | None = None) -> pa.Table:
        return read_table(self.folder / f"{name}.parquet", columns)

    @property
    def arms(self) -> dict[str, list[str]]:
        """The arms of each track that the run has."""
        tracks = {CODE: self.provenance["arms"], QUESTIONS: self.questions.get("arms")}
        return {track: arms for track, arms in tracks.items() if arms}

    @property
    def questions(self) -> Row:
        """The plan of the questions, which is empty if the run asked none."""
        return dict(self.provenance.get("questions") or {})

    @property
    def summaries(self) -> dict[str, Row]:
        return {track: self.summary if track == CODE else self.summary[QUESTIONS] for track in self.arms}

    @property
    def code(self) -> dict[str, str]:
        """By arm, the fingerprint of its code, or of the file that `goldtrace score` read."""
        code = self.provenance["code"]
        own = {name.removeprefix("arm:"): code[name] for name in code if name.startswith("arm:")}
        files = {arm: run["sha256"] for arm, run in self.provenance.get("scored_runs", {}).items()}
        return own | files | dict(self.questions.get("code", {}))

    @property
    def settings(self) -> dict[str, Row]:
        """Each arm's settings."""
        return dict(self.provenance["config"]["arms"] | self.questions.get("settings", {}))


def read_record(folder: Path) -> RunRecord | None:
    """The folder's record, or None if it lacks a file that every finished run has."""
    try:
        provenance, summary = (
            json.loads((folder / f"{name}.json").read_bytes()) for name in ("provenance", "summary")
        )
    except (OSError, ValueError):
        return None
    is_ours = all(isinstance(each, dict) and "format_version" in each for each in (provenance, summary))
    has_tables = all((folder / f"{name}.parquet").is_file() for name in ("tasks", "gold", "scores"))
    is_whole = is_ours and has_tables and {"config", "arms", "code"} <= provenance.keys()
    return RunRecord(folder, provenance, summary) if is_whole else None
