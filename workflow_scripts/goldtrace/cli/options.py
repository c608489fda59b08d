"""The options of the commands that run the pipeline, and the config that they stand for."""

import argparse
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from goldtrace.errors import InputError
from goldtrace.index.scope import subtree
from goldtrace.workflow.plan.config import Config
from goldtrace.workflow.plan.loading import long_form, make_config, names_in, read_config


def add_pipeline_arguments(parser: argparse.ArgumentParser, default_out: str = "results") -> None:
    add = parser.add_argument
    add("repos", nargs="*", metavar="REPO", help="a path, a git URL or owner/name, optionally @rev")
    add("--tasks", action="append", metavar="FILE", help="a task file to import; repeatable")
    add(
        "--source",
        metavar="PATTERN",
        help="where owner/name is, such as 'clones/{owner}/{name}' (default: GitHub)",
    )
    add(
        "--per-kind",
        type=int,
        metavar="N",
        help="tasks of each kind to mine from each repository (default: 60)",
    )
    add("--kinds", metavar="A,B", help="the kinds of task to mine (default: the three that need only git)")
    add(
        "--path",
        action="append",
        metavar="SUBDIR",
        help="study only this folder of the repository; repeatable",
    )
    add("--frozen", metavar="SET", help="run a set made by `goldtrace freeze`; its dev split by default")
    add("--audit", metavar="FILE", help="a sheet from `goldtrace audit`; tasks marked drop are left out")
    add("--config", metavar="FILE", help="a YAML config; these options override it")
    add("--out", metavar="DIR", help=f"the output folder (default: {default_out})")
    add("--cores", type=int, metavar="N", help="how many cores to use (default: all)")
    add("--profile", metavar="NAME", help="a Snakemake profile, by name or folder")
    add("--sdm", choices=("conda",), help="run each job in a conda environment from envs/")
    add("--max-usd", type=float, metavar="USD", help="a cap on all that the paid agents' logs have cost")
    add("--pilot", type=int, metavar="N", help="run the paid agents on only N tasks")
    add("--dry-run", action="store_true", help="list the jobs that would run, and write nothing to DIR")


def configured(arguments: argparse.Namespace) -> tuple[Config, str]:
    """The config, and what to call it in an error."""
    for option, least in (("cores", 1), ("per_kind", 0), ("max_usd", 0), ("pilot", 1)):
        if (value := getattr(arguments, option)) is not None and value < least:
            raise InputError(f"--{option.replace('_', '-')} is {value}; give {least} or more")
    origin = arguments.config or "the options"
    data = long_form(read_config(Path(arguments.config).expanduser())) if arguments.config else {}
    return make_config(_with_options(data, arguments), origin), origin


def _with_options(data: dict[str, Any], arguments: argparse.Namespace) -> dict[str, Any]:
    merged = data | {
        key: value
        for key in ("tasks", "source", "out", "frozen", "audit", "one_snapshot")
        if (value := getattr(arguments, key, None))
    }
    if arguments.repos:
        # A repository that the config describes keeps its settings there.
        entries = [entry for entry in data.get("repos") or [] if isinstance(entry, Mapping)]
        described = {
            str(entry.get(key)): entry for key in ("name", "location") for entry in entries if key in entry
        }
        merged["repos"] = [described.get(repo, repo) for repo in arguments.repos]
    nested = {
        ("compare", "baseline"): getattr(arguments, "baseline", None),
        ("mine", "per_kind"): arguments.per_kind,
        ("mine", "kinds"): arguments.kinds and names_in(arguments.kinds),
        ("agents", "max_usd"): arguments.max_usd,
        ("agents", "pilot"): arguments.pilot,
        ("questions", "suites"): getattr(arguments, "suite", None),
        ("questions", "corpus"): getattr(arguments, "corpus", None),
        ("splits", "use"): getattr(arguments, "split", None),
        ("paths", "include"): arguments.path and [subtree(folder) for folder in arguments.path],
    }
    for (section, key), value in nested.items():
        if value is not None and isinstance(settings := merged.get(section) or {}, Mapping):
            merged[section] = {**settings, key: value}
    return merged
