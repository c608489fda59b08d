"""`goldtrace why`: where an arm loses, and what to mend first."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

from goldtrace.cli.finished import read_finished
from goldtrace.errors import InputError, nearest
from goldtrace.io.parquet import Row
from goldtrace.io.text import printable
from goldtrace.report.results import results_in
from goldtrace.report.sections import why as section
from goldtrace.report.terminal import text_table, wrapped

_DEFAULT_OUT = "results"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Split an arm's loss of MRR in a finished run, and say what to mend first."
    add = parser.add_argument
    add("arm", metavar="ARM", help="an arm of the run")
    add("--against", metavar="ARM", help="the arm to set beside it (default: the best other)")
    add("--out", default=_DEFAULT_OUT, metavar="DIR", help=f"the run (default: {_DEFAULT_OUT})")
    add("--json", action="store_true", help="print JSON")


def execute(arguments: argparse.Namespace) -> int:
    # Here, so that --help does not load pandas.
    from goldtrace.report.causes import Diagnosis
    from goldtrace.report.losses import Losses

    out, arm, against = Path(arguments.out).expanduser(), arguments.arm, arguments.against
    code, questions = results_in(out, read_finished(out).provenance)
    names = [arm] if against is None else [arm, against]
    for name in names:
        if questions and name in questions.all_arms:
            raise InputError(f"{name} answers questions on documents; see {out / 'failure_analysis.md'}")
        if not code or name not in code.all_arms:
            known = nearest(name, code.all_arms) if code else "it has only questions on documents"
            raise InputError(f"{out}: has no arm '{name}' on code; {known}")
    if arm == against:
        raise InputError(f"--against names {arm} itself; name another arm, or leave it out")
    assert code
    losses = Losses(code)
    for name in names:
        if not code.gold or losses.of(name).tasks.empty:
            raise InputError(f"{out}: {name} was run on no task that has gold; summary.md says what was run")
    why = Diagnosis(losses).of(arm, against)
    options = ["--out", str(out)] * (arguments.out != _DEFAULT_OUT)
    print(json.dumps(why, indent=1) if arguments.json else "\n\n".join(_paragraphs(why, options)))
    return 0


def _paragraphs(why: Row, options: list[str]) -> Iterator[str]:
    yield wrapped(f"{section.score_line(why)} {section.LEGEND}")
    yield from (text_table(table.rows, whole=True) for table in section.tables(why))
    yield from map(wrapped, section.notes(why))
    if why["largest"]:
        lines = [*section.largest(why), f"To see the first: {section.inspect_command(why, options)}"]
        yield "\n  ".join(["Largest losses", *map(printable, lines)])
    sentences = (wrapped(f"{place}. {text}") for place, text in enumerate(section.advice(why), start=1))
    yield "\n".join(["What to mend", *sentences])
