"""A run's questions as results of their own, so that the verdict, leaderboard and breakdown serve both."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from goldtrace.io.parquet import Row, group_rows
from goldtrace.report.results import Results
from goldtrace.report.trace_view import chosen_run, marked_steps
from goldtrace.score.grading.metrics import DIRECTIONS

SUITE = "tag=suite:"
BY_AGENT = ("answers", "steps", "runs", "rankings", "outcomes")

_SAME_FOR_ALL = ("kind=", "language=", "leak_path=")


class QuestionResults(Results):
    is_questions, noun, unit, step_cost = True, "question", "independent question", "cost"

    def __init__(self, files: Mapping[str, Sequence[str]], provenance: Row) -> None:
        """Both are those of the whole run."""
        self.plan, config = provenance["questions"], provenance["config"]
        compared = {key: self.plan[key] for key in ("baseline", "primary_metric")}
        own = {"compare": config["compare"] | compared | {"variants": {}, "agent_baseline": None}}
        own |= {"arms": self.plan["settings"], "run": config["run"] | {"candidates": "all"}}
        super().__init__(
            {name: paths for name, paths in files.items() if name != "arm_notes"}
            | {table: files[f"question_{table}"] for table in BY_AGENT},
            provenance
            | {"config": config | own, "arms": self.plan["arms"], "agents": self.plan["arms"]}
            | {"descriptions": self.plan["descriptions"], "repositories": []}
            | {"frozen": None, "audited_out": []},
            self.plan["directions"],
        )

    @cached_property
    def strata(self) -> list[str]:
        found = dict.fromkeys(stratum for _, stratum, _ in self.means)
        return [stratum for stratum in found if self.shows(stratum)]

    def shows(self, stratum: str) -> bool:
        return not stratum.startswith(_SAME_FOR_ALL)

    @cached_property
    def metrics(self) -> list[str]:
        found = {metric for _, _, metric in self.means}
        return [metric for metric in DIRECTIONS if metric in found]

    @cached_property
    def outcomes(self) -> dict[str, list[Row]]:
        """An answer that cites nothing is graded like any other, though as a ranking it is a failure."""
        return {
            arm: [
                row | {"status": "ok", "error": None}
                if row["status"] == "failed" and self.answer(arm, row["task_id"])["end"] != "failed"
                else row
                for row in self.of_arm("outcomes", arm).to_pylist()
            ]
            for arm in self.all_arms
        }

    @cached_property
    def questions(self) -> dict[str, Row]:
        """Each with its gold, its half and its tags."""
        tasks = {task["task_id"]: task for task in self.tasks}
        return {
            row["task_id"]: row | {key: tasks[row["task_id"]][key] for key in ("split", "tags")}
            for row in self.rows("questions")
        }

    @cached_property
    def answers(self) -> dict[str, dict[str, list[Row]]]:
        """By agent and question, one for each repeat."""
        return {arm: group_rows(self.of_arm("answers", arm).to_pylist(), "task_id") for arm in self.all_arms}

    def answer(self, arm: str, task_id: str) -> Row:
        return chosen_run(self.answers[arm][task_id])

    @cached_property
    def scores(self) -> dict[tuple[str, str], dict[str, float]]:
        """By agent and question. One that was not run has none."""
        values: dict[tuple[str, str], dict[str, float]] = {}
        for row in self.own_rows("scores"):
            values.setdefault((row["arm"], row["task_id"]), {})[row["metric"]] = row["value"]
        return values

    @cached_property
    def failures(self) -> dict[tuple[str, str], str]:
        return {(row["arm"], row["task_id"]): row["failure"] for row in self.rows("failures")}

    def marked(self, task_id: str, steps: Sequence[Row]) -> list[Row]:
        """Here gold is a passage, not its whole file."""
        named = [
            step | {"refs": [ref | {"path": f"{ref['path']}:{ref['start_line']}"} for ref in step["refs"]]}
            for step in steps
        ]
        marks = marked_steps(named, self.questions[task_id]["evidence"], self.step_cost)
        return [mark | {"refs": step["refs"]} for step, mark in zip(steps, marks, strict=True)]

    def in_words(self, run: Row, steps: Sequence[Row]) -> str:
        if run["end"] == "not_run":
            return super().in_words(run, steps)
        question = self.questions[run["task_id"]]
        seen = {name for step in steps for name in step["gold"]}
        parts = (
            f"spent {steps[-1]['total'] if steps else 0:g} of {question['budget']}",
            f"saw {len(seen)} of {len(question['evidence'])} of the evidence" * bool(question["evidence"]),
            f"failed: {run['error']}" * (run["end"] == "failed"),
        )
        return "; ".join(filter(None, parts))


def tracks(
    files: Mapping[str, Sequence[str]], provenance: Row, directions: Mapping[str, int]
) -> tuple[Results | None, QuestionResults | None]:
    """The results on code and those on questions. A run has at least one."""
    return (
        Results(files, provenance, directions) if provenance["arms"] else None,
        QuestionResults(files, provenance) if provenance.get("questions") else None,
    )
