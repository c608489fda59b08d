"""Plan the jobs that crawl and mine a repository's forge or issue tracker."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from goldtrace.errors import InputError
from goldtrace.io.git.process import GitError, user_git
from goldtrace.io.git.revisions import resolve_commits
from goldtrace.io.ids import stable_id
from goldtrace.io.retry import Retry
from goldtrace.tasks.forges.settings import Forge, ForgeSettings
from goldtrace.tasks.forges.tracker import read_tickets
from goldtrace.tasks.kinds import kinds_from
from goldtrace.workflow.jobs.crawl import CrawlSpec
from goldtrace.workflow.jobs.mine import MineSpec
from goldtrace.workflow.jobs.mine_forge import ForgeSpec
from goldtrace.workflow.plan.plan import (
    PlannedJob,
    planned,
)
from goldtrace.workflow.plan.sources import Source

_PUBLIC = {"github": "https://api.github.com", "gitlab": "https://gitlab.com/api/v4"}
_REMOTE = re.compile(
    r"(?:(?!file:)[a-z+]+://(?:[^/@]*@)?([^/:]+)(?::\d+)?/|(?:[^/@]+@)?([\w.-]+):(?!//))(.+)"
)
_API_URL = re.compile(r"https?://(?:[\w.-]+|\[[0-9a-f:]+\])(?::\d{1,5})?(?:/[\w./~-]*)?", re.IGNORECASE)
_PROJECT = re.compile(r"\w[\w.-]*(?:/(?!\.+(?:/|$))[\w.-]+)+")


def forge_jobs(source: Source, settings: ForgeSettings, mining: MineSpec, out: Path) -> Iterator[PlannedJob]:
    mine, repo, head = mining.settings, mining.repo, mining.head
    kinds = [kind for kind in kinds_from("forge") if kind in mine.kinds]
    tracker = (
        Path(settings.issues_csv).expanduser() if settings.issues_csv and "issue2code" in kinds else None
    )
    tickets = stable_id(json.dumps(read_tickets(tracker))) if tracker else None
    if settings.issues_csv and not tracker:
        print(f"{source.name}: forge.issues_csv is not read; add issue2code to --kinds", file=sys.stderr)
    if crawled := [kind for kind in kinds if not (tracker and kind == "issue2code")]:
        forge = locate_forge(source, settings)
        if forge.service == "gitlab" and (others := [kind for kind in crawled if kind != "issue2code"]):
            news = f"{source.name}: GitLab gives issue2code only, not {' or '.join(others)}"
            if set(mine.kinds) <= set(others):
                raise InputError(f"{news}; choose other --kinds")
            print(news, file=sys.stderr)
            kinds, crawled = ([kind for kind in old if kind not in others] for old in (kinds, crawled))
        if crawled:
            forge.token()
            pages, retry = Path("cache", repo.folder, "forge"), Retry.read(out, "cache", repo.folder, "forge")
            crawl = CrawlSpec(forge, crawled, head, mine.since, mine.until, settings.refresh, pages, retry)
            yield planned("crawl", crawl, repo=repo.folder)
    if kinds:
        spec = ForgeSpec(
            repo,
            head,
            replace(mine, kinds=kinds),
            mining.paths,
            mining.max_file_bytes,
            tracker.resolve() if tracker else None,
            tickets,
            settings.outside_labels if "natural_no_gold" in kinds else [],
            _pull_refs(source, head) if "comment2context" in kinds else None,
        )
        yield planned("mine_forge", spec, repo=repo.folder)


def locate_forge(source: Source, settings: ForgeSettings) -> Forge:
    """The repository's forge. A token goes only to the two public ones, or to one that the config names."""
    host, path = _origin(source.folder)
    url = (settings.api_url or "").strip().rstrip("/")
    if url and not _API_URL.fullmatch(url):
        raise InputError(
            "forge.api_url must be like https://HOST/api/v3 (GitHub) or https://HOST/api/v4 (GitLab), "
            "with no user, password or query; the token comes from the environment"
        )
    service: str = settings.service
    if service == "auto":
        is_gitlab = url.endswith("/api/v4") or "gitlab" in (urlsplit(url).hostname or host or "")
        service = "gitlab" if is_gitlab and not url.endswith("/api/v3") else "github"
    if not url and host and not f".{host}".endswith(f".{service}.com"):
        raise InputError(
            f"{source.name}: its origin is {host}; set forge.api_url to https://{host}/api/v3 (GitHub), "
            f"https://{host}/api/v4 (GitLab) or {_PUBLIC['github']}, or give forge.issues_csv"
        )
    url = url or _PUBLIC[service]
    if service == "gitlab":
        url = url.removesuffix("/api/v4") + "/api/v4"
        # A server installed under a sub-path has it in its clone URLs too.
        path = path.removeprefix(urlsplit(url).path.removesuffix("api/v4").lstrip("/"))
    else:
        url = url.removesuffix("/graphql") + ("/v3" if url.endswith("/api/graphql") else "")
        path = "/".join(path.split("/")[-2:])
    project = (settings.project or path or source.name).strip("/")
    if not _PROJECT.fullmatch(project) or (service == "github" and project.count("/") != 1):
        raise InputError(
            f"{source.name}: which project's pull requests are these? Set forge.project to owner/name, "
            "or give forge.issues_csv"
        )
    return Forge(service, url, project)


def _origin(folder: Path) -> tuple[str | None, str]:
    """The host and the project's path in the clone's origin."""
    with suppress(GitError):
        if remote := _REMOTE.fullmatch(user_git(folder, "config", "--local", "--get", "remote.origin.url")):
            path = remote[3].partition("?")[0].strip("/").removesuffix(".git")
            return (remote[1] or remote[2]).lower(), path
    return None, ""


def _pull_refs(source: Source, head: str) -> str:
    """A digest of refs/pull, so that fetching them mines again. Our own clone fetches once for a head."""
    fetched = f"refs/pulls-fetched/{head}"
    if source.is_clone and not resolve_commits(source.folder, [fetched]):
        try:
            user_git(source.folder, "fetch", "--quiet", "origin", "+refs/pull/*/head:refs/pull/*/head")
            user_git(source.folder, "update-ref", fetched, head)
        except GitError as error:
            print(f"{source.name}: could not fetch pull requests' commits ({error})", file=sys.stderr)
    return stable_id(user_git(source.folder, "for-each-ref", "--format=%(objectname)", "refs/pull"))
