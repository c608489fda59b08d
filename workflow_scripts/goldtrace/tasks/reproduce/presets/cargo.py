"""cargo test, offline, on the test targets that the fix touched."""

import os
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from goldtrace.tasks.reproduce.presets.protocol import TestChange, Tools, ask, find_program

CHECK: Sequence[str] = ("cargo", "--version")

_FAILED = re.compile(r"^---- (\S+) stdout ----$", re.MULTILINE)


def locate(search_path: str) -> Tools:
    (root,) = ask(find_program(search_path, "rustc"), "--print", "sysroot")
    home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
    return Tools(
        programs=[find_program(f"{root}/bin{os.pathsep}{search_path}", "cargo")],
        folders=[str(Path(root, part)) for part in ("bin", "lib", "libexec")],
        environment={
            "CARGO_TARGET_DIR": "{build}/cargo",
            "CARGO_NET_OFFLINE": "true",
            "CARGO_TERM_QUIET": "true",
            "RUSTFLAGS": "-Awarnings",  # they name files that have no part in the failure
            "RUST_TEST_THREADS": "1",
        },
        # Only the downloads: the registry's token is in the folder above them.
        links={f"home/.cargo/{part}": str(home / part) for part in ("registry", "git")},
    )


def runs(path: str) -> bool:
    return path.endswith(".rs")


def command(change: TestChange) -> list[str]:
    """The command that tests one package: that of the first file."""
    package, paths = change.first_project("Cargo.toml")
    targets = sorted({_target(change, package, path) for path in paths})
    manifest = ["--manifest-path", f"./{package}/Cargo.toml"] if package.parts else []
    return ["cargo", "test", *manifest, *(["--tests"] if "--tests" in targets else targets)]


def failed(output: str) -> list[str]:
    return _FAILED.findall(output)


def skipping(tests: Sequence[str]) -> list[str]:
    return ["--", "--exact", *(f"--skip={test}" for test in tests)]


def _target(change: TestChange, package: PurePosixPath, path: str) -> str:
    """The integration test that holds `path`; all tests, where it is a module that several may use."""
    top, *below = PurePosixPath(path).relative_to(package).parts
    if top == "tests" and (len(below) == 1 or str(package / top / below[0] / "main.rs") in change.tree):
        return f"--test={below[0].removesuffix('.rs')}"
    return "--tests"
