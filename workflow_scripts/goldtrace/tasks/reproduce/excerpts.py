"""From what a test run printed to a query: the same on every run and machine, and of bounded length."""

import re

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
    """The first failures and the closing summary say most, so the middle goes."""
    if len(text) <= limit:
        return text
    room = limit - len(_CUT) - 2
    head, tail = text[: room * 3 // 4], text[-(room // 4) :]
    return "\n".join((head.rpartition("\n")[0] or head, _CUT, tail.partition("\n")[2] or tail))
