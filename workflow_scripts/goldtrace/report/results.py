"""Read access to a finished run's tables, for each of its two tracks: code and questions."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import pyarrow as pa
import pyarrow.compute as pc

from goldtrace.agents.traces.records import CENSORED
from goldtrace.answering.documents.evidence import covers
from goldtrace.index.roles import role_of
from goldtrace.io.parquet import Row, group_rows, read_rows, read_table
from goldtrace.report.limits import MAX_COLUMNS
from goldtrace.report.steps import chosen_run, marked_steps, run_in_words
from goldtrace.report.wording import counted
from goldtrace.score.catalog import run_directions
from goldtrace.score.compare.kinds import ByKind, Difference, by_kind
from goldtrace.score.compare.settings import CompareSettings, variants_among
from goldtrace.score.compare.statistics import groups_needed
from goldtrace.score.compare.strata import ALL, MACRO
from goldtrace.score.grading.metrics import DIRECTIONS
from goldtrace.score.returned import ReturnedFiles, TaskHits
from goldtrace.score.roles import (
    IN_BOTH_VIEWS,
    VIEWS,
    in_view,
    recorded_roles,
    view_of,
    view_of_all,
)
from goldtrace.score.settings import ScoreSettings, View
from goldtrace.score.traces import trace_directions
from goldtrace.tasks.candidate import NO_GOLD, QUESTION
from goldtrace.tasks.kinds import JOBS

if TYPE_CHECKING:
    import pandas as pd

SUITE = "tag=suite:"
BY_AGENT = ("answers", "steps", "runs", "rankings", "outcomes")

_SHARED = ("tasks", "gold", "rejects", "notes", "funnel", "scores", "means", "comparisons", "timings")
_OF_QUESTIONS = ("questions", "trials", "failures")
_SAME_FOR_ALL = ("kind=", "language=", "leak_path=")
_AGENTS_METRIC = "log_tokens_to_gold"
_OF_CORPORA = "broken_in_corpus"
_OF_TRACES = {metric.partition("@")[0] for metric in trace_directions(ScoreSettings())}
_EMPTY_RANKING, _EMPTY_ANSWER = "returned nothing", "gave no file as its answer"


class ArmFailure(NamedTuple):
    """An arm that failed to run on at least half of the tasks that were put to it."""

    arm: str
    failed: int
    asked: int
    error: str
    """Its most frequent error."""


def is_of_traces(metric: str) -> bool:
    """Whether a metric is computed from traces, so that only agents have it."""
    return metric.partition("@")[0] in _OF_TRACES


def data_frame(data: Sequence[Row] | Row, columns: list[str] | None = None) -> "pd.DataFrame":
    # Imported here, since the terminal's summary loads every section and must not wait for pandas.
    import pandas as pd

    return pd.DataFrame(data, columns=columns)


def records(frame: "pd.DataFrame") -> list[Row]:
    """A grouped frame's rows, with its index as the first columns."""
    return cast(list[Row], frame.reset_index().to_dict("records"))


