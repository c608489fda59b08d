"""Find the causes of an arm's loss, and say each in a sentence. docs/why.md gives the evidence for each."""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import bdtrc

from goldtrace.arms.faults import EMPTY_ANSWERS
from goldtrace.index.arrays import Floats
from goldtrace.io.parquet import Row
from goldtrace.report.losses import ABSTAINED, FAILED, MISSED, WORD_PLACES, WORD_SHARES, Losses, Ranked
from goldtrace.report.wording import counted, listed, number, shortened

MIN_CHANGES = 3
"""No sentence rests on fewer changes. The tasks of one change are not independent."""
_MIN_STAKE = 0.01  # of a cause that is a matter of degree
_MIN_EXPECTED = 10  # files of a sort that the arm would have returned, had it returned them like the gold
_PILE_SHARE = 1 / 3  # of what rank 1 holds: with many tasks, a far smaller pile would be significant
_PILE_P = 0.02  # divided by the rank, since every rank is tried
# In standard errors. A sound arm lies far on the other side of the first; the second allows for many slices.
_CLEAR, _VERY_CLEAR = 1.65, 3.0
_NEAR_TOP = 10
_REACH, _END = 3, 5  # how many ranks either side of a pile it is set against, and the least that can be last
_ERROR_CHARS = 120
_KEYWORDS = "a keyword search"

Guides = dict[str, Floats]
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
            explained = [task for cause in causes for task in cause.gains.index]
            weak = _weak_spots(ranked.tasks, self.losses.of(rival).tasks, rival, explained)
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
        errors = tasks["error"][tasks["outcome"] == FAILED]
        crashed = [task for task, error in errors.items() if not str(error).startswith(EMPTY_ANSWERS)]
        left_out = _left_out(ranked, files[files["is_gold"] & ~files["task_id"].isin(crashed)], others)
        # An empty answer is no fault of its own where a sort of file that was left out explains it.
        rest = tasks.drop(left_out.gains.index) if left_out else tasks
        # Its order shows only among the files that it could have returned.
        files = files[(files["length"] > 0) & _is_returnable(ranked, files)]
        guides = {
            name: other.files["rank_all"].reindex(files.index).to_numpy() for name, other in others.items()
        }
        if self.losses.has_words:
            guides[_KEYWORDS] = files["rank_split"].to_numpy(float)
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
    return rows["change"].nunique() >= MIN_CHANGES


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
    """Gold, and the file that a guide puts first, grow rarer with each rank, unless a hit was moved."""
    ranks, length, change = (files[name].fillna(0).to_numpy(int) for name in ("rank_all", "length", "change"))
    # In the second numbering only the last files of a ranking have a place, and the very last has `_END`.
    from_end = np.where((length > _END) & (ranks > 0), (ranks - length + _END).clip(0), 0)
    is_gold, span = files["is_gold"].to_numpy(), ranks.max(initial=_END) + _REACH + 1
    marks, piles = [is_gold, *(theirs == 1 for theirs in guides.values())], []
    # Where files are given, the best hit is often one of them, and is dropped wherever it stands.
    for places, counts_too in product((ranks, from_end), (True, ~files["has_given"].to_numpy())):
        keys, at_end = change * span + places, places is from_end
        by_mark = [np.bincount(np.unique(keys[mark & counts_too]) % span, minlength=span) for mark in marks]
        on_top = [len(np.unique(change[mark & counts_too & (ranks == 1)])) for mark in marks]
        gold = by_mark[0]
        for at in [_END] if at_end else np.flatnonzero(gold[2:]) + 2:
            above, reach = slice(max(at - 2, 1), at), min(_REACH, at - 1)
            if gold[at] < max(MIN_CHANGES, gold[above].mean()):
                continue
            there = is_gold & counts_too & (places == at)
            # A rank past the end of most of its rankings is no neighbour.
            near = slice(at - reach, 1 + (at if at_end else min(at + reach, int(np.median(length[there])))))
            # Only gold can show a pile at 2: an arm that buries its best hit has a sound one's second first.
            for counts, first in zip(by_mark if at > 2 else [gold], on_top, strict=False):
                if counts[at] >= max(2 * counts[above].mean(), _PILE_SHARE * first):
                    p = bdtrc(counts[at] - 1, counts[near].sum(), 1 / len(counts[near]))
                    piles.append((p * at * len(marks), "last" if at_end else f"at rank {at}", there))
    p, where, there = min(piles, key=lambda pile: pile[0], default=(1.0, "", is_gold))
    if p >= _PILE_P:
        return None
    loss = tasks["loss"].loc[files["task_id"][there].unique()]
    text = (
        f"Its best hit looks buried: the files that it puts {where} are better than those just above, and "
        f"are gold in {len(loss):,} tasks. Check the last step that orders its results."
    )
    return Cause("buried", text, loss)


