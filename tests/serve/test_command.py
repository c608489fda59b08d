import io
import json

import pytest

from goldtrace.cli.main import main
from goldtrace.index.tokens import count_tokens
from goldtrace.serve.searcher import Searcher
from support.histories import shop


@pytest.fixture
def folder(tmp_path, monkeypatch):
    folder = shop(tmp_path / "shop", changes=4).folder
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def search(folder, capsys, monkeypatch):
    def run(*arguments, stdin=""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        assert main(["search", *arguments]) == 0
        printed = capsys.readouterr().out
        return json.loads(printed) if "--json" in arguments else printed

    return run


def test_hits_are_printed_from_the_current_folder_with_lines_and_reasons(search, folder, monkeypatch):
    monkeypatch.chdir(folder / "tests")
    first, second = search("unit_price", "gives", "cents").splitlines()[:2]
    assert first.startswith("../shop/prices.py:1  (")
    assert "matches" in first
    assert second == "  1: def unit_price(item):"


@pytest.mark.parametrize("arguments", [(), ("-",)])
def test_a_stack_trace_on_standard_input(search, arguments):
    trace = 'Traceback:\n  File "/srv/shop/refunds.py", line 2, in refund_order\nAttributeError: paid\n'
    results = search(*arguments, "--json", stdin=trace)["results"]
    assert results[0]["path"] == "shop/refunds.py"
    assert not any("given" in reason for hit in results for reason in hit["reasons"])


def test_a_given_file_brings_its_uncommitted_change_and_nothing_is_written(search, folder):
    with (folder / "shop/cart.py").open("a") as file:
        file.write("refund_order(cart)\n")
    (folder / "README.md").touch()  # which tempts git to refresh its index
    before = {path: path.stat().st_mtime_ns for path in folder.rglob("*")}
    tests = search("--given", "shop/cart.py", "--want", "tests", "--json")["results"]
    assert tests[0]["path"] == "tests/test_cart.py"
    assert any("given" in reason for reason in tests[0]["reasons"])
    related = {hit["path"]: hit["score"] for hit in search("--given", "shop/cart.py", "--json")["results"]}
    without = Searcher(folder).search(diff=" ", given=["shop/cart.py"], want="related").results
    assert "shop/cart.py" not in related
    assert related["shop/refunds.py"] > next(hit.score for hit in without if hit.path == "shop/refunds.py")
    assert before == {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


@pytest.mark.parametrize("budget", [0, 15, 60])
def test_hits_past_the_budget_are_listed_without_snippets(search, budget):
    results = search("shop cart total", "--budget", str(budget), "--json")["results"]
    assert len(results) > 4
    assert sum(count_tokens(hit["snippet"]) for hit in results) <= budget
    assert bool(results[0]["snippet"]) == bool(budget)
    assert not results[-1]["snippet"]


def test_it_says_when_it_is_unsure(search, folder):
    for number in range(30):
        (folder / f"shop/part{number}.py").write_text(f"def part{number}():\n    pass\n")
    assert search("The zeppelin's `altimeterGauge` part freezes").startswith("Unsure")
    assert search("unit_price gives cents").startswith("shop/prices.py")


def test_control_characters_do_not_reach_the_terminal(search, folder):
    (folder / "shop/colour.py").write_text("RED = '\x1b[31m'\r\n")
    assert "  1: RED = ' [31m'\n" in search("colour RED")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([" "], "nothing to search for"),
        (["cart", "--repo", "README.md"], "not a folder"),
        (["--given", "shop/none.py"], "no such file"),
        (["--given", __file__], "is not a file in"),
        (["cart", "--limit", "0"], "1 or more"),
    ],
)
def test_bad_input_gets_one_line(folder, capsys, arguments, complaint):
    assert main(["search", *arguments]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert complaint in line
