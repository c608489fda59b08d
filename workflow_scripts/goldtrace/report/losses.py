"""Split each arm's loss, which is one minus its reciprocal rank in the view that the verdict rests on."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from goldtrace.index.languages import split_name
from goldtrace.index.roles import role_of
from goldtrace.io.parquet import Row
from goldtrace.report.results import Results, records
from goldtrace.score.roles import condensed, view_of

FAILED, ABSTAINED, MISSED, LOW, FIRST = OUTCOMES = (
    "the arm failed",
    "the arm abstained",
    "gold never returned",
    "gold ranked low",
    "gold first",
)
WORD_SHARES = ("none", "up to a third", "up to two thirds", "over two thirds")
WORD_PLACES = ("some in its path", "some only as parts of identifiers", "only as whole words", "not at all")
LARGEST = 5

_ORDERS = {"outcome": OUTCOMES, "word_share": WORD_SHARES, "word_place": WORD_PLACES}
_MAX_PARTS = 8
_QUERY_CHARS = 200


class Ranked(NamedTuple):
    """What is kept of an arm's rankings. Each rank is NaN where the arm did not return the gold."""

    tasks: pd.DataFrame
    """By task that was put to it: its labels, `outcome`, `error`, `files` returned, first gold `rank`, `rr`,
    `loss`, and the reciprocal rank in each view, `rr_wanted` and `rr_all`."""
    gold: pd.DataFrame
    """The rows of `Losses.gold` for those tasks, with `rank`, `rank_all`, and `rank_role` among its role."""
    above: pd.DataFrame
    """By task and role, the files that were scored above the first gold."""
    returned: dict[str, set[str]]
    """Every `file_type` and `role` that it ever returned."""


def file_type(path: str) -> str:
    extension = split_name(path)[2].lower()
    return f".{extension}" if extension else "extensionless"


