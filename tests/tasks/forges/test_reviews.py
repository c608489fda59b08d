import pytest

from support.forge_records import comment, commits_of, config_of, pull, review, specs_of
from support.histories import History

ASK = "Refunds round the same way, so they need the same guard."


@pytest.fixture
def seen(history):
    """The reviewed commit, made on day 1."""
    history.git("checkout", "--quiet", "-b", "topic")
    return history.append("Apply coupons", "shop/cart.py", "shop/prices.py")


def squash(server, history, comments):
    own = commits_of(history, "trunk..topic")
    history.git("update-ref", "refs/pull/1/head", "topic")
    history.git("checkout", "--quiet", "trunk")
    history.git("merge", "--squash", "topic")
    server.pulls = [pull(1, history.commit("Apply coupons (#1)"), own)]
    history.git("branch", "-D", "topic")
    review(server, server.pulls[0], comments)


def on_trunk(history):
    history.git("checkout", "--quiet", "trunk")
    history.append("Someone else's work", "tests/test_refunds.py")
    history.git("checkout", "--quiet", "topic")


def test_gold_is_what_else_changed_after_the_comment(server, history, seen, mined, stages):
    unpushed = history.append("Made before the comment", "README.md")
    history.append("Answer", "shop/cart.py", "shop/refunds.py")
    on_trunk(history)
    history.git("merge", "--message", "Merge trunk", "trunk")
    others = [
        comment(2, seen, "Agreed, the refund guard matters", login="author"),
        comment(3, seen, "And the deposit guard as well", in_reply_to_id=1),
        comment(4, history.head, "Coverage of coupons fell", login="cover[bot]", written=9),
        comment(5, history.head, "Why is the coupon rounded here?", written=9),
    ]
    squash(server, history, [comment(1, seen, ASK, written=2.5), *others])
    found = mined("comment2context")
    (task,) = found.tasks
    assert (task["base_commit"], task["group_id"]) == (unpushed, history.head)
    assert (task["given"], task["gold"]) == (["shop/cart.py"], ["shop/refunds.py"])
    assert (task["title"], task["body"]) == ("Apply coupons", ASK) and task["diff"].endswith("+value_1 = 1")
    assert list(found.reasons.values()) == ["not_a_review", "not_a_review", "bot", "no_change_after_comment"]
    assert stages.validate(history, found).gold["path"].to_pylist() == ["shop/refunds.py"]


def test_each_comment_gets_only_its_own_answer(server, history, seen, mined):
    second = history.append("First answer", "shop/prices.py", "tests/test_cart.py")
    history.append("Second answer", "shop/refunds.py")
    comments = [
        comment(1, seen, "Please add a test for an expired coupon"),
        comment(2, seen, "This constant belongs at the top", path="shop/prices.py"),
        comment(3, second, ASK, written=2.5, diff_hunk="@@ -0,0 +1,99 @@" + "\n+early" * 98 + "\n+last"),
    ]
    squash(server, history, comments)
    found = mined("comment2context", max_diff_chars=100)
    assert [task["gold"] for task in found.tasks] == [["shop/refunds.py"], ["tests/test_cart.py"]]
    assert found.tasks[0]["truncated"] and found.tasks[0]["diff"].endswith("\n+early\n+last")
    assert found.reasons == {"pull/1#discussion_r2": "answer_unclear"}


@pytest.mark.parametrize("rebased", [False, True])
def test_an_amended_commit_is_an_answer_but_a_rebased_one_is_not(server, history, seen, mined, rebased):
    history.append("Answer", "shop/refunds.py")
    history.git("reset", "--soft", "HEAD~2")
    history.commit("Apply coupons")
    if rebased:
        on_trunk(history)
        history.git("rebase", "trunk")
    squash(server, history, [comment(1, seen, ASK)])
    found = mined("comment2context")
    assert [task["gold"] for task in found.tasks] == ([] if rebased else [["shop/refunds.py"]])
    assert list(found.reasons.values()) == ["rewritten_after_comment"] * rebased


def test_only_goldtraces_own_clone_is_fetched_into(server, history, seen, mined, tmp_path, capsys):
    history.append("Answer", "shop/refunds.py")
    squash(server, history, [comment(1, seen, ASK)])
    url = history.folder.as_uri()
    assert len(mined("comment2context", url).tasks) == 1
    own = config_of(server, url, tmp_path / "unused", "comment2context")
    before = specs_of(own)
    history.git("update-ref", "refs/pull/2/head", seen)
    assert specs_of(own) == before

    local = History(tmp_path / "local")
    local.git("pull", url, "trunk")
    assert list(mined("comment2context", local.folder).reasons.values()) == ["pull_commits_missing"]
    assert "git fetch origin '+refs/pull/*/head:refs/pull/*/head'" in capsys.readouterr().out
    config = config_of(server, local.folder, tmp_path / "unused", "comment2context")
    before = specs_of(config)
    local.git("fetch", url, "+refs/pull/*/head:refs/pull/*/head")
    assert [job for job, spec in specs_of(config).items() if spec != before[job]] == ["mine_forge"]
    assert len(mined("comment2context", local.folder).tasks) == 1