class Results:
    """The results of the tasks on code. Rows about questions in the shared tables are left out."""

    is_questions, noun, unit, step_cost = False, "task", "change", "tokens"

    def __init__(
        self, files: Mapping[str, Sequence[str]], provenance: Row, directions: Mapping[str, int]
    ) -> None:
        self._files, self.provenance, self.directions = files, provenance, directions
        self.config: Row = provenance["config"]
        self.baseline: str = self.config["compare"]["baseline"]
        self.all_arms: list[str] = provenance["arms"]
        self.variants = variants_among(
            self.all_arms, self.config["compare"].get("variants", {}), self.baseline
        )
        self.sessions: Row = provenance.get("sessions", {})
        """By agent whose own edits are the gold, an overview of all its requests."""
        self.arms = [arm for arm in self.all_arms if arm not in self.variants and arm not in self.sessions]
        """The arms that the verdict is about. Variants have tables of their own."""
        self.primary: str = self.config["compare"]["primary_metric"]
        self.alpha: float = self.config["compare"]["alpha"]
        self.agents: list[str] = provenance.get("agents", []) if "runs" in files else []
        self.agent_baseline: str | None = self.config["compare"].get("agent_baseline")
        self.scored_runs: Row = provenance.get("scored_runs", {})
        """By arm, the files that `goldtrace score` read. A pipeline run has none."""
        self.roles: View | None = "all" if self.is_questions else recorded_roles(self.config.get("score", {}))
        """The setting `score.roles`, as `view_of` takes it."""
        self.held_rankings: Mapping[str, pa.Table] = {}
        """By arm, rankings that are in memory, and so need no file."""
        self._by_kind: dict[tuple[str, str], ByKind] = {}
        self._gold_ranks: dict[tuple[str, View | None], dict[str, dict[str, int]]] = {}

    def settings_of(self, arm: str) -> Row:
        return dict(self.config.get("arms", {}).get(arm) or {})

    def changed_settings(self, variant: str) -> Row:
        """The settings in which a variant differs from the arm that it varies."""
        other = self.settings_of(self.variants[variant])
        return {key: value for key, value in self.settings_of(variant).items() if other.get(key) != value}

    def is_oracle(self, arm: str) -> bool:
        """Whether the arm is handed the gold. Such an arm is a bound, and never wins."""
        return self.settings_of(arm).get("seed") == "oracle"

    def label(self, arm: str) -> str:
        return f"{arm} (oracle)" if self.is_oracle(arm) else arm

    def base_of(self, metric: str) -> str:
        """The baseline for a metric. Variants are compared with the arm that they vary instead."""
        return (self.agent_baseline if is_of_traces(metric) else None) or self.baseline

    def has(self, table: str) -> bool:
        return table in self._files

    def table(self, name: str) -> pa.Table:
        return read_table(Path(self._files[name][0]))

    def frame(self, table: str) -> "pd.DataFrame":
        return cast("pd.DataFrame", self.table(table).to_pandas(use_threads=False))

    def rows(self, table: str) -> list[Row]:
        return read_rows(Path(self._files[table][0]))

    def own_rows(self, table: str) -> list[Row]:
        """A table's rows for this track's arms."""
        rows: list[Row] = self.table(table).filter(pc.field("arm").isin(self.all_arms)).to_pylist()
        return rows

    def of_arm(self, table: str, arm: str, columns: Sequence[str] | None = None) -> pa.Table:
        if table == "rankings" and (held := self.held_rankings.get(arm)) is not None:
            return held.select(columns or held.column_names)
        arms = self.agents if table in ("steps", "runs") else self.all_arms
        return read_table(Path(self._files[table][arms.index(arm)]), columns)

    def by_arm(self, table: str) -> dict[str, list[Row]]:
        """Each arm's rows, or nothing if the run lacks the table."""
        return {arm: self.of_arm(table, arm).to_pylist() for arm in self.all_arms if table in self._files}

    @cached_property
    def runs(self) -> dict[str, list[Row]]:
        return {arm: self.of_arm("runs", arm).to_pylist() for arm in self.agents}

    def runs_with_steps(
        self, arm: str, task_ids: Collection[str], columns: Sequence[str] | None = None
    ) -> list[Row]:
        """An agent's runs on these tasks, each with its `steps`."""
        wanted = pc.field("task_id").isin(pa.array(list(task_ids), pa.string()))
        steps = group_rows(self.of_arm("steps", arm, columns).filter(wanted).to_pylist(), "task_id")
        return [
            run
            | {"steps": [step for step in steps.get(run["task_id"], []) if step["repeat"] == run["repeat"]]}
            for run in self.of_arm("runs", arm).filter(wanted).to_pylist()
        ]

    def trace_values(self, arm: str, metric: str) -> dict[str, float]:
        """An agent's `seed_tokens` or censored metric by task, infinite where the event never happened."""
        return self._trace_scores.get((arm, metric), {})

    @cached_property
    def _trace_scores(self) -> dict[tuple[str, str], dict[str, float]]:
        scores = self.table("scores").filter(pc.field("metric").isin([*CENSORED, "seed_tokens"]))
        values = scores.to_pandas(use_threads=False).set_index("task_id").fillna({"value": math.inf})
        return {key: own["value"].to_dict() for key, own in values.groupby(["arm", "metric"])}

    @cached_property
    def tasks(self) -> list[Row]:
        return [task for task in self.rows("tasks") if (task["kind"] == QUESTION) == self.is_questions]

    @cached_property
    def notes(self) -> list[Row]:
        return [note for note in self.rows("notes") if (note["event"] == _OF_CORPORA) == self.is_questions]

    @cached_property
    def gold(self) -> dict[str, list[Row]]:
        own = {task["task_id"] for task in self.tasks}
        return group_rows((row for row in self.rows("gold") if row["task_id"] in own), "task_id")

    def marked(self, task_id: str, steps: Sequence[Row]) -> list[Row]:
        return marked_steps(steps, {row["path"] for row in self.gold.get(task_id, [])})

    def in_words(self, run: Row, steps: Sequence[Row]) -> str:
        return run_in_words(run, steps, run["task_id"] in self.gold)

    @cached_property
    def outcomes(self) -> dict[str, list[Row]]:
        return self.by_arm("outcomes")

    @cached_property
    def arm_notes(self) -> dict[str, list[Row]]:
        """Each arm's notes. Rankings from `goldtrace score` have none."""
        return self.by_arm("arm_notes")

    @cached_property
    def means(self) -> dict[tuple[str, str, str], Row]:
        return {(row["arm"], row["stratum"], row["metric"]): row for row in self.own_rows("means")}

    @cached_property
    def comparisons(self) -> dict[tuple[str, str, str], Row]:
        return {(row["arm"], row["stratum"], row["metric"]): row for row in self.own_rows("comparisons")}

    @cached_property
    def strata(self) -> list[str]:
        return list(dict.fromkeys(stratum for _, stratum, _ in self.means if self.shows(stratum)))

    def shows(self, stratum: str) -> bool:
        return not (self.is_questions and stratum.startswith(_SAME_FOR_ALL))

    @cached_property
    def metrics(self) -> list[str]:
        """The metrics in display order: the primary one, then ranking metrics, then trace metrics."""

        def order(metric: str) -> tuple[Any, ...]:
            name, _, cutoff = metric.partition("@")
            return metric != self.primary, is_of_traces(metric), name, int(cutoff.replace("k", "000") or 0)

        return sorted({metric for _, _, metric in self.means}, key=order)

    @cached_property
    def ranked_arms(self) -> list[str]:
        """The arms, best first on the primary metric. Oracles come after all that compete."""
        sign = self.directions[self.primary]
        return sorted(
            self.arms,
            key=lambda arm: (self.mean(arm) is None, self.is_oracle(arm), -sign * (self.mean(arm) or 0), arm),
        )

    @cached_property
    def shown_arms(self) -> list[str]:
        """The arms that the page has columns for: the best, and the baseline."""
        best = [arm for arm in self.ranked_arms if arm != self.baseline][: MAX_COLUMNS - 1]
        return [arm for arm in self.ranked_arms if arm in (self.baseline, *best)]

    def not_run(self, arm: str) -> list[Row]:
        """The outcomes of the tasks that were never put to the arm, and on which it has no score."""
        return [outcome for outcome in self.outcomes.get(arm, ()) if outcome["status"] == "not_run"]

    def absence(self, arm: str) -> str | None:
        """Why the arm ran on no task at all, such as "not ready". None if it ran."""
        left_out = self.not_run(arm)
        is_absent = left_out and len(left_out) == len(self.outcomes[arm])
        return str(left_out[0]["error"]).partition(":")[0] if is_absent else None

    def mean(self, arm: str, metric: str | None = None, stratum: str = ALL) -> float | None:
        row = self.means.get((arm, stratum, metric or self.primary))
        return row["mean"] if row else None

    def comparison(self, arm: str, metric: str | None = None, stratum: str = ALL) -> Row | None:
        return self.comparisons.get((arm, stratum, metric or self.primary))

    @cached_property
    def failing(self) -> dict[str, ArmFailure]:
        """The arms that mostly failed. An empty ranking is only a miss, unless all of them are empty."""
        found = {}
        for arm, outcomes in self.outcomes.items():
            asked = [outcome for outcome in outcomes if outcome["status"] != "not_run"]
            failed = [str(outcome["error"]) for outcome in asked if outcome["status"] == "failed"]
            misses = (_EMPTY_ANSWER,) if len(failed) == len(asked) else (_EMPTY_ANSWER, _EMPTY_RANKING)
            errors = Counter(error for error in failed if not error.startswith(misses))
            if errors and 2 * errors.total() >= len(asked):
                found[arm] = ArmFailure(arm, errors.total(), len(asked), errors.most_common(1)[0][0])
        return found

    def failure_in(self, comparison: Row) -> ArmFailure | None:
        return self.failing.get(comparison["arm"]) or self.failing.get(comparison["baseline"])

    def rivals(self, comparison: Row) -> int:
        """How many arms a comparison's p is corrected for."""
        return self._family_sizes[self._family(comparison)]

    def is_too_few(self, comparison: Row) -> bool:
        """Whether a comparison has too few tasks for any outcome to be significant."""
        needed = groups_needed(self.rivals(comparison), self.alpha)
        return comparison["groups"] < needed and not self.tested_side(comparison)

    def too_few_evidence(self, comparison: Row) -> str:
        rivals = self.rivals(comparison)
        corrected = f"with the correction for {rivals} arms, " * (rivals > 1)
        return (
            f"They come from {counted(comparison['groups'], self.unit)}; "
            f"{corrected}a verdict needs at least {groups_needed(rivals, self.alpha)}."
        )

    @cached_property
    def _family_sizes(self) -> Counter[tuple[Any, ...]]:
        return Counter(self._family(row) for row in self.comparisons.values() if row["p_holm"] is not None)

    def _family(self, comparison: Row) -> tuple[Any, ...]:
        is_variant = comparison["arm"] in self.variants
        return comparison["baseline"], is_variant, comparison["stratum"], comparison["metric"]

    def side(self, comparison: Row | None) -> int:
        """1 if the arm is clearly better than the one it is compared with, -1 if clearly worse, else 0.

        It is 0 where either of the two mostly failed to run, and where it pools kinds of task that disagree.
        """
        is_void = comparison and (self.failure_in(comparison) or self.pools_disagreement(comparison))
        return 0 if is_void else self.tested_side(comparison)

    def pools_disagreement(self, comparison: Row) -> bool:
        """Whether a comparison that a headline rests on is over kinds of task that disagree."""
        arm, metric = comparison["arm"], comparison["metric"]
        if arm in self.variants or self.is_oracle(arm) or self.failure_in(comparison):
            return False
        is_headlined = metric in (self.primary, _AGENTS_METRIC) and comparison["stratum"] in (ALL, MACRO)
        return is_headlined and self.by_kind(arm, metric).disagree

    def by_kind(self, arm: str, metric: str | None = None) -> ByKind:
        """How an arm compares with its baseline on each kind of task."""
        metric = metric or self.primary
        rows = {kind: row for kind in JOBS if (row := self.comparison(arm, metric, f"kind={kind}"))}
        # Weighing right answers against right abstentions is what a metric of no-gold tasks is for.
        if not (pooled := self.comparison(arm, metric)) or len(rows) < 2 or NO_GOLD in rows:
            return ByKind()
        if (arm, metric) not in self._by_kind:
            self._by_kind[arm, metric] = by_kind(
                rows,
                pooled,
                self.tested_side(pooled),
                self.directions[metric],
                self.rivals(pooled),
                partial(self._differences, pooled),
                CompareSettings(**self.config["compare"]),
            )
        return self._by_kind[arm, metric]

    def _differences(self, comparison: Row) -> list[Difference]:
        scores = self.table("scores").filter(pc.field("metric") == comparison["metric"])
        repeats: dict[tuple[str, str], list[float]] = {}
        for row in scores.to_pylist():
            repeats.setdefault((row["arm"], row["task_id"]), []).append(row["value"])
        return [
            Difference(task["kind"], task["group_id"], fmean(own) - fmean(base))
            for task in self.tasks
            if (own := repeats.get((comparison["arm"], task["task_id"])))
            and (base := repeats.get((comparison["baseline"], task["task_id"])))
        ]

    def tested_side(self, comparison: Row | None) -> int:
        """`side` by the statistics alone, in which a failure is just a bad score."""
        if not comparison or comparison["ci_low"] is None or comparison["p_holm"] >= self.alpha:
            return 0
        if self.is_oracle(comparison["arm"]):
            return 0
        return self.directions[comparison["metric"]] * (1 if comparison["delta"] > 0 else -1)

    @cached_property
    def view(self) -> View | None:
        """The view that the verdict rests on, or None if mined and imported tasks each have their own."""
        return view_of_all(self.tasks, self.roles)

    @cached_property
    def beside_primary(self) -> list[str]:
        """The primary metric, or else MRR, in each view that the verdict does not rest on."""
        metric = self.primary if self.primary in IN_BOTH_VIEWS else "mrr"
        names = (in_view(metric, view) for view in VIEWS if view != self.view)
        return [name for name in names if name in self.metrics]

    def with_roles(self, arm: str) -> pa.Table:
        """The `task_id`, `path` and `role` of the arm's files. Where none was stored, it goes by the path."""
        table = self.of_arm("rankings", arm, ["task_id", "path", "role"])
        if "role" in table.column_names and not table["role"].null_count:
            return table
        roles = pa.array(list(map(role_of, table["path"].to_pylist())), pa.string())
        return table.select(["task_id", "path"]).append_column("role", roles)

    def scored_files(self, arm: str, view: View | None = None) -> dict[str, list[str]]:
        """The arm's ranking of each task as it was scored, or else in `view`."""
        return {task_id: hits.paths for task_id, hits in self._scored_hits(arm, view).items()}

    def _scored_hits(self, arm: str, view: View | None) -> dict[str, TaskHits]:
        returned, scored = ReturnedFiles(self.with_roles(arm), has_roles=True), {}
        for task in self.tasks:
            hits = returned.of_task(task_id := task["task_id"])
            if view_of(task, view or self.roles) == "wanted":
                hits = hits.condensed(task["kind"], {row["path"] for row in self.gold.get(task_id, ())})
            scored[task_id] = hits
        return scored

    def gold_ranks(self, arm: str, view: View | None = None) -> dict[str, dict[str, int]]:
        """The rank of each gold file that the arm returned, by task: as it was scored, or else in `view`."""
        if (arm, view) not in self._gold_ranks:
            files, ranks = self.scored_files(arm, view), self._gold_ranks.setdefault((arm, view), {})
            for task_id, rows in self.gold.items():
                gold = {row["path"] for row in rows}
                ranks[task_id] = {path: at for at, path in enumerate(files[task_id], 1) if path in gold}
        return self._gold_ranks[arm, view]

    def first_ranks(self, arm: str, view: View | None = None) -> dict[str, float]:
        """The rank of the first gold file on each task that was put to the arm. A miss is infinite."""
        left_out = {outcome["task_id"] for outcome in self.not_run(arm)}
        return {
            task: min(ranks.values(), default=math.inf)
            for task, ranks in self.gold_ranks(arm, view).items()
            if task not in left_out
        }


