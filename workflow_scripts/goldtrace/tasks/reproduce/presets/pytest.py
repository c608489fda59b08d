"""pytest, under the first Python on PATH."""

import re
from collections.abc import Sequence
from pathlib import Path

from goldtrace.tasks.reproduce.presets.protocol import TestChange, Tools, ask, find_program

CHECK: Sequence[str] = ("python3", "-m", "pytest", "--version")

_WHERE = (
    "import site, sys; print(sys.executable, sys.prefix, sys.base_prefix, *site.getsitepackages(), sep='\\n')"
)
# Not the whole prefix, where pip.conf and the like may hold a password.
_PARTS = ("bin", "lib", "lib64", "pyvenv.cfg")
_OPTIONS = "-q -rfE --tb=short --color=no --disable-warnings -p no:cacheprovider -p no:randomly"
_TEST_FILE = re.compile(r"(?:^|/)(?:test[^/]*|[^/]*_tests?)\.py$")
_FAILED = re.compile(r"^(?:FAILED|ERROR) (\S+?::[^\s\[]+)", re.MULTILINE)


def locate(search_path: str) -> Tools:
    python, prefix, base, *packages = ask(find_program(search_path, "python3", "python"), "-I", "-c", _WHERE)
    return Tools(
        programs=[python],
        folders=[*(str(Path(root, part)) for root in (prefix, base) for part in _PARTS), *packages],
        environment={
            "PYTEST_ADDOPTS": _OPTIONS,
            "PYTHONPATH": "{checkout}/src:{checkout}",  # ahead of any installed copy of the project
            "PYTHONHASHSEED": "0",
            "PYTHONDONTWRITEBYTECODE": "1",
        },
    )


def runs(path: str) -> bool:
    return bool(_TEST_FILE.search(path))


def command(change: TestChange) -> list[str]:
    return ["python3", "-m", "pytest", *change.paths]


def failed(output: str) -> list[str]:
    return _FAILED.findall(output)


def skipping(tests: Sequence[str]) -> list[str]:
    return [f"--deselect={test}" for test in tests]
