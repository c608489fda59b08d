"""go test, on the test functions that the fix touched."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from goldtrace.tasks.reproduce.presets.protocol import TestChange, Tools, ask, find_program

CHECK: Sequence[str] = ("go", "version")

_DECLARATION = re.compile(r"^(?=(?:func|type|var|const|import)\b|//)", re.MULTILINE)
_TEST = re.compile(r"func ((?!TestMain\()(?:Test|Example|Fuzz)\w*)\(")
_FAILED = re.compile(r"^--- FAIL: (\w+)", re.MULTILINE)


def locate(search_path: str) -> Tools:
    root, modules = ask(find_program(search_path, "go"), "env", "GOROOT", "GOMODCACHE")
    return Tools(
        programs=[str(Path(root, "bin", "go"))],
        folders=[root, modules],
        environment={
            "GOROOT": root,
            "GOCACHE": "{build}/go",
            "GOFLAGS": "-count=1 -vet=off",
            "GOPROXY": "off",
            "GOTOOLCHAIN": "local",
        }
        | ({"GOMODCACHE": modules} if Path(modules).is_dir() else {}),
    )


def runs(path: str) -> bool:
    return path.endswith("_test.go")


def command(change: TestChange) -> list[str]:
    """The command that tests one module: that of the first file."""
    module, paths = change.first_project("go.mod")
    folders = {PurePosixPath(path).parent.relative_to(module) for path in paths}
    packages = sorted(f"./{folder}" if folder.parts else "." for folder in folders)
    names = sorted({name for path in paths for name in _touched(*change.texts(path))})
    selection = ["-run", _exactly(names)] if names else []
    return ["go", *(("-C", f"./{module}") if module.parts else ()), "test", *packages, *selection]


def failed(output: str) -> list[str]:
    return _FAILED.findall(output)


def skipping(tests: Sequence[str]) -> list[str]:
    return ["-skip", _exactly(tests)]


def _touched(before: str, after: str) -> list[str]:
    """The tests whose text changed; or all of the file's, if only a table or a helper did."""
    old, new = _tests(before), _tests(after)
    return [name for name, text in new.items() if old.get(name) != text] or list(new)


def _tests(text: str) -> dict[str, str]:
    return {found[1]: part.strip() for part in _DECLARATION.split(text) if (found := _TEST.match(part))}


def _exactly(names: Sequence[str]) -> str:
    return f"^({'|'.join(names)})$"
