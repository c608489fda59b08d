"""Read one project's pull requests, review comments and closed issues from its forge."""

from pathlib import Path

from goldtrace.io.parquet import from_rows
from goldtrace.io.retry import ask_for_retry
from goldtrace.tasks.forges import github, gitlab
from goldtrace.tasks.forges.client import Client
from goldtrace.tasks.forges.pages import Pages
from goldtrace.tasks.forges.schemas import CRAWLED, Window
from goldtrace.tasks.forges.settings import Forge
from goldtrace.workflow.jobs.job import Job


def run(job: Job) -> None:
    spec = job.spec
    forge, window = Forge(**spec["forge"]), Window.of_days(spec["since"], spec["until"])
    with Client(forge, job.announce) as client:
        pages = Pages(client, Path(spec["page_cache"]), spec["refresh"])
        if forge.service == "gitlab":
            rows = gitlab.crawl(pages, window)
        else:
            rows = github.crawl(pages, window, spec["kinds"])
    if pages.incomplete:
        job.announce(
            f"{forge.project}: {forge.name} hid linked issues or pull requests on {pages.incomplete} pages, "
            f"which the next run asks for again; {forge.token_advice}, also in the linked repositories"
        )
        ask_for_retry(spec)
    job.write({name: from_rows(rows.get(name, []), schema) for name, schema in CRAWLED.items()})
