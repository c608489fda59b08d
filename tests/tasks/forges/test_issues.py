import pytest

from goldtrace.tasks.forges.proposals import cleaned
from support.forge_records import SITE, commits_of, day, issue, pull
from support.forge_server import Hidden


def land(history, how):
    """Two commits on a branch, while the trunk gets someone else's. Returns its commits and the true base."""
    fork = history.head
    history.git("checkout", "--quiet", "-b", "topic")
    history.append("Apply coupons", "shop/cart.py", "tests/test_cart.py")
    history.append("Price coupons", "shop/prices.py")
    history.git("checkout", "--quiet", "trunk")
    base = history.append("Refund deposits", "shop/refunds.py")
    own = commits_of(history, "trunk..topic")
    if how == "merge":
        history.git("merge", "--no-ff", "--message", "Merge", "topic")
    elif how == "squash":
        history.git("merge", "--squash", "topic")
        history.commit("Apply coupons (#7)")
    elif how == "rebase":
        history.git("cherry-pick", f"{fork}..topic")
    else:
        history.git("checkout", "--quiet", "topic")
        history.git("merge", "--message", "Merge trunk", "trunk")
        own = commits_of(history, "trunk..topic")
        history.git("checkout", "--quiet", "trunk")
        history.git("merge", "--ff-only", "topic")
    history.day += 1
    return own, base


@pytest.mark.parametrize("how", ["merge", "squash", "rebase", "fast-forward"])
def test_every_way_of_merging_gives_the_base_and_the_diff(server, history, mined, stages, how):
    own, base = land(history, how)
    end = history.head
    history.append("Later work", "shop/refunds.py")
    hashes = " ".join([own[0][0][:8], *history.git("rev-list", f"{base}..{end}").split()])
    server.pulls = [pull(7, end, own, [issue(3, body=f"Seen since May. Fix: #7, {hashes}")])]
    found = mined()
    (task,) = found.tasks
    assert (task["base_commit"], task["change"]) == (base, end)
    assert task["gold"] == ["shop/cart.py", "shop/prices.py"]
    assert (task["title"], task["body"], task["tags"]) == (issue(3)["title"], "Seen since May. Fix: ,", [])
    assert stages.validate(history, found).gold["path"].to_pylist() == task["gold"]


def test_a_rebase_stops_at_the_pull_that_it_was_stacked_on(server, history, mined):
    history.git("checkout", "--quiet", "-b", "topic")
    history.append("Apply coupons", "shop/cart.py")
    history.append("Price coupons", "shop/prices.py")
    own = commits_of(history, "trunk..topic")
    history.git("checkout", "--quiet", "trunk")
    history.git("cherry-pick", own[0][0], own[1][0])
    lower = history.git("rev-parse", "HEAD~")
    server.pulls = [pull(1, lower, own[:1]), pull(2, history.head, own, [issue(3)])]
    assert [(task["base_commit"], task["gold"]) for task in mined().tasks] == [(lower, ["shop/prices.py"])]


def test_issues_that_may_have_seen_the_fix_are_tagged(server, history, mined):
    renamed = [{"__typename": "RenamedTitleEvent", "createdAt": day(2)}]
    cases = [
        ([issue(11, lastEditedAt=day(0.6))], []),
        ([issue(12, lastEditedAt=day(2))], ["issue_edited_after_fix"]),
        ([issue(13, timelineItems=renamed)], ["issue_edited_after_fix"]),
        ([issue(14, createdAt=day(2), author=None), issue(15)], ["issue_opened_after_fix", "several_issues"]),
    ]
    for n, (closes, _) in enumerate(cases, 1):
        server.pulls.append(pull(n, history.append("Fix", "shop/cart.py"), closes=closes, merged=20 - n))
    assert [task["tags"] for task in mined().tasks] == [tags for _, tags in cases]


def test_every_pull_is_a_task_or_has_a_reason(server, history, mined):
    def fix(*paths):
        return history.append("Fix", *paths or ["shop/cart.py"])

    server.pulls = [
        pull(1, fix(), closes=[issue(101)], merged=10),
        pull(2, fix(), closes=[issue(101)]),
        pull(3, fix()),
        pull(4, fix(), closes=[Hidden()]),
        pull(5, "b" * 40, closes=[issue(105)]),
        pull(6, fix("README.md"), closes=[issue(106)]),
        pull(7, fix(), closes=[issue(107, "Bug")]),
        pull(8, fix(), closes=[issue(108, author={"__typename": "Bot", "login": "scanner"})]),
        pull(9, fix(), closes=[issue(109)], merged=40),
        pull(10, fix("shop/cart.py", "shop/prices.py"), closes=[issue(110)]),
        pull(11, fix(), closes=[issue(111)], merged=15),
        pull(12, fix(), closes=[issue(112)], state="CLOSED"),
        pull(13, None, closes=[issue(113)], mergeCommit=None, headRefOid="c" * 40),
    ]
    found = mined(until=day(20)[:10], per_kind=1, max_files=1)
    assert found.evidence["url"].to_pylist() == [f"{SITE}/issues/111"]
    assert found.reasons == {
        "pull/1": "not_sampled",
        "pull/2": "repeated_issue",
        "pull/3": "no_closing_issue",
        "pull/4": "issue_not_readable",
        "pull/5": "not_in_history",
        "pull/6": "no_source_file",
        "pull/7": "vague_message",
        "pull/8": "bot",
        "pull/9": "outside_dates",
        "pull/10": "too_many_files",
        "pull/13": "not_in_history",
    }


@pytest.mark.parametrize(
    ("count", "news"),
    [(0, "(nothing_in_dates 1); widen mine.since"), (2, "(no_closing_issue 2); widen mine.since")],
)
def test_no_qualifying_pull_says_what_to_do(server, history, mined, capsys, count, news):
    server.pulls = [pull(n + 1, history.head) for n in range(2)][:count]
    assert mined().tasks == []
    assert f"acme/shop: nothing qualifies for issue2code {news}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (f"See {SITE}/pull/7/files#diff-1.", "See ."),
        (f"See [the patch to cart.py]({SITE}/pull/7) or <{SITE}/commit/abc1234>", "See  or"),
        ("acme/shop#7, group/sub/shop!7, PR 7, GH-7 and ABC1234D", ", , ,  and"),
        ("<!-- Describe the bug -->\r\nIt drops `<!-- this -->`", "It drops `<!-- this -->`"),
        (f"Since #70, {SITE}/pull/71 and 7 others", f"Since #70, {SITE}/pull/71 and 7 others"),
    ],
)
def test_links_to_the_fix_are_removed(text, left):
    assert cleaned(text, 7, ["abc1234d" + "0" * 32]) == left
