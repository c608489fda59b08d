"""npm test, given the changed test files. The project's own script names the runner."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from goldtrace.tasks.reproduce.presets.protocol import TestChange, Tools, ask, find_program

CHECK: Sequence[str] = ("npm", "--version")

_TEST_FILE = re.compile(r"(?<!\.d)\.[cm]?[jt]sx?$")


def locate(search_path: str) -> Tools:
    (node,) = ask(find_program(search_path, "node"), "--print", "process.execPath")
    npm = find_program(f"{Path(node).parent}:{search_path}", "npm")
    return Tools(
        programs=[node, npm],
        folders=[str(folder) for folder in Path(npm).resolve().parents if folder.name == "npm"][:1],
        environment={
            "CI": "true",  # or some runners wait for files to change
            "npm_config_loglevel": "silent",
            "npm_config_offline": "true",
            "npm_config_update_notifier": "false",
        },
    )


def runs(path: str) -> bool:
    return bool(_TEST_FILE.search(path))


def command(change: TestChange) -> list[str]:
    """The command that tests one package: that of the first file."""
    package, paths = change.first_project("package.json")
    prefix = ["--prefix", f"./{package}"] if package.parts else []
    return ["npm", *prefix, "test", "--", *(str(PurePosixPath(path).relative_to(package)) for path in paths)]


def failed(output: str) -> list[str]:
    # Each runner reports and skips tests in its own way.
    return []


def skipping(tests: Sequence[str]) -> list[str]:
    return []
