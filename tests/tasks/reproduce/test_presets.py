"""Each runner, for real, on a history of one fix."""

import shutil

import pytest

from goldtrace.tasks.reproduce.presets import cargo, go, protocol
from support.histories import History
from support.stages import by_kind

GO_TEST = 'func Test%s(t *testing.T) {\n\tif Total(2) != %d {\n\t\tt.Fatal("wrong total")\n\t}\n}\n'
GO_HEAD = 'package shop\n\nimport "testing"\n\n' + GO_TEST % ("Old", 0)
RUST_TEST = "#[test]\nfn %s() {\n    assert_eq!(shop::total(2), %d);\n}\n"

# By program: other files, the source, the fix's test, and what the query must be and say.
PROJECTS = {
    "python3": (
        {"src/shop/__init__.py": ""},
        ("src/shop/cart.py", "def total(n):\n    return n * 2\n"),
        (
            "tests/test_cart.py",
            "from shop.cart import total\n\ndef test_triples():\n    assert total(2) == 6, object()\n\n"
            "def test_stale():\n    assert total(2) == 0\n",
        ),
        ("python3 -m pytest tests/test_cart.py", "tests/test_cart.py:4: in test_triples"),
    ),
    "go": (
        {"shop/go.mod": "module shop\n\ngo 1.20\n", "shop/cart_test.go": GO_HEAD},
        ("shop/cart.go", "package shop\n\nfunc Total(n int) int { return n * 2 }\n"),
        ("shop/cart_test.go", GO_HEAD + GO_TEST % ("Triples", 6) + GO_TEST % ("Stale", 0)),
        ("go -C ./shop test . -run '^(TestStale|TestTriples)$'", "--- FAIL: TestTriples\n    cart_test.go:"),
    ),
    "cargo": (
        {"Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'},
        ("src/lib.rs", "pub fn total(n: u32) -> u32 { n * 2 }\n"),
        ("tests/cart.rs", RUST_TEST % ("triples", 6) + RUST_TEST % ("stale", 0)),
        ("cargo test --test=cart", "thread 'triples' panicked at tests/cart.rs:3"),
    ),
    "npm": (
        {"package.json": '{"scripts": {"test": "node --test"}}'},
        ("lib/cart.js", "exports.total = (n) => n * 2\n"),
        (
            "test/cart.test.js",
            "require('node:test')('triples', () => require('same')(require('../lib/cart').total(2), 6))\n",
        ),
        ("npm test -- test/cart.test.js", "(test/cart.test.js:1:"),
    ),
}


@pytest.mark.parametrize("program", PROJECTS)
def test_a_fix_is_reproduced(program, bubblewrap, reproduce, tmp_path):
    if not shutil.which(program):
        pytest.skip(f"{program} is not on PATH")
    others, (source, code), (test, test_code), (command, words) = PROJECTS[program]
    history = History(tmp_path / "shop")
    base = history.commit("Start", others | {source: code})
    fix = history.commit("fix", {source: code.replace("* 2", "* 3"), test: test_code})
    (modules := tmp_path / "node_modules").mkdir()
    (modules / "same.js").write_text("module.exports = (a, b) => require('assert').equal(a, b)\n")

    result = reproduce(history, dependencies={"node_modules": str(modules)} if program == "npm" else {})

    assert result.attempts["reason"].to_pylist() == [None], result.attempts["output"][0]
    task = by_kind(result, fix)["trace2code"]
    assert (task["title"], task["gold"], task["base_commit"]) == (command, [source], base)
    assert words in task["body"]
    assert not [word for word in ("/checkout", str(tmp_path), "stale", "Stale") if word in task["body"]]
    assert result.hunks["path"].to_pylist() == [source]


def test_go_runs_all_of_a_files_tests_when_only_their_table_changed():
    before = "var cases = 1\nfunc TestMain(m *M) {}\nfunc TestA(t *T) {}\nfunc TestB(t *T) {}\n"
    change = protocol.TestChange(["a/a_test.go"], {"go.mod"}, lambda _: (before, before.replace("1", "2")))
    assert go.command(change) == ["go", "test", "./a", "-run", "^(TestA|TestB)$"]


@pytest.mark.parametrize(
    ("path", "target"),
    [
        ("tests/suite/cart.rs", "--test=suite"),
        ("tests/common/mod.rs", "--tests"),
        ("src/tests.rs", "--tests"),
    ],
)
def test_cargo_finds_the_package_and_the_target(path, target):
    tree = {"Cargo.toml", "shop/Cargo.toml", "shop/tests/suite/main.rs"}
    change = protocol.TestChange([f"shop/{path}"], tree, lambda _: ("", ""))
    assert cargo.command(change) == ["cargo", "test", "--manifest-path", "./shop/Cargo.toml", target]
