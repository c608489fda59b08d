"""The code that a job runs."""

from goldtrace.score.catalog import module_names
from goldtrace.workflow.fingerprint import fingerprint


def job_modules(job: str) -> list[str]:
    """What a job imports, with the metrics, which the scorer loads by name."""
    return [
        "goldtrace.workflow.jobs.__main__",
        f"goldtrace.workflow.jobs.{job}",
        *(module_names() if job == "score" else ()),
    ]


def job_code(job: str, *loaded_by_name: str) -> str:
    return fingerprint(*job_modules(job), *loaded_by_name)
