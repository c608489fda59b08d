"""Which files and lines each step of a log showed, what the answer was, and what to flag."""

import posixpath
import re
from collections.abc import Sequence
from pathlib import Path

from goldtrace.errors import InputError
from goldtrace.formats.unified_diff import parse_patch
from goldtrace.paths.mentions import mentions
from goldtrace.traces.calls import Call, call_of
from goldtrace.traces.flags import flags_of
from goldtrace.traces.labels import labelled
from goldtrace.traces.listings import named
from goldtrace.traces.places import Files, KnownPaths, Places
from goldtrace.traces.records import Ref, Step, Trace
from goldtrace.traces.rows import Row, dealt, output_lines
from goldtrace.traces.sightings import believed, confirmed, sole_file

__all__ = ["Files", "KnownPaths", "attribute"]

_PRINTS_SOURCE = re.compile(r"\bopen\(|getsource|read_text|readFile|\bgit\b.* (show \S+:|blame|cat-file)")
_UNKNOWN_WORD = re.compile(r"[$*?`{]")
_MAX_OTHERS = 20


def attribute(
    trace: Trace, files: Files | KnownPaths, root: str | Path | None = None, hidden: Sequence[Path] = ()
) -> Trace:
    """Fills in `trace`, and returns it. A call that names one of the `hidden` folders is flagged `fix`."""
    places = Places(files, trace, str(root) if root else None)
    cwd, edited, flags = trace.root or places.root, list[str](), list(trace.flags)
    if root or not cwd.startswith("/"):
        cwd = places.root
    start, shown = cwd, set[str]()
    for step in trace.steps:
        before = posixpath.normpath(posixpath.join(start, step.cwd)) if step.cwd else cwd
        call = call_of(step, before)
        places.scratch |= {places.resolve(*made) or "" for made in call.creates} - shown
        _attribute_step(step, Call(before) if call.is_refused else call, before, places)
        shown.update(ref.path for ref in step.refs if ref.shown != "named")
        flags += flags_of(step, call, places, [str(folder) for folder in hidden])
        edited += (path for name, folder in call.edits if (path := places.resolve(name, folder)))
        cwd = call.cwd
    trace.flags = list(dict.fromkeys(flags))
    trace.answer = list(dict.fromkeys(_answer(trace, edited, shown.union(edited), places)))
    return trace


def _attribute_step(step: Step, call: Call, cwd: str, places: Places) -> None:
    lines = output_lines(step.output)
    folders = list(dict.fromkeys(pipeline.cwd for pipeline in call.pipelines)) or [cwd]
    if step.is_retriever:
        folders = [places.root]
    rows = list(labelled(dealt(lines, call, places), folders, places))
    names = list(dict.fromkeys(named(lines, call, folders, places)))
    if places.has_text:
        asked = (places.resolve(word, folder) for word in _words(step) for folder in folders)
        others = [path for path in dict.fromkeys((*asked, *names)) if path][:_MAX_OTHERS]
        refs = list(
            confirmed(rows, [] if "error" in step.warnings and not call.pipelines else others, places)
        )
    else:
        refs = list(dict.fromkeys(believed(rows)))
    shown = {ref.path for ref in refs}
    step.refs = refs + [Ref(path) for path in names if path not in shown]
    if places.has_text and refs:
        step.is_attributed = True
    else:
        is_script = not refs and len(lines) > 1 and not call.edits and _PRINTS_SOURCE.search(step.input)
        step.is_attributed = not (is_script and call.pipelines) and not any(map(_is_stray, rows))


def _words(step: Step) -> list[str]:
    return mentions(step.input) + re.findall(r"(?<![\w.])/[\w@+./-]+", step.input)


def _is_stray(row: Row) -> bool:
    """Whether it is a line of some file, which may be the repository's."""
    if row.view is None or not row.text.strip() or sole_file(row):
        return False
    operands = row.view.operands
    return bool(row.paths) or not operands or any(map(_UNKNOWN_WORD.search, operands))


def _answer(trace: Trace, edited: Sequence[str], seen: set[str], places: Places) -> list[str]:
    text = re.sub(r"\b\w+://\S+", " ", trace.final_text)
    words = dict.fromkeys(word.strip("`*'\"-,:") for word in text.split())
    # A name without a dot or a slash counts only on a line of its own, as in a list of files.
    alone = {line.strip("`*-0123456789. ") for line in text.split("\n")} & places.known
    spoken = (one for word in words for one in mentions(word) or [word] * (word in alone))
    if meant := [path for mention in spoken if (path := places.meant(mention, seen))]:
        return meant
    try:
        patched = [file.path for file in parse_patch(trace.patch.replace("\r", "")) if not file.is_new]
    except InputError:
        patched = re.findall(r"^--- a/(.+?)\s*$", trace.patch, re.MULTILINE)
    return [path for path in patched if path in places.known or not places.has_text] or list(edited)
