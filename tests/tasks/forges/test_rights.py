import pytest

from goldtrace.errors import InputError
from goldtrace.workflow.folder import claim_folder
from support.forge_records import commits_of, config_of, issue, pull, run_jobs, specs_of
from support.forge_server import TOKEN, Hidden


def test_hidden_commits_stop_the_crawl_and_name_the_right(server, history, mined):
    fix = history.append("Apply coupons", "shop/cart.py")
    server.pulls = [pull(1, fix, commits_of(history, "HEAD^.."), [issue(11)])]
    readable, server.pulls[0]["commits"] = server.pulls[0]["commits"], [Hidden()]
    with pytest.raises(InputError, match=r"not accessible.*Contents: read"):
        mined()
    server.pulls[0]["commits"] = readable
    assert [task["change"] for task in mined().tasks] == [fix]


def test_a_hidden_issue_is_asked_for_until_the_token_may_read_it(server, history, tmp_path, capsys):
    out = tmp_path / "out"
    config = config_of(server, history.folder, out)
    fix = history.append("Apply coupons", "shop/cart.py")
    server.pulls = [pull(1, fix, closes=[Hidden()])]

    def run():
        before = specs_of(config)["crawl"]
        found = run_jobs(config, out)
        return found, specs_of(config)["crawl"] != before

    claim_folder(out).close()
    found, is_stale = run()
    assert (found.reasons, is_stale) == ({"pull/1": "issue_not_readable"}, True)
    assert "hid linked issues" in capsys.readouterr().out
    server.pulls[0]["closingIssuesReferences"] = [issue(11)]
    found, is_stale = run()
    assert ([task["change"] for task in found.tasks], is_stale) == ([fix], False)
    assert not any(TOKEN.encode() in path.read_bytes() for path in out.rglob("*") if path.is_file())


def test_an_issue_with_a_hidden_event_may_have_been_fixed(server, history, mined):
    history.append("Later work", "shop/cart.py")
    hidden = Hidden(__typename="CrossReferencedEvent")
    server.issues = [issue(1, labels=[{"name": "upstream"}], timelineItems=[hidden])]
    assert mined("natural_no_gold").reasons == {"issues/1": "fixed_here"}
