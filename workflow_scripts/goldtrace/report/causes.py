"""Find the causes of an arm's loss, and say each in a sentence. docs/own-arm.md lists the evidence for each."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from goldtrace.arms.faults import EMPTY_ANSWERS
from goldtrace.io.parquet import Row
from goldtrace.report.losses import ABSTAINED, FAILED, MISSED, WORD_PLACES, WORD_SHARES, Losses, Ranked
from goldtrace.report.wording import counted, listed, number, shortened

MIN_CHANGES = 3
"""No sentence rests on fewer changes. The tasks of one change are not independent."""
_MIN_STAKE = 0.01  # of a cause that is a matter of degree
_MIN_EXPECTED = 10  # files of a sort that the arm would have returned, had it returned them like the gold
_PILE_P = 0.02  # divided by the rank, since every rank is tried
# In standard errors. A sound arm lies far on the other side of the first; the second allows for many slices.
_CLEAR, _VERY_CLEAR = 1.65, 3.0
_NEAR_TOP = 10
_ERROR_CHARS = 120


class Cause(NamedTuple):
    name: str
    text: str
    gains: "pd.Series[float]"
    """By task that shows it, the reciprocal rank that mending it could gain."""


class Diagnosis:
    """The causes of each arm's loss in one run."""

    def __init__(self, losses: Losses) -> None:
        self.losses = losses
        self._faults = cache(self._find_faults)

    def of(self, arm: str, against: str | None = None) -> Row:
        """All that `goldtrace why` shows. The arm must have been put to a task with gold."""
        losses, tasks = self.losses, self.losses.of(arm).tasks
        rivals = [against] if against else losses.others(arm)
        rival = next(iter(rivals), None)
        theirs = losses.of(rival).tasks["rr"].reindex(tasks.index).dropna() if rival else ()
        splits = losses.splits(arm, rival)
        return {
            "arm": arm,
            "tasks": len(tasks),
            "view": losses.results.view,
            "mrr": float(tasks["rr"].mean()),
            "loss": float(tasks["loss"].mean()),
            "unwanted_cost": float((tasks["rr"] - tasks["rr_all"]).mean()),
            "against": rival,
            "against_mrr": float(np.mean(theirs)) if len(theirs) else None,
            "splits": splits,
            "largest": losses.largest(arm, rivals),
            "causes": self._causes(arm, rival),
        }

    def _causes(self, arm: str, rival: str | None) -> list[Row]:
        ranked, others = self.losses.of(arm), self.losses.others(arm)
        causes = [
            cause._replace(text=f"{cause.text} Every other arm here has the same trouble.")
            if others and all(cause.name in self._faults(other) for other in others)
            else cause
            for cause in self._faults(arm).values()
        ]
        if rival:
            rest = ranked.tasks.drop([task for cause in causes for task in cause.gains.index])
            weak = _weak_spots(rest, self.losses.of(rival).tasks, rival)
            ample = (cause for cause in weak if _stake(cause, ranked) >= _MIN_STAKE)
            causes += sorted(ample, key=lambda cause: -_stake(cause, ranked))[:1]
        rows = [
            {"cause": c.name, "at_stake": _stake(c, ranked), "tasks": len(c.gains), "text": c.text}
            for c in causes
        ]
        return sorted(rows, key=lambda row: -row["at_stake"])

    def _find_faults(self, arm: str) -> dict[str, Cause]:
        """The faults that need no better arm to show them, by name."""
        ranked = self.losses.of(arm)
        others = {other: self.losses.of(other) for other in self.losses.others(arm)}
        tasks, gold = ranked.tasks, ranked.gold
        is_empty = tasks["error"].map(lambda error: str(error).startswith(EMPTY_ANSWERS)).astype(bool)
        crashed = (tasks["outcome"] == FAILED) & ~is_empty
        gold = gold[~gold["task_id"].map(crashed).astype(bool)]
        left_out, gold = _left_out(ranked, gold, others)
        # An empty answer is no fault of its own where a sort of file that was left out explains it.
        rest = tasks.drop(left_out.gains.index) if left_out else tasks
        gold = gold[gold["files"] > 0]
        found = (
            left_out,
            _failures(rest[rest["outcome"] == FAILED]),
            _abstentions(rest[rest["outcome"] == ABSTAINED]),
            _piled_up(tasks, gold) or _inverted(tasks, gold, others),
            _unsplit(tasks, gold) if self.losses.has_words else None,
            _unwanted(tasks),
        )
        return {cause.name: cause for cause in found if cause}


def _stake(cause: Cause, ranked: Ranked) -> float:
    return float(cause.gains.sum()) / len(ranked.tasks)


def _is_enough(rows: pd.DataFrame) -> bool:
    return rows["group_id"].nunique() >= MIN_CHANGES


