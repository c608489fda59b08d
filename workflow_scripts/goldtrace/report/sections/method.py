"""The Method section: how arms are compared, and where the tasks or documents came from."""

from collections.abc import Iterator

from goldtrace.io.parquet import Row
from goldtrace.report.blocks import Block, Bullets, ReportSection
from goldtrace.report.results import QuestionResults, Results
from goldtrace.report.wording import listed


def _page_blocks(results: Results, _: Row) -> Iterator[Block]:
    settings = results.config["compare"]
    draws = f"({settings['resamples']:,} draws, seed {settings['seed']})"
    if isinstance(results, QuestionResults):
        points = [
            "Agents are compared on the same questions, each of which weighs the same; repeats are averaged. "
            "Paraphrases of one question are not independent, so the bootstrap interval and the two-sided "
            f"sign-flip test draw them together {draws}. Holm's method corrects p across agents.",
            "Answers are scored by the words that they share with the gold answer, and no model judges them. "
            "A right answer in other words scores low.",
            *(
                f"{corpus['name']}{' (synthetic and model-written)' * corpus['synthetic']}: "
                f"documents with the hash {corpus['revision'][:12]}."
                for corpus in results.plan["corpora"]
            ),
        ]
    else:
        points = [
            "Arms are compared on the same tasks, each of which weighs the same. A failure gets each "
            "metric's worst value.",
            "Tasks from one change are not independent, so the bootstrap interval and the two-sided "
            f"sign-flip test draw whole changes {draws}. Holm's method corrects p across arms.",
            "Gold is what a change touched. Other files may have been just as useful to read, and a "
            "file-level hit does not show that the right lines were seen.",
            *(_origin(repo, results.config["mine"]) for repo in results.provenance["repositories"]),
            *(f"{arm} ran as {version}." for arm, version in results.provenance.get("versions", {}).items()),
        ]
    yield Bullets(points, "provenance.json")


SECTION = ReportSection("method", "Method", page_blocks=_page_blocks)


def _origin(repo: Row, mining: Row) -> str:
    origins = []
    if repo["revision"]:
        taken = "the newest" if mining["sample"] == "recent" else "a seeded draw of"
        origins.append(
            f"mined from {repo['revision'][:12]}, taking {taken} eligible changes, "
            f"up to {mining['per_kind']} of each kind"
        )
    if repo["imported"]:
        origins.append(f"{repo['imported']:,} imported")
    text = f"{repo['name']}{' (a synthetic sample)' * bool(repo['sample'])}: {'; '.join(origins)}."
    return text + (
        f" In the training data of {listed(repo['trained_on'])}." if repo.get("trained_on") else ""
    )
