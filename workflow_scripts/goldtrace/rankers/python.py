"""Your own Python function or class."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from goldtrace.arms.external import indexed_worker, worker
from goldtrace.arms.external.hosting import JsonLinesArm
from goldtrace.arms.external.loaded import PACKAGE
from goldtrace.arms.external.settings import Hosted
from goldtrace.arms.external.targets import Target
from goldtrace.arms.external.workspace import own_module


@dataclass(frozen=True)
class Settings(Hosted):
    python: str = ""
    """`file.py:name` or `package.module:name`."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Keyword arguments for the class, or for each call of the function."""
    interpreter: str | None = None
    """The Python to run it with, such as `.venv/bin/python`. It need not have goldtrace."""


class Arm(JsonLinesArm[Settings]):
    shared = (PACKAGE,)

    def command(self) -> Sequence[str]:
        # A folder may hold a model that git does not track. Any file that is read from it is checked.
        target, options = self.tracker.moved([self.settings.python, self.settings.options], files_only=True)
        home = self.workspace.home
        asked = json.dumps(Target.parse(target, home)._asdict(), default=str), str(home), json.dumps(options)
        if self.settings.interpreter:
            return [self.settings.interpreter, worker.__file__, *asked]
        index = str(self.site.location), str(self.site.index_folder)
        return [*own_module(indexed_worker.__name__), *asked, *index]

    def call(self, tool: str, arguments: Mapping[str, Any]) -> Any:
        needs_paths = tool == "snapshot" and self.settings.interpreter
        return super().call(tool, {**arguments, "paths": self.snapshot.paths} if needs_paths else arguments)
