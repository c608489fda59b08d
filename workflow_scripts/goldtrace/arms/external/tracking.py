"""Keep a retriever's processes to its own version's code, and log the files that Python ones load."""

# The functions of os.path, unlike those of Path, take any word without raising.
# ruff: noqa: PTH111, PTH112, PTH113, PTH117
import compileall
import filecmp
import os
import re
import shutil
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from goldtrace.arms.external import audit_hook, redirect
from goldtrace.arms.external.loaded import PACKAGE, LoadLog
from goldtrace.arms.external.settings import Versioned
from goldtrace.arms.faults import Fault
from goldtrace.io.git.process import GitError, user_git

GATE_VARIABLE = "GOLDTRACE_GATE"
"""Set in both versions of a gated arm."""

_CODE_SUFFIXES = (".py", ".so")
_PATH_IN_LIST = re.compile(r"(?<![^:=])[/~][^:]*")
_PATH_IN_LINE = re.compile(r"""(?<![^\s"'=])[/~][^\s"':;]*""")
_ISOLATING = re.compile(r"-[bBOqsSu]*[EI][bBEIOqsSu]*")
# Python imports `sitecustomize` as it starts. This one then hands over to any that it hides.
_SITECUSTOMIZE = """\
import sys, _goldtrace_audit_hook, _goldtrace_redirect
redirect = _goldtrace_redirect.Redirect(*{versions!a})
sys.path[:] = [redirect.moved(entry) for entry in sys.path if entry != {folder!a}]
_goldtrace_audit_hook.AuditHook({log!a}, {ignored!a}, redirect.find_spec).start()
this = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError:
    sys.modules["sitecustomize"] = this
"""