def _inverted(tasks: pd.DataFrame, files: pd.DataFrame, guides: Guides) -> Cause | None:
    """What a guide puts first should fare better than what it puts second to fourth."""
    ranks = files["rank_all"].fillna(tasks["length"].max() + 1).to_numpy()
    is_gold, change, found = files["is_gold"].to_numpy(), files["change"].to_numpy(), []
    for name, theirs in guides.items():
        # All of a keyword search's leading files are followed, but of another arm's only the gold.
        near = (theirs <= 4) & (is_gold | (name == _KEYWORDS))
        is_first, after = theirs == 1, ranks[near & (theirs > 1)]
        is_behind = (is_gold & is_first).sum() > (is_gold & (ranks == 1)).sum()
        if is_behind and len(after) and np.median(after) <= _NEAR_TOP:
            clarity = _trend(change[near], is_first[near], np.log(ranks[near]))
            found.append((clarity, name, is_gold & is_first & (ranks > 1)))
    clarity, name, sunk = max(found, key=lambda one: one[0], default=(0.0, "", is_gold))
    if clarity < _CLEAR or not _is_enough(files[sunk]):
        return None
    text = (
        f"Its best hit looks buried or dropped: it ranks the file that {name} puts first, which is gold in "
        f"{sunk.sum():,} tasks that it loses, below the next three. "
        "Check the last step that orders its results."
    )
    return Cause("buried", text, tasks["loss"].loc[files["task_id"][sunk]])


def _unsplit(tasks: pd.DataFrame, files: pd.DataFrame) -> Cause | None:
    """Where BM25 ranks a file differently with identifiers split and whole, see which the arm follows."""
    past_end = tasks["length"].max() + 1
    own, split, whole = (
        files[column].astype(float).fillna(past_end).clip(upper=past_end)
        for column in ("rank_all", "rank_split", "rank_whole")
    )
    is_top = files[["rank_split", "rank_whole"]].min(axis=1) <= _NEAR_TOP
    own_log, split_log, whole_log = (np.log(ranks[is_top].to_numpy()) for ranks in (own, split, whole))
    if _trend(files["change"][is_top], whole_log - split_log, own_log, whole_log + split_log) < _CLEAR:
        return None
    # Splitting would lift the gold by as much as it does in BM25.
    lifted = (files["rank"].fillna(past_end) * split / whole).clip(1)[files["is_gold"] & (split < whole)]
    best = lifted.groupby(files["task_id"]).min()
    gains = (1 / best - tasks["rr"].loc[best.index])[lambda gain: gain > 0]
    text = (
        "It seems not to split identifiers: it ranks files as a search for whole words does, which costs it "
        f"on {len(gains):,} tasks. Index parseHeader and parse_header as parse and header too."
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


def _weak_spots(
    tasks: pd.DataFrame, theirs: pd.DataFrame, rival: str, explained: list[str]
) -> Iterator[Cause]:
    """Where the arm is further behind `rival` than elsewhere, judging by the tasks not `explained`."""
    tasks = tasks.join(theirs["rr"].rename("theirs"), how="inner")
    rest = tasks[is_left := ~tasks.index.isin(explained)]
    gap = rest["theirs"] - rest["rr"]
    slices = [
        (f"{kind} tasks", tasks["kind"] == kind, " Make more of the files that they give." * bool(has_given))
        for kind, has_given in tasks.groupby("kind")["has_given"].all().items()
    ]
    slices += [(f"tasks in {name}", tasks["language"] == name, "") for name in tasks["language"].unique()]
    if "word_share" in tasks:
        few, in_path = tasks["word_share"].isin(WORD_SHARES[:2]), tasks["word_place"] == WORD_PLACES[0]
        slices += [
            ("tasks whose gold holds few of the query's words", few, " It needs more than shared words."),
            ("tasks with a word of the query in the gold's path", in_path, " Give paths more weight."),
        ]
    for name, whole, advice in slices:
        inside = whole[is_left]
        if _trend(rest["change"], inside, gap) < _VERY_CLEAR or not _is_enough(rest[inside]):
            continue
        own, other = (tasks[column][whole].mean() for column in ("rr", "theirs"))
        if other > own:
            text = (
                f"It is especially far behind {rival} on the {whole.sum():,} {name}: MRR {number(own)} "
                f"against {number(other)}.{advice}"
            )
            yield Cause("weak_spot", text, gap[inside] - max(gap[~inside].mean(), 0))
    missed = rest[(rest["outcome"] == MISSED) & (rest["theirs"] >= 1 / _NEAR_TOP)]
    the_reverse = ((rest["theirs"] == 0) & (rest["rr"] >= 1 / _NEAR_TOP)).sum()
    if _is_enough(missed) and len(missed) - the_reverse >= _CLEAR * np.sqrt(len(missed) + the_reverse):
        length = counted(round(missed["length"].median()), "file")
        text = (
            f"It never returned the gold of {len(missed):,} tasks on which {rival} has it in the top "
            f"{_NEAR_TOP}, and typically gave {length} there: check how it picks its candidates."
        )
        yield Cause("missed", text, missed["theirs"])


def _trend(changes: ArrayLike, x: ArrayLike, y: ArrayLike, besides: ArrayLike = 0.0) -> float:
    """How clearly `y` rises with `x` at equal `besides`, in standard errors. Each change counts once."""
    both = np.column_stack([np.asarray(x, float), np.asarray(y, float)])
    known = np.column_stack([np.ones(len(both)), np.broadcast_to(np.asarray(besides, float), len(both))])
    residuals = (both - known @ np.linalg.lstsq(known, both, rcond=None)[0]).round(9)
    sums = np.bincount(np.asarray(changes, int), residuals.prod(axis=1))
    return float(sums.sum() / np.linalg.norm(sums)) if sums.any() else 0.0
