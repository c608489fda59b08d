"""Failures that say something about the machine, or about a file yet to be written, and not about a bug."""

import re
from collections.abc import Collection
from typing import NamedTuple

_MISSING_MODULE = re.compile(
    r"(?:Error: No module named|Cannot find (?:module|package)|Failed to (?:resolve import|load url)"
    r"|no required module provides package|cannot find (?:module providing )?package)"
    r" ['\"]?(?P<name>[^\s'\";:]+).*"
)
_MISSING_TOOL = re.compile(
    r"^(?:\S*sh: (?:line )?(?:\d+: )?.+: (?:command )?not found|bwrap: .+|\S*env: .+: No such file.*)$"
    r"|executable file not found in .*|spawn(?:Sync)? \S+ ENOENT|linker `\S+` not found"
    r"|error while loading shared libraries.*|cannot open shared object file.*"
    r"|PackageNotFoundError.*|DistributionNotFound.*|pytest: error: unrecognized arguments.*"
    r"|module lookup disabled by GOPROXY=off|missing go\.sum entry.*|go\.mod requires go >=.*"
    r"|no matching package named.*|attempting to make an HTTP request, but --offline.*"
    r"|[Nn]etwork is unreachable|Temporary failure in name resolution|\bE(?:NETUNREACH|AI_AGAIN)\b"
    r"|No space left on device|[Rr]ead-only file system"
    # subprocess, asked for a program by a bare name
    r"|in _execute_child\n.*\n(?:[ ^~]*\n)?.*No such file or directory: '[^'/]+'",
    re.MULTILINE,
)
_NO_MEMORY = re.compile(
    r"^(?:E +)?MemoryError\b|(?:runtime:|heap|error:) out of memory|memory allocation of \d+ bytes failed"
    r"|[Cc]annot allocate memory",
    re.MULTILINE,
)
_UNKNOWN_NAME = re.compile(
    r"(?:undefined: (?:\w+\.)?|has no field or method |unknown field |cannot import name '|has no attribute '"
    r"|unexpected keyword argument '|unresolved import `(?:\w+::)*|no [\w ,]+ named `|cannot find [\w ,]+ `"
    r"|does not provide an export named ')(\w+)|(\w+)\)? is not a (?:function|constructor)"
)


class Cause(NamedTuple):
    reason: str
    words: str
    """Those of the output that show it."""


def outside_cause(output: str, added: Collection[str], existing: Collection[str]) -> Cause | None:
    """`added` has the paths that the fix created, and `existing` those that it started with."""
    if found := _NO_MEMORY.search(output):
        return Cause("test_out_of_memory", found[0])
    if found := _MISSING_TOOL.search(output):
        return Cause("missing_dependency", found[0].rpartition("\n")[2])
    for found in _MISSING_MODULE.finditer(output):
        if _is_among(found["name"], added):
            return Cause("needs_new_file", found[0])
        # A wrong import of the project's own code is a bug like any other.
        if not (found["name"].startswith(".") or _is_package(found["name"], existing)):
            return Cause("missing_dependency", found[0])
    return None


def unknown_names(output: str) -> set[str]:
    """The names that the tests use and that the code, by its compiler's or runtime's word, does not have."""
    return {first or second for first, second in _UNKNOWN_NAME.findall(output)}


def _is_among(module: str, paths: Collection[str]) -> bool:
    last = module.rpartition("/")[2].partition(".")[0] if "/" in module else module.rpartition(".")[2]
    return any(last == part.partition(".")[0] for path in paths for part in path.split("/")[-2:])


def _is_package(module: str, paths: Collection[str]) -> bool:
    top = module.partition(".")[0]
    return any(f"{root}{top}/__init__.py" in paths for root in ("", "src/"))
