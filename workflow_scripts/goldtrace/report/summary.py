"""The run in three plain forms: leaderboard.csv, summary.md and summary.json."""

import csv
import io
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

from goldtrace.io.parquet import Row
from goldtrace.io.version import FORMAT_VERSION
from goldtrace.report.agents import agents_section
from goldtrace.report.funnel import incidents
from goldtrace.report.leaderboard import leaderboard, short_table
from goldtrace.report.markdown import escaped, markdown_table
from goldtrace.report.questions.section import documents_section, question_scope
from goldtrace.report.results import QuestionResults, Results, RunResults
from goldtrace.report.sections.ablations import ablation_tables
from goldtrace.report.verdict import verdict
from goldtrace.report.wording import counted, listed

_MAX_NAMED_REPOSITORIES = 6


def scope_sentence(results: Results) -> str:
    if isinstance(results, QuestionResults):
        return question_scope(results)
    repos = sorted({task["repo"] for task in results.tasks})
    where = listed(repos) if len(repos) <= _MAX_NAMED_REPOSITORIES else f"{len(repos)} repositories"
    split = results.config["splits"]["use"]
    given = "dropped from" if results.config["run"]["given"] == "drop" else "kept in"
    frozen = results.provenance.get("frozen")
    origin = f"Frozen set {frozen['name']} ({frozen['sha256'][:12]}). " if frozen else ""
    if results.config.get("one_snapshot"):
        where += ", all on one snapshot of each repository"
    return origin + (
        f"{counted(len(results.tasks), 'task')}{'' if split == 'all' else f' (the {split} split)'} from "
        f"{counted(len({task['group_id'] for task in results.tasks}), 'change')} in {where}. "
        f"Files given with a query are {given} rankings."
    )


def as_csv(board: list[Row], first: Sequence[str] = ()) -> str:
    # Its only text is arms' names, which cannot begin as a spreadsheet formula does.
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(chain(first, *board))), lineterminator="\n")
    writer.writeheader()
    writer.writerows(board)
    return text.getvalue()


def as_json(results: Results, board: list[Row]) -> Row:
    headline, findings, cautions = verdict(results, with_errors=True)
    agents = None if results.is_questions else agents_section(results)
    return {
        "format_version": FORMAT_VERSION,
        "verdict": headline,
        "scope": scope_sentence(results),
        "findings": [finding._asdict() for finding in findings],
        "cautions": cautions,
        "baseline": results.baseline,
        "primary_metric": results.primary,
        **({} if results.is_questions else {"given": results.config["run"]["given"]}),
        "tasks": len(results.tasks),
        "tasks_by_kind": dict(sorted(Counter(task["kind"] for task in results.tasks).items())),
        "leaderboard": board,
        "table": short_table(results, board),
        "ablations": ablation_tables(results),
        **({"agents": agents} if agents else {}),
        "incidents": [{"what": what, "why": why, "count": count} for what, why, count in incidents(results)],
    }


def _verdict_blocks(summary: Row) -> list[str]:
    return [
        escaped(summary["scope"]),
        "\n".join(f"- {escaped(f['claim'])} {escaped(f['evidence'])}".rstrip() for f in summary["findings"]),
        markdown_table(summary["table"]),
        *(f"> {escaped(caution)}" for caution in summary["cautions"]),
        "\n".join(
            f"- {escaped(i['what'])} ({escaped(i['why'])}): {i['count']:,}" for i in summary["incidents"]
        ),
    ]


def _question_blocks(section: Row) -> Iterator[str]:
    if not section["is_alone"]:
        yield from ("## Documents", f"**{escaped(section['verdict'])}**", *_verdict_blocks(section))
    level = "##" if section["is_alone"] else "###"
    for name, found in section["tables"].items():
        lead = section["payoff_sentence"] if name == "payoff" else ""
        yield from (f"{level} {found['title']}", escaped(lead))
        yield from (markdown_table(found["table"]), escaped(found["note"]))
    if section["tool_tables"]:
        yield from (f"{level} Tools", "ablation_report.md has the figures.")
        yield "\n".join(f"- {escaped(found['sentence'])}" for found in section["tool_tables"])
    if section["problems"]:
        yield f"{level} Problems in the documents"
        yield "\n".join(f"- In {escaped(p['corpus'])}, {escaped(p['problem'])}" for p in section["problems"])


def as_markdown(summary: Row) -> str:
    blocks = [f"# {escaped(summary['verdict'])}", *_verdict_blocks(summary)]
    if spending := summary.get("spending"):
        blocks.append(escaped(spending["sentence"]))
    if agents := summary.get("agents"):
        blocks += [
            "## Agents" + " (exploratory)" * agents["exploratory"],
            escaped(agents["headline"]),
            *(f"> {escaped(n)}" for n in agents["notes"]),
        ]
        blocks.append(
            "\n".join(f"- {escaped(f['claim'])} {escaped(f['evidence'])}" for f in agents["findings"])
        )
        for found in agents["tables"]:
            blocks += [f"### {found['title']}", markdown_table(found["table"]), escaped(found["note"])]
    for found in summary.get("ablations", ()):
        arm = escaped(found["arm"])
        blocks += [
            f"## Ablations and sweeps of {arm}",
            f"Differences are from {arm}; ▲ and ▼ mark clearly better and worse. These are exploratory.",
            *(markdown_table(table) for table in (found["table"], found["strata"]) if table),
        ]
    if "questions" in summary:
        blocks += _question_blocks(summary["questions"])
    return "\n\n".join(filter(None, blocks)) + "\n"


def summarise(run: RunResults, spending: Row | None = None) -> Row:
    """The content of summary.json."""
    code, questions = run
    facts = as_json(code, leaderboard(code)) if code else {}
    if questions:
        own = as_json(questions, leaderboard(questions))
        section = own | documents_section(questions, own["table"]) | {"is_alone": not code}
        facts = (facts or own) | {"questions": section}
    return facts | ({"spending": spending} if spending else {})


def summary_files(run: RunResults, summary: Row) -> dict[str, str]:
    """The text of each summary file, by the name of its output in rules/report.smk."""
    from goldtrace.report.questions.files import question_files

    board, files = summary["leaderboard"] if run.code else [], {}
    if run.questions:
        boards = {"code": board, "questions": summary["questions"]["leaderboard"]}
        board = [{"track": track} | row for track, rows in boards.items() for row in rows]
        files = question_files(run.questions, summary["questions"])
    return files | {
        "leaderboard": as_csv(board),
        "markdown": as_markdown(summary),
        "json": json.dumps(summary, indent=1) + "\n",
    }