class QuestionResults(Results):
    """The results of the questions on documents."""

    is_questions, noun, unit, step_cost = True, "question", "independent question", "cost"

    def __init__(self, files: Mapping[str, Sequence[str]], provenance: Row) -> None:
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
    def metrics(self) -> list[str]:
        found = {metric for _, _, metric in self.means}
        return [metric for metric in DIRECTIONS if metric in found]

    @cached_property
    def outcomes(self) -> dict[str, list[Row]]:
        # An answer that cites nothing is graded like any other, though as a ranking it is a failure.
        return {
            arm: [
                row | {"status": "ok", "error": None}
                if row["status"] == "failed" and self.answer(arm, row["task_id"])["end"] != "failed"
                else row
                for row in rows
            ]
            for arm, rows in self.by_arm("outcomes").items()
        }

    @cached_property
    def questions(self) -> dict[str, Row]:
        """The questions by id, each with its gold, split and tags."""
        tasks = {task["task_id"]: task for task in self.tasks}
        return {
            row["task_id"]: row | {key: tasks[row["task_id"]][key] for key in ("split", "tags")}
            for row in self.rows("questions")
        }

    @cached_property
    def answers(self) -> dict[str, dict[str, list[Row]]]:
        """The answers by agent and question, one for each repeat."""
        return {arm: group_rows(rows, "task_id") for arm, rows in self.by_arm("answers").items()}

    def answer(self, arm: str, task_id: str) -> Row:
        return chosen_run(self.answers[arm][task_id])

    @cached_property
    def scores(self) -> dict[tuple[str, str], dict[str, float]]:
        """The scores by agent and question. A question that was not run has none."""
        values: dict[tuple[str, str], dict[str, float]] = {}
        for row in self.own_rows("scores"):
            values.setdefault((row["arm"], row["task_id"]), {})[row["metric"]] = row["value"]
        return values

    @cached_property
    def failures(self) -> dict[tuple[str, str], str]:
        return {(row["arm"], row["task_id"]): row["failure"] for row in self.rows("failures")}

    def marked(self, task_id: str, steps: Sequence[Row]) -> list[Row]:
        # Here gold is a passage, not its whole file.
        named = [
            step | {"refs": [ref | {"path": f"{ref['path']}:{ref['start_line']}"} for ref in step["refs"]]}
            for step in steps
        ]
        evidence = self.questions[task_id]["evidence"]
        for ref in (ref for step in named for ref in step["refs"]):
            ref["path"] = next((name for name in evidence if covers(name, ref["path"])), ref["path"])
        marks = marked_steps(named, evidence, self.step_cost)
        return [mark | {"refs": step["refs"]} for step, mark in zip(steps, marks, strict=True)]

    def in_words(self, run: Row, steps: Sequence[Row]) -> str:
        if run["end"] == "not_run":
            return super().in_words(run, steps)
        question = self.questions[run["task_id"]]
        if self.answer(run["arm"], run["task_id"])["spent"] is None:
            return f"failed: {run['error']}" if run["end"] == "failed" else "replied"
        seen = {name for step in steps for name in step["gold"]}
        parts = (
            f"spent {steps[-1]['total'] if steps else 0:g} of {question['budget']}",
            f"saw {len(seen)} of {len(question['evidence'])} of the evidence" * bool(question["evidence"]),
            f"failed: {run['error']}" * (run["end"] == "failed"),
        )
        return "; ".join(filter(None, parts))


