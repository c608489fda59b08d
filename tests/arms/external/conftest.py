import json
from dataclasses import replace
from types import SimpleNamespace

import pytest
import yaml

from goldtrace.arms.settings import RunSettings
from goldtrace.workflow.jobs.job import Repo, from_json, to_json
from goldtrace.workflow.jobs.run_arm import ArmSpec, RunSpec, opened
from goldtrace.workflow.plan.arms import checked_arm
from goldtrace.workflow.plan.external import with_external


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture
def planned(tmp_path, home):
    def planned(settings, name="mine"):
        settings = yaml.safe_load(settings) if isinstance(settings, str) else settings
        if "run_file" not in settings:
            settings = {"home": str(home), **settings}
        arm = checked_arm(name, {name: settings}, "config.yaml")
        spec = with_external(ArmSpec(name, *arm, RunSettings()), tmp_path / "out", tmp_path / "cache")
        return from_json(ArmSpec, json.loads(json.dumps(to_json(spec))))

    return planned


@pytest.fixture
def ask(stages, planned):
    """Puts (commit, title) pairs to an arm. A plain title is asked at the history's head."""

    def ask(history, settings, *questions, timeout_s=60, name="mine"):
        pairs = [(history.head, one) if isinstance(one, str) else one for one in questions]
        stages.index(history.folder, list(dict.fromkeys(commit for commit, _ in pairs)))
        arm = replace(planned(settings, name), run=RunSettings(timeout_s=timeout_s))
        spec = RunSpec(Repo("shop", "shop", history.folder), arm)
        answers = []
        with opened(spec, stages.scratch / f"index{stages.made}", None) as running:
            for number, (commit, title) in enumerate(pairs):
                row = {"task_id": f"t{number}", "base_commit": commit, "title": title, "want": "source"}
                hits, outcome = running.ask(row | {"body": "", "diff": "", "given": []})
                answers.append(SimpleNamespace(hits=hits, paths=[hit.path for hit in hits], **outcome))
        ask.notes = running.harness.notes
        return answers

    return ask