def _failures(failed: pd.DataFrame) -> Cause | None:
    if not _is_enough(failed):
        return None
    error = shortened(str(failed["error"].fillna("no reason given").mode().iloc[0]), _ERROR_CHARS)
    return Cause("failed", f"It failed on {len(failed):,} tasks, most often with: {error}.", failed["loss"])


def _abstentions(abstained: pd.DataFrame) -> Cause | None:
    text = f"It abstained on {len(abstained):,} tasks that have gold: lower its threshold for answering."
    return Cause("abstained", text, abstained["loss"]) if _is_enough(abstained) else None


def _left_out(
    ranked: Ranked, gold: pd.DataFrame, others: dict[str, Ranked]
) -> tuple[Cause | None, pd.DataFrame]:
    """The types and roles of file that are gold and that it never returned, and the rest of the gold."""
    names, rest = [], gold
    for column, returned in ranked.returned.items():
        for name, rows in rest[~rest[column].isin(returned)].groupby(column):
            if _is_enough(rows) and ranked.tasks["files"].sum() * len(rows) >= _MIN_EXPECTED * len(gold):
                names.append(str(name))
                rest = rest.drop(rows.index)
    if not names:
        return None, gold
    lost = gold.drop(rest.index)[["task_id", "path"]]
    loss = ranked.tasks["loss"].loc[lost["task_id"].unique()]
    # Where a task has other gold too, only as much is at stake as another arm gets from these files.
    theirs = pd.concat([lost.assign(rank=np.nan), *(lost.merge(other.gold) for other in others.values())])
    within_reach = (1 / theirs.groupby("task_id")["rank"].min()).fillna(0) - (1 - loss)
    text = (
        f"It never returned {listed(names)} files, on any task, though they are gold in "
        f"{counted(len(loss), 'task')}: check which files it indexes."
    )
    return Cause("left_out", text, loss.mask(loss.index.isin(rest["task_id"]), within_reach.clip(0))), rest


def _piled_up(tasks: pd.DataFrame, gold: pd.DataFrame) -> Cause | None:
    """Gold grows rarer with each rank. One rank that has far more than its neighbours holds a moved hit."""
    gold = gold[gold["rank_all"].notna()]
    piles = []
    for rank, there in gold[gold["rank_all"] > 1].groupby("rank_all"):
        at = int(there["rank_all"].iloc[0])
        near = [other for other in range(at - 3, at + 4) if other != at and 0 < other < 2 * at]
        piles.append((f"at rank {rank:.0f}", there, gold["rank_all"], at, near, _PILE_P / at))
    from_end = (gold["rank_all"] - gold["files"]).where(gold["files"] > 5)
    piles.insert(0, ("last", gold[from_end == 0], from_end, 0, [-4, -3, -2, -1], _PILE_P / 10))
    for where, there, places, at, near, p in sorted(piles, key=lambda pile: -len(pile[1])):
        if (count := there["group_id"].nunique()) < MIN_CHANGES:
            continue
        changes = gold["group_id"].groupby(places).nunique().reindex(near, fill_value=0)
        # A rank past the end of most of its rankings is no neighbour.
        changes = changes[changes.index <= max(there["files"].median(), at)]
        before = changes[changes.index < at].tail(2).mean()
        if count >= 2 * before and bdtrc(count - 1, count + changes.sum(), 1 / (1 + len(changes))) < p:
            loss = tasks["loss"].loc[there["task_id"].unique()]
            text = (
                f"Its best hit looks buried: gold stands {where} in {len(loss):,} tasks, far more than at the "
                "ranks just above. Check the last step that orders its results."
            )
            return Cause("buried", text, loss)
    return None


def _inverted(tasks: pd.DataFrame, gold: pd.DataFrame, others: dict[str, Ranked]) -> Cause | None:
    """Gold that another arm puts first should fare better than gold that it puts second to fourth."""
    found = []
    for name, other in others.items():
        both = gold.merge(other.gold[["task_id", "path", "rank_all"]].rename(columns={"rank_all": "theirs"}))
        near = both[both["theirs"] <= 4].fillna({"rank_all": tasks["files"].max() + 1})
        is_first = near["theirs"] == 1
        sunk = near[is_first & (near["rank_all"] > 1)]
        is_behind = _is_enough(sunk) and is_first.sum() > (both["rank_all"] == 1).sum()
        if is_behind and near["rank_all"][~is_first].median() <= _NEAR_TOP:
            found.append((_trend(near, is_first, np.log(near["rank_all"])), name, sunk))
    clarity, name, sunk = max(found, key=lambda one: one[0], default=(0.0, "", gold))
    if clarity < _CLEAR:
        return None
    text = (
        f"Its best hit looks buried or dropped: it ranks gold that {name} puts first ({len(sunk):,} tasks) "
        f"lower than gold that {name} puts second to fourth. Check the last step that orders its results."
    )
    return Cause("buried", text, tasks["loss"].loc[sunk["task_id"]])