class Losses:
    """The losses of a run's arms, on its tasks that have gold."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self._ranked: dict[str, Ranked] = {}

    @cached_property
    def gold(self) -> pd.DataFrame:
        """One row for each gold file of each task, with the columns of overlap.parquet if the run has it."""
        files = {(task_id, row["path"]) for task_id, rows in self.results.gold.items() for row in rows}
        gold = pd.DataFrame(sorted(files), columns=["task_id", "path"])
        gold = gold.assign(file_type=gold["path"].map(file_type), role=gold["path"].map(role_of))
        if self.results.has("overlap"):
            gold = gold.merge(self.results.frame("overlap"), how="left", on=["task_id", "path"])
        return gold

    @property
    def has_words(self) -> bool:
        return "words" in self.gold

    @cached_property
    def tasks(self) -> pd.DataFrame:
        """By task, the labels that its loss is split by."""
        own = [task for task in self.results.tasks if task["task_id"] in self.results.gold]
        tasks = pd.DataFrame(own, columns=["task_id", "group_id", "kind", "language", "query"])
        tasks = tasks.set_index("task_id").fillna({"language": "unknown"})
        tasks["is_condensed"] = [view_of(task, self.results.roles) == "wanted" for task in own]
        types = self.gold.groupby(["task_id", "file_type"]).size().sort_values(ascending=False, kind="stable")
        tasks["file_type"] = types.reset_index("file_type")["file_type"].groupby("task_id").first()
        if self.has_words:
            # A task goes by its gold file that holds most of the words.
            gold = self.gold.assign(held=self.gold[["in_path", "whole", "as_parts"]].sum(axis=1))
            best = gold.loc[gold.groupby("task_id")["held"].idxmax()].set_index("task_id").loc[tasks.index]
            thirds = np.ceil(3 * best["held"] / best["words"]).fillna(0).astype(int)
            tasks["word_share"] = np.array(WORD_SHARES)[thirds]
            places = [best[column] > 0 for column in ("in_path", "as_parts", "whole")]
            tasks["word_place"] = np.select(places, WORD_PLACES[:-1], WORD_PLACES[-1])
        return tasks

    def of(self, arm: str) -> Ranked:
        if arm not in self._ranked:
            self._ranked[arm] = self._rank(arm)
        return self._ranked[arm]

    def _hits(self, arm: str) -> pd.DataFrame:
        """The arm's files in order. `task` is a row of `tasks`, and `gold` one of `gold`, or -1."""
        table = self.results.of_arm("rankings", arm, ["task_id", "path"])
        hits = table.to_pandas(strings_to_categorical=True, use_threads=False)
        # Whatever depends on a path is worked out once for each distinct one.
        paths, file = hits["path"].cat.categories, hits["path"].cat.codes.to_numpy(int)
        task = self.tasks.index.get_indexer(hits["task_id"].cat.categories)[hits["task_id"].cat.codes]
        file, task = file[task >= 0], task[task >= 0]
        kind, kinds = pd.factorize(self.tasks["kind"])
        distinct = [{"path": path} for path in paths]
        wanted = [paths.isin([hit["path"] for hit in condensed(distinct, name, ())]) for name in kinds]
        gold_keys = [self.tasks.index.get_indexer(pd.Index(self.gold["task_id"])), self.gold["path"]]
        keys = pd.MultiIndex([range(len(self.tasks)), paths], [task, file])
        gold = pd.MultiIndex.from_arrays(gold_keys).get_indexer(keys)
        is_wanted = np.array(wanted, bool).reshape(len(kinds), len(paths))[kind[task], file] | (gold >= 0)
        return pd.DataFrame(
            {
                "task": task,
                "gold": gold,
                "role": pd.Categorical([role_of(path) for path in paths])[file],
                "file_type": pd.Categorical([file_type(path) for path in paths])[file],
                "is_wanted": is_wanted,
                "is_scored": is_wanted | ~self.tasks["is_condensed"].to_numpy(bool)[task],
            }
        )

    def _rank(self, arm: str) -> Ranked:
        hits = self._hits(arm)
        by_task = hits.groupby("task")
        ranks = pd.DataFrame(
            {
                "rank": by_task["is_scored"].cumsum(),
                "rank_wanted": by_task["is_wanted"].cumsum(),
                "rank_all": by_task.cumcount() + 1,
                "rank_role": hits.groupby(["task", "role"], observed=True).cumcount() + 1,
            }
        )
        found = ranks.set_index(hits["gold"]).loc[hits["gold"].to_numpy() >= 0].astype(float)
        gold = self.gold.join(found).join(self.tasks["group_id"], on="task_id")
        first = gold.groupby("task_id")[list(ranks)].min().reindex(self.tasks.index)
        is_above = hits["is_scored"] & (ranks["rank"] < first["rank"].to_numpy()[hits["task"]])
        above = hits[is_above].groupby(["task", "role"], observed=True).size().unstack(fill_value=0)

        outcomes = self.results.of_arm("outcomes", arm, ["task_id", "status", "error"])
        tasks = self.tasks.join(outcomes.to_pandas(use_threads=False).set_index("task_id"))
        rr, status = (1 / first).fillna(0), tasks["status"]
        cases = [status == "failed", status == "abstained", first["rank"].isna(), first["rank"] > 1]
        tasks = tasks.assign(
            outcome=np.select(cases, OUTCOMES[:-1], FIRST),
            files=np.bincount(hits["task"], minlength=len(tasks)),
            rank=first["rank"],
            rr=rr["rank"],
            loss=1 - rr["rank"],
            rr_wanted=rr["rank_wanted"],
            rr_all=rr["rank_all"],
        )[status != "not_run"]
        return Ranked(
            tasks,
            gold.merge(tasks["files"].reset_index(), on="task_id"),
            above.set_index(self.tasks.index[above.index.to_numpy(int)]),
            {column: set(hits[column].unique()) for column in ("file_type", "role")},
        )

    def others(self, arm: str) -> list[str]:
        """The arms that compete with it, best first."""
        rivals = (other for other in self.results.shown_arms if not self.results.is_oracle(other))
        ran = [other for other in rivals if other != arm and len(self.of(other).tasks)]
        return sorted(ran, key=lambda other: -self.of(other).tasks["rr"].mean())

    def splits(self, arm: str, rival: str | None) -> dict[str, list[Row]]:
        """The loss by each label. A split's `loss` adds up to the arm's, and `above` to gold ranked low."""
        tasks = self.of(arm).tasks
        tasks = tasks.assign(against_mrr=self.of(rival).tasks["rr"] if rival else np.nan)
        labels = ["outcome", "kind", "language", "file_type", *["word_share", "word_place"] * self.has_words]
        return {label: _split(tasks, label) for label in labels} | {"above": self._above(arm)}

    def _above(self, arm: str) -> list[Row]:
        """Each task's loss is shared equally among the files above its first gold."""
        tasks, _, above, _ = self.of(arm)
        shares = above.div(above.sum(axis=1), axis=0).mul(tasks["loss"].loc[above.index], axis=0)
        parts = pd.DataFrame({"tasks": (above > 0).sum(), "loss": shares.sum() / len(tasks)})
        return records(parts.rename_axis("part").sort_values("loss", ascending=False, kind="stable"))

    def largest(self, arm: str, rivals: list[str]) -> list[Row]:
        """The tasks on which the arm is furthest behind any of `rivals`, one for each change."""
        if not rivals:
            return []
        tasks = self.of(arm).tasks
        theirs = pd.DataFrame({rival: self.of(rival).tasks["rr"] for rival in rivals}, tasks.index).fillna(0)
        tasks = tasks.assign(against=theirs.idxmax(axis=1), gap=theirs.max(axis=1) - tasks["rr"])
        behind = tasks[tasks["gap"] > 0].sort_values("gap", ascending=False, kind="stable")
        return [
            {key: task[key] for key in ("task_id", "kind", "outcome", "against", "gap")}
            | {
                "query": task["query"].strip().partition("\n")[0][:_QUERY_CHARS],
                "rank": None if pd.isna(task["rank"]) else int(task["rank"]),
                "against_rank": round(1 / (task["rr"] + task["gap"])),
            }
            for task in records(behind.drop_duplicates("group_id").head(LARGEST))
        ]


def _split(tasks: pd.DataFrame, label: str) -> list[Row]:
    names = tasks[label]
    order = list(_ORDERS.get(label) or tasks.groupby(label)["loss"].sum().sort_values(kind="stable").index[::-1])
    if len(order) > _MAX_PARTS:
        order = [*order[: _MAX_PARTS - 1], "all others"]
        names = names.where(names.isin(order), order[-1])
    parts = tasks.groupby(names.rename("part")).agg(
        tasks=("rr", "size"), loss=("loss", "sum"), mrr=("rr", "mean"), against_mrr=("against_mrr", "mean")
    )
    parts = parts.assign(loss=parts["loss"] / len(tasks)).loc[[name for name in order if name in parts.index]]
    return records(parts.replace({np.nan: None}))
