"""A job: its spec, its files, and the reads and writes that all jobs share.

Each job module has a function `run(job: Job[SomeSpec])`. The spec is a frozen dataclass that the plan
builds, and it passes through Snakemake as JSON. A job reruns when its spec changes, so a spec holds
only what its job depends on.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from datetime import date
from pathlib import Path
from types import UnionType
from typing import Any, Generic, TypeVar, Union, get_args, get_origin, get_type_hints

import pyarrow as pa

from goldtrace.errors import NEWS
from goldtrace.io.parquet import concatenate, read_table, write_table

S = TypeVar("S", covariant=True)


@dataclass(frozen=True)
class Repo:
    """The repository that a job works on."""

    name: str
    folder: str
    """The name of its folder under work/repos and cache/."""
    location: Path
    missing: str | None = None
    """A hash of the objects that a partial clone lacks, so that jobs rerun when it has gained some."""


@dataclass(frozen=True)
class Job(Generic[S]):
    spec: S
    inputs: dict[str, list[str]]
    outputs: dict[str, list[str]]
    threads: int

    def source(self, name: str) -> Path:
        return Path(self.inputs[name][0])

    def target(self, name: str) -> Path:
        return Path(self.outputs[name][0])

    def read(self, name: str) -> pa.Table:
        return read_table(self.source(name))

    def read_all(self, name: str, schema: pa.Schema) -> pa.Table:
        return concatenate(map(Path, self.inputs[name]), schema)

    def write(self, tables: Mapping[str, pa.Table]) -> None:
        """Write each table to the output of the same name."""
        for name, table in tables.items():
            write_table(self.target(name), table, table.schema)

    def announce(self, news: str) -> None:
        print(NEWS + news, flush=True)


def to_json(value: Any) -> Any:
    """A spec, or a part of one, as JSON values."""
    if is_dataclass(value):
        return {field.name: to_json(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return {key: to_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(to_json, value))
    return str(value) if isinstance(value, Path | date) else value


def from_json(hint: Any, value: Any) -> Any:
    """The inverse of `to_json`, for a value of type `hint`. It checks nothing, and so needs no pydantic."""
    origin, arguments = get_origin(hint), get_args(hint)
    if value is None:
        return None
    if origin in (UnionType, Union):  # always `X | None`
        return from_json(arguments[0], value)
    if origin is Sequence:
        return [from_json(arguments[0], item) for item in value]
    if origin is Mapping:
        return {key: from_json(arguments[1], item) for key, item in value.items()}
    if isinstance(hint, type) and is_dataclass(hint):
        hints = get_type_hints(hint)
        return hint(**{key: from_json(hints[key], item) for key, item in value.items()})
    if isinstance(hint, type) and issubclass(hint, tuple):
        return hint(*value)
    return Path(value) if hint is Path else date.fromisoformat(value) if hint is date else value


def spec_type(run: Any) -> Any:
    """The type of the spec that a job's `run` function takes."""
    return get_args(get_type_hints(run)["job"])[0]