def _unsplit(tasks: pd.DataFrame, gold: pd.DataFrame) -> Cause | None:
    """Where BM25 ranks the gold differently with identifiers split and whole, see which the arm follows."""
    if gold.empty:
        return None
    past_end = tasks["files"].max() + 1
    ranks = gold[["rank_role", "rank_split", "rank_whole"]].fillna(past_end).clip(upper=past_end)
    own, split, whole = (np.log(ranks[column]) for column in ranks)
    helped = gold[(split < whole) & (split < own)]
    if not _is_enough(helped) or _trend(gold, whole - split, own, besides=whole + split) < _CLEAR:
        return None
    best = ranks.groupby(gold["task_id"]).min().loc[helped["task_id"].unique()]
    gains = (1 / best["rank_split"] - 1 / best["rank_role"]).clip(0, tasks["loss"].loc[best.index])
    text = (
        "It seems not to split identifiers: it ranks like a search for whole words, and falls short on "
        f"{len(gains):,} tasks where the query matches parts of names. Index parseHeader and parse_header "
        "as parse and header too."
    )
    return Cause("unsplit", text, gains)


def _unwanted(tasks: pd.DataFrame) -> Cause | None:
    """Only tasks that are scored as returned can lose to a file of a role that they do not ask for."""
    gains = (tasks["rr_wanted"] - tasks["rr"])[lambda gain: gain > 0]
    if not _is_enough(tasks.loc[gains.index]) or gains.sum() < _MIN_STAKE * len(tasks):
        return None
    text = (
        f"Files of a sort that the task does not ask for stand above the gold in {len(gains):,} tasks: "
        "rank the wanted sort, such as source files, first."
    )
    return Cause("unwanted", text, gains)


def _weak_spots(tasks: pd.DataFrame, theirs: pd.DataFrame, rival: str) -> Iterator[Cause]:
    """The tasks on which the arm is further behind `rival` than it is elsewhere."""
    tasks = tasks.join(theirs["rr"].rename("theirs"), how="inner")
    gap = tasks["theirs"] - tasks["rr"]
    slices = {f"{kind} tasks": tasks["kind"] == kind for kind in tasks["kind"].unique()}
    slices |= {f"tasks in {name}": tasks["language"] == name for name in tasks["language"].unique()}
    advice = dict.fromkeys(slices, "")
    if "word_share" in tasks:
        few = "tasks whose gold holds at most a third of the query's words"
        named = "tasks with a word of the query in the gold's path"
        slices |= {few: tasks["word_share"].isin(WORD_SHARES[:2]), named: tasks["word_place"] == WORD_PLACES[0]}
        advice |= {few: " It needs more to go on than shared words.", named: " Give paths more weight."}
    for name, inside in slices.items():
        if gap[inside].mean() > 0 and _is_enough(tasks[inside]) and _trend(tasks, inside, gap) >= _VERY_CLEAR:
            own, other = (number(tasks[column][inside].mean()) for column in ("rr", "theirs"))
            text = f"It is furthest behind {rival} on the {inside.sum():,} {name}: MRR {own} against {other}."
            yield Cause("weak_spot", text + advice[name], gap[inside] - max(gap[~inside].mean(), 0))
    missed = tasks[(tasks["outcome"] == MISSED) & (tasks["theirs"] >= 1 / _NEAR_TOP)]
    the_reverse = ((tasks["theirs"] == 0) & (tasks["rr"] >= 1 / _NEAR_TOP)).sum()
    if _is_enough(missed) and len(missed) - the_reverse >= _CLEAR * np.sqrt(len(missed) + the_reverse):
        text = (
            f"It never returned the gold of {len(missed):,} tasks that {rival} has in its top {_NEAR_TOP}, and "
            f"typically gave {counted(round(missed['files'].median()), 'file')} there: gather more candidates."
        )
        yield Cause("missed", text, missed["theirs"])


def _trend(rows: pd.DataFrame, x: object, y: object, besides: object = 0.0) -> float:
    """How clearly `y` rises with `x` at equal `besides`, in standard errors. Each change counts once."""
    known = np.column_stack([np.ones(len(rows)), np.broadcast_to(np.asarray(besides, float), len(rows))])
    both = np.column_stack([np.asarray(x, float), np.asarray(y, float)])
    residuals = (both - known @ np.linalg.lstsq(known, both, rcond=None)[0]).round(9)
    sums = np.bincount(pd.factorize(rows["group_id"])[0], residuals.prod(axis=1))
    return float(sums.sum() / np.linalg.norm(sums)) if sums.any() else 0.0
