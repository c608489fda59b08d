"""Find the causes of an arm's loss, and say each in a sentence. docs/own-arm.md lists the evidence for each."""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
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
_END = 5  # how many of a ranking's last files are set against each other
_ERROR_CHARS = 120
_KEYWORDS = "a keyword search"

Guides = dict[str, "pd.Series[float]"]
"""Other opinions of an arm's files: their ranks by each other arm, and by BM25."""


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
        tasks, files = ranked.tasks, ranked.files
        is_empty = tasks["error"].map(lambda error: str(error).startswith(EMPTY_ANSWERS)).astype(bool)
        crashed = tasks.index[(tasks["outcome"] == FAILED) & ~is_empty]
        left_out = _left_out(ranked, files[files["is_gold"] & ~files["task_id"].isin(crashed)], others)
        # An empty answer is no fault of its own where a sort of file that was left out explains it.
        rest = tasks.drop(left_out.gains.index) if left_out else tasks
        # Its order shows only among the files that it could have returned.
        files = files[(files["length"] > 0) & _is_returnable(ranked, files)]
        guides = {name: other.files["rank_all"].reindex(files.index) for name, other in others.items()}
        if self.losses.has_words:
            guides[_KEYWORDS] = files["rank_split"]
        found = (
            left_out,
            _failures(rest[rest["outcome"] == FAILED]),
            _abstentions(rest[rest["outcome"] == ABSTAINED]),
            _piled_up(tasks, files, guides) or _inverted(tasks, files, guides),
            _unsplit(tasks, files) if self.losses.has_words else None,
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


def _is_returnable(ranked: Ranked, files: pd.DataFrame) -> "pd.Series[bool]":
    return files["file_type"].isin(ranked.returned["file_type"]) & files["role"].isin(ranked.returned["role"])


def _left_out(ranked: Ranked, gold: pd.DataFrame, others: dict[str, Ranked]) -> Cause | None:
    """The types and roles of file that are gold, and that it never returned."""
    names, rest = [], gold
    for column, returned in ranked.returned.items():
        for name, rows in rest[~rest[column].isin(returned)].groupby(column):
            if _is_enough(rows) and ranked.tasks["length"].sum() * len(rows) >= _MIN_EXPECTED * len(gold):
                names.append(str(name))
                rest = rest.drop(rows.index)
    if not names:
        return None
    lost = gold["task_id"].drop(rest.index)
    loss = ranked.tasks["loss"].loc[lost.unique()]
    # Where a task has other gold too, only as much is at stake as another arm gets from these files.
    theirs = pd.DataFrame({name: 1 / other.files["rank"] for name, other in others.items()}, lost.index)
    within_reach = theirs.max(axis=1).astype(float).fillna(0).groupby(lost).max() - (1 - loss)
    text = (
        f"It never returned {listed(names)} files, on any task, though they are gold in "
        f"{counted(len(loss), 'task')}: check which files it indexes."
    )
    return Cause("left_out", text, loss.mask(loss.index.isin(rest["task_id"]), within_reach.clip(0)))


def _piled_up(tasks: pd.DataFrame, files: pd.DataFrame, guides: Guides) -> Cause | None:
    """Gold, and the file that a guide puts first, grow rarer with each rank, unless a hit was moved to one."""
    files = files[["task_id", "is_gold", "has_given", "length", "rank_all"]].assign(
        change=pd.factorize(files["group_id"])[0]
    )
    marks = [files["is_gold"], *(ranks == 1 for ranks in guides.values())]
    files, piles = files[files["rank_all"].notna()], []
    # Where files are given, the best hit is often one of them, and is dropped wherever it stands.
    for own in (files, files[~files["has_given"]]):
        gold = own[own["is_gold"]]
        for mark, at_end in product(marks, (False, True)):
            marked = own[mark[own.index]]
            (counts, _), (of_gold, places) = _per_place(marked, at_end), _per_place(gold, at_end)
            for at in np.flatnonzero(of_gold >= MIN_CHANGES):
                # An arm that buries its own best hit puts a sound arm's second one first.
                if at < (2 if mark is marks[0] else 3) or (at_end and at != _END) or at >= len(counts):
                    continue
                there, above = gold[places == at], slice(max(at - 2, 1), at)
                reach = min(3, at - 1)
                # A rank past the end of most of its rankings is no neighbour.
                end = at if at_end else max(at, min(at + reach, int(there["length"].median())))
                first = 1 if at_end else at - reach
                p = bdtrc(counts[at] - 1, counts[first : end + 1].sum(), 1 / (end + 1 - first))
                if counts[at] >= 2 * counts[above].mean() and of_gold[at] >= of_gold[above].mean():
                    piles.append((p * at * len(marks), "last" if at_end else f"at rank {at}", there))
    p, where, there = min(piles, key=lambda pile: pile[0], default=(1.0, "", files))
    if p >= _PILE_P:
        return None
    loss = tasks["loss"].loc[there["task_id"].unique()]
    text = (
        f"Its best hit looks buried: the files that it puts {where} are better than those just above, and are "
        f"gold in {len(loss):,} tasks. Check the last step that orders its results."
    )
    return Cause("buried", text, loss)


def _per_place(files: pd.DataFrame, at_end: bool) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """How many changes have one of `files` at each place, and each file's place.

    A place is a rank. With `at_end` the last files of a longer ranking count up to `_END`, and the rest are 0.
    """
    places, length = files["rank_all"].to_numpy(int), files["length"].to_numpy(int)
    if at_end:
        places = np.where(length > _END, (places - length + _END).clip(0), 0)
    span = places.max(initial=0) + 1
    return np.bincount(np.unique(files["change"].to_numpy(int) * span + places) % span), places


def _inverted(tasks: pd.DataFrame, files: pd.DataFrame, guides: Guides) -> Cause | None:
    """What a guide puts first should fare better than what it puts second to fourth."""
    found = []
    files = files[["task_id", "group_id", "is_gold", "rank_all"]].fillna(tasks["length"].max() + 1)
    for name, theirs in guides.items():
        # All of a keyword search's first files are followed, but of another arm's only the gold.
        near = files[(theirs <= 4) & (files["is_gold"] | (name == _KEYWORDS))]
        is_first = theirs[near.index] == 1
        gold = near[is_first & near["is_gold"]]
        sunk = gold[gold["rank_all"] > 1]
        is_behind = _is_enough(sunk) and len(gold) > (files["is_gold"] & (files["rank_all"] == 1)).sum()
        if is_behind and near["rank_all"][~is_first].median() <= _NEAR_TOP:
            found.append((_trend(near, is_first, np.log(near["rank_all"])), name, sunk))
    clarity, name, sunk = max(found, key=lambda one: one[0], default=(0.0, "", files))
    if clarity < _CLEAR:
        return None
    text = (
        f"Its best hit looks buried or dropped: what {name} puts first, which is gold in {len(sunk):,} tasks "
        "that it loses, fares worse than the next three files. Check the last step that orders its results."
    )
    return Cause("buried", text, tasks["loss"].loc[sunk["task_id"]])


def _unsplit(tasks: pd.DataFrame, files: pd.DataFrame) -> Cause | None:
    """Where BM25 ranks a file differently with identifiers split and whole, see which the arm follows."""
    past_end = tasks["length"].max() + 1
    own, split, whole = (
        files[column].astype(float).fillna(past_end).clip(upper=past_end)
        for column in ("rank_all", "rank_split", "rank_whole")
    )
    is_top = files[["rank_split", "rank_whole"]].min(axis=1) <= _NEAR_TOP
    own_log, split_log, whole_log = (np.log(ranks[is_top]) for ranks in (own, split, whole))
    if not is_top.any() or _trend(files[is_top], whole_log - split_log, own_log, whole_log + split_log) < _CLEAR:
        return None
    # Splitting would lift the gold by as much as it does in BM25.
    lifted = (files["rank"].fillna(past_end) * split / whole).clip(1)[files["is_gold"] & (split < whole)]
    best = lifted.groupby(files["task_id"]).min()
    gains = (1 / best - tasks["rr"].loc[best.index])[lambda gain: gain > 0]
    text = (
        "It seems not to split identifiers: it ranks files as a search for whole words does, which costs it on "
        f"{len(gains):,} tasks. Index parseHeader and parse_header as parse and header too."
    )
    return Cause("unsplit", text, gains) if _is_enough(tasks.loc[gains.index]) else None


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
            f"typically gave {counted(round(missed['length'].median()), 'file')} there: gather more candidates."
        )
        yield Cause("missed", text, missed["theirs"])


def _trend(rows: pd.DataFrame, x: object, y: object, besides: object = 0.0) -> float:
    """How clearly `y` rises with `x` at equal `besides`, in standard errors. Each change counts once."""
    known = np.column_stack([np.ones(len(rows)), np.broadcast_to(np.asarray(besides, float), len(rows))])
    both = np.column_stack([np.asarray(x, float), np.asarray(y, float)])
    residuals = (both - known @ np.linalg.lstsq(known, both, rcond=None)[0]).round(9)
    sums = np.bincount(pd.factorize(rows["group_id"])[0], residuals.prod(axis=1))
    return float(sums.sum() / np.linalg.norm(sums)) if sums.any() else 0.0
