import json
import re

import jsonschema
import pytest
import yaml

from goldtrace.tasks.reasons import STEPS
from goldtrace.workflow.plan.arms import line_up
from goldtrace.workflow.plan.loading import make_config, read_config
from goldtrace.workflow.plan.reference import generated_files
from support.running import ROOT


def test_the_schema_and_the_key_tables_are_current():
    for path, text in generated_files().items():
        assert path.read_text("utf-8") == text, "run `make reference`"


def test_shipped_and_documented_configs_are_valid(tmp_path):
    schema = json.loads((ROOT / "config" / "schema.json").read_bytes())
    texts = [path.read_text("utf-8") for path in (ROOT / "config").glob("*.yaml")]
    for page in (ROOT / "docs").glob("*.md"):
        texts += re.findall(r"```yaml\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    texts = [text for text in texts if "runs-on:" not in text]  # a workflow for GitHub Actions
    for study in [text for text in texts if "study" in yaml.safe_load(text)]:
        texts.remove(study)
        for part in yaml.safe_load(study)["study"].values():
            jsonschema.validate(part["config"], schema)
    assert len(texts) >= 3
    for text in texts:
        (tmp_path / "c.yaml").write_text(text)
        config = make_config(read_config(tmp_path / "c.yaml"), "c.yaml")
        assert line_up(config.arms, None, config.compare.baseline, "c.yaml").reported
        jsonschema.validate(json.loads(json.dumps(yaml.safe_load(text), default=str)), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"mine": {"max_file": 3}}, schema)


def test_every_reason_is_documented():
    manual = "".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    assert [reason for step in STEPS.values() for reason in step if f"`{reason}`" not in manual] == []
