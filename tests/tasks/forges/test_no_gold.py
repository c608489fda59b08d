import pytest

from support.forge_records import SITE, day, issue
from support.forge_server import github_schema

UPSTREAM = [{"name": "status: Upstream"}]


def said(body, association="MEMBER", login="keeper"):
    author = {"__typename": "User", "login": login}
    fields = {"url": f"{SITE}/issues/1#c", "createdAt": day(0.9), "authorAssociation": association}
    return [{"body": body, "author": author, **fields}]


def event(name, **fields):
    return [{"__typename": f"{name}Event", "isCrossRepository": False, **fields}]


@pytest.fixture(autouse=True)
def later_history(history):
    github_schema()
    history.append("Later work", "shop/cart.py")


def test_the_task_has_the_snapshot_of_its_day_and_keeps_its_evidence(server, history, mined, stages):
    words = said("Thanks. This is an upstream bug in libedit. Closing.")
    server.issues = [issue(1, labels=UPSTREAM, comments=words, lastEditedAt=day(0.95))]
    found = mined("natural_no_gold")
    (task,) = stages.validate(history, found).tasks.to_pylist()
    assert (task["kind"], task["no_gold"], task["query"]) == ("no_gold", "natural", issue(1)["title"])
    assert task["base_commit"] == history.git("rev-parse", "HEAD~")
    assert task["tags"] == ["issue_edited_after_verdict"]
    assert [(row["source"], row["author"], row["text"]) for row in found.evidence.to_pylist()] == [
        ("label", None, "status: Upstream"),
        ("comment", "keeper", "This is an upstream bug in libedit."),
    ]


def test_only_unfixed_issues_that_a_maintainer_placed_elsewhere_are_kept(server, mined):
    merged = {"__typename": "PullRequest", "merged": True}
    closed_by_keeper = event("Closed", actor={"__typename": "User", "login": "keeper"})
    cases = {
        None: [
            {"comments": said("This is not a bug in shop, but in your terminal.")},
            {"comments": said("Please report this upstream.", "NONE"), "timelineItems": closed_by_keeper},
            {"labels": [{"name": "third-party"}]},
            {
                "labels": UPSTREAM,
                "timelineItems": event("CrossReferenced", source=merged, isCrossRepository=True),
            },
        ],
        "no_outside_evidence": [
            {"comments": said("This is an upstream bug.", "NONE", "passer-by")},
            {"comments": said("Maybe it is an upstream bug.")},
            {"comments": said("I don't think it is an upstream bug.")},
            {"comments": said("> This is an upstream bug.\n\nIt is ours.")},
            {"labels": [{"name": "external contributor"}]},
        ],
        "fixed_here": [
            {"labels": UPSTREAM, "timelineItems": event("Closed", closer={"__typename": "Commit"})},
            {"labels": UPSTREAM, "timelineItems": event("CrossReferenced", source=merged)},
            {"labels": UPSTREAM, "timelineItems": event("Connected", subject=merged)},
            {"labels": UPSTREAM, "timelineItems": event("Referenced")},
            {"labels": UPSTREAM, "comments": said("Fixed in #12.")},
        ],
        "duplicate_issue": [{"labels": UPSTREAM, "stateReason": "DUPLICATE"}],
        "not_in_history": [{"labels": UPSTREAM, "createdAt": day(5)}],
        "outside_dates": [{"labels": UPSTREAM, "closedAt": day(50)}],
    }
    expected = [(fields, reason) for reason, group in cases.items() for fields in group]
    server.issues = [issue(n, **fields) for n, (fields, _) in enumerate(expected, 1)]
    found = mined("natural_no_gold", until=day(20)[:10])
    assert found.reasons == {f"issues/{n}": reason for n, (_, reason) in enumerate(expected, 1) if reason}
    assert len(found.tasks) == len(cases[None])
