"""Read one project's pull requests, review comments and closed issues from its forge."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from goldtrace.io.parquet import from_rows
from goldtrace.io.retry import Retry
from goldtrace.tasks.forges import github, gitlab
from goldtrace.tasks.forges.client import Client
from goldtrace.tasks.forges.pages import Pages
from goldtrace.tasks.forges.schemas import CRAWLED, Window
from goldtrace.tasks.forges.settings import Forge
from goldtrace.workflow.jobs.job import Job


@dataclass(frozen=True)
class CrawlSpec:
    forge: Forge
    kinds: Sequence[str]
    head: str
    """Tasks come from its history alone, so the forge has news only once it has moved."""
    since: date | None
    until: date | None
    refresh: str
    page_cache: Path
    retry: Retry


def run(job: Job[CrawlSpec]) -> None:
    spec = job.spec
    forge, window = spec.forge, Window.of_days(spec.since, spec.until)
    with Client(forge, job.announce) as client:
        pages = Pages(client, spec.page_cache, spec.refresh)
        if forge.service == "gitlab":
            rows = gitlab.crawl(pages, window)
        else:
            rows = github.crawl(pages, window, spec.kinds)
    if pages.incomplete:
        job.announce(
            f"{forge.project}: {forge.name} hid linked issues or pull requests on {pages.incomplete} pages, "
            f"which the next run asks for again; {forge.token_advice}, also in the linked repositories"
        )
        spec.retry.ask()
    job.write({name: from_rows(rows.get(name, []), schema) for name, schema in CRAWLED.items()})
