"""The plan of a run: every job that it may need, each with its spec and the fingerprint of its code.

`goldtrace run` hands it to the Snakefile as JSON. This module imports no stage, so that stays quick.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar

from goldtrace.io.ids import stable_id
from goldtrace.workflow.fingerprint import fingerprint
from goldtrace.workflow.jobs.job import Repo, from_json, to_json

T = TypeVar("T")
Wildcards = Mapping[str, str]


@dataclass(frozen=True)
class PlannedJob:
    rule: str
    wildcards: Wildcards
    module: str
    """The module of workflow/jobs that runs it."""
    spec: Any
    """As JSON values."""
    version: str
    """The fingerprint of its code, and whatever else must rerun it without being of use to it."""
    needs: Mapping[str, Sequence[Wildcards]] = field(default_factory=dict)
    """By each input that varies with the plan, the wildcards of the files that it takes."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """What else its rule asks, such as `mem_mb`. None of it causes a rerun."""


@dataclass(frozen=True)
class Plan:
    out: Path
    cache: Path
    """Jobs learn of it from their environment, so that moving it reruns nothing."""
    repos: Mapping[str, Repo]
    """By folder."""
    jobs: Sequence[PlannedJob]
    test_use: dict[str, Any] | None = None
    """The entry for a frozen set's log, if the run uses its test split."""
    target: Literal["all", "train"] = "all"
    """The rule that the run is for."""

    def jobs_of(self, *rules: str, **wildcards: str) -> list[PlannedJob]:
        """The jobs of these rules that have these wildcards."""
        return [job for job in self.jobs if job.rule in rules and wildcards.items() <= job.wildcards.items()]

    def values(self, rule: str, wildcard: str) -> list[str]:
        """The values that a wildcard takes in the rule's jobs."""
        return list(dict.fromkeys(job.wildcards[wildcard] for job in self.jobs_of(rule)))

    def spec(self, kind: type[T], rule: str, **wildcards: str) -> T:
        """The spec of one job, which is of type `kind`."""
        (job,) = self.jobs_of(rule, **wildcards)
        spec: T = from_json(kind, job.spec)
        return spec


def planned(
    rule: str,
    spec: object,
    *,
    module: str = "",
    version: Iterable[str] = (),
    needs: Mapping[str, Sequence[Wildcards]] | None = None,
    options: Mapping[str, Any] | None = None,
    **wildcards: str,
) -> PlannedJob:
    """A job of `rule`. Its module has the rule's name by default, and `version` adds to its fingerprint."""
    module = module or rule
    versions = " ".join((job_code(module), *filter(None, version)))
    return PlannedJob(rule, wildcards, module, to_json(spec), versions, needs or {}, options or {})


def job_modules(module: str) -> list[str]:
    return ["goldtrace.workflow.jobs.__main__", f"goldtrace.workflow.jobs.{module}"]


@cache
def job_code(module: str, *loaded_by_name: str) -> str:
    """The fingerprint of a job's module, and of the plug-ins that it loads."""
    return fingerprint(*job_modules(module), *loaded_by_name)


def content_id(*parts: Any) -> str:
    """A hash of JSON values, whatever the order of their keys."""
    return stable_id(json.dumps(parts, sort_keys=True))
