"""Relevance judgments: which of the files that a row lists are gold. A grade of 0 or less is not."""

from collections.abc import Mapping, Sequence
from typing import Any

from goldtrace.errors import InputError
from goldtrace.io.csv_rows import snake_case
from goldtrace.io.rows import HIT_KEYS, as_list, as_number, first_key, first_of, snake_keys, tidy_path

GRADE_KEYS = (
    *("relevance", "rel", "relevant", "is_relevant", "is_gold", "grade", "judgment", "judgement"),
    *("relevance_grade", "relevance_score", "relevance_label", "relevance_level", "qrel"),
)

# A tracker means other things by these, so they are grades only beside a single file.
_LOOSE_GRADE_KEYS = ("label", "score", "rating", "gain")
_WORDS = dict.fromkeys(("false", "no", "n", "none", "irrelevant", "not_relevant", "non_relevant"), False)
_WORDS |= dict.fromkeys(("nonrelevant", "negative"), False)
_WORDS |= dict.fromkeys(("true", "yes", "y", "x", "relevant", "highly_relevant", "partially_relevant"), True)
_WORDS |= dict.fromkeys(("positive", "partial", "high", "medium", "low"), True)


def grade_key(row: Mapping[str, Any], has_one_file: bool) -> str | None:
    """The column that grades the row's files, if there is one."""
    loose = (key for key in _LOOSE_GRADE_KEYS if has_one_file and _verdict(row.get(key)) is not None)
    return first_key(row, GRADE_KEYS) or next((key for key in GRADE_KEYS if key in row), next(loose, None))


def judged_files(files: Any, grades: Sequence[Any] = ()) -> dict[str, bool]:
    """Whether each file is gold. `files` are paths, objects with a path, or grades by path.

    `grades` has one for all of the files, or one for each.
    """
    if isinstance(files, dict) and snake_keys(files).keys().isdisjoint(HIT_KEYS):
        files, grades = list(files), list(files.values())
    entries = as_list(files)
    if len(grades) <= 1:
        grades = list(grades or [True]) * len(entries)
    if len(grades) != len(entries):
        raise InputError(f"{len(grades)} grades stand beside {len(entries)} files; give one for each file")
    judged: dict[str, bool] = {}
    for entry, shared in zip(entries, grades, strict=True):
        cells = snake_keys(entry) if isinstance(entry, dict) else {"path": entry}
        path, key = first_of(cells, HIT_KEYS), grade_key(cells, has_one_file=True)
        if not isinstance(path, str) or not path.strip():
            raise InputError(
                "'files' holds something that is not a path; use strings, or objects with 'path'"
            )
        grade = cells[key] if key else shared
        if (is_gold := _verdict(grade)) is None:
            shown = "empty" if grade in (None, "") else f"{grade!r:.40}"
            raise InputError(f"the relevance of {path} is {shown}; write a number, 0 if it is not relevant")
        add_judgment(judged, tidy_path(path), is_gold)
    return judged


def add_judgment(judged: dict[str, bool], path: str, is_gold: bool) -> None:
    if judged.setdefault(path, is_gold) != is_gold:
        raise InputError(f"{path} is judged both relevant and not relevant; keep one judgment")


def _verdict(grade: Any) -> bool | None:
    number = as_number(grade)
    return number > 0 if number is not None else _WORDS.get(snake_case(str(grade or "")))
