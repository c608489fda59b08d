"""Views: which lines of which files a shell pipeline would print, judging by its words alone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

_GREPS = ("grep", "egrep", "fgrep", "rg", "ag", "ack")
_WHOLE = ("cat", "nl", "less", "more", "bat", "tee", "expand")
_OTHERS = ("cut", "tac", "sort", "uniq", "strings", "diff", "jq")
VIEWERS = (*_GREPS, *_WHOLE, *_OTHERS, "head", "tail", "sed", "awk")

_VALUED = {
    **dict.fromkeys(_GREPS, "ABCefm"),
    "rg": "ABCefmgtTMjr",
    "head": "nc",
    "tail": "nc",
    "sed": "ef",
    "awk": "Fvf",
    "nl": "bvwsni",
    "cut": "cdfb",
    "sort": "kt",
    "bat": "rl",
    "expand": "t",
}
"""Short options that take a value."""
_LONG = {
    "lines": "n",
    "bytes": "c",
    "regexp": "e",
    "expression": "e",
    "max-count": "m",
    "after-context": "A",
    "before-context": "B",
    "context": "C",
    **{name: name for name in ("include", "exclude", "exclude-dir", "glob", "type", "max-depth")},
}
"""Long options that take a value, by their short names."""
_NO_CONTENT = ("l", "L", "c", "q", "files", "files-with-matches", "files-without-match", "count", "quiet")
_MAX_LINE = 10**9
_OUTSIZE = re.compile(r"\d{256,}")  # longer than any file's name; `int` refuses thousands of digits


@dataclass(frozen=True)
class View:
    """The part of some files that a pipeline prints."""

    operands: tuple[str, ...]
    first: int | None = 1
    """The line that it starts at, if that is known."""
    most: int | None = None
    """How many lines it prints at most."""
    in_a_row: bool = True
    """Whether lines that are neighbours in the output are so in the file."""
    numbered: bool = False
    is_search: bool = False
    is_whole: bool = False


def view_of(stages: Sequence[Sequence[str]]) -> View | None:
    """A pipeline's view, or None if it prints no file. One without operands cannot name its files."""
    view: View | None = None
    for place, words in enumerate(stages):
        is_indirect = words[0] == "xargs" or (words[0] == "find" and "-exec" in words)
        if is_indirect:
            words = next((words[at:] for at, word in enumerate(words) if word in VIEWERS), words)
        if list(words[:2]) == ["git", "grep"]:
            words = ["rg", *words[2:]]
        if words[0] not in VIEWERS:
            view = None
            continue
        options, operands = split_options([_OUTSIZE.sub(str(_MAX_LINE), word) for word in words])
        if words[0] in (*_GREPS, "sed", "awk", "jq") and not {"e", "f"} & options.keys() and operands:
            options["e"] = operands.pop(0)
        is_recursive = words[0] in _GREPS and (words[0][-4:] != "grep" or bool({"r", "R"} & options.keys()))
        if is_indirect or (is_recursive and not operands and not place):
            view = View((), is_whole=True)
        elif operands and words[0] != "tee":
            view = View(tuple(operands), is_whole=True)
        view = view and _after_filter(view, words[0], options)
    return view


def split_options(words: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    options: dict[str, str] = {}
    operands, rest, valued = list[str](), iter(words[1:]), _VALUED.get(words[0], "")
    for word in rest:
        if word == "--":
            operands += rest
        elif word.startswith("--"):
            name, equals, value = word[2:].partition("=")
            options[_LONG.get(name, name)] = next(rest, "") if name in _LONG and not equals else value
        elif re.fullmatch(r"-\d+", word):
            options["C" if words[0] in _GREPS else "n"] = word[1:]
        elif word.startswith("-"):
            for at, letter in enumerate(word[1:], start=2):
                if letter in valued:
                    value = word[at:] or next(rest, "")
                    options[letter] = f"{options[letter]};{value}" if letter in options else value
                    break
                options[letter] = ""
        else:
            operands.append(word)
    return options, operands


def _after_filter(view: View, program: str, options: dict[str, str]) -> View | None:
    if program in _WHOLE:
        return replace(view, numbered=view.numbered or program == "nl" or "n" in options)
    view, script = replace(view, is_whole=False), options.get("e", "")
    scattered = replace(view, first=None, most=None, in_a_row=False)
    if program in _GREPS:
        if options.keys() & _NO_CONTENT:
            return None
        has_context = view.in_a_row and bool(options.keys() & {"A", "B", "C"})
        numbered = view.numbered or bool(options.keys() & {"n", "line-number"})
        if script in ("", "^") and "v" not in options:
            return replace(view, numbered=numbered)
        return replace(scattered, in_a_row=has_context, numbered=numbered, is_search=True)
    if program in ("head", "tail"):
        size = "" if "c" in options else options.get("n", "10")
        if program == "tail":
            return _lines(view, int(size)) if re.fullmatch(r"\+\d+", size) else replace(view, first=None)
        return _lines(view, 1, int(size)) if size.isdecimal() else view
    if program == "sed":
        return None if options.keys() & {"i", "in-place"} else _sed(view, script, options) or scattered
    if program == "awk":
        return _awk(view, script) or scattered
    return view if program == "cut" else scattered


def _sed(view: View, script: str, options: dict[str, str]) -> View | None:
    if not options.keys() & {"n", "quiet"}:
        if quits := re.fullmatch(r"(\d+)q", script):
            return _lines(view, 1, int(quits[1]))
        return view if script.startswith("s") else None
    if span := re.fullmatch(r"\s*(\d+)(?:,\s*(\+?)(\d+|\$))?\s*p;?(?:\s*\d+q)?", script):
        first, last = int(span[1]), span[3] or span[1]
        return _lines(view, first, None if last == "$" else int(last) + first * bool(span[2]))
    return replace(view, first=None, most=None) if re.search(r"[/\d],\s*[/\d$+]", script) else None


def _awk(view: View, script: str) -> View | None:
    view = replace(view, numbered=view.numbered or bool(re.search(r"print.*\bF?NR\b", script)))
    low, high = re.search(r"NR\s*(>=?|==)\s*(\d+)", script), re.search(r"NR\s*(<=?)\s*(\d+)", script)
    if span := re.search(r"NR\s*==\s*(\d+)\s*,\s*F?NR\s*==\s*(\d+)", script):
        return _lines(view, int(span[1]), int(span[2]))
    if "||" in script or not (low or high):
        return replace(view, first=None, most=None) if re.search(r"/\s*,\s*/", script) else None
    first = int(low[2]) + (low[1] == ">") if low else 1
    last = int(high[2]) - (high[1] == "<") if high else first if low and low[1] == "==" else None
    return _lines(view, first, last)


def _lines(view: View, first: int, last: int | None = None) -> View:
    """Lines `first` to `last` of what `view` prints."""
    first = max(first, 1)
    ends = [end for end in (last, view.most) if end is not None]
    most = max(min(ends) - first + 1, 0) if ends else None
    start = view.first and view.first + first - 1
    return replace(view, first=start if start and start <= _MAX_LINE else None, most=most)
