"""Find and import a user's Python code: `file.py:name`, `package.module:name` or `package.module.name`."""

import importlib
import importlib.util
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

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
        for value in options.values():
            if isinstance(value, str):
                os.path.isfile(value)  # noqa: PTH113 (so the audit hook sees a file that compiled code reads)
        sys.path[:0] = map(str, self.roots)
        if self.file is None:
            module = importlib.import_module(self.module)
        else:
            # Under another name if its own is taken, as that of `random.py` would be.
            name = f"_{self.module}_arm" if self.module in sys.modules else self.module
            spec = importlib.util.spec_from_file_location(name, self.file)
            assert spec and spec.loader
            module = sys.modules[name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
        return getattr(module, self.name)
