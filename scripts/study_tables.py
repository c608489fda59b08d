"""Fill the tables of results in the README and the docs from results/published/.

    python scripts/study_tables.py

A table stands between the lines `<!-- study: NAME -->` and `<!-- end -->`.
"""

import argparse
import csv
import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PUBLISHED = ROOT / "results" / "published"
PLACE = re.compile(r"(<!-- study: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)

Row = dict[str, str]
Table = Iterator[Sequence[str]]
"""Its header, and then its rows."""

AGENTS = {
    "grep_agent": "`grep_agent`",
    "search_agent": "`search_agent`",
    "search_agent.bm25": "`search_agent` with `bm25` in place of `learned`",
    "grep_agent.seed_random": "`grep_agent`, seeded with random files",
    "grep_agent.seed_ranker": "`grep_agent`, seeded with `learned`'s top three",
    "grep_agent.seed_oracle": "`grep_agent`, seeded with gold (an oracle)",
    "grep_agent.in_order_cut": "the `grep` arm's files in order, cut at 2,000 tokens",
    "grep_agent.in_order": "the `grep` arm's files in order, whole",
}
HABITS = {
    "long_read": "over 2,000 tokens of a file at once",
    "unused": "files that were never used",
    "reread": "files read again, unchanged",
    "failed": "failed calls",
}
LOCALIZATION = {
    "acc@1": "File acc@1",
    "acc@5": "File acc@5",
    "definition_acc@5": "Function acc@5",
    "definition_acc@10": "Function acc@10",
}
# From the table of the SweRank paper (Reddy et al., 2025).
PUBLISHED_ON_LITE = {
    "BM25": ".387 .617 .318 .369",
    "CodeRankEmbed, 137M": ".526 .847 .518 .588",
    "SweRankEmbed-Small, 137M": ".664 .909 .631 .745",
    "LocAgent with Claude 3.5": ".777 .942 .734 .774",
    "SweRank with a 32B reranker": ".832 .960 .814 .887",
}
TABLES: dict[str, Callable[[], Table]] = {}


def table(make: Callable[[], Table]) -> Callable[[], Table]:
    TABLES[make.__name__] = make
    return make


@cache
def sheet(name: str) -> list[Row]:
    with (PUBLISHED / f"{name}.csv").open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


def rows(name: str, **wanted: str) -> list[Row]:
    return [row for row in sheet(name) if wanted.items() <= row.items()]


def cell(name: str, arm: str, metric: str = "mrr", stratum: str = "all") -> Row:
    (row,) = rows(name, arm=arm, metric=metric, stratum=stratum)
    return row


def ranked(name: str, metric: str = "mrr") -> list[str]:
    found = rows(name, metric=metric, stratum="all")
    return [row["arm"] for row in sorted(found, key=lambda row: -float(row["mean"]))]


def number(value: str, form: str = ".3f") -> str:
    return re.sub(r"^[+-](\.0+)$", r"\1", re.sub(r"^([+-]?)0\.", r"\1.", format(float(value), form)))


def mean(name: str, arm: str, metric: str = "mrr", stratum: str = "all") -> str:
    return number(cell(name, arm, metric, stratum)["mean"])


def bounded(row: Row, column: str = "mean") -> str:
    return f"{number(row[column])} ({number(row['ci_low'], '.2f')}–{number(row['ci_high'], '.2f')})"


def difference(row: Row) -> str:
    delta, low, high = (number(row[column], "+.3f") for column in ("delta", "ci_low", "ci_high"))
    return f"{delta} ({low} to {high})"


def holm(row: Row) -> str:
    return "<.001" if float(row["p_holm"]) < 0.001 else number(row["p_holm"])


def tau(row: Row) -> str:
    return "{} ({} to {})".format(*(number(row[column], ".2f") for column in ("tau", "ci_low", "ci_high")))


def against_baseline(part: str) -> Table:
    yield (
        "Arm",
        "MRR",
        "Difference from `bm25`",
        "p (Holm)",
        "MRR, all files",
        "Recall@20",
        "BCY@8k",
        "Function acc@5",
    )
    for arm in ranked(board := f"{part}/leaderboard"):
        paired = None if arm == "bm25" else cell(f"{part}/comparisons", arm)
        test = (difference(paired), holm(paired)) if paired else ("", "")
        others = (
            mean(board, arm, metric) for metric in ("mrr_all", "recall@20", "bcy@8k", "definition_acc@5")
        )
        yield f"`{arm}`", mean(board, arm), *test, *others


def variants(part: str, heading: str, label: Callable[[str], str]) -> Table:
    yield heading, "MRR difference", "p (Holm)", "Recall@20 difference", "Oracle MRR"
    name = f"{part}/ablations"
    for row in sorted(rows(name, metric="mrr", stratum="all"), key=lambda row: float(row["delta"])):
        recall = number(cell(name, row["arm"], "recall@20")["delta"], "+.3f")
        yield label(row["arm"]), difference(row), holm(row), recall, mean(name, row["arm"], "oracle_mrr")


def switch(arm: str) -> str:
    row, *_ = *rows("switches/arms", arm=arm), *rows("strata/arms", arm=arm)
    name, _, value = row["change"].partition(": ")
    return f"`{name}` {'on' if value == 'true' else 'off'}"


@table
def headline() -> Table:
    columns = (
        ("mined", "mrr", "Mined, {} tasks: MRR"),
        ("mined", "mrr_all", "The same, on all files"),
        ("arb", "mrr", "Agent Retrieval Bench, {} tasks: MRR"),
    )
    yield "Arm", *(label.format(cell(f"{part}/leaderboard", "bm25")["n"]) for part, _, label in columns)
    for arm in ("learned", "repomap", "bm25"):
        yield f"`{arm}`", *(mean(f"{part}/leaderboard", arm, metric) for part, metric, _ in columns)


@table
def mined() -> Table:
    return against_baseline("mined")


@table
def repositories() -> Table:
    arms, board = ("learned", "hybrid", "repomap", "lexical", "bm25"), "mined/leaderboard"
    yield "MRR on", "Tasks", *(f"`{arm}`" for arm in arms)
    for row in rows(board, arm="bm25", metric="mrr"):
        facet, _, name = row["stratum"].partition("=")
        if facet in ("kind", "repo"):
            yield name, row["n"], *(mean(board, arm, "mrr", row["stratum"]) for arm in arms)


@table
def outside() -> Table:
    board = "outside/leaderboard"
    versions = json.loads((PUBLISHED / "outside" / "manifest.json").read_bytes())["code"]["tools"]
    kinds = [row for row in rows(board, arm="bm25", metric="mrr") if row["stratum"].startswith("kind=")]
    by_kind = (f"{row['stratum'].removeprefix('kind=')} ({row['n']})" for row in kinds)
    yield "Arm", "Version", "MRR", "Difference from `bm25`", "p (Holm)", "MRR, all files", *by_kind
    for arm in ranked(board):
        paired = None if arm == "bm25" else cell("outside/comparisons", arm)
        test = (difference(paired), holm(paired)) if paired else ("", "")
        others = mean(board, arm, "mrr_all"), *(mean(board, arm, "mrr", row["stratum"]) for row in kinds)
        yield f"`{arm}`", versions.get(arm, ""), mean(board, arm), *test, *others


@table
def arb() -> Table:
    metrics, board = ("mrr", "recall@20", "bcy@8k"), "arb/leaderboard"
    yield "Arm", "MRR", "Recall@20", "BCY@8k", "MRR on trace2code", "Given kept: MRR, Recall@20, BCY@8k"
    for arm in ranked(board):
        own = [cell(board, arm, metric) for metric in metrics] + [cell(board, arm, "mrr", "kind=trace2code")]
        kept = ", ".join(mean("arb_kept/leaderboard", arm, metric) for metric in metrics)
        yield f"`{arm}`", *map(bounded, own), kept


@table
def lite() -> Table:
    yield "Arm", *LOCALIZATION.values()
    for arm in ranked(board := "lite/leaderboard"):
        yield f"`{arm}`", *(bounded(cell(board, arm, metric)) for metric in LOCALIZATION)


@table
def localization() -> Table:
    yield "SWE-bench Lite, 274 issues", *LOCALIZATION.values()
    yield "**`learned`**", *(mean("lite/leaderboard", "learned", metric) for metric in LOCALIZATION)
    yield from ((name, *figures.split()) for name, figures in PUBLISHED_ON_LITE.items())


@table
def everyday() -> Table:
    found = [rows("everyday/semble", category=name) for name in ("all", "symbol", "semantic", "architecture")]
    yield "nDCG@10", *(f"{own[0]['category'].capitalize()} ({own[0]['queries']})" for own in found)
    for own in zip(*found, strict=True):
        name = own[0]["arm"]
        spans = (row | {"ci_low": row["mean_low"], "ci_high": row["mean_high"]} for row in own)
        yield name if " " in name else f"`{name}`", *map(bounded, spans)
    leads = (next(row for row in own if row["arm"] == "search") for own in found)
    spans = (row | {"ci_low": row["delta_low"], "ci_high": row["delta_high"]} for row in leads)
    yield "`search` less semble", *map(difference, spans)


@table
def baselines() -> Table:
    yield "Arm", "MRR, given dropped", "MRR, given kept", "Recall@20, given kept"
    for arm in ("bm25", "lexical", "repomap"):
        kept = (mean("baselines_kept/leaderboard", arm, metric) for metric in ("mrr", "recall@20"))
        yield f"`{arm}`", mean("baselines/leaderboard", arm), *kept


@table
def agents() -> Table:
    yield (
        "Agent",
        "Median tokens to gold",
        "Ratio",
        "To a gold line",
        "found@4k",
        "found@32k",
        "Mean seed tokens",
    )
    for arm, label in AGENTS.items():
        (row,), ratio = rows("agents/agents", arm=arm), ""
        for own in rows("agents/agent_ratios", arm=arm):
            point, low, high = (
                f"{float(own[column]):.2f}" for column in ("ratio", "ratio_low", "ratio_high")
            )
            ratio = f"{point} ({low}–{high})"
        tokens, seed = (f"{float(row[column]):,.0f}" for column in ("median_tokens_to_gold", "seed_tokens"))
        line = f"{float(row['median_tokens_to_gold_line']):,.0f}".replace("inf", "never")
        yield (
            label,
            tokens,
            ratio,
            line,
            number(row["found@4k"], ".2f"),
            number(row["found@32k"], ".2f"),
            seed,
        )


@table
def documents() -> Table:
    yield "Agent", "`overall`, dev", "Difference", "`overall`, test", "Difference"
    for arm in ranked(board := "documents/document_leaderboard", "overall"):
        cells = []
        for half in ("split=dev", "split=test"):
            paired = rows("documents/document_comparisons", arm=arm, metric="overall", stratum=half)
            cells += [mean(board, arm, "overall", half), difference(paired[0]) if paired else ""]
        yield f"`{arm}`", *cells


@table
def aws() -> Table:
    yield "Agent", "Cites the right page", "Holds the answer", "Both", "Words"
    metrics = ("cites_source", "holds_answer", "holds_and_cites")
    for arm in ranked(board := "aws/document_leaderboard", "holds_answer"):
        shares = (bounded(cell(board, arm, name)) for name in metrics)
        yield f"`{arm}`", *shares, number(cell(board, arm, "answer_words")["mean"], ".0f")


@table
def switches() -> Table:
    return variants("switches", "Switch", switch)


@table
def strata() -> Table:
    board, tags = "strata/leaderboard", ("documentation", "symbol", "misspelt", "acronym")
    yield "", *(f"{tag} ({cell(board, 'bm25', 'mrr', f'tag={tag}')['n']})" for tag in tags)
    for arm, label in (("bm25", "`bm25`"), ("lexical", "`lexical`"), ("hybrid", "`hybrid`")):
        yield label, *(mean(board, arm, "mrr", f"tag={tag}") for tag in tags)
    for variant in rows("strata/ablations", metric="mrr", stratum="all"):
        own = [cell("strata/ablations", variant["arm"], "mrr", f"tag={tag}") for tag in tags]
        marks = ("**{}**" if float(row["p_holm"]) < 0.05 else "{}" for row in own)
        yield (
            switch(variant["arm"]),
            *(m.format(number(r["delta"], "+.3f")) for m, r in zip(marks, own, strict=True)),
        )


@table
def signals() -> Table:
    return variants("signals", "Without", lambda arm: arm.rpartition("no_")[2])


@table
def confidence() -> Table:
    quarters = rows("mined/confidence", arm="learned")
    yield "Quarter of tasks", "Lowest", "Second", "Third", "Highest"
    for label, column in (
        ("Mean confidence", "mean_confidence"),
        ("Share with gold in the first five", "hit@5"),
    ):
        yield label, *(number(row[column], ".2f") for row in quarters)


@table
def abstention() -> Table:
    columns = ("selective_success@20", "always_answering", "always_abstaining")
    yield "Arm", "Area under the ROC curve", "Selective success@20", "Always answering", "Always abstaining"
    for row in sheet("abstention/abstention"):
        yield f"`{row['arm']}`", bounded(row, "roc_area"), *(number(row[column]) for column in columns)


@table
def dense() -> Table:
    return against_baseline("dense")


@table
def agreement() -> Table:
    views = [rows("agreement/agreement", view=view)[0] for view in ("wanted", "all")]
    yield "{fixes} fixes, {arms} arms, {pairs} pairs of arms".format(**views[0]), "Fair view", "As returned"
    yield "Kendall's tau between the two orders", *(tau(row) for row in views)
    for label, form in (
        ("Clear differences by title that keep their sign by issue", "{kept_of_title} of {clear_by_title}"),
        ("Clear differences by issue that keep their sign by title", "{kept_of_issue} of {clear_by_issue}"),
        ("Clear both ways, with the same sign", "{clear_by_both}"),
        ("Clear both ways, with opposite signs", "{clearly_flipped}"),
    ):
        yield label, *(form.format(**row) for row in views)


@table
def agreement_orders() -> Table:
    yield "MRR", "By title, fair", "By issue, fair", "By title, as returned", "By issue, as returned"
    for fair in sorted(rows("agreement/orders", view="wanted"), key=lambda row: -float(row["by_title"])):
        own = (fair, *rows("agreement/orders", view="all", arm=fair["arm"]))
        yield f"`{fair['arm']}`", *(number(row[asked]) for row in own for asked in ("by_title", "by_issue"))


@table
def agreement_issues() -> Table:
    yield "Repository", "Issues", "Fix not found", "Rejected by mining", "Used"
    for repo in [*dict.fromkeys(row["repo"] for row in sheet("agreement/issues")), "All"]:
        own = [row["outcome"] for row in sheet("agreement/issues") if repo in (row["repo"], "All")]
        lost, used = sum(map(own.count, ("not_found", "other_files", "same_fix"))), own.count("used")
        yield repo, *map(str, (len(own), lost, len(own) - lost - used, used))


@table
def sessions() -> Table:
    yield "Retriever", "MRR", "Difference from `bm25`", "Gold in the first five", "Tokens saved, at most"
    for row in sheet("sessions/replay"):
        arm, saving = row["retriever"], int(row["saving_at_most"])
        lead = "" if arm == "bm25" else difference(cell("sessions/comparisons", arm))
        share = f"{saving:,} ({saving / int(row['before_gold']):.0%})"
        yield f"`{arm}`", mean("sessions/leaderboard", arm), lead, "{hits} of {tasks}".format(**row), share


@table
def session_habits() -> Table:
    (whole,) = sheet("sessions/tokens")
    yield "Tool output", "Calls", "Tokens received", "Tokens sent", "Share of all sent"
    for habit, label in {"": "all", **HABITS}.items():
        (row,) = rows("sessions/habits", habit=habit) if habit else [whole]
        counts = (f"{int(row[column]):,}" for column in ("calls", "tokens", "sent"))
        yield label, *counts, f"{int(row['sent']) / int(whole['sent']):.0%}"


@table
def session_edits() -> Table:
    yield "Transcripts", "Count", "Every recorded file is found", "At least half", "Any"
    for row in sheet("sessions/edits"):
        shares = (f"{row[key]} ({int(row[key]) / int(row['count']):.0%})" for key in ("every", "half", "any"))
        yield row["transcripts"], row["count"], *shares


def markdown(name: str) -> str:
    header, *body = TABLES[name]()
    lines = ["| " + " | ".join(cells) + " |\n" for cells in (header, *body)]
    return lines[0] + "|---" + "|--:" * (len(header) - 1) + "|\n" + "".join(lines[1:])


def filled(text: str) -> str:
    return PLACE.sub(lambda place: place[1] + markdown(place[2]) + place[3], text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a table differs")
    is_check = parser.parse_args().check
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))):
        if (new := filled(old := page.read_text("utf-8"))) != old:
            if is_check:
                raise SystemExit(f"{page.name} differs from results/published; run `make reference`")
            page.write_text(new, "utf-8")


if __name__ == "__main__":
    main()
