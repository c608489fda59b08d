"""A test run's output: made into a reproducible query, and searched for causes that are not a bug."""

import re
from collections.abc import Collection
from typing import NamedTuple

_MAX_LINE = 300
_CUT = "...[truncated]"

# A colour code here is part of what an assertion compared, and may be the only difference.
_PYTEST_EXPLANATION = re.compile(r"^E   .*", re.MULTILINE)
_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[\x00-\x08\x0b-\x1f\x7f]")
_VARYING = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"\b\d{4}[-/]\d\d[-/]\d\d(?:T| | - )\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z| ?[+-]\d\d:?\d\d)?", "<time>"),
        (r"\b\w{3}, \d\d \w{3} \d{4} \d\d:\d\d:\d\d GMT", "<time>"),
        (r" \(\d+(?:\.\d+)? ?(?:m?s)\)$", ""),
        (r"(?:;? finished)? in \d+\.\d+s(?: \(\d+:\d\d:\d\d\))?(?=[ =]*$)|\t\d+\.\d+s$", ""),
        (r"(?<![\w.])\d+\.\d+ ?[nµum]s\b|(?<![\w.])\d+[nµ]s\b", "<duration>"),
        (r"^( *[❯×✓] .*) \d+ms$", r"\1"),
        (r" \+0x[0-9a-f]+$", ""),
        (r"\b0x(?:[0-9a-f]{6,16}\b|[0-9a-f]+(?=\?))", "0x..."),  # Go marks a stale register with ?
        # pytest shortens a long value in the middle, which can leave either end of an address.
        (r"(?<= at )0x[0-9a-f]*\.\.\.[0-9a-f]*|(?<=\.\.\.)x?[0-9a-f]{1,12}(?=>)", "0x..."),
        (r"\b(goroutine|pid[ =:]+) ?\d+", r"\1 N"),
        (r"(?<=^thread )('.*') \(\d+\)", r"\1"),
        (r"\(node:\d+\)", "(node)"),
        (r"\bid='\d{9,}'", "id='...'"),
        (r"(127\.0\.0\.1|localhost|\[::1?\]):[3-6]\d{4}\b", r"\1:<port>"),
        (r"<tmp>/[^\s/'\"`:,)]+", "<tmp>/..."),
        (r"(<build>/\S+)-[0-9a-f]{16}\b", r"\1"),
        (r"(?:<toolchain>|(?:\.\./)*(?:\.\.)?/usr)[^\s'\"]*/(?:site|dist)-packages/", "<packages>/"),
        (
            r"(?:(?<![\w.>/])|(?:\.\./)*\.\.)/(?:usr/(?:local/)?(?:lib(?:64)?|go)|rustc/[0-9a-f]{40})\b",
            "<toolchain>",
        ),
        (r"(?<=[_=-]{3})([_=-])\1{5,}", ""),
        (r"[ \t]+$", ""),
    )
]
# Progress, timings and advice on using the runner.
_NOISE = re.compile(
    r"[.FEsxX]+ *(?:\[ *\d+%\])?|[ #ℹ]*duration_ms:? [\d.]+| *(?:Time:|Start at|Duration) +[\d:.]+.*"
    r"|note: run with `RUST_BACKTRACE.*|Hint: make sure your test modules.*|E? +Use -v to get .*"
)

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


def tidy(output: str) -> str:
    # Lines are cut first, so that no pattern meets an endless one, and again once they are steady.
    spelt = _PYTEST_EXPLANATION.sub(lambda line: line[0].replace("\x1b", r"\x1b"), output)
    lines = _ESCAPES.sub("", spelt).split("\n")
    text = "\n".join(line[: 10 * _MAX_LINE] for line in lines)
    for pattern, replacement in _VARYING:
        text = pattern.sub(replacement, text)
    kept = (line for line in text.split("\n") if not _NOISE.fullmatch(line))
    text = "\n".join(line if len(line) <= _MAX_LINE else line[:_MAX_LINE] + "..." for line in kept)
    return re.sub(r"\n{3,}", "\n\n", text).strip("\n")


def bounded(text: str, limit: int) -> str:
    """`text` cut in the middle to `limit`, since the first failures and the closing summary say most."""
    if len(text) <= limit:
        return text
    room = limit - len(_CUT) - 2
    head, tail = text[: room * 3 // 4], text[-(room // 4) :]
    return "\n".join((head.rpartition("\n")[0] or head, _CUT, tail.partition("\n")[2] or tail))


class Cause(NamedTuple):
    reason: str
    words: str
    """Those of the output that show it."""


def unrelated_cause(output: str, added: Collection[str], existing: Collection[str]) -> Cause | None:
    """The cause of a failure that is not a bug, such as a missing dependency.

    `added` has the paths that the fix created, and `existing` those that it started with.
    """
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
