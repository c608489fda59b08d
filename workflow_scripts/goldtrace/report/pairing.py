"""Pair two runs: each arm with its namesake, on the tasks and metrics that mean the same in both."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import pyarrow as pa

from goldtrace.agents.traces.records import CENSORED
from goldtrace.errors import InputError
from goldtrace.io import schemas
from goldtrace.io.parquet import Row, group_rows
from goldtrace.report.results import is_of_traces
from goldtrace.report.run_record import CODE, QUESTIONS, RunRecord
from goldtrace.report.wording import counted, listed
from goldtrace.score.catalog import directions, run_directions
from goldtrace.score.compare.settings import CompareSettings
from goldtrace.score.compare.stage import compare, holm, rounded
from goldtrace.score.compare.strata import Key
from goldtrace.score.roles import IN_BOTH_VIEWS, VIEWS, in_view, recorded_roles, view_of
from goldtrace.score.settings import ScoreSettings
from goldtrace.tasks.candidate import QUESTION

Means = dict[Key, tuple[float, float]]
"""The old and the new mean."""

_KEYS = ["task_id", "arm", "metric"]
_PACKING = ("snippet_budget", "packed_files", "max_file_chars")
_OF_QUESTIONS = ("answer", "required", "superseded", "evidence", "forbidden", "budget")
_SHOWN_CHARS = 40


@dataclass(frozen=True)
class Paired:
    """One track of two runs, cut down to what is alike."""

    tasks: list[Row]
    unlike: dict[str, str]
    """By task that both runs have and that is not paired, what differs in it."""
    scores: pd.DataFrame
    """A row for each task, arm and metric, with the columns `old` and `new`."""
    signs: Mapping[str, int]
    settings: CompareSettings
    notes: list[str]

    def compared(self, every_metric: bool) -> tuple[list[Row], Means]:
        """Rows of comparisons.parquet, and the means that each is the difference of."""
        scores, frames, means = self.scores, [], Means()
        if not every_metric:
            scores = scores[scores["metric"] == self.settings.primary_metric]
        for arm, own in scores.groupby("arm", sort=False):
            both = own.drop(columns="arm").melt(["task_id", "metric"], var_name="arm")
            table = pa.Table.from_pandas(both, schemas.SCORES, preserve_index=False)
            found = compare(self.tasks, table, ["old", "new"], self.signs, self.settings)
            frames.append(found.comparisons.to_pandas(use_threads=False).assign(arm=arm, baseline=arm))
            sides = {
                (row["arm"], row["stratum"], row["metric"]): row["mean"] for row in found.means.to_pylist()
            }
            means |= {(str(arm), at, of): (sides["old", at, of], sides["new", at, of]) for _, at, of in sides}
        rows = pd.concat(frames, ignore_index=True)
        # An arm whose scores are all as they were is no test, and must not hide the one that was edited.
        tested = rows[rows["wins"] + rows["losses"] > 0]
        corrected = holm(tested["p"], tested.groupby(["stratum", "metric"]).ngroup())
        rows.loc[tested.index, "p_holm"] = corrected.map(rounded).astype(float)
        return pa.Table.from_pandas(rows, schemas.COMPARISONS, preserve_index=False).to_pylist(), means


def pair(old: RunRecord, new: RunRecord, track: str) -> Paired:
    """Pair a track that both runs have. If nothing in it is alike, an `InputError` says why."""
    arms = [arm for arm in new.arms[track] if arm in old.arms[track]]
    if not arms:
        had, has = (listed(run.arms[track]) for run in (old, new))
        raise InputError(f"the runs share no arm (one has {had}, the other {has}); name an arm alike in both")
    before, after = (tasks_of(run, track) for run in (old, new))
    asked, asked_now = _what_is_asked(old, before), _what_is_asked(new, after)
    unlike = {
        task: listed(keys)
        for task in sorted(before.keys() & after.keys())
        if (keys := [key for key, value in asked[task].items() if value != asked_now[task][key]])
    }
    tasks = [task for name, task in after.items() if name in before and name not in unlike]
    if not tasks:
        differing = (
            f" ({counted(len(unlike), 'id')} in common, but with another {min(unlike.values())})"
            if unlike
            else ""
        )
        raise InputError(f"the runs share no task{differing}; run both on the same tasks and settings")
    config = new.provenance["config"]
    settings = replace(CompareSettings(**config["compare"]), baseline="old", agent_baseline=None, variants={})
    scores = _scores(old, tasks, arms, track).merge(_scores(new, tasks, arms, track), on=_KEYS)
    scores = scores.rename(columns={"value_x": "old", "value_y": "new"})
    if track == QUESTIONS:
        settings = replace(settings, primary_metric=new.questions["primary_metric"])
        paired = Paired(tasks, unlike, scores, new.questions["directions"], settings, [])
    else:
        signs = run_directions(ScoreSettings(**config["score"]), with_traces=True)
        paired = _on_like_metrics(Paired(tasks, unlike, scores, signs, settings, []), old, new)
    if (primary := paired.settings.primary_metric) not in set(paired.scores["metric"]):
        cause = " ".join(paired.notes).rstrip(".") or "no task has it in both"
        raise InputError(f"the runs cannot be compared on {primary} ({cause}); score both alike")
    return paired


def tasks_of(run: RunRecord, track: str) -> dict[str, Row]:
    rows = run.table("tasks").to_pylist()
    return {
        # `goldtrace score` leaves the split empty where a task file names none.
        task["task_id"]: task | {"split": task["split"] or "unstated"}
        for task in rows
        if (task["kind"] == QUESTION) == (track == QUESTIONS)
    }


def differences(old: Any, new: Any, key: str = "") -> Iterator[str]:
    """Each setting that both sides have and that differs, as in "`k1` from 1.2 to 0.9"."""
    if isinstance(old, dict) and isinstance(new, dict):
        is_free = key.endswith(("options", "arguments", "env"))  # elsewhere a new key is a new release's
        for name in sorted(old.keys() | new.keys() if is_free else old.keys() & new.keys()):
            yield from differences(old.get(name), new.get(name), f"{key}.{name}".lstrip("."))
    elif old != new:
        was, now = (json.dumps(value, ensure_ascii=False) for value in (old, new))
        yield f"`{key}`" if max(len(was), len(now)) > _SHOWN_CHARS else f"`{key}` from {was} to {now}"


def _what_is_asked(run: RunRecord, tasks: Mapping[str, Row]) -> dict[str, Row]:
    """By task, all that must be equal for its scores in two runs to be of the same thing."""
    gold = group_rows(run.table("gold").to_pylist(), "task_id")
    answers = group_rows(run.table("questions").to_pylist(), "task_id") if run.questions else {}
    paths = {repo["name"]: repo.get("paths") or {} for repo in run.provenance["repositories"]}
    how = run.provenance["config"]["run"]
    return {
        name: {
            "query": task["query"],
            "kind": task["kind"],
            "base": task["base_commit"],
            "set of given files": sorted(task["given"]),
            "gold": (
                {(row["path"], row["start_line"], row["end_line"]) for row in gold.get(name, ())},
                [[row[key] for key in _OF_QUESTIONS] for row in answers.get(name, ())],
            ),
            "`paths`": {key: value for key, value in paths.get(task["repo"], {}).items() if value},
            "`run.given`": bool(task["given"]) and how["given"],
            "`run.candidates`": task["kind"] != QUESTION and how["candidates"],
        }
        for name, task in tasks.items()
    }


def _scores(run: RunRecord, tasks: list[Row], arms: list[str], track: str) -> pd.DataFrame:
    """The run's scores on these tasks, with repeats averaged."""
    scores: pd.DataFrame = run.table("scores").to_pandas(use_threads=False)
    wanted = scores["task_id"].isin([task["task_id"] for task in tasks]) & scores["arm"].isin(arms)
    scores = scores[wanted & ~scores["metric"].isin(CENSORED)].dropna()
    if track == CODE and "roles" not in run.provenance["config"]["score"]:  # it had one view, `all`
        named = scores[scores["metric"].isin(IN_BOTH_VIEWS)]
        names = {metric: in_view(metric, "all") for metric in IN_BOTH_VIEWS}
        scores = pd.concat([scores, named.assign(metric=named["metric"].map(names))])
    return scores.groupby(_KEYS, sort=False)[["value"]].mean().reset_index()


