"""Score `goldtrace ask`'s default agent on the held-out questions about three projects' docs.

python benchmarks/ask_accuracy.py [--source TEMPLATE] [--models]
"""

import argparse

from real_docs import question_sets
from task_writing import run

from goldtrace.answering.runner import answer_row, attempt
from goldtrace.arms.catalog import load_arm
from goldtrace.cli.ask import DEFAULT_AGENT
from goldtrace.score.grading.metrics import Graded
from goldtrace.workflow.plan.config import DEFAULT_SOURCE


def show(name: str, graded: list[Graded]) -> None:
    answerable = [one.values for one in graded if one.is_answerable]
    others = [one.given["abstained"] for one in graded if not one.is_answerable]
    holds, both, answered = (
        sum(values[metric] for values in answerable)
        for metric in ("holds_answer", "holds_and_cites", "abstention_accuracy")
    )
    words = sum(values.get("answer_words", 0) for values in answerable) / answered
    print(
        f"{name}: of {len(answerable)} answerable, holds {holds:.0f} ({both:.0f} citing the labelled page), "
        f"abstains on {len(answerable) - answered:.0f}; abstains on {sum(others)} of {len(others)} others; "
        f"{words:.0f} words an answer"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--source", default=DEFAULT_SOURCE, help="as for `goldtrace run`")
    parser.add_argument("--models", action="store_true", help="as for `goldtrace ask`")
    arguments = parser.parse_args()
    agent, graded = load_arm(DEFAULT_AGENT).build({"models": arguments.models}), []
    for name, library, questions in question_sets("held_out", arguments.source):
        agent.prepare(library)
        for gold in questions:
            result = attempt(agent, library, gold["question"], gold["budget"])
            graded.append(Graded(gold, answer_row(gold, DEFAULT_AGENT, result), library))
        show(name, graded[-len(questions) :])
    show("all", graded)


if __name__ == "__main__":
    run(main)
