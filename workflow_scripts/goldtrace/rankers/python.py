"""Your own Python function or class."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from goldtrace.arms.external import worker
from goldtrace.arms.external.hosting import JsonLinesArm
from goldtrace.arms.external.loaded import PACKAGE
from goldtrace.arms.external.settings import Hosted
from goldtrace.arms.external.workspace import own_module


@dataclass(frozen=True)
class Settings(Hosted):
    python: str = ""
    """`file.py:name` or `package.module:name`."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Keyword arguments for the class, or for each call of the function."""


class Arm(JsonLinesArm[Settings]):
    shared = (PACKAGE,)

    def command(self) -> Sequence[str]:
        # A folder may hold a model that git does not track. Any file that is read from it is checked.
        target, options = self.tracker.moved([self.settings.python, self.settings.options], files_only=True)
        return [
            *own_module(worker.__name__),
            *(target, str(self.workspace.home), json.dumps(options)),
            *(str(self.site.location), str(self.site.index_folder)),
        ]
