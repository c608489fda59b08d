"""Your own Python function or class."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from goldtrace.outside import worker
from goldtrace.outside.json_lines import JsonLinesArm
from goldtrace.outside.loaded import PACKAGE
from goldtrace.outside.settings import Hosted
from goldtrace.outside.workplace import own_module


@dataclass(frozen=True)
class Settings(Hosted):
    python: str = ""
    """`file.py:name` or `package.module:name`."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Keyword arguments for the class, or for each call of the function."""


class Arm(JsonLinesArm[Settings]):
    shared = (PACKAGE,)

    def command(self) -> Sequence[str]:
        target, options = self.tracker.moved([self.settings.python, self.settings.options])
        return [
            *own_module(worker.__name__),
            *(target, str(self.place.home), json.dumps(options)),
            *(str(self.site.location), str(self.site.index_folder)),
        ]
