"""Mine one repository's crawl and its tracker's CSV."""

from collections import Counter
from collections.abc import Iterable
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
from goldtrace.workflow.jobs.job import Job


def run(job: Job) -> None:
    spec = job.spec
    repo, settings, scope = spec["repo"], MineSettings.of_spec(spec["mine"]), Scope(**spec["paths"])
    crawl = {name: job.read_all(name, schema).to_pylist() for name, schema in CRAWLED.items()}
    proposals: dict[str, Iterable[Proposal | Dropped]] = {}
    with Repository(Path(spec["location"])) as repository:
        lineage = Lineage(repository, spec["head"])
        fixes = Fixes(repo, lineage, settings, scope)
        if tracker := spec["tracker"]:
            proposals["issue2code"] = fixes.of_tickets(read_tickets(Path(tracker["file"])))
        elif "issue2code" in settings.kinds:
            proposals["issue2code"] = fixes.of_pulls(crawl["pulls"])
        if "comment2context" in settings.kinds:
            reviews = Reviews(repo, lineage, settings, scope)
            proposals["comment2context"] = reviews.of_pulls(crawl["pulls"], crawl["comments"])
        if "natural_no_gold" in settings.kinds:
            window = Window.of_days(settings.since, settings.until)
            proposals[NO_GOLD] = no_gold_proposals(
                repo, crawl["issues"], lineage, window, spec["outside_labels"]
            )
        mined = mine(repository, repo, proposals, settings, scope, spec["max_file_bytes"])
    job.write(mined._asdict())

    # Other kinds may keep the run going, so each that stays empty is explained here.
    for kind in sorted(proposals.keys() - set(mined.candidates["kind"].to_pylist())):
        reasons = Counter(row["reason"] for row in mined.rejects.to_pylist() if row["kind"] == kind)
        commonest = dict(reasons.most_common(3))
        causes = ", ".join(f"{reason} {count}" for reason, count in commonest.items())
        job.announce(f"{repo}: nothing qualifies for {kind} ({causes}); {remedy(commonest)}")
