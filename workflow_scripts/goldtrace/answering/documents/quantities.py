"""Read a column's cells as the dates or quantities that they are, so that rows can be ordered."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from goldtrace.errors import InputError

Key = tuple[float, ...]

_TOTAL = re.compile(
    r"\W*(?:(?:grand |sub[- ]?)?totals?(?: \(.*| (?:of|for|all)\b.*)?|sum|overall|average|mean|.* total)\W*",
    re.I,
)
_NUMBER = re.compile(
    r"(?i)(?:[^\w.(−-]|[A-Z]{3} ){0,3}([(−-]?)[^\w.]{0,2}(\d[\d,]*(?:\.\d+)?|\.\d+) ?([a-zµ]*)"
)
_CLOCK = re.compile(r"(?i)(\d+):(\d\d(?:\.\d+)?)(?::(\d\d(?:\.\d+)?))? ?([ap]m)?")
_ISO = re.compile(r"(\d{4})[-/](\d\d?)(?:[-/](\d\d?))?(?:[ T](\d\d):(\d\d)\S*)?")
_NUMERIC_DATE = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)")
_QUARTER = re.compile(r"[QH]([1-4])\W(\d{4})|(\d{4})\W?[QH]([1-4])")
_VERSION = re.compile(r"v?(\d+(?:\.\d+)+|(?<=v)\d+)")
_NAMED_DATES = ("%d %b %Y", "%b %d %Y", "%b %Y", "%d %b %y", "%d %b", "%b %d")
_DAY = 86_400
# Each unit, then its size. An `m` is told by the other units of its column.
_UNITS = (
    "k thousand 1e3, m mn million 1e6, b bn billion 1e9, t tn trillion 1e12",
    "b byte 1, kb 1e3, mb 1e6, gb 1e9, tb 1e12, pb 1e15, kib ki 1024, mib mi 1048576, gib gi 1073741824,"
    " tib ti 1099511627776",
    "ns 1e-9, µs us 1e-6, ms millisecond 1e-3, s sec second 1, m min minute 60, h hr hour 3600,"
    f" d day {_DAY}, w wk week {7 * _DAY}, mo month {30.4 * _DAY}, y yr year {365 * _DAY}",
    "mm 1e-3, cm 1e-2, m 1, km 1e3",
    "mg 1e-3, g 1, kg 1e3, t tonne 1e6",
    "bps hz w wh 1, kbps khz kw kwh 1e3, mbps mhz mw mwh 1e6, gbps ghz gw gwh 1e9",
)
_FAMILIES = [
    {unit: float(group.split()[-1]) for group in family.split(",") for unit in group.split()[:-1]}
    for family in _UNITS
]


def is_total(cells: Sequence[str]) -> bool:
    """Whether a row sums up the others."""
    return bool(_TOTAL.fullmatch(next(filter(None, cells), "")))


def can_be_ordered(cell: str) -> bool:
    return bool(_NUMBER.match(cell) or _VERSION.fullmatch(cell) or _date(cell))


def sort_keys(name: str, cells: Sequence[str]) -> list[Key | None]:
    """A key for each cell of the column `name`, or None for one that is no date or quantity."""
    versions = [found[1] if (found := _VERSION.fullmatch(cell)) else None for cell in cells]
    is_dated = any(_NUMERIC_DATE.fullmatch(cell) and cell[-4:].isdigit() for cell in cells)
    is_version = re.search(r"(?i)version|release$", name) or any(
        re.match(r"v\d|\d+\.\d+\.\d", c) for c in cells
    )
    if any(versions) and is_version and not is_dated and "date" not in name.lower():
        return [tuple(map(float, one.split("."))) if one else None for one in versions]
    if any(map(_NUMERIC_DATE.fullmatch, cells)):
        return _numeric_dates(name, cells)
    if any(dates := list(map(_date, cells))):
        return [
            date or ((float(cell),) if cell.isdecimal() else None)
            for date, cell in zip(dates, cells, strict=True)
        ]
    if any(clocks := list(map(_CLOCK.fullmatch, cells))):
        has_hours = any(found and (found[3] or found[4]) for found in clocks)
        return [found and _clock(found, has_hours) for found in clocks]
    return _quantities(cells)


def _date(cell: str) -> Key | None:
    if (found := _ISO.fullmatch(cell)) and int(found[2]) <= 12:
        return tuple(map(float, found.groups("0")))
    if found := _QUARTER.fullmatch(cell):
        return float(found[2] or found[3]), float(found[1] or found[4])
    parts = re.findall(r"\d+|[^\W\d]+", re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|^\w{3,6}day,|\bof\b", "", cell))
    for form in _NAMED_DATES if 1 < len(parts) < 4 else ():
        with suppress(ValueError):
            day = datetime.strptime(" ".join(part if part.isdigit() else part[:3] for part in parts), form)
            names = (part.lower() for part in parts if not part.isdigit())
            if all(day.strftime("%B").lower().startswith(name) for name in names):
                return day.year, day.month, day.day
    return None


def _numeric_dates(name: str, cells: Sequence[str]) -> list[Key | None]:
    """Dates such as 04/03/2024. The column must show whether the day comes first, if that matters."""
    found = list(map(_NUMERIC_DATE.fullmatch, cells))
    readings = []
    for month, day in ((3, 1), (1, 3)):
        if all(int(one[month]) <= 12 and (one[2] != "." or day == 1) for one in found if one):
            keys: list[Key | None] = [
                (int(one[4]) + 2000 * (len(one[4]) == 2), int(one[month]), int(one[day]))
                if one
                else _date(cell)
                for one, cell in zip(found, cells, strict=True)
            ]
            readings.append(keys)
    orders = {tuple(sorted(range(len(keys)), key=lambda at: keys[at] or ())) for keys in readings}
    if len(orders) != 1:
        raise InputError(
            f"the dates under '{name}' may have the day or the month first; write them as 2024-01-31"
        )
    return readings[0]


def _clock(found: re.Match[str], has_hours: bool) -> Key:
    first, second, third = (float(found[at] or 0) for at in (1, 2, 3))
    if found[4]:
        return first % 12 + 12 * (found[4].lower() == "pm"), second, third
    return (0, first, second) if has_hours and not found[3] else (first, second, third)


def _quantities(cells: Sequence[str]) -> list[Key | None]:
    found = list(map(_NUMBER.match, cells))
    written = [one[3].lower() if one else "" for one in found]
    units = [unit if any(unit in own for own in _FAMILIES) else unit.removesuffix("s") for unit in written]
    sizes = max(_FAMILIES, key=lambda family: len(family.keys() & units))
    return [
        (float(one[2].replace(",", "")) * sizes.get(unit, 1) * (-1 if one[1] else 1),) if one else None
        for one, unit in zip(found, units, strict=True)
    ]
