from pathlib import Path

import pytest

from goldtrace.cli.gate.versions import with_base
from goldtrace.workflow.plan.loading import make_config, read_config
from support.histories import History

CONFIG = "repos: [../shop]\narms:\n  {arm}: {{python: arm.py, options: {{sign: {sign}}}}}\n"


@pytest.mark.parametrize(
    ("committed", "base_sign"),
    [
        ({"bench/gate.yaml": CONFIG.format(arm="mine", sign=-1)}, -1),
        ({"bench/gate.yaml": CONFIG.format(arm="other", sign=-1)}, 1),
        ({"bench/README.md": "No config yet.\n"}, 1),
    ],
)
def test_the_base_has_the_settings_of_its_own_revision(tmp_path, monkeypatch, committed, base_sign):
    history = History(tmp_path / "mine")
    history.commit("Rank", {"arm.py": "def rank(snapshot, request, sign): ...\n", **committed})
    monkeypatch.chdir(history.folder)
    (file := Path("bench/gate.yaml")).write_text(CONFIG.format(arm="mine", sign=1))

    config, _ = with_base(make_config(read_config(file), str(file)), str(file), "mine", "HEAD")

    assert {arm: settings["options"] for arm, settings in config.arms.items()} == {
        "mine.base": {"sign": base_sign},
        "mine": {"sign": 1},
    }
