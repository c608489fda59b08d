"""Write the leaderboard, the ablations, the summaries, the questions' own files and the provenance."""

import json

from goldtrace.io.atomic import write_text
from goldtrace.report import summary
from goldtrace.report.ablations import ABLATIONS, ablation_rows
from goldtrace.report.leaderboard import leaderboard
from goldtrace.report.questions.files import question_files
from goldtrace.report.questions.section import documents_section
from goldtrace.report.questions.track import tracks
from goldtrace.report.spending import spending
from goldtrace.workflow.jobs.job import Job
from goldtrace.workflow.jobs.question_files import remove_stale


def run(job: Job) -> None:
    code, questions = tracks(job.inputs, job.spec["provenance"], job.spec["directions"])
    facts = summary.as_json(code, leaderboard(code)) if code else {}
    board = facts.get("leaderboard", [])
    if questions:
        own = summary.as_json(questions, leaderboard(questions))
        section = own | documents_section(questions, own["table"]) | {"is_alone": not code}
        facts = (facts or own) | {"questions": section}
        boards = {"code": board, "questions": own["leaderboard"]}
        board = [{"track": track} | row for track, rows in boards.items() for row in rows]
        for name, text in question_files(questions, section).items():
            write_text(job.target(name), text)
    else:
        remove_stale(job.target("json").parent)
    if "spending" in job.spec:
        facts["spending"] = spending(**job.spec["spending"])
    job.write({"ablations": ablation_rows(code) if code else ABLATIONS.empty_table()})
    write_text(job.target("leaderboard"), summary.as_csv(board))
    write_text(job.target("markdown"), summary.as_markdown(facts))
    write_text(job.target("json"), json.dumps(facts, indent=1) + "\n")
    write_text(job.target("provenance"), json.dumps(job.spec["provenance"], indent=1) + "\n")
