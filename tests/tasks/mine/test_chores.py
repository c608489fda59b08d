import pytest

from goldtrace.index.roles import role_of
from goldtrace.io.git.patches import hunks_between
from goldtrace.tasks.mine.chores import chore_fault
from goldtrace.tasks.mine.edits import Diff, Edit
from goldtrace.tasks.mine.messages import fault_of


def edit(path, old, new, times=1):
    """Replace `old` by `new` in so many separate hunks."""
    gaps = ["".join(f"filler({n}, {line})\n" for line in range(9)) for n in range(times)]
    sides = ("".join(f"{gap}{text}\n" for gap in gaps).encode() for text in (old, new))
    return Edit(path, role_of(path), hunks_between(*sides))


REWRITE = edit("cart.go", "if n > limit {", "if n >= limit {")
GROWTH = edit("cart.go", "save()", "check()\nnotify()\nsave()")
NEW_TEST = edit("cart_test.go", "a()", "a()\nb()\nc()\nd()")
SCATTERED = [REWRITE, edit("mail.go", "send(a)", "post(a)"), edit("tax.go", "rate = x", "rate = y")]
SAME_EDIT = [edit(path, "Split(s)", "Cut(s)", 2) for path in ("cart.go", "mail.go")]
NEW_CASE = [edit(path, "sizes(S, L)", "sizes(S, L, XL)", 2) for path in ("cart.go", "mail.go")]
ONE_PLACE = [edit(path, "Split(s)", "Cut(s)", 2) for path in ("cart.h", "cart.c")]


@pytest.mark.parametrize(
    ("title", "edits", "reason"),
    [
        ("Cut header lines at the first colon", SAME_EDIT, "sweep"),
        ("Remove TODOs after Elixir v1.14", SCATTERED, "sweep"),
        ("Add tests for bulk discounts", [REWRITE, NEW_TEST], "mostly_tests"),
        ("Add a bunch of tests here and there", [REWRITE, NEW_TEST], "mostly_tests"),
        ("Fix warnings on OTP 27", [REWRITE], "housekeeping"),
        ("refactor(cart): remove a redundant closure", [REWRITE], "housekeeping"),
        ("Avoid a potential nil dereference", [GROWTH], "names_no_place"),
        ("Be stricter with types", [REWRITE, NEW_TEST], "names_no_place"),
        ("Support coupons", [GROWTH], "names_no_place"),
        ("Support coupons", [*SCATTERED, NEW_TEST], "names_no_place"),
    ],
)
def test_chores(title, edits, reason):
    assert chore_fault(title, Diff(edits)) == reason


@pytest.mark.parametrize(
    ("title", "edits"),
    [
        ("Fix the duplicate low-stock reorder email warning", [REWRITE]),
        ("Fix the low stock warning", [REWRITE, NEW_TEST]),
        ("Show a warning for an expired coupon", [GROWTH]),
        ("Sort todos by deadline", [REWRITE]),
        ("Remove completed todos", [REWRITE]),
        ("Support coupons", [GROWTH, NEW_TEST]),
        ("Fix the return type of Cart.total", [REWRITE]),
        ("Fix test discovery in nested folders", [REWRITE, NEW_TEST]),
        ("Offer extra large parcels", NEW_CASE),
        ("Cut header lines at the first colon", ONE_PLACE),
        ("Cut header lines at the first colon", [*SAME_EDIT, NEW_TEST]),
        ("Charge tax on the postage of oversized orders", SCATTERED),
        ("修复连接池超时", [REWRITE]),
    ],
)
def test_changes_that_only_look_like_chores(title, edits):
    assert (fault_of(title), chore_fault(title, Diff(edits))) == (None, None)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('VERSION = "1.4.2"', 'VERSION = "1.5.0-rc1"', True),
        ('host = "127.0.0.1"', 'host = "0.0.0.0"', False),
        ("timeout = 1.5", "timeout = 2.5", False),
        ('if v > "1.4.2":', 'if v >= "1.5.0":', False),
    ],
)
def test_an_edit_of_only_a_version(old, new, expected):
    assert edit("shop.py", old, new).is_version_only == expected
