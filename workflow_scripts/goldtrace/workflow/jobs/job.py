"""What a rule hands its job, and the reads and writes that all jobs share."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from goldtrace.errors import NEWS
from goldtrace.io.parquet import concatenate, read_table, write_table


@dataclass(frozen=True)
class Job:
    spec: dict[str, Any]
    """This job's own slice of the plan."""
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
