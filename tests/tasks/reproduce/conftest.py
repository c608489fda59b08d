import sys
from pathlib import Path

import pytest

from goldtrace.errors import InputError
from goldtrace.io.parquet import read_table
from goldtrace.tasks.reproduce.settings import ReproduceSettings
from goldtrace.tasks.reproduce.stage import Reproduced
from goldtrace.tasks.reproduce.toolchain import find_toolchain
from goldtrace.workflow.jobs import reproduce as job
from goldtrace.workflow.jobs.job import Job
from goldtrace.workflow.plan.build import make_plan
from goldtrace.workflow.plan.loading import make_config
from support.plans import specs_by_rule


@pytest.fixture(autouse=True)
def this_python_first(monkeypatch):
    """The Python that runs these tests is known to have pytest."""
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")


@pytest.fixture(scope="session")
def bubblewrap():
    try:
        find_toolchain(ReproduceSettings(), None)
    except InputError as error:
        pytest.skip(str(error))


@pytest.fixture
def plan(tmp_path):
    def plan(history, mine=None, **settings):
        config = {
            "repos": [str(history.folder)],
            "out": str(tmp_path / "out"),
            "mine": {"kinds": ["trace2code"], **(mine or {})},
            "reproduce": settings,
        }
        return specs_by_rule(make_plan(make_config(config, "c.yaml"), "c.yaml")).get("reproduce")

    return plan


@pytest.fixture
def reproduce(plan, tmp_path, monkeypatch):
    """Plan and run the job in this process."""
    monkeypatch.chdir(tmp_path)

    def reproduce(history, mine=None, **settings):
        outputs = {name: [f"{name}.parquet"] for name in Reproduced._fields}
        job.run(Job(plan(history, mine, **settings), {}, outputs, 1))
        return Reproduced(*(read_table(Path(path)) for (path,) in outputs.values()))

    return reproduce
