"""Tell whether a retriever's own index shows the snapshot: the freshness gate, and signs in any answer."""

import math
import re
import time
from collections.abc import Callable, Container, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from goldtrace.arms.external.answers import RepliedFile, as_json, dig
from goldtrace.arms.external.settings import Ready
from goldtrace.arms.faults import Refusal
from goldtrace.arms.snapshot import Snapshot
from goldtrace.index.roles import CODE_ROLES, role_of
from goldtrace.index.words import words
from goldtrace.io.ids import stable_id

_LINE_LENGTHS = range(12, 200)
_MAX_LINES = 2000
_SHARE_OF_WORDS = 0.8  # a snippet may come with line numbers, a heading or cut words

_ROUNDS_FOR_NEW_LINES = 5


class Probe(NamedTuple):
    """A search that shows whether a retriever has indexed one file's current content."""

    path: str
    query: str
    """The line of the file that the fewest others could be mistaken for."""
    words: frozenset[str]
    gone: Sequence[str]
    """Lines that the snapshot before had in this file, and this one has not."""
    is_new: bool
    """Whether the line came with this snapshot."""

    def is_outdated(self, found: RepliedFile) -> bool:
        shown = [word for word in words(found.text) if not word.isdigit() and word not in found.path]
        is_foreign = sum(word in self.words for word in shown) < _SHARE_OF_WORDS * len(shown)
        return is_foreign or any(line in " ".join(found.text.split()) for line in self.gone)


