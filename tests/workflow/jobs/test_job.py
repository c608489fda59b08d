from goldtrace.workflow.jobs.job import from_json, to_json
from goldtrace.workflow.plan.build import make_plan
from goldtrace.workflow.plan.loading import make_config
from goldtrace.workflow.plan.plan import Plan
from support.histories import shop
from support.plans import spec_of, specs_by_rule


def test_a_plan_and_each_of_its_specs_come_through_json_whole(tmp_path):
    config = {
        "repos": [str(shop(tmp_path / "shop", 1).folder)],
        "out": str(tmp_path / "out"),
        "mine": {"since": "2001-02-03"},
        "shards": {"count": 2},
        "arms": {"learned": {}, "search_agent": {"seed": "oracle"}, "own": {"command": "cat {query}"}},
        "questions": {"suites": ["all"]},
    }
    plan = make_plan(make_config(config, "c"), "c")
    assert from_json(Plan, to_json(plan)) == plan
    assert [job.rule for job in plan.jobs if to_json(spec_of(job)) != job.spec] == []
    mining = specs_by_rule(plan)["mine"]
    assert (mining.settings.since.year, mining.repo.location) == (2001, tmp_path / "shop")
