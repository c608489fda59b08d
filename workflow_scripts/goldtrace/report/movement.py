"""What moved between two runs, and what had changed: as data, and in words."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from goldtrace.errors import InputError
from goldtrace.io.parquet import Row
from goldtrace.io.text import printable
from goldtrace.report.pairing import Means, Paired, differences, pair, tasks_of
from goldtrace.report.run_record import CODE, RunRecord, read_record
from goldtrace.report.terminal import text_table, wrapped
from goldtrace.report.wording import (
    COMPARED_HEADINGS,
    compared_cells,
    counted,
    listed,
    metric_label,
    number,
    p_clause,
    shortened,
    standing,
)
from goldtrace.score.compare.kinds import ByKind, Difference, by_kind
from goldtrace.score.compare.statistics import TIE
from goldtrace.score.compare.strata import ALL
from goldtrace.tasks.candidate import NO_GOLD
from goldtrace.tasks.kinds import JOBS

_SIDES = {"better": 1, "worse": -1}
_OUTCOMES = {side: outcome for outcome, side in _SIDES.items()}
_COMPARED = ("n", "delta", "ci_low", "ci_high", "p_holm", "wins", "losses")
_TASKS_SHOWN = 5
_ARMS_IN_SHORT = 3
_QUERY_CHARS = 60


def compare_runs(old_folder: Path, new_folder: Path, every_metric: bool = False) -> Row:
    """Compare the runs in two folders. `comparisons` has the primary metric alone, unless `every_metric`."""
    old, new = read_record(old_folder), read_record(new_folder)
    assert old and new
    tracks, comparisons, refusals = {}, [], {}
    for track in (track for track in new.arms if track in old.arms):
        try:
            paired = pair(old, new, track)
        except InputError as error:
            refusals[track] = str(error)
            continue
        rows, means = paired.compared(every_metric)
        tracks[track] = _track(old, new, track, paired, rows, means)
        comparisons += rows
    if not tracks:
        unshared = "the runs share no task, as one is on code and the other on questions; give two of a sort"
        raise InputError(next(iter(refusals.values()), unshared))
    before, after = ([arm for arms in run.arms.values() for arm in arms] for run in (old, new))
    was, now = (
        {key: value for key, value in run.provenance["config"].items() if key != "arms"}
        | {"goldtrace": run.provenance["goldtrace"]}
        | {
            "revision": {
                repo["name"]: (repo["revision"] or "")[:12] for repo in run.provenance["repositories"]
            }
        }
        for run in (old, new)
    )
    return {
        "old": str(old_folder),
        "new": str(new_folder),
        "tracks": tracks,
        "not_compared": refusals,
        "arms_only_old": [arm for arm in before if arm not in after],
        "arms_only_new": [arm for arm in after if arm not in before],
        "changed": list(differences(was, now)),
        "comparisons": comparisons,
    }


def _track(old: RunRecord, new: RunRecord, track: str, paired: Paired, rows: list[Row], means: Means) -> Row:
    metric = paired.settings.primary_metric
    scores = paired.scores[paired.scores["metric"] == metric]
    tasks = {task["task_id"]: task for task in paired.tasks}

    rows = [row for row in rows if row["metric"] == metric]
    pooled = {row["arm"]: row for row in rows if row["stratum"] == ALL}
    arms = {
        arm: _arm(paired, pooled[arm], rows, means)
        | {"changed": _changes(old, new, arm)}
        | {"failed_old": _failed(old, track, arm), "failed_new": _failed(new, track, arm)}
        for arm in new.arms[track]
        if arm in pooled
    }
    moved = scores.assign(size=(scores["new"] - scores["old"]).abs()).query(f"size > {TIE}")
    largest = moved.sort_values(["size", "arm", "task_id"], ascending=[False, True, True]).head(_TASKS_SHOWN)
    before, after = tasks_of(old, track).keys(), tasks_of(new, track).keys()
    unscored = [arm for arm in new.arms[track] if arm in old.arms[track] and arm not in arms]
    return {
        "metric": metric,
        "tasks": int(scores["task_id"].nunique()),
        "tasks_only_old": sorted(before - after),
        "tasks_only_new": sorted(after - before),
        "tasks_unlike": paired.unlike,
        "notes": paired.notes
        + [f"No task has {metric} in both runs for {listed(unscored)}."] * bool(unscored),
        "arms": arms,
        "moved_most": [
            row | {key: tasks[row["task_id"]][key] for key in ("kind", "query")}
            for row in largest[["arm", "task_id", "old", "new"]].to_dict("records")
        ],
    }


def _arm(paired: Paired, pooled: Row, rows: list[Row], means: Means) -> Row:
    """How an arm moved, on all tasks and on each kind. `rows` are all arms' on the primary metric."""
    arm, metric, settings = pooled["arm"], pooled["metric"], paired.settings

    def result(row: Row, side: int) -> Row:
        outcome = _OUTCOMES.get(side, "inconclusive" if row["wins"] or row["losses"] else "same")
        was, now = means[arm, row["stratum"], metric]
        return {"outcome": outcome, "old": was, "new": now} | {key: row[key] for key in _COMPARED}

    def by_task() -> list[Difference]:
        own = paired.scores[(paired.scores["arm"] == arm) & (paired.scores["metric"] == metric)]
        moved = dict(zip(own["task_id"], own["new"] - own["old"], strict=True))
        tasks = (task for task in paired.tasks if task["task_id"] in moved)
        return [Difference(task["kind"], task["group_id"], moved[task["task_id"]]) for task in tasks]

    sign, is_clear = paired.signs[metric], pooled["ci_low"] is not None and pooled["p_holm"] < settings.alpha
    side = is_clear * (sign if pooled["delta"] > 0 else -sign)
    of_kinds = {
        kind: row for kind in JOBS for row in rows if (row["arm"], row["stratum"]) == (arm, f"kind={kind}")
    }
    found = ByKind()
    if len(of_kinds) > 1 and NO_GOLD not in of_kinds:
        rivals = sum(row["stratum"] == ALL and row["wins"] + row["losses"] > 0 for row in rows)
        found = by_kind(of_kinds, pooled, side, sign, max(rivals, 1), by_task, settings)
    return (
        result(pooled, side)
        | ({"outcome": "mixed"} if found.disagree else {})
        | {"kinds": {one.kind: result(one.comparison | {"p_holm": one.p}, one.side) for one in found.kinds}}
        | {"by_kind": standing(found.kinds if found.disagree else found.exceptions)}
    )


