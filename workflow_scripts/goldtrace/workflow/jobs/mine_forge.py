"""Mine one repository's crawl and its tracker's CSV."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from goldtrace.index.scope import Scope
from goldtrace.io.git.repository import Repository
from goldtrace.tasks.candidate import NO_GOLD
from goldtrace.tasks.forges.issues import Fixes
from goldtrace.tasks.forges.merges import Lineage
from goldtrace.tasks.forges.no_gold import no_gold_proposals
from goldtrace.tasks.forges.proposals import Dropped, Proposal
from goldtrace.tasks.forges.reviews import Reviews
from goldtrace.tasks.forges.schemas import CRAWLED, Window
from goldtrace.tasks.forges.stage import mine
from goldtrace.tasks.forges.tracker import read_tickets
from goldtrace.tasks.mine.settings import MineSettings
from goldtrace.tasks.reasons import remedy
from goldtrace.workflow.jobs.job import Job, Repo


@dataclass(frozen=True)
class ForgeSpec:
    repo: Repo
    head: str
    settings: MineSettings
    paths: Scope
    max_file_bytes: int
    tracker: Path | None
    """An issue tracker's CSV, which takes the place of the crawled issues."""
    tracker_digest: str | None
    outside_labels: Sequence[str]
    pull_refs_digest: str | None


def run(job: Job[ForgeSpec]) -> None:
    spec = job.spec
    repo, settings, scope = spec.repo.name, spec.settings, spec.paths
    crawl = {name: job.read_all(name, schema).to_pylist() for name, schema in CRAWLED.items()}
    proposals: dict[str, Iterable[Proposal | Dropped]] = {}
    with Repository(spec.repo.location) as repository:
        lineage = Lineage(repository, spec.head)
        fixes = Fixes(repo, lineage, settings, scope)
        if spec.tracker:
            proposals["issue2code"] = fixes.of_tickets(read_tickets(spec.tracker))
        elif "issue2code" in settings.kinds:
            proposals["issue2code"] = fixes.of_pulls(crawl["pulls"])
        if "comment2context" in settings.kinds:
            reviews = Reviews(repo, lineage, settings, scope)
            proposals["comment2context"] = reviews.of_pulls(crawl["pulls"], crawl["comments"])
        if "natural_no_gold" in settings.kinds:
            window = Window.of_days(settings.since, settings.until)
            proposals[NO_GOLD] = no_gold_proposals(
                repo, crawl["issues"], lineage, window, spec.outside_labels
            )
        mined = mine(repository, repo, proposals, settings, scope, spec.max_file_bytes)
    job.write(mined._asdict())

    # Other kinds may keep the run going, so each that stays empty is explained here.
    for kind in sorted(proposals.keys() - set(mined.candidates["kind"].to_pylist())):
        reasons = Counter(row["reason"] for row in mined.rejects.to_pylist() if row["kind"] == kind)
        commonest = dict(reasons.most_common(3))
        causes = ", ".join(f"{reason} {count}" for reason, count in commonest.items())
        job.announce(f"{repo}: nothing qualifies for {kind} ({causes}); {remedy(commonest)}")
