"""Settings that no schema types keep their JSON types, whoever reads the config."""

import json

import pytest
from snakemake.cli import parse_config
from snakemake.settings.types import ConfigSettings

from goldtrace.workflow.plan.loading import as_written, make_config, read_config

WRITTEN = (
    '{max_tokens: 48, stream_it: false, top_p: 1e-3, user: "48", stop: [no, 12:30], a: {b: -2, c: null}}'
)
MEANT = {
    "max_tokens": 48,
    "stream_it": False,
    "top_p": 0.001,
    "user": "48",
    "stop": ["no", "12:30"],
    "a": {"b": -2, "c": None},
}


def by_snakemake(files=(), *arguments):
    settings = ConfigSettings(parse_config(arguments), list(files), list(arguments))
    return as_written(settings.overwrite_config, settings)


@pytest.mark.parametrize("key", ["extra_body", "options", "arguments"])
def test_every_way_in_gives_the_same_types(tmp_path, key):
    arms = f"{{it: {{{key}: {WRITTEN}}}}}"
    (file := tmp_path / "c.yaml").write_text(f"arms: {arms}")
    for config in (read_config(file), by_snakemake([file]), by_snakemake([], f"arms={arms}")):
        assert json.dumps(config["arms"]["it"][key]) == json.dumps(MEANT)


def test_an_override_replaces_only_its_own_value(tmp_path):
    (file := tmp_path / "c.yaml").write_text("arms: {it: {extra_body: {max_tokens: 48, top_p: 1e-3}}}")
    config = by_snakemake([file], "arms={it: {extra_body: {max_tokens: 9}}}")
    assert config["arms"]["it"]["extra_body"] == {"max_tokens": 9, "top_p": 0.001}


def test_an_alias_and_a_sweep_keep_their_types(tmp_path):
    (file := tmp_path / "c.yaml").write_text(
        "arms: {it: {ranker: model_agent, max_tokens: &n 48, extra_body: {max_tokens: *n}}}\n"
        "sweeps: {it: {extra_body: {long: {max_tokens: 96}}}}"
    )
    arms = make_config(read_config(file), "c.yaml").arms
    assert [arms[name]["extra_body"] for name in ("it", "it.long")] == [
        {"max_tokens": 48},
        {"max_tokens": 96},
    ]
