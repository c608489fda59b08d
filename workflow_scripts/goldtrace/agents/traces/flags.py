"""The `network` and `fix` flags: a step tried to reach the network, or to see the fix."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from goldtrace.agents.traces.calls import LoggedCall
from goldtrace.agents.traces.paths import RepositoryPaths
from goldtrace.agents.traces.records import HOOK, Step
from goldtrace.agents.traces.views import split_options

_WEB_TOOL = re.compile(r"web_?(search|fetch)|^browse|^fetch$", re.IGNORECASE)
_URL = re.compile(r"\bhttps?://(?!localhost\b|127\.|0\.0\.0\.0|\[::1\])\S+")
_LOCAL = re.compile(r"localhost|127\.\d|0\.0\.0\.0|\[::1\]")
_CHANGE = re.compile(r"/(pulls?|commits?|compare|merge_requests|releases|archive)/|\.(patch|diff)\b|//raw\.")
_FETCHES = re.compile(r"urlopen|urlretrieve|\b(requests|httpx)\.(get|post)\b|\bfetch\(")
_CLIENTS = ("curl", "wget", "ssh", "scp", "nc", "gh", "glab")
_INSTALLERS = re.compile(r"pip[\d.]*|pipx|uv|npm|yarn|pnpm|cargo|go|gem|conda|mamba|apt|apt-get|poetry")
_INSTALLS = ("install", "download", "add", "get", "i", "pack", "update", "upgrade")
_REVISION = re.compile(
    r"[0-9a-f]{7,40}\b|(origin|upstream|refs)/|(ORIG|FETCH|MERGE)_HEAD|\S*@\{|stash\b"
    r"|(main|master|develop|dev|trunk|next|stable|release[/-]\S+|v?\d+\.\d+(\.\d\w*)*)($|[:~^]|\.\.)|.*\.\.\w"
)
_ALL_HISTORY = (
    "--all",
    "--branches",
    "--remotes",
    "--tags",
    "--reflog",
    "--walk-reflogs",
    "--batch-all-objects",
    "--glob",
)
_READS_HISTORY = (
    *("log", "show", "diff", "cat-file", "rev-list"),
    *("checkout", "switch", "cherry-pick", "restore", "merge", "rebase", "reset", "worktree", "archive"),
    *("grep", "ls-tree", "blame", "shortlog", "diff-tree", "format-patch", "whatchanged", "range-diff"),
)
_ANSWERS = re.compile(r"\b(gold|tasks)\.parquet\b|\.git/(objects|packed-refs|refs|ORIG_HEAD)")


def flags_of(step: Step, call: LoggedCall, repo: RepositoryPaths, hidden: Sequence[str]) -> Iterator[str]:
    if step.action == HOOK:
        return
    if _WEB_TOOL.search(step.action):
        yield from ("network", "fix")
    is_edit = bool(call.edits) and not call.pipelines
    asked = (
        ""
        if is_edit or step.is_retriever
        else re.sub(rf"(?<![\w./-]){re.escape(repo.root)}/", "", step.input)
    )
    if _ANSWERS.search(asked) or any(
        re.search(rf"{re.escape(folder)}(?![\w.-])", asked) for folder in hidden
    ):
        yield "fix"
    for pipeline in call.pipelines:
        for words in pipeline.stages:
            yield from _command_flags(words[2:] if words[1:2] == ["-m"] and words[2:] else words, repo)


def _command_flags(words: Sequence[str], repo: RepositoryPaths) -> Iterator[str]:
    program, line = words[0], " ".join(words)
    operands = [word for word in words[1:] if not word.startswith("-")]
    if program in _CLIENTS:
        is_remote = bool(_URL.search(line)) or (bool(operands) and not _LOCAL.search(line))
        yield from ["network"] * is_remote
        yield from ["fix"] * (is_remote and (program in ("gh", "glab") or bool(_CHANGE.search(line))))
    elif program == "git":
        yield from _git_flags(words, repo)
    elif _INSTALLERS.fullmatch(program) and (verbs := [word for word in operands[:2] if word in _INSTALLS]):
        wanted = operands[operands.index(verbs[0]) + 1 :]
        packages = [word for word in wanted if not word.startswith((".", "/"))]
        if "--no-index" not in words and "--offline" not in words and (packages or not wanted):
            yield "network"
            yield from ["fix"] * any(_is_own_package(package, repo) for package in packages)
    elif _FETCHES.search(line) and _URL.search(line) and re.match(r"python|node|ruby", program):
        yield from ["network", *["fix"] * bool(_CHANGE.search(line))]


def _git_flags(words: Sequence[str], repo: RepositoryPaths) -> Iterator[str]:
    def is_branch(word: str) -> bool:
        is_folder = any(path.startswith(f"{word.rstrip('/')}/") for path in repo.known)
        return bool(re.fullmatch(r"(?!HEAD)[\w/-]+\w", word)) and not (is_folder or word in repo.known)

    rest = list(words[1 : words.index("--") if "--" in words else None])
    while rest and rest[0].startswith("-"):
        rest = rest[2:] if rest[0] in ("-C", "-c", "--git-dir") else rest[1:]
    verb = rest[0] if rest else ""
    if verb in ("clone", "fetch", "pull", "ls-remote"):
        yield from ("network", "fix")
    elif verb in ("reflog", "fsck") or (verb == "log" and "-g" in rest):
        yield "fix"
    elif verb in _READS_HISTORY:
        options, operands = split_options(rest)
        if verb == "grep" and "e" not in options:
            operands = operands[1:]  # the pattern
        # Beside HEAD, a bare word is a branch.
        is_compared = verb == "diff" and operands[:1] == ["HEAD"] and any(map(is_branch, operands[1:2]))
        is_whole = any(word.partition("=")[0] in _ALL_HISTORY for word in rest)
        yield from ["fix"] * (is_whole or is_compared or any(map(_REVISION.match, operands)))


def _is_own_package(package: str, repo: RepositoryPaths) -> bool:
    """Whether a package is a release of the project itself, going by the names of its folders."""
    name = re.split(r"[=<>~!\[@]", package)[0].lower().replace("-", "_")
    tops = (path.removeprefix("src/").removeprefix("lib/").partition("/") for path in repo.known)
    own = {top for top, slash, _ in tops if slash} | {posixpath.basename(repo.root)}
    return name in {folder.lower().replace("-", "_").strip("_") for folder in own}
