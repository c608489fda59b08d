"""The results in a finished run's folder."""

from pathlib import Path

from goldtrace.io.parquet import Row
from goldtrace.report.questions.track import BY_AGENT, QuestionResults, tracks
from goldtrace.report.results import Results
from goldtrace.score.directions import run_directions
from goldtrace.score.settings import ScoreSettings

_SHARED = ("tasks", "gold", "rejects", "notes", "funnel", "scores", "means", "comparisons", "timings")
_OF_QUESTIONS = ("questions", "trials", "failures")


def tracks_in(out: Path, provenance: Row) -> tuple[Results | None, QuestionResults | None]:
    """Tables are read only when they are first asked for."""
    signs = run_directions(ScoreSettings(**provenance["config"]["score"]), with_traces=True)
    return tracks(result_files(out, provenance), provenance, signs)


def result_files(out: Path, provenance: Row) -> dict[str, list[str]]:
    """As rules/report.smk names them to its jobs."""
    arms, agents = provenance["arms"], provenance.get("agents", [])
    answerers = provenance.get("questions", {}).get("arms", [])
    files = {name: [str(out / f"{name}.parquet")] for name in (*_SHARED, *_OF_QUESTIONS)}
    for table, whose in {"rankings": arms, "outcomes": arms, "steps": agents, "runs": agents}.items():
        files[table] = [str(out / table / f"{arm}.parquet") for arm in whose]
    for table in BY_AGENT:
        files[f"question_{table}"] = [str(out / table / f"{arm}.parquet") for arm in answerers]
    # `goldtrace score` makes no work/, and has its funnel beside the other tables.
    if (work := out / "work").is_dir() or not (out / "funnel.parquet").exists():
        files["funnel"] = [str(work / "funnel.parquet")]
        files["arm_notes"] = [str(work / "arms" / arm / "notes.parquet") for arm in arms]
    return files