def _on_like_metrics(paired: Paired, old: RunRecord, new: RunRecord) -> Paired:
    """Leave out the metrics that the runs' `score` settings define differently."""
    before, after = (run.provenance["config"]["score"] for run in (old, new))
    metrics, primary, notes = set(paired.scores["metric"]), paired.settings.primary_metric, []
    if changed := [f"`score.{key}`" for key in _PACKING if before[key] != after[key]]:
        own = ScoreSettings(**after)
        metrics -= directions(own).keys() - directions(own, with_text=False).keys()
        notes.append(f"Metrics that read files are left out, as the runs differ in {listed(changed)}.")
    if max(before["budgets"]) != max(after["budgets"]):
        metrics -= {"log_tokens_to_gold", "capped_tokens_to_gold"}
        notes.append("Tokens to gold are left out, as the runs' `score.budgets` cap them differently.")
    earlier = tasks_of(old, CODE)
    if any(
        view_of(earlier[task["task_id"]], recorded_roles(before)) != view_of(task, recorded_roles(after))
        for task in paired.tasks
    ):
        named = {in_view(metric, view) for metric in IN_BOTH_VIEWS for view in VIEWS}
        metrics = {metric for metric in metrics if metric in named or is_of_traces(metric)}
        views = [
            view for view in (recorded_roles(after), *VIEWS) if view and in_view(primary, view) in metrics
        ]
        notes.append(
            "The runs differ in `score.roles`, so rankings are compared only in a view that both have"
            + (f": `{views[0]}`." if views else ".")
        )
        primary = in_view(primary, views[0]) if views else primary
    return replace(
        paired,
        scores=paired.scores[paired.scores["metric"].isin(metrics)],
        settings=replace(paired.settings, primary_metric=primary),
        notes=notes,
    )
