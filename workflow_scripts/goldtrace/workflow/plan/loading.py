"""Read a config file, and fill in what it leaves out."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from goldtrace.errors import InputError
from goldtrace.io.text import decode
from goldtrace.io.yaml_reader import YamlError, load_yaml
from goldtrace.workflow.location import workflow_root
from goldtrace.workflow.plan.checking import check
from goldtrace.workflow.plan.config import Config
from goldtrace.workflow.plan.frozen import over_frozen_plan
from goldtrace.workflow.plan.variants import with_variants
from goldtrace.workflow.snakemake_internals import ConfigSources

MAX_CONFIG_BYTES = 1_000_000

_FREE_FORM = ("options", "arguments", "extra_body")
"""These go to a user's retriever or an API, so no schema types them: they are read as JSON would be."""


def read_config(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_CONFIG_BYTES:
            raise InputError(
                f"{path}: is over {MAX_CONFIG_BYTES // 10**6} MB; give a config here, and tasks to --tasks"
            )
        return parse_config(decode(path.read_bytes()), str(path))
    except OSError as error:
        raise InputError(
            f"{path}: cannot be read ({error.strerror}); check the path given to --config"
        ) from None


def parse_config(text: str, path: str) -> dict[str, Any]:
    try:
        data = load_yaml(text, _FREE_FORM)
    except YamlError as error:
        raise InputError(f"{path}:{error.line}: {error}") from None
    if not isinstance(data, dict | None):
        raise InputError(f"{path}: not a config; write it as `key: value` lines")
    return data or {}


def as_written(config: Mapping[str, Any], sources: ConfigSources) -> Any:
    """Snakemake's `config`, with its free-form settings read as `goldtrace run` reads them.

    Snakemake takes `1e-3` in a file for text, and so too every number inside a value of `--config`.
    """
    written = [read_config(Path(path)) for path in sources.configfiles]
    for argument in sources.config_args:
        key, _, value = argument.partition("=")
        with suppress(YamlError):
            written.append({key: load_yaml(value, _FREE_FORM)})
    for own in written:
        if "__use_yte__" not in own:  # only Snakemake knows the values of a template
            config = _with_free_form(config, own)
    return config


def _with_free_form(given: Any, own: Any, is_free: bool = False) -> Any:
    if isinstance(given, Mapping) and isinstance(own, Mapping):
        return {
            key: _with_free_form(value, own[str(key)], is_free or key in _FREE_FORM)
            if str(key) in own
            else value
            for key, value in given.items()
        }
    if is_free:
        return own
    if isinstance(given, list) and isinstance(own, list) and len(given) == len(own):
        return list(map(_with_free_form, given, own))
    return given


def make_config(data: Mapping[str, Any], origin: str) -> Config:
    """The checked config. One that names no repository, task file or suite is laid over the default."""
    if "study" in data:
        raise InputError(f"{origin}: this is a study; run `snakemake --cores N --configfile {origin}`")
    if data.get("frozen"):
        data = over_frozen_plan(long_form(data), origin)
    asks = isinstance(data.get("questions"), Mapping) and data["questions"].get("suites")
    if not (data.get("repos") or data.get("tasks") or asks):
        own = {key: value for key, value in data.items() if key != "repos"}
        data = read_config(workflow_root() / "config" / "config.yaml") | own
    config = with_variants(check(Config, long_form(data), origin), origin)
    for tag, rule in config.tags.items():
        try:
            re.compile(rule.query)
        except re.error as error:
            raise InputError(
                f"{origin}: 'tags.{tag}.query' is no regular expression ({error}); correct it"
            ) from None
    if config.mine.since and config.mine.until and config.mine.since > config.mine.until:
        raise InputError(f"{origin}: 'mine.since' is after 'mine.until'; swap them")
    return config


def long_form(data: Mapping[str, Any]) -> dict[str, Any]:
    """Spell out the shorthands: a repository as a string, and arms as a list or as `a,b`."""
    spelt = dict(data)
    if repos := spelt.get("repos"):
        entries = repos if isinstance(repos, list | tuple) else [repos]
        spelt["repos"] = [{"location": entry} if isinstance(entry, str) else entry for entry in entries]
    arms = spelt.get("arms")
    if isinstance(arms, str):
        arms = names_in(arms)
    if isinstance(arms, list | tuple):
        items = (arm.items() if isinstance(arm, Mapping) else [(str(arm), None)] for arm in arms)
        spelt["arms"] = {name: settings for pairs in items for name, settings in pairs}
    return spelt


def names_in(listed: str) -> list[str]:
    """The names in a comma-separated list."""
    return [name.strip() for name in listed.split(",") if name.strip()]
