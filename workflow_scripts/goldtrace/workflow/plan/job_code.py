"""The code that a job runs."""

from goldtrace.workflow.fingerprint import fingerprint


def job_modules(job: str) -> list[str]:
    return ["goldtrace.workflow.jobs.__main__", f"goldtrace.workflow.jobs.{job}"]


def job_code(job: str, *loaded_by_name: str) -> str:
    return fingerprint(*job_modules(job), *loaded_by_name)