class Tracker:
    """Directs a retriever's commands, paths and imports to the arm's version, and checks what it read."""

    def __init__(self, settings: Versioned, home: Path, builds: Path, shared: Sequence[Path]) -> None:
        # `home` is the settings' home within the arm's version. `shared` folders are of no version.
        written_home, in_gate = Path(settings.home), GATE_VARIABLE in settings.env
        self._is_revision = bool(settings.revision)
        try:
            depth = user_git(written_home, "rev-parse", "--show-cdup")
        except GitError:
            depth = ""
        own, self._working_copy = ((folder / depth).resolve() for folder in (home, written_home))
        roots = [os.path.realpath(path) for path in (own, home, self._working_copy, builds)]
        kept = [os.path.realpath(path) for path in shared if not self._working_copy.is_relative_to(path)]
        self._versions: tuple[Any, ...] = (*roots, kept, in_gate)
        self._redirect = redirect.Redirect(*self._versions)
        self._foreign_file: str | None = None
        self._checked: set[str] = set()
        self._moved_text = cache(self._move_text)  # a command's start counts in its latency
        # A build may put the revision's code anywhere, but a gate's two builds would put it in one place.
        self._uses_own_version = not self._is_revision or bool(settings.setup and not in_gate)
        self._note_references(repr(settings))

    def install(self, scratch: Path, checkout: Path) -> None:
        """Write the `sitecustomize` module that starts the tracking in Python processes."""
        self._folder, self.log = scratch / "startup", LoadLog(scratch / "loaded.log")
        self._folder.mkdir()
        for module in (audit_hook, redirect):
            source = Path(str(module.__file__))
            shutil.copy(source, self._folder / f"_goldtrace_{source.name}")
        ignored = [str(scratch), str(checkout), str(PACKAGE)]
        self._versions[-2].append(str(scratch))
        values = {"versions": self._versions, "folder": str(self._folder), "log": str(self.log.file)}
        (self._folder / "sitecustomize.py").write_text(_SITECUSTOMIZE.format(ignored=ignored, **values))
        compileall.compile_dir(self._folder, quiet=2)  # or each start may have to

    def moved(self, value: Any, files_only: bool = False) -> Any:
        """Rewrite absolute paths of other versions to the arm's own, in JSON of any depth."""
        if isinstance(value, Mapping):
            return {key: self.moved(item, files_only) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.moved(item, files_only) for item in value]
        return self._moved_text(value, files_only) if isinstance(value, str) and "\0" not in value else value

    def environment(self, variables: Mapping[str, str], own: Mapping[str, str]) -> dict[str, str]:
        """A tracked process's environment. `own` are the `variables` that the arm's settings give."""
        moved = self.moved({"PATH": variables["PATH"], "PYTHONPATH": variables.get("PYTHONPATH", ""), **own})
        entries = filter(None, [str(self._folder), moved.pop("PYTHONPATH")])
        self._note_references(*moved.values())
        return {**variables, **moved, "PYTHONPATH": os.pathsep.join(entries)}

    def command(self, words: Sequence[str], variables: dict[str, str]) -> tuple[list[str], dict[str, str]]:
        """A command and its environment, rewritten to the arm's version. `words` hold no task text yet."""
        words = list(self.moved(words))
        if program := shutil.which(words[0], path=variables["PATH"]):
            own = self._redirect.moved(program)
            if own == program and self._redirect.counterpart(program):
                raise Fault(self._wrong_version(program))
            words[0] = words[0] if own == program else own
            self._note_references(os.path.realpath(own))
        self._note_references(*words)
        self._check([word for word in words if os.path.isabs(word)])
        # These options would hide `sitecustomize`, so the same isolation is made in another way.
        if re.search(r"python[\d.}]*$", words[0]) and (flags := _ISOLATING.fullmatch("".join(words[1:2]))):
            variables = {name: value for name, value in variables.items() if not name.startswith("PYTHON")}
            variables |= {"PYTHONPATH": str(self._folder), "PYTHONSAFEPATH": "1" * ("I" in flags[0])}
            words[1:2] = [rest] if (rest := flags[0].replace("I", "s").replace("E", "")) != "-" else []
        return words, variables

    def require_own_version(self) -> None:
        """Raise a `Fault` once the retriever has read another version's code or data."""
        self._check(self.log.update())
        if self._foreign_file:
            raise Fault(self._wrong_version(self._foreign_file))
        if not self._uses_own_version:
            raise Fault("it runs nothing of its revision; name its program by a path from `home`")

    def _note_references(self, *texts: str) -> None:
        """Note whether anything passed to the retriever refers to its own version."""
        self._uses_own_version |= any(self._redirect.own in text or "{home}" in text for text in texts)

    def _move_text(self, text: str, files_only: bool) -> str:
        def move(found: re.Match[str]) -> str:
            own = self._redirect.moved(path := os.path.expanduser(found[0]))
            return found[0] if own == path or (files_only and os.path.isdir(own)) else own

        return _PATH_IN_LINE.sub(move, _PATH_IN_LIST.sub(move, text))

    def _check(self, files: Sequence[str]) -> None:
        files = [file for file in files if file not in self._checked]
        self._checked.update(files)
        self._note_references(*files)
        for file in files:
            if not self._foreign_file and (own := self._redirect.counterpart(file)) and os.path.isfile(file):
                if os.path.isfile(own):
                    self._foreign_file = None if filecmp.cmp(file, own, shallow=False) else file
                elif file.endswith(_CODE_SUFFIXES) or self._is_tracked(file):
                    self._foreign_file = file

    def _is_tracked(self, file: str) -> bool:
        """Whether git tracks the file. Others, such as a downloaded model, are of no version."""
        try:
            return bool(user_git(self._working_copy, "ls-files", "--", f":(literal){os.path.realpath(file)}"))
        except GitError:
            return False

    def _wrong_version(self, file: str) -> str:
        whose = "the working copy's" if self._is_revision else "a revision's"
        return f"it loaded {whose} {file}; reach that file from `home`, and build it with `setup`"
