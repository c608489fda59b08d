"""What moved between two runs, and what had changed: as data, and in words."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from goldtrace.errors import InputError
from goldtrace.io.parquet import Row
from goldtrace.io.text import printable
from goldtrace.report.pairing import Paired, differences, pair, tasks_of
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
)
from goldtrace.score.compare.statistics import TIE
from goldtrace.score.compare.strata import ALL

_SIDES = {"better": 1, "worse": -1}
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
    setups = (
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
        "changed": list(differences(*setups)),
        "comparisons": comparisons,
    }


def _track(
    old: RunRecord, new: RunRecord, track: str, paired: Paired, rows: list[Row], means: dict[Any, Any]
) -> Row:
    metric = paired.settings.primary_metric
    scores = paired.scores[paired.scores["metric"] == metric]
    tasks = {task["task_id"]: task for task in paired.tasks}

    def result(row: Row) -> Row:
        is_clear = row["ci_low"] is not None and row["p_holm"] < paired.settings.alpha
        outcome = "better" if row["delta"] * paired.signs[metric] > 0 else "worse"
        outcome = outcome if is_clear else "inconclusive" if row["wins"] or row["losses"] else "same"
        was, now = means[row["arm"], row["stratum"], metric]
        shown = {key: row[key] for key in ("n", "delta", "ci_low", "ci_high", "p_holm", "wins", "losses")}
        return {"outcome": outcome, "old": was, "new": now} | shown

    arms = {}
    for arm in new.arms[track]:
        own = {row["stratum"]: row for row in rows if (row["arm"], row["metric"]) == (arm, metric)}
        if not own:
            continue
        kinds = {at.removeprefix("kind="): result(row) for at, row in own.items() if at.startswith("kind=")}
        arms[arm] = result(own[ALL]) | {"kinds": kinds, "changed": _changes(old, new, arm)}
        if _SIDES.keys() <= {kind["outcome"] for kind in kinds.values()}:
            arms[arm]["outcome"] = "mixed"
        arms[arm]["failed_old"], arms[arm]["failed_new"] = (_failed(run, track, arm) for run in (old, new))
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
    return f"In {metric} {where}, {'; '.join(parts)}."


def _claim(arm: str, found: Row) -> str:
    failures = ""
    if (found["failed_new"] or 0) != (found["failed_old"] or 0):
        failures = f", with {counted(found['failed_new'] or 0, 'failure')} against {found['failed_old'] or 0}"
    if found["outcome"] == "mixed":
        better, worse = (
            listed([kind for kind, own in found["kinds"].items() if own["outcome"] == side])
            for side in _SIDES
        )
        return f"{arm} is better at {better} and worse at {worse}{failures}"
    verdict = "not clear" if found["outcome"] == "inconclusive" else found["outcome"]
    p = "" if found["p_holm"] is None else f", {p_clause(found['p_holm'])}"
    return f"{arm} went from {number(found['old'])} to {number(found['new'])} ({verdict}{p}){failures}"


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
        if found["outcome"] == "mixed":
            table += [_cells(f"{arm}: {kind}", own) for kind, own in found["kinds"].items()]
        elif found["outcome"] != "same":
            table.append(_cells(arm, found))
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
