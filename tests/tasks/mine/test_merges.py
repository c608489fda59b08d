import pytest

from support.histories import History

AREAS = ["cart", "price", "tax", "invoice", "coupon", "refund"]


class Flow(History):
    def __init__(self, folder):
        super().__init__(folder, "main")
        self.commit("Start", {f"shop/{area}.py": "total = 0\n" for area in AREAS})
        self.expected = {}
        """By title, the base and the gold of each change."""

    def on(self, branch, start=None):
        self.git("checkout", "--quiet", *(("-b", branch, start) if start else (branch,)))

    def join(self, source, target, message):
        self.on(target)
        self.git("merge", "--quiet", "--no-ff", "--message", message, source)
        self.day += 1
        return self.head

    def direct(self, area, suffix=""):
        self.expected[f"Round the {area} total"] = self.head, [f"shop/{area}.py"]
        self.append(f"Round the {area} total{suffix}", f"shop/{area}.py")

    def pull(self, area, target, branch="feature"):
        self.on(f"{branch}/{area}", target)
        self.expected[f"Round the {area} total"] = self.head, [f"shop/{area}.py"]
        for step in ("Sketch the rounding rule", "Cover negative sums"):
            self.append(f"{step} of {area}", f"shop/{area}.py")
        message = f"Merge pull request #{self.day} from someone/{branch}/{area}\n\nRound the {area} total"
        self.join(f"{branch}/{area}", target, message)


@pytest.fixture
def flow(tmp_path):
    return Flow(tmp_path / "shop")


def tasks(stages, flow):
    rows = stages.mine(flow, kinds=["commit2code"]).candidates.to_pylist()
    found = {row["title"]: (row["base_commit"], row["gold"]) for row in rows}
    assert len(found) == len(rows)
    return found


@pytest.mark.parametrize("head", ["main", "develop"])
def test_gitflow_gives_each_change_once_with_its_own_base(flow, stages, head):
    flow.on("develop", "main")
    flow.pull("cart", "develop")
    flow.direct("price")
    flow.on("release/1.0", "develop")
    flow.direct("tax")
    flow.pull("invoice", "develop")
    flow.join("release/1.0", "main", "Merge branch 'release/1.0'")
    flow.join("release/1.0", "develop", "Merge branch 'release/1.0' into develop")
    flow.pull("coupon", "main", "hotfix")
    flow.join("main", "develop", "Merge branch 'main' into develop")
    flow.pull("refund", "develop")
    flow.join("develop", "main", "Merge pull request #90 from elsewhere/develop\n\nThe May batch of totals")
    flow.on(head)
    assert tasks(stages, flow) == flow.expected
    assert set(stages.mine(flow).rejects["reason"].to_pylist()) >= {"merge_of_changes"}


@pytest.mark.parametrize(
    "message",
    [
        "Merge branch 'develop'",
        "Merge branch 'develop' into 'main'\n\nTotals for the shop\n\nSee merge request acme/shop!4",
        "Merge remote-tracking branch 'origin/develop'",
        "Merged in release/2.1 (pull request #4)\n\nTotals for the shop",
        "Pull request #4: Totals for the shop\n\nMerge in SHOP/shop from develop to main",
        "Merge pull request #4 from repo/develop\n\nTotals for the shop",
        "Merge pull request #4 from renamed/dev\n\nWeekly release",
        "Merged PR 4: Release 2.1.0",
    ],
)
def test_a_release_of_plain_commits_is_opened(flow, stages, message):
    flow.on("develop", "main")
    flow.direct("cart")
    flow.direct("price")
    flow.join("develop", "main", message)
    assert tasks(stages, flow) == flow.expected


def test_squashed_pull_requests_are_found_through_nested_branches_of_any_name(flow, stages):
    flow.on("week-12", "main")
    flow.direct("cart", " (#1)")
    flow.direct("price", " (#2)")
    flow.on("canary", "main")
    flow.join("week-12", "canary", "Merged PR 3: Try the week's work")
    flow.join("canary", "main", "Merged PR 4: Go live with it")
    assert tasks(stages, flow) == flow.expected


@pytest.mark.parametrize(
    "source", ["someone/topic", "someone/develop", "someone/master", "repo/release-notes"]
)
def test_a_pull_request_that_caught_up_with_its_target_stays_one_change(flow, stages, source):
    flow.on("topic", "main")
    flow.append("Sketch the rounding rule (#7)", "shop/cart.py")
    for area in ("tax", "invoice"):
        flow.pull(area, "main")
        flow.join("main", "topic", f"Merge pull request #{flow.day} from repo/main")
    flow.append("Cover negative sums (#7)", "shop/price.py")
    flow.on("main")
    flow.expected["Show the release date in carts"] = flow.head, ["shop/cart.py", "shop/price.py"]
    flow.join("topic", "main", f"Merge pull request #30 from {source}\n\nShow the release date in carts")
    assert tasks(stages, flow) == flow.expected
