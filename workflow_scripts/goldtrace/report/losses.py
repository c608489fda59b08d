"""Split each arm's loss, which is one minus its reciprocal rank in the view that the verdict rests on."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from goldtrace.index.languages import split_name
from goldtrace.index.roles import role_of
from goldtrace.io.parquet import Row, group_rows
from goldtrace.report.results import Results, records
from goldtrace.score.roles import view_of
from goldtrace.tasks.kinds import ROLES_BY_KIND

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

_ORDERS: dict[str, Sequence[str]] = {
    "outcome": OUTCOMES,
    "word_share": WORD_SHARES,
    "word_place": WORD_PLACES,
}
_MAX_PARTS = 8
_QUERY_CHARS = 200


class Ranked(NamedTuple):
    """What is kept of an arm's rankings. Each rank is NaN where the arm did not return the file."""

    tasks: pd.DataFrame
    """By task that was put to it: its labels, `outcome`, `error`, ranking's `length`, first gold `rank`,
    `rr`, `loss`, and the reciprocal rank in each view, `rr_wanted` and `rr_all`."""
    files: pd.DataFrame
    """The rows of `Losses.files` for those tasks, with their `rank` as scored and `rank_all` as returned."""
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
        self.results, self.has_words = results, results.has("overlap")
        self._ranked: dict[str, Ranked] = {}

    @cached_property
    def files(self) -> pd.DataFrame:
        """The files to follow through each task's rankings: its gold, each arm's first, and any overlap's."""
        key, results = ["task_id", "path"], self.results
        pairs = {(task_id, row["path"]) for task_id, rows in results.gold.items() for row in rows}
        gold = pd.DataFrame(sorted(pairs), columns=key)
        rankings = (results.of_arm("rankings", arm, [*key, "rank"]) for arm in results.shown_arms)
        firsts = [table.filter(pc.field("rank") == 1).to_pandas(use_threads=False)[key] for table in rankings]
        overlap = results.frame("overlap") if self.has_words else gold
        files = pd.concat([gold, overlap[key], *firsts]).drop_duplicates().merge(overlap, how="left")
        returned = (
            results.with_roles(arm).group_by(["path", "role"], False).aggregate([])
            for arm in results.shown_arms
        )
        recast = {row["path"]: row["role"] for table in returned for row in table.to_pylist()}
        return files.assign(
            is_gold=files.index < len(gold),
            file_type=files["path"].map(file_type),
            role=[recast.get(path) or role_of(path) for path in files["path"]],
        )[files["task_id"].isin(list(results.gold))].reset_index(drop=True)

    @cached_property
    def _keys(self) -> pd.MultiIndex:
        return pd.MultiIndex.from_frame(self.files[["task_id", "path"]])

    @cached_property
    def tasks(self) -> pd.DataFrame:
        """By task, the labels that its loss is split by."""
        own = [task for task in self.results.tasks if task["task_id"] in self.results.gold]
        tasks = pd.DataFrame(own, columns=["task_id", "kind", "language", "query"])
        tasks = tasks.set_index("task_id").fillna({"language": "unknown"})
        tasks["change"] = pd.factorize(pd.Series([task["group_id"] for task in own]))[0]
        tasks["is_condensed"] = [view_of(task, self.results.roles) == "wanted" for task in own]
        tasks["has_given"] = [bool(task["given"]) for task in own]
        gold = self.files[self.files["is_gold"]]
        types = gold.groupby(["task_id", "file_type"]).size().sort_values(ascending=False, kind="stable")
        tasks["file_type"] = types.reset_index("file_type")["file_type"].groupby("task_id").first()
        if self.has_words:
            # A task goes by its gold file that holds most of the words.
            gold = gold.assign(held=gold[["in_path", "whole", "as_parts"]].sum(axis=1))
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
        """The arm's files in order. `task` is a row of `tasks`, and `followed` one of `files`, or -1."""
        hits = self.results.with_roles(arm).to_pandas(strings_to_categorical=True, use_threads=False)
        # Whatever depends on a path is worked out once for each distinct one.
        paths, file = hits["path"].cat.categories, hits["path"].cat.codes.to_numpy(int)
        task = self.tasks.index.get_indexer(hits["task_id"].cat.categories)[hits["task_id"].cat.codes]
        role = hits["role"].array[task >= 0]
        file, task = file[task >= 0], task[task >= 0]
        kind, kinds = pd.factorize(self.tasks["kind"])
        roles = pd.Categorical(role, sorted(hits["role"].cat.categories))
        wanted = [roles.categories.isin(ROLES_BY_KIND[name]) for name in kinds]
        keys = pd.MultiIndex([self.tasks.index.tolist(), paths.tolist()], [task, file])
        followed = self._keys.get_indexer(keys)
        is_gold = (followed >= 0) & self.files["is_gold"].to_numpy(bool)[followed]
        is_wanted = (
            np.array(wanted, bool).reshape(len(kinds), len(roles.categories))[kind[task], roles.codes]
            | is_gold
        )
        return pd.DataFrame(
            {
                "task": task,
                "followed": followed,
                "role": roles,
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
            }
        )
        files = self.files.join(ranks.set_index(hits["followed"]).drop(-1, errors="ignore").astype(float))
        first = files[files["is_gold"]].groupby("task_id")[list(ranks)].min().reindex(self.tasks.index)
        is_above = hits["is_scored"] & (ranks["rank"] < first["rank"].to_numpy()[hits["task"]])
        above = hits[is_above].groupby(["task", "role"], observed=True).size().unstack(fill_value=0)

        outcomes = self.results.of_arm("outcomes", arm, ["task_id", "status", "error"])
        tasks = self.tasks.join(outcomes.to_pandas(use_threads=False).set_index("task_id"))
        rr, status = (1 / first).fillna(0), tasks["status"]
        cases = [status == "failed", status == "abstained", first["rank"].isna(), first["rank"] > 1]
        tasks = tasks.assign(
            outcome=np.select(cases, OUTCOMES[:-1], FIRST),
            length=np.bincount(hits["task"], minlength=len(tasks)),
            rank=first["rank"],
            rr=rr["rank"],
            loss=1 - rr["rank"],
            rr_wanted=rr["rank_wanted"],
            rr_all=rr["rank_all"],
        )[status != "not_run"]
        return Ranked(
            tasks,
            files.join(tasks[["change", "length", "has_given"]], on="task_id", how="inner"),
            above.set_index(self.tasks.index[above.index.to_numpy(int)]),
            {column: set(hits[column].unique()) for column in ("file_type", "role")},
        )

    def others(self, arm: str) -> list[str]:
        """The arms that compete with it, best first."""
        return [other for other in self.competing if other != arm]

    @cached_property
    def competing(self) -> list[str]:
        """The page's arms that ran and are no oracle, best first."""
        arms = (arm for arm in self.results.shown_arms if not self.results.is_oracle(arm))
        ran = [arm for arm in arms if len(self.of(arm).tasks)]
        return sorted(ran, key=lambda arm: -self.of(arm).tasks["rr"].mean())

    def splits(self, arm: str, rival: str | None) -> dict[str, list[Row]]:
        """The loss by each label. A split's `loss` adds up to the arm's, and `above` to gold ranked low."""
        tasks = self.of(arm).tasks
        tasks = tasks.assign(tasks=1, theirs=self.of(rival).tasks["rr"] if rival else np.nan)
        labels = ["outcome", "kind", "language", "file_type", *["word_share", "word_place"] * self.has_words]
        values = tasks.assign(shared=tasks["theirs"].notna())[["tasks", "loss", "theirs", "shared"]]
        long = tasks[labels].melt(var_name="label", value_name="part", ignore_index=False)
        sums = records(long.join(values.astype(float)).groupby(["label", "part"]).sum())
        by_label = group_rows(sums, "label")
        splits = {label: _split(by_label[label], _ORDERS.get(label), len(tasks)) for label in labels}
        return splits | {"above": self._above(arm)}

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
            for task in records(behind.drop_duplicates("change").head(LARGEST))
        ]


def _split(sums: list[Row], order: Sequence[str] | None, tasks: int) -> list[Row]:
    """One label's parts, from their sums: in `order`, or else largest first with the smallest joined."""
    sums = sorted(sums, key=lambda part: order.index(part["part"]) if order else -part["loss"])
    if len(sums) > _MAX_PARTS:
        rest = pd.DataFrame(sums[_MAX_PARTS - 1 :]).sum(numeric_only=True)
        sums[_MAX_PARTS - 1 :] = [{"part": "all others", **{str(key): float(v) for key, v in rest.items()}}]
    return [
        {
            "part": part["part"],
            "tasks": int(part["tasks"]),
            "loss": part["loss"] / tasks,
            "mrr": 1 - part["loss"] / part["tasks"],
            "against_mrr": part["theirs"] / part["shared"] if part["shared"] else None,
        }
        for part in sums
    ]
