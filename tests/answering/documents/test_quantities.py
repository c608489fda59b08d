"""Cells are ordered as the dates and quantities that they are."""

import pytest

from goldtrace.answering.documents.quantities import is_total, sort_keys
from goldtrace.errors import InputError


@pytest.mark.parametrize(
    "rising",
    [
        "15 Jan 2022|25 Feb 2024|4 Mar 2024",
        "Sept 9, 2021|March 3rd, 2022|Monday, 4 April 2022|2023-01-05",
        "Dec 2023|Jan 2024",
        "31/12/2023|04/01/2024|01/02/2024",
        "12/31/23|1/4/24|2/1/24",
        "02.01.2024|01.02.2024",
        "Q4 2023|Q1 2024",
        "999|950K|1.2M|3 billion",
        "$950|$1,200|USD 1,300|$1.4k",
        "(500)|-$20|-3|0.5|.75|2",
        "512 KB|900 MB|1.5 GB|2 TiB",
        "800 ms|45 s|5m|2 hours|3 days|1 year",
        "90 cm|5 m|1 km",
        "59:10|1:02:00",
        "9:30 am|12:15 pm|1:00 pm",
        "v1.9|v1.10|v2",
        "0.9.1|0.10.0|1.0.0",
        "9%|12.5%",
    ],
)
def test_cells_are_ordered_by_what_they_mean(rising):
    keys = sort_keys("value", rising.split("|"))
    assert keys == sorted(set(keys))


def test_a_decimal_is_a_version_only_in_a_column_of_versions():
    (version, later), (number, smaller) = (
        sort_keys(name, ["3.9", "3.10"]) for name in ("Python version", "load")
    )
    assert version < later and number > smaller


def test_a_cell_with_no_value_has_no_place():
    assert sort_keys("size", ["n/a", "", "4 Marbles", "5"]) == [None, None, (4,), (5,)]


def test_dates_that_could_be_ordered_in_two_ways_are_refused():
    with pytest.raises(InputError, match="day or the month first"):
        sort_keys("start", ["01/02/2024", "02/01/2024"])


def test_a_row_of_totals_is_told_from_a_name():
    names = [
        "Total",
        "TOTAL:",
        "Grand total",
        "Subtotal",
        "Total (EUR)",
        "TotalEnergies",
        "Total Recall",
        "Summit",
    ]
    assert [name for name in names if is_total(["", name, "5"])] == names[:5]