class RunResults(NamedTuple):
    """A run's two tracks: the tasks on code and the questions on documents. It has at least one."""

    code: Results | None
    questions: QuestionResults | None


def run_results(
    files: Mapping[str, Sequence[str]], provenance: Row, directions: Mapping[str, int]
) -> RunResults:
    """Open a run's tables, given their paths by name. Each is read when it is first needed."""
    return RunResults(
        Results(files, provenance, directions) if provenance["arms"] else None,
        QuestionResults(files, provenance) if provenance.get("questions") else None,
    )


def results_in(out: Path, provenance: Row) -> RunResults:
    """Open the tables in a finished run's folder."""
    signs = run_directions(ScoreSettings(**provenance["config"]["score"]), with_traces=True)
    return run_results(result_files(out, provenance), provenance, signs)


def result_files(out: Path, provenance: Row) -> dict[str, list[str]]:
    """The paths of a run's tables, by the names that rules/report.smk gives them."""
    arms, agents = provenance["arms"], provenance.get("agents", [])
    answerers = provenance.get("questions", {}).get("arms", [])
    files = {name: [str(out / f"{name}.parquet")] for name in (*_SHARED, *_OF_QUESTIONS)}
    for table, whose in {"rankings": arms, "outcomes": arms, "steps": agents, "runs": agents}.items():
        files[table] = [str(out / table / f"{arm}.parquet") for arm in whose]
    for table in BY_AGENT:
        files[f"question_{table}"] = [str(out / table / f"{arm}.parquet") for arm in answerers]
    if (out / "overlap.parquet").exists():  # `goldtrace score` and earlier releases write none
        files["overlap"] = [str(out / "overlap.parquet")]
    # `goldtrace score` makes no work/, and has its funnel beside the other tables.
    has_work = (out / "work").is_dir() and "scored_runs" not in provenance
    if has_work or not (out / "funnel.parquet").exists():
        files["funnel"] = [str(out / "work" / "funnel.parquet")]
        files["arm_notes"] = [str(out / "work" / "arms" / arm / "notes.parquet") for arm in arms]
    return files
