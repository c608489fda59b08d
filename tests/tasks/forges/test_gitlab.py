import pytest

from goldtrace.errors import InputError
from support.forge_records import commits_of, day

ROOT = "/lab/api/v4/projects/acme%2Fretail%2Fshop/merge_requests"


def serve(server, number, closes, commits=(), **fields):
    times = {"created_at": day(0.75), "updated_at": day(number), "merged_at": day(number)}
    request = {
        "iid": number,
        "title": "Apply coupons",
        "state": "merged",
        "author": {"username": "a"},
        **times,
    }
    shas = {"sha": "f" * 40, "merge_commit_sha": None, "squash_commit_sha": None}
    server.lists.setdefault(ROOT, []).append(request | shas | fields)
    server.lists[f"{ROOT}/{number}/closes_issues"] = closes
    server.lists[f"{ROOT}/{number}/commits"] = [{"id": oid, "authored_date": date} for oid, date in commits]


def issue(server, number, description=None, notes=()):
    server.lists[f"/lab/api/v4/projects/9/issues/{number}/notes"] = list(notes)
    return {
        "iid": number,
        "project_id": 9,
        "web_url": f"https://forge.invalid/acme/retail/shop/-/issues/{number}",
        "title": "Cart total ignores coupons",
        "description": description,
        "created_at": "2024-01-01T15:00:00.120+02:00",
        "updated_at": day(30),
    }


@pytest.fixture
def forge(server, history):
    history.git("remote", "add", "origin", "https://forge.invalid/lab/acme/retail/shop.git")
    return {"api_url": f"{server.url}/lab/api/v4"}


def test_merge_requests_of_a_subgroup_give_issue2code(server, history, mined, forge):
    start = history.head
    merge = history.merge("Merge branch 'topic'", ("Apply coupons", "shop/cart.py"))
    edit = {"system": True, "body": "changed the description", "created_at": day(2)}
    serve(server, 1, [issue(server, 11, "Seen in May. !1", [edit])], merge_commit_sha=merge)
    squash = history.append("Price coupons", "shop/prices.py")
    serve(server, 2, [issue(server, 12, notes=[edit | {"system": False}])], squash_commit_sha=squash)
    history.append("Refund coupons", "shop/refunds.py")
    tip = history.append("Total them", "shop/cart.py")
    serve(server, 3, [issue(server, 13)], commits_of(history, f"{squash}..")[::-1], sha=tip)
    serve(server, 4, [{"id": "SHOP-4", "title": "External Issue SHOP-4"}])
    serve(server, 5, [issue(server, 15)], state="opened")
    for number in range(6, 110):
        serve(server, number, [])
    found = mined(forge=forge, until=day(6)[:10])
    assert [(task["base_commit"], task["gold"], task["body"], task["tags"]) for task in found.tasks] == [
        (squash, ["shop/cart.py", "shop/refunds.py"], "", []),
        (merge, ["shop/prices.py"], "", []),
        (start, ["shop/cart.py"], "Seen in May.", ["issue_edited_after_fix"]),
    ]
    assert [found.reasons[f"merge_requests/{n}"] for n in (4, 6)] == [
        "issue_not_readable",
        "no_closing_issue",
    ]
    assert found.pulls.num_rows == 108


def test_what_gitlab_lacks_and_a_bad_token_are_named(mined, forge, monkeypatch):
    with pytest.raises(InputError, match="GitLab gives issue2code only"):
        mined("comment2context", forge=forge)
    monkeypatch.setenv("GITLAB_TOKEN", "made-up-and-wrong")
    with pytest.raises(InputError, match=r"GitLab refused the token.*set GITLAB_TOKEN to .* read_api"):
        mined(forge=forge)


def test_a_fast_forward_by_push_starts_before_its_first_commit(server, history, mined, forge):
    base = history.head
    history.append("Apply coupons", "shop/cart.py")
    tip = history.append("Price coupons", "shop/prices.py")
    serve(
        server, 3, [issue(server, 13)], commits_of(history, f"{base}..")[::-1], sha=tip, merge_commit_sha=tip
    )
    (task,) = mined(forge=forge).tasks
    assert (task["base_commit"], task["gold"]) == (base, ["shop/cart.py", "shop/prices.py"])


def test_a_merge_train_s_rebased_copies_are_found(server, history, mined, forge):
    start, cars = history.head, {4: ["shop/refunds.py"], 5: ["shop/cart.py", "shop/prices.py"]}
    for number, paths in cars.items():
        history.git("checkout", "--quiet", "-b", f"car{number}", start)
        for path in paths:
            history.day = 1  # so only their messages tell the commits apart
            history.commit(f"Repair {path}", {path: "repaired = True\n"})
        serve(
            server, number, [issue(server, 10 + number)], commits_of(history, f"{start}.."), sha=history.head
        )
        for commit in server.lists[f"{ROOT}/{number}/commits"]:
            commit["message"] = history.git("log", "-1", "--format=%B", commit["id"])
    serve(server, 6, [issue(server, 16)], [("e" * 40, day(1.5))])
    history.git("checkout", "--quiet", "trunk")
    bases = [history.append("Explain coupons", "README.md")]
    for number in cars:
        history.git("cherry-pick", f"{start}..car{number}")
        bases.append(history.head)
    found = mined(forge=forge)
    assert {task["base_commit"]: task["gold"] for task in found.tasks} == {
        bases[0]: cars[4],
        bases[1]: cars[5],
    }
    assert found.reasons == {"merge_requests/6": "not_in_history"}
