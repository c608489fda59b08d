"""Find and import a user's Python code: `file.py:name`, `package.module:name` or `package.module.name`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

from goldtrace.arms.external.worker import load

DEFAULT_NAME = "rank"


class Target(NamedTuple):
    module: str
    name: str
    file: Path | None
    """None if it was given by dotted name."""
    roots: list[Path]
    """Where its imports are looked for first."""

    @classmethod
    def parse(cls, written: str, home: Path, default: str = DEFAULT_NAME) -> Self:
        source, _, name = written.rpartition(":") if ":" in written else (written, "", "")
        if source.endswith(".py"):
            file = home / Path(source).expanduser()
            return cls(file.stem, name or default, file, [file.parent, home])
        if not name:
            source, _, name = source.rpartition(".") if "." in source else (source, "", default)
        return cls(source, name, None, [home, home / "src"])

    def load(self, options: Mapping[str, Any]) -> Any:
        return load(*self, options)
