"""Keep a retriever's processes to its own version's code, and log the files that Python ones load."""

# The functions of os.path, unlike those of Path, take any word without raising.
# ruff: noqa: PTH111, PTH113, PTH117
import filecmp
import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from goldtrace.arms.faults import Fault
from goldtrace.git.process import GitError, user_git
from goldtrace.outside import audit_hook, redirect
from goldtrace.outside.loaded import PACKAGE, Log

GATE_VARIABLE = "GOLDTRACE_GATE"
"""Set in both versions of a gated arm."""

_CODE_SUFFIXES = (".py", ".so")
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
    def __init__(self, written_home: Path, home: Path, builds: Path, shared: Sequence[Path]) -> None:
        """`home` is what `written_home` has become in the arm's version. `shared` are of no version."""
        self._home, self._is_revision = home.resolve(), home != written_home
        try:
            depth = user_git(written_home, "rev-parse", "--show-cdup")
        except GitError:
            depth = ""
        own, self._working_copy = ((folder / depth).resolve() for folder in (home, written_home))
        roots = [os.path.realpath(path) for path in (own, home, self._working_copy, builds)]
        kept = [os.path.realpath(path) for path in shared if not self._working_copy.is_relative_to(path)]
        self._versions: tuple[Any, ...] = (*roots, kept)
        self._redirect = redirect.Redirect(*self._versions)
        self._stray: str | None = None
        self._reaches_own = not self._is_revision

    def install(self, scratch: Path, checkout: Path) -> None:
        """Write the files by which Python processes come to be tracked."""
        self._folder, self.log = scratch / "startup", Log(scratch / "loaded.log")
        self._folder.mkdir()
        for module in (audit_hook, redirect):
            source = Path(str(module.__file__))
            shutil.copy(source, self._folder / f"_goldtrace_{source.name}")
        ignored = [str(scratch), str(checkout), str(PACKAGE)]
        self._versions[-1].append(str(scratch))
        values = {"versions": self._versions, "folder": str(self._folder), "log": str(self.log.file)}
        (self._folder / "sitecustomize.py").write_text(_SITECUSTOMIZE.format(ignored=ignored, **values))

    def moved(self, value: Any) -> Any:
        """In JSON of any depth, absolute paths into another version become paths into the arm's own."""
        if isinstance(value, Mapping):
            return {key: self.moved(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return list(map(self.moved, value))
        if not isinstance(value, str) or "\0" in value:
            return value
        option, equals, rest = value.partition("=") if value.startswith("-") else ("", "", value)
        return option + equals + os.pathsep.join(map(self._moved_path, rest.split(os.pathsep)))

    def environment(self, variables: Mapping[str, str], own: Mapping[str, str]) -> dict[str, str]:
        """`own` are those of the `variables` that the arm's settings give."""
        moved = self.moved({"PATH": variables["PATH"], "PYTHONPATH": variables.get("PYTHONPATH", ""), **own})
        entries = filter(None, [str(self._folder), moved.pop("PYTHONPATH")])
        self.reach(*moved.values())
        return {**variables, **moved, "PYTHONPATH": os.pathsep.join(entries)}

    def command(self, words: Sequence[str], path: str) -> list[str]:
        """`words` with the arm's own program and files. They hold no task's text yet."""
        words = self.moved(words)
        if program := shutil.which(words[0], path=path):
            own = self._redirect.moved(program)
            if own == program and self._redirect.counterpart(program):
                raise Fault(self._wrong_version(program))
            words[0] = words[0] if own == program else own
            self.reach(os.path.realpath(own))
        self.reach(*words)
        self._check([word for word in words if os.path.isabs(word)])
        return list(words)

    def reach(self, *texts: str) -> None:
        """Note what the retriever is told, which may lead it to its revision."""
        self._reaches_own |= any(self._redirect.own in text or "{home}" in text for text in texts)

    def trust(self) -> None:
        """Its build may have put the revision's code anywhere."""
        self._reaches_own = True

    def require_own_version(self) -> None:
        """Raises a Fault from the moment that the retriever has read another version's code or data."""
        self._check(self.log.update())
        if self._stray:
            raise Fault(self._wrong_version(self._stray))
        if not self._reaches_own:
            raise Fault("it runs nothing of its revision; name its program by a path from `home`")

    def _moved_path(self, text: str) -> str:
        path = os.path.expanduser(text)
        return found if (found := self._redirect.moved(path)) != path else text

    def _check(self, files: Sequence[str]) -> None:
        self.reach(*files)
        for file in files:
            if not self._stray and (own := self._redirect.counterpart(file)) and os.path.isfile(file):
                if os.path.isfile(own):
                    self._stray = None if filecmp.cmp(file, own, shallow=False) else file
                elif file.endswith(_CODE_SUFFIXES) or self._is_tracked(file):
                    self._stray = file

    def _is_tracked(self, file: str) -> bool:
        """Other files, such as a downloaded model, are of no version."""
        try:
            return bool(user_git(self._working_copy, "ls-files", "--", f":(literal){os.path.realpath(file)}"))
        except GitError:
            return False

    def _wrong_version(self, file: str) -> str:
        whose = "the working copy's" if self._is_revision else "a revision's"
        return f"it loaded {whose} {file}; reach that file from `home`, and build it with `setup`"
