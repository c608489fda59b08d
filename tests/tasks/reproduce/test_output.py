import pytest

from goldtrace.tasks.reproduce.output import bounded, tidy, unrelated_cause


@pytest.mark.parametrize(
    ("printed", "kept"),
    [
        ("..F.   [100%]\n\x1b[31m1 failed, 3 passed in 0.12s\x1b[0m\r\n", "1 failed, 3 passed"),
        ("E   <Cart object at 0x7f3a5c0d1e50>", "E   <Cart object at 0x...>"),
        ("E   <shop.Cart obj...c0d1e50>", "E   <shop.Cart obj...0x...>"),
        ("E     - \x1b[1mbold", r"E     - \x1b[1mbold"),
        ("--- FAIL: TestCart (0.01s)\nFAIL\tshop\t0.004s", "--- FAIL: TestCart\nFAIL\tshop"),
        ("goroutine 34 [running]:\n\tcart.go:9 +0x1d", "goroutine N [running]:\n\tcart.go:9"),
        ("2026/05/06 22:52:25 GET 127.0.0.1:41234 in 2.041µs", "<time> GET 127.0.0.1:<port> in <duration>"),
        ("thread 'total' (812) panicked", "thread 'total' panicked"),
        ("   × triples 9ms\n  ✕ doubles (3 ms)", "   × triples\n  ✕ doubles"),
        ("shop.Total(0x754?, 0x2)", "shop.Total(0x...?, 0x2)"),
        ("not ok 1\n  duration_ms: 1.9\n# duration_ms 40.2", "not ok 1"),
        ("open <tmp>/cart81723/a.txt", "open <tmp>/.../a.txt"),
        ("../usr/lib/python3/dist-packages/attr/a.py:1", "<packages>/attr/a.py:1"),
        ("../usr/lib/python3.11/json/a.py:1", "<toolchain>/python3.11/json/a.py:1"),
    ],
)
def test_what_varies_between_runs_or_machines_is_taken_out(printed, kept):
    assert tidy(printed) == kept


def test_what_an_assertion_compares_stays():
    text = "E   assert '0:00:01' == '0:00:02'\ngot 0xff after 5s from 127.0.0.1:8080 on 2024-01-02"
    assert tidy(text) == text


def test_one_endless_line_is_bounded_too():
    assert len(tidy("ab" * 100_000)) == 303
    assert len(bounded("x" * 999, 200)) <= 200


@pytest.mark.parametrize(
    ("output", "reason"),
    [
        ("E   ModuleNotFoundError: No module named 'yaml'", "missing_dependency"),
        ("Error: Cannot find module 'left-pad'", "missing_dependency"),
        ("sh: 1: jest: not found", "missing_dependency"),
        ("a.go:4:2: module lookup disabled by GOPROXY=off", "missing_dependency"),
        ('exec: "git": executable file not found in $PATH', "missing_dependency"),
        ("error: no matching package named `serde` found", "missing_dependency"),
        (
            "subprocess.py:1950: in _execute_child\n    raise child_exception_type(errno_num)\n"
            "E   FileNotFoundError: [Errno 2] No such file or directory: 'convert'",
            "missing_dependency",
        ),
        ("E   ModuleNotFoundError: No module named 'shop.taxes'", "needs_new_file"),
        ("Error: Cannot find module '../shop/taxes.js'", "needs_new_file"),
        ("E   MemoryError", "test_out_of_memory"),
        ("E   ModuleNotFoundError: No module named 'shop.crat'", None),
        ("E   ImportError: cannot import name 'total' from 'shop.cart'", None),
        ("mux_test.go:9: got 404 page not found", None),
    ],
)
def test_causes_outside_the_code_are_told_from_bugs(output, reason):
    cause = unrelated_cause(output, {"shop/taxes.py"}, {"shop/__init__.py"})
    assert (cause and cause.reason) == reason