def sample(
    snapshot: Snapshot, settings: Ready, changed: Container[str], earlier: Callable[[str], str]
) -> list[Probe]:
    """Probes for a sample of the snapshot's files.

    Up to half are `changed` files, whose `earlier` text tells a stale index from a fresh one.
    """
    code = [path for path in snapshot.paths if role_of(path) in CODE_ROLES] or list(snapshot.paths)
    code.sort(key=lambda path: (role_of(path) != "source", stable_id(snapshot.commit, path)))
    recent = [path for path in code if path in changed][: settings.sample // 2]
    probes: list[Probe] = []
    for path in dict.fromkeys((*recent, *code)):
        if len(probes) >= settings.sample:
            break
        if found := probe(snapshot, path, settings.depth, earlier(path) if path in changed else None):
            probes.append(found)
    return probes


def probe(snapshot: Snapshot, path: str, depth: int, before: str | None = None) -> Probe | None:
    """A probe for one file.

    There is none if each of its words is in more than `depth` files, since no search need find it then.
    """
    text = snapshot.text(path)
    lines = [line.strip() for line in text.split("\n")[:_MAX_LINES] if len(line.strip()) in _LINE_LENGTHS]
    own = list(dict.fromkeys(words(text)))
    holders = np.bincount(snapshot.field("words").postings(own).term, minlength=len(own))
    spread = {word: int(count) for word, count in zip(own, holders, strict=True) if count and len(word) > 3}
    old_words = set(words(text if before is None else before))

    def distinctiveness(line: str) -> tuple[bool, float]:
        rare = [word for word in set(words(line)) if spread.get(word, depth + 1) <= depth]
        return not old_words.issuperset(rare), round(sum(1 / spread[word] for word in rare), 9)

    if not lines or not (best := distinctiveness(line := max(lines, key=distinctiveness)))[1]:
        return None
    flat = " ".join(text.split())
    old_lines = (" ".join(old.split()) for old in (before or "").split("\n")[:_MAX_LINES])
    gone = [old for old in old_lines if len(old) in _LINE_LENGTHS and old not in flat]
    return Probe(path, line, frozenset(own), gone, best[0])


def outdated_file(
    found: Iterable[RepliedFile], snapshot: Snapshot, earlier: Callable[[str], str]
) -> str | None:
    """A file whose snippets show a line that only its `earlier` text has."""
    shown: dict[str, list[str]] = {}
    for one in found:
        if one.text:
            shown.setdefault(one.path, []).extend(one.text.split())
    for path, parts in shown.items():
        if before := earlier(path):
            text, snippets = snapshot.text(path), " ".join(parts)
            gone = (" ".join(line.split()) for line in set(before.split("\n")).difference(text.split("\n")))
            quoted = (line for line in gone if len(line) in _LINE_LENGTHS and line in snippets)
            # A tool may join or shorten lines, so only a word that the file has lost is proof.
            if any(word not in text for line in quoted for word in words(line)):
                return path
    return None


def reported_size(answer: Any, key: str | None) -> object:
    """The index size in a status answer, as a value that stays equal while the index does."""
    if not key:
        return re.findall(r"\d+", str(answer)) or str(answer)
    size = dig(as_json(answer) if isinstance(answer, str) else answer, key)
    if size is None:
        raise Refusal(f"the status has no '{key}'")
    return size


class Gate:
    """Waits until a retriever's index is fresh.

    It has no time limit, so call it within a deadline. `waiting_for` then says what was missing.
    """

    def __init__(
        self,
        settings: Ready,
        size: Callable[[], object] | None,
        search: Callable[[str], Sequence[RepliedFile]],
    ) -> None:
        self._settings, self._size, self._search = settings, size, search
        self.waiting_for = ""

    def wait(self, probes: Sequence[Probe], what: str = "sampled files") -> list[Probe]:
        """Poll until enough probes are found, and return the few that are still missing."""
        needed = math.ceil(round(self._settings.share * len(probes), 9))
        missing, spare_rounds = list(probes), _ROUNDS_FOR_NEW_LINES
        self.waiting_for = ""
        while True:
            self._wait_for_stable_size()
            self.waiting_for = self.waiting_for or f"the search for the {what} has not ended"
            missing, outdated, refusal = self.look_for(missing)
            found = len(probes) - len(missing)
            if found >= needed and not outdated:
                # Two snapshots may differ in one file, and an index that lacks it still has 39 of 40.
                if not (spare_rounds and any(probe.is_new for probe in missing)):
                    return missing
                spare_rounds -= 1
            self.waiting_for = f"{found} of {len(probes)} {what} were found with current content" + (
                f"; {outdated[0]} was outdated" if outdated else f"; {refusal}" if refusal else ""
            )
            time.sleep(self._settings.poll_s)

    def settle(self, probes: Sequence[Probe]) -> bool:
        """Poll for as long as more probes get found. Returns whether any was found only after a wait."""
        missing, idle_polls, was_late = self.look_for(probes)[0], 1, False
        while missing and idle_polls < self._settings.stable_polls:
            time.sleep(self._settings.poll_s)
            before, missing = missing, self.look_for(missing)[0]
            idle_polls = idle_polls + 1 if missing == before else 0
            was_late |= missing != before
        return was_late

    def _wait_for_stable_size(self) -> None:
        earlier, sizes = self.waiting_for, []
        while self._size:
            try:
                sizes.append(self._size())
                self.waiting_for = earlier or "the size of its index kept changing"
            except Refusal as refusal:
                sizes, self.waiting_for = [], f"its status could not be read ({refusal})"
            sizes = sizes[-self._settings.stable_polls :]
            if len(sizes) == self._settings.stable_polls and all(size == sizes[0] for size in sizes):
                break
            time.sleep(self._settings.poll_s)
        self.waiting_for = earlier

    def look_for(self, probes: Sequence[Probe]) -> tuple[list[Probe], list[str], str]:
        """Run the probes. Returns those not found, the files with outdated lines, and the last error."""
        missing, outdated, refusal = [], [], ""
        for probe in probes:
            try:
                results = self._search(probe.query)
            except Refusal as error:
                results, refusal = [], str(error)
            top = list(dict.fromkeys(found.path for found in results))[: self._settings.depth]
            own = [found for found in results if found.path == probe.path]
            if probe.path not in top or any(map(probe.is_outdated, own)):
                missing.append(probe)
                if probe.gone and any(map(probe.is_outdated, own)):
                    outdated.append(probe.path)
        return missing, outdated, refusal
