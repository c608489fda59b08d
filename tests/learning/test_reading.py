import pytest

from goldtrace.arms.protocol import Request
from goldtrace.learning.query import Query, phrases, read_change, stems_in
from goldtrace.learning.stack_traces import Frame, read_trace


@pytest.mark.parametrize(
    ("text", "frames"),
    [
        (
            '  File "/x/app.py", line 3, in main\n  File "C:\\lib\\pay.py", line 9, in charge',
            [("C:/lib/pay.py", 9, "charge"), ("/x/app.py", 3, "main")],
        ),
        ("shop/cart.py:12: in total", [("shop/cart.py", 12, "total")]),
        (
            "\tat a.Cart.total(Cart.java:41)\n\tat a.Main.run(Main.java:7)",
            [("Cart.java", 41, ""), ("Main.java", 7, "")],
        ),
        ("  --> src/cart.rs:19:53", [("src/cart.rs", 19, "")]),
        ("    at total (/app/cart.js:4:11)", [("/app/cart.js", 4, "")]),
        ("It takes 1.5:1 at 10:30", []),
    ],
)
def test_frames_come_nearest_to_the_error_first(text, frames):
    assert read_trace(text).frames == [Frame(*frame) for frame in frames]


@pytest.mark.parametrize(
    ("text", "failing", "missing", "owners"),
    [
        ("--- FAIL: TestTotal (0.00s)", ["TestTotal"], [], []),
        ("FAILED tests/test_a.py::test_total - assert", ["test_total"], [], []),
        ("test cart::total ... FAILED", ["cart::total"], [], []),
        ("  ● cart adds tax", ["cart adds tax"], [], []),
        ("c.Drop undefined (type *Cart has no field or method Drop)", [], ["Drop"], ["Cart"]),
        ("no method named `drain` found for struct `Cart` in", [], ["drain"], ["Cart"]),
        ("AttributeError: 'Cart' object has no attribute 'tax'", [], ["tax"], ["Cart"]),
        ("TypeError: cart.tax is not a function", [], ["cart.tax"], []),
    ],
)
def test_failing_tests_and_missing_names(text, failing, missing, owners):
    assert read_trace(text)[1:] == (failing, missing, owners)


def test_a_command_gives_way_to_what_failed_but_a_sentence_does_not():
    output = "go: downloading example.org/dep v1.0.0\n--- FAIL: TestCartTotal (0.00s)"
    query = Query(Request("id", "go test ./shop", output))
    assert query.title.split() == ["CartTotal"]
    assert "downloading" not in query.body
    sentence = "Running go test twice loses the cart"
    assert Query(Request("id", sentence, output)).title == sentence


def test_a_diff_is_read_as_its_changed_lines():
    context = "".join(f" far{n}\n" for n in range(5))
    change = read_change(f"--- a/x\n+++ b/x\n@@ -10,7 +10,7 @@ def total\n{context}-old\n+new\n after")
    assert (change.added, change.removed, change.lines) == ("new", "old", [15, 16])
    assert change.near.split() == ["def", "total", "far3", "far4", "after"]


def test_words_meet_the_identifiers_that_spell_them():
    assert stems_in("parsing headers").keys() <= stems_in("parseHeader").keys()
    assert stems_in("max_age").keys() == stems_in("MaxAge").keys()
    assert phrases("the max age").keys() & stems_in("MaxAge").keys()