def _changes(old: RunRecord, new: RunRecord, arm: str) -> list[str]:
    what = "file" if "scored_runs" in new.provenance else "code"
    settings = differences(old.settings.get(arm), new.settings.get(arm))
    return [what] * (old.code.get(arm) != new.code.get(arm)) + list(settings)


def _failed(run: RunRecord, track: str, arm: str) -> int | None:
    """On how many tasks the arm failed. The leaderboard does not say so of a variant."""
    return next((row["failed"] for row in run.summaries[track]["leaderboard"] if row["arm"] == arm), None)


def in_short(movement: Row) -> str:
    """A sentence or two on the arms that moved most."""
    return " ".join(_headline(name, track) for name, track in movement["tracks"].items())


def _headline(name: str, track: Row) -> str:
    moved = [(arm, found) for arm, found in track["arms"].items() if found["outcome"] != "same"]
    moved.sort(key=lambda each: (each[1]["outcome"] == "inconclusive", -abs(each[1]["delta"])))
    where = f"on {counted(track['tasks'], 'shared task' if name == CODE else 'shared question')}"
    metric = metric_label(track["metric"])
    if not moved:
        return f"No arm's {metric} moved {where}."
    parts = [_claim(arm, found) for arm, found in moved[:_ARMS_IN_SHORT]]
    parts += [f"{len(moved) - _ARMS_IN_SHORT} more moved"] * (len(moved) > _ARMS_IN_SHORT)
    return f"{metric}, {where}: {'; '.join(parts)}."


def _claim(arm: str, found: Row) -> str:
    failures = ""
    if (found["failed_new"] or 0) != (found["failed_old"] or 0):
        failures = f", with {counted(found['failed_new'] or 0, 'failure')} against {found['failed_old'] or 0}"
    if found["outcome"] == "mixed":
        return f"{arm} now {found['by_kind']}{failures}"
    verdict = "not clear" if found["outcome"] == "inconclusive" else found["outcome"]
    p = "" if found["p_holm"] is None else f", {p_clause(found['p_holm'])}"
    means = f"from {number(found['old'])} to {number(found['new'])}"
    return f"{arm} went {means} ({verdict}{p}){failures}" + f", but {found['by_kind']}" * bool(
        found["by_kind"]
    )


def as_text(movement: Row) -> str:
    """The whole comparison, for the terminal."""
    parts = [f"{wrapped('Old: ' + movement['old'])}\n{wrapped('New: ' + movement['new'])}"]
    for name, track in movement["tracks"].items():
        parts += _track_text(name, track)
    notes = [f"On {track}, {why}." for track, why in movement["not_compared"].items()]
    for side in ("old", "new"):
        if arms := movement[f"arms_only_{side}"]:
            notes.append(f"Only in the {side} run: {listed(arms)}.")
    if movement["changed"]:
        notes.append(f"Other changes: {'; '.join(movement['changed'])}.")
    return "\n\n".join(filter(None, (*parts, "\n".join(map(wrapped, notes)))))


def _track_text(name: str, track: Row) -> Iterator[str]:
    yield wrapped(_headline(name, track))
    table = [["Arm", "Old", "New", *COMPARED_HEADINGS, "Better", "Worse"]]
    notes = []
    for arm, found in track["arms"].items():
        if found["outcome"] not in ("mixed", "same"):
            table.append(_cells(arm, found))
        if found["by_kind"]:
            table += [_cells(f"{arm}: {kind}", own) for kind, own in found["kinds"].items()]
        if found["changed"]:
            notes.append(f"Changed in {arm}: {'; '.join(found['changed'])}.")
        elif found["outcome"] != "same":
            notes.append(
                f"{arm} has the same code and settings; an input changed, or it is not deterministic."
            )
    if len(table) > 1:
        yield text_table(table)
        if same := [arm for arm, found in track["arms"].items() if found["outcome"] == "same"]:
            notes.append(f"The same on every task: {listed(same)}.")
    for side in ("old", "new"):
        if tasks := track[f"tasks_only_{side}"]:
            notes.append(f"Left out: {counted(len(tasks), 'task')} that only the {side} run has.")
    for what, count in Counter(track["tasks_unlike"].values()).items():
        notes.append(f"Left out: {counted(count, 'task')} with the same id but another {what}.")
    yield "\n".join(map(wrapped, notes + track["notes"]))
    if track["moved_most"]:
        yield "\n".join(["Moved most:", *map(_task_line, track["moved_most"])])


def _cells(label: str, found: Row) -> list[str]:
    compared = compared_cells(found, _SIDES.get(found["outcome"], 0))
    return [
        label,
        number(found["old"]),
        number(found["new"]),
        *compared,
        str(found["wins"]),
        str(found["losses"]),
    ]


def _task_line(row: Row) -> str:
    query = shortened(row["query"].partition("\n")[0], _QUERY_CHARS)
    return printable(
        f"  {row['arm']}  {number(row['old'])} to {number(row['new'])}  {row['task_id']}  {query}"
    )
