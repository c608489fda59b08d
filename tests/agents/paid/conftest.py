from types import SimpleNamespace

import pyarrow.parquet as pq
import pytest

from goldtrace.io.parquet import write_table
from goldtrace.workflow.folder import claim_folder
from goldtrace.workflow.jobs import run_paid_agent
from goldtrace.workflow.jobs.job import Job
from goldtrace.workflow.plan.build import make_plan
from goldtrace.workflow.plan.loading import make_config
from goldtrace.workflow.plan.paid import paid_arms, requests_file
from support.chat_server import EXACT_PRICES, ChatServer, calls
from support.histories import shop
from support.plans import spec_of
from support.stages import Stages

TABLES = ("steps", "runs", "rankings", "outcomes", "notes", "timings")


@pytest.fixture(scope="session")
def mined(tmp_path_factory):
    """Two repositories with six tasks each, on six snapshots."""
    folder, found = tmp_path_factory.mktemp("mined"), {}
    for name in ("east", "west"):
        history = shop(folder / name)
        for topic in ("coupon", "currency", "shipping", "discount", "voucher", "invoice"):
            history.append(f"Handle a missing {topic} in the {name}ern cart", "shop/cart.py")
        with Stages(folder / f"{name}_work") as stages:
            requests = stages.validate(history, stages.mine(history, kinds=["commit2code"])).requests
            stages.index(history.folder, requests["base_commit"].to_pylist())
        assert requests.num_rows == 6
        found[name] = SimpleNamespace(
            folder=history.folder, requests=requests, index=stages.scratch / "index1"
        )
    return found


@pytest.fixture
def server():
    with ChatServer(lambda request: calls("submit", paths=["shop/cart.py"])) as server:
        yield server


@pytest.fixture
def rig(mined, server, tmp_path, monkeypatch):
    claim_folder(tmp_path / "out").close()
    monkeypatch.chdir(tmp_path / "out")
    return Rig(mined, server, tmp_path / "out")


class Rig:
    """The real plan and the real job of paid arms, in this process."""

    def __init__(self, mined, server, out):
        self.mined, self.server, self.out = mined, server, out

    def arm(self, **settings):
        """A reply of the scripted server costs $0.10."""
        prices = {"input_price": 100, "cached_price": 50, "output_price": 400}
        return {"ranker": "model_agent", "url": self.server.url, "model": "m"} | prices | settings

    def exact_arm(self, **settings):
        """A reply costs $0.10 here too, which is also the most that it can."""
        return self.arm(**EXACT_PRICES | settings)

    def plan(self, arms=None, repos=("east",), config=None, **agents):
        data = {
            "repos": [str(self.mined[name].folder) for name in repos],
            "out": str(self.out),
            "arms": arms or {"model": self.arm()},
            "agents": {"backoff_s": 0} | agents,
        }
        plan = make_plan(make_config(data | (config or {}), "test"), "test")
        for folder, repo in plan.repos.items():
            requests = self.mined[repo.name].requests
            write_table(self.out / requests_file(folder), requests, requests.schema)
        return plan

    def job(self, plan, arm, folder):
        spec = spec_of(*plan.jobs_of("run_agent", repo=folder, arm=arm))
        index = str(self.mined[spec.repo.name].index / "any")
        inputs = {"requests": [requests_file(folder)], "index": [index], "seeds": []}
        outputs = {table: [f"work/{folder}/{arm}/{table}.parquet"] for table in TABLES}
        run_paid_agent.run(Job(spec, inputs, outputs, 1))
        return pq.read_table(outputs["runs"][0]).to_pylist()

    def run(self, *arguments, **options):
        """The rows of the runs table, of one job after another."""
        plan = self.plan(*arguments, **options)
        return [row for arm in paid_arms(plan) for repo in plan.repos for row in self.job(plan, arm, repo)]

    def steps(self, arm="model"):
        (path,) = self.out.glob(f"work/*/{arm}/steps.parquet")
        return pq.read_table(path).to_pylist()

    def one(self, **settings):
        """A single task's run."""
        runs = self.run({"model": self.arm(**settings)}, pilot=1, retries=0)
        (run,) = (run for run in runs if not (run["error"] or "").startswith("pilot"))
        return run
