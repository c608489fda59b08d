"""Stack frames, failing tests and missing names, as the common runtimes and test runners print them."""

import re
from typing import NamedTuple

_FRAME = re.compile(
    r'File "(?P<quoted>[^"\n]{1,300})", line (?P<line>\d{1,7})(?:, in (?P<function>\w+))?'
    r"|(?<![\w@+./\\-])(?P<path>[\w@+./\\-]{1,300}\.[A-Za-z]\w{0,5})(?::|#L|\(| line )(?P<number>\d{1,7})"
    r"(?:: in (?P<within>\w+))?"
    r"|^(?:File )?(?P<shell>[~/][\w@+./-]{1,300}\.\w{1,4}) in (?P<called>\w+)",
    re.M,
)
_FAILED = re.compile(
    r"--- FAIL: (\S+)|^_{2,} (\S+) .*_$|^(?:FAILED|ERROR) \S+?::(\S+)|^test (\S+) \.\.\. FAILED"
    r"|^---- (\S+) stdout"
    r"|^(?:FAIL|ERROR): (\w+) \(|^ *(?:●|✕|×|✖|not ok \d+ -|FAIL +\S+ +>) (.+)|^\[ *FAILED *\] ([\w./]+)"
    r"|^(?:\[ERROR\] )?(\S+).{0,80}<<< (?:FAILURE|ERROR)|^(\w+ > .+) FAILED",
    re.M,
)
_MISSING = re.compile(
    r"(?:undefined:|has no field or method|unknown field|has no attribute|cannot import name|No module named"
    r"|unexpected keyword argument|no (?:method|field|variant|member|[\w ]{0,30} item) named"
    r"|unresolved import|cannot find [\w ,]{0,40}(?=`)|symbol: +\w+|undefined reference to"
    r"|undeclared identifier|undefined method|arguments in call to) *[`'\"]?([\w.:]+)"
    r"|(?<![\w.])([\w.]{1,80})'? is not (?:defined|a function|a constructor)|Property '(\w+)' does not exist"
)
_OWNER = re.compile(r"\(type \*?([\w.]+) has no|'(\w+)' object has no|found (?:for|in) \w+ `([^`\n]{1,80})`")
_COMMAND = re.compile(r"\b(?:go test|cargo test|pytest|npm test|jest|vitest|mvn|gradlew?|ctest|rspec)\b")
# Progress, logs and lists of versions: long, many, and the same whatever failed.
_LOG_NOISE = re.compile(
    r"^ *(?:go: downloading |(?:Compiling|Downloaded|Downloading|Finished|Updating) \S+ (?:v\d|profile)"
    r"|(?:\[[\w-]+\] )?\d{4}[/-]\d\d[/-]\d\d[ T]|\[\w+-debug\] |=== (?:RUN|PAUSE|CONT) |--- PASS"
    r"|test \S+ \.\.\. ok$|(?:platform|rootdir:|plugins:|cachedir:|configfile:) "
    r"|[\w.-]{1,40}(?:: +|==| +)(?:v?\d+\.\d[\w.+-]*|None) *$).*\n?",
    re.M,
)


class Frame(NamedTuple):
    path: str
    line: int
    """0 where none is given."""
    function: str


class StackTrace(NamedTuple):
    frames: list[Frame]
    """Nearest to the error first."""
    failing: list[str]
    missing: list[str]
    """Names that the code lacks, or has in another shape."""
    owners: list[str]
    """The types that lack them."""


def read_trace(text: str) -> StackTrace:
    frames = [
        Frame(
            (found["quoted"] or found["path"] or found["shell"]).replace("\\", "/"),
            int(found["line"] or found["number"] or 0),
            found["function"] or found["within"] or found["called"] or "",
        )
        for found in _FRAME.finditer(text)
    ]
    # Python prints the innermost frame last; the others print it first.
    if any(frame.path.endswith(".py") for frame in frames):
        frames.reverse()
    return StackTrace(frames, *(_captured(pattern, text) for pattern in (_FAILED, _MISSING, _OWNER)))


def is_test_output(title: str, trace: StackTrace) -> bool:
    """Whether a query is a test command and what it printed, and not prose that quotes some."""
    is_command = _COMMAND.search(title) and len(re.findall(r"(?<!\S)[A-Za-z]+(?!\S)", title)) <= 4
    return bool(is_command) and any(trace)


def without_log_noise(text: str) -> str:
    return _LOG_NOISE.sub("", text)


def _captured(pattern: re.Pattern[str], text: str) -> list[str]:
    return list(dict.fromkeys("".join(groups) for groups in pattern.findall(text)))
