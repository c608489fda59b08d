import pytest

from goldtrace.errors import InputError
from support.forge_records import config_of, specs_of


@pytest.fixture
def sheet(tmp_path, monkeypatch):
    monkeypatch.delenv("GH_TOKEN")

    def write(text):
        (tmp_path / "issues.csv").write_text(text, "utf-8")
        return {"issues_csv": str(tmp_path / "issues.csv")}

    return write


def test_a_spreadsheet_gives_tasks_with_no_token_and_no_request(server, history, mined, sheet, stages):
    start = history.head
    merge = history.merge("Merge", ("Apply coupons", "shop/cart.py"), ("Price them", "shop/prices.py"))
    fix = history.append("SHOP-2", "shop/refunds.py")
    rows = [
        "\ufeffExport of fixed bugs;;;",
        "Issue key;Summary;Description;Fix Commit",
        f'SHOP-1;[SHOP-1] Cart total ignores coupons;"Since May;\r\nsee {merge[:9]}";{merge[:10].upper()}',
        ";;;",
        f"SHOP-2;Refunds lose the deposit;;https://forge.invalid/shop/commit/{fix}",
        "SHOP-3;Receipts are blank;;",
        "SHOP-4;Vouchers expire early;;abcdef123456",
        f"SHOP-5;Invoices lack tax;;{fix}, {merge}",
    ]
    found = mined(forge=sheet("\r\n".join(rows)))
    assert [(t["title"], t["body"], t["base_commit"], t["gold"]) for t in found.tasks] == [
        ("Refunds lose the deposit", "", merge, ["shop/refunds.py"]),
        ("Cart total ignores coupons", "Since May;\nsee", start, ["shop/cart.py", "shop/prices.py"]),
    ]
    assert found.reasons == {"SHOP-3": "no_fix_commit", "SHOP-4": "not_in_history", "SHOP-5": "several_fixes"}
    assert stages.validate(history, found).tasks.num_rows == 2
    assert server.requests == []


def test_rows_that_share_a_fix_make_one_task(history, mined, sheet):
    fix = history.append("Fix", "shop/cart.py")
    forge = sheet(f"issue,commit\nCoupons are ignored,{fix}\nTotals round up,{fix[:8]}\n")
    (task,) = mined(forge=forge).tasks
    assert (task["body"], task["tags"]) == ("Coupons are ignored\n\nTotals round up", ["several_issues"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("title,fix_commit\nTotals round up,1.23E+06\n", r"issues.csv:2: .*'1.23E\+06' is no commit hash"),
        ("title,status\nTotals round up,done\n", "issues.csv:1: the header lacks 'fix_commit'"),
        ("title,fix_commit\n", "issues.csv: has no rows"),
    ],
)
def test_a_bad_sheet_stops_the_plan(server, history, tmp_path, sheet, text, message):
    with pytest.raises(InputError, match=message):
        specs_of(config_of(server, history.folder, tmp_path / "out", forge=sheet(text)))


def test_an_edited_sheet_is_mined_again(server, history, tmp_path, sheet):
    def spec(title):
        forge = sheet(f"title,fix_commit\n{title},{history.head}\n")
        return specs_of(config_of(server, history.folder, tmp_path / "out", forge=forge))["mine_forge"]

    assert spec("Totals round up") == spec("Totals round up") != spec("Totals round down")
