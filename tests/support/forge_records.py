"""What a forge would say of a small history, and the two jobs run in this process."""

import json
from contextlib import chdir
from datetime import UTC, datetime
from types import SimpleNamespace

from goldtrace.io.parquet import read_table
from goldtrace.tasks.forges.schemas import CRAWLED
from goldtrace.tasks.forges.stage import ForgeTables
from goldtrace.workflow.jobs import crawl, mine_forge
from goldtrace.workflow.jobs.job import Job
from goldtrace.workflow.plan.build import make_plan
from goldtrace.workflow.plan.loading import make_config
from support.forge_server import PROJECT, github_schema
from support.histories import FIRST_DAY
from support.plans import spec_of
from support.running import ROOT

RECORDED = ROOT.parent / "shared" / "data" / "github"
SITE = f"https://forge.invalid/{PROJECT}"
AUTHOR = {"__typename": "User", "login": "author"}


def day(number):
    return datetime.fromtimestamp(FIRST_DAY + round(86400 * number), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def issue(number, title="Cart total ignores coupons", body="", **fields):
    return {
        "number": number,
        "url": f"{SITE}/issues/{number}",
        "title": title,
        "body": body,
        "state": "CLOSED",
        "author": {"__typename": "User", "login": "reporter"},
        "createdAt": day(0.5),
        "closedAt": day(1),
        "updatedAt": day(1),
    } | fields


def pull(number, merge, commits=(), closes=(), merged=20, **fields):
    """`commits` has the (hash, author date) of the pull request's own."""
    github_schema()
    return {
        "number": number,
        "title": f"Apply coupons (#{number})",
        "state": "MERGED",
        "author": AUTHOR,
        "createdAt": day(0.75),
        "mergedAt": day(merged),
        "updatedAt": day(merged),
        "mergeCommit": {"oid": merge},
        "headRefOid": commits[-1][0] if commits else merge,
        "commits": [{"commit": {"oid": oid, "authoredDate": date}} for oid, date in commits],
        "closingIssuesReferences": list(closes),
    } | fields


def commits_of(history, span):
    return [line.split() for line in history.git("log", "--reverse", "--format=%H %aI", span).splitlines()]


def comment(number, commit, body, path="shop/cart.py", written=1.5, login="reviewer", **fields):
    """A review comment, laid over a recorded one where the recordings are at hand."""
    recording = RECORDED / "hub4j-test-org_github-api_pulls_484_comments.json"
    return (json.loads(recording.read_bytes())[0] if recording.exists() else {}) | {
        "id": number,
        "html_url": f"{SITE}/pull/1#discussion_r{number}",
        "user": {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"},
        "created_at": day(written),
        "original_commit_id": commit,
        "path": path,
        "diff_hunk": "@@ -5,1 +5,2 @@\n+value_1 = 1",
        "body": body,
        **fields,
    }


def review(server, node, comments):
    node["reviewThreads"] = [{}] * len(comments)
    server.lists[f"/api/v3/repos/{PROJECT}/pulls/{node['number']}/comments"] = comments


def config_of(server, location, out, kinds="issue2code", forge=None, **mine):
    return {
        "repos": [{"location": str(location), "name": PROJECT}],
        "out": str(out),
        "arms": ["bm25"],
        "mine": {"kinds": kinds.split(","), **mine},
        "forge": {"api_url": f"{server.url}/api/v3", **(forge or {})},
    }


def specs_of(config):
    """By rule, the specs of the jobs on the repository."""
    plan = make_plan(make_config(config, "config.yaml"), "config.yaml")
    return {job.rule: spec_of(job) for job in plan.jobs if "repo" in job.wildcards}


def run_jobs(config, out):
    specs = specs_of(config)
    crawled, mined = (
        {name: [f"{name}.parquet"] for name in names} for names in (CRAWLED, ForgeTables._fields)
    )
    out.mkdir(exist_ok=True)
    with chdir(out):
        if "crawl" in specs:
            crawl.run(Job(specs["crawl"], {}, crawled, 1))
        else:
            crawled = {name: [] for name in crawled}
        mine_forge.run(Job(specs["mine_forge"], crawled, mined, 1))
    found = SimpleNamespace(**{path.stem: read_table(path) for path in out.glob("*.parquet")})
    found.tasks = found.candidates.to_pylist()
    found.reasons = {row["change"]: row["reason"] for row in found.rejects.to_pylist()}
    return found
