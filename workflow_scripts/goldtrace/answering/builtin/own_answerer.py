"""Your own Python function or class, with the document tools."""

import inspect
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager, redirect_stdout
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from goldtrace.answering.desk import Desk
from goldtrace.answering.environment import COSTS, DocumentTools
from goldtrace.arms.external.targets import Target
from goldtrace.errors import InputError, nearest


@dataclass(frozen=True)
class Settings:
    answerer: str = ""
    """`file.py:name` or `package.module:name`."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Keyword arguments for the class, or for each call of the function."""
    tools: Sequence[str] = ()
    """The tools that the ablation takes away in turn. By default, all that it called."""
    home: str = "."
    """The folder that it runs in, and that relative paths start from."""
    watch: Sequence[str] = ()
    """Data files, folders or globs. The agent reruns when their content changes."""

    @property
    def folder(self) -> Path:
        return Path(self.home).expanduser().resolve()

    def checked_target(self) -> Target:
        if not self.answerer:
            raise InputError("nothing to run; set `answerer: file.py:name`")
        if not self.folder.is_dir():
            raise InputError(f"its home, {self.folder}, is no folder; correct `home`")
        if unknown := [name for name in self.tools if name not in COSTS]:
            raise InputError(f"there is no tool '{unknown[0]}'; {nearest(unknown[0], COSTS)}")
        return Target.parse(self.answerer, self.folder, "answer")


class Arm:
    def __init__(self, settings: Settings) -> None:
        self._home, target = settings.folder, settings.checked_target()
        # Bytecode goes by whole seconds and size, and would hide a quick edit of one character.
        sys.dont_write_bytecode = True
        try:
            with self._at_home():
                found = target.load(settings.options)
                is_class = inspect.isclass(found)
                self._answer = (
                    found(**settings.options).answer if is_class else partial(found, **settings.options)
                )
            inspect.signature(self._answer).bind("tools")
        except (Exception, SystemExit) as error:
            cause = " ".join(f"{type(error).__name__}: {error}".split())
            raise InputError(
                f"{settings.answerer} cannot be started ({cause}); correct it, or its `options`"
            ) from None

    def answer(self, tools: DocumentTools) -> None:
        with self._at_home():
            self._answer(Desk(tools))

    @contextmanager
    def _at_home(self) -> Iterator[None]:
        """Run in the answerer's folder, with its prints kept apart from an answer on standard output."""
        with chdir(self._home), redirect_stdout(sys.stderr):
            yield
