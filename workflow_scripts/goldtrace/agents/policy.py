"""The scripted agents' policy: choose terms, find candidate files, read the best, search wider, answer.

It knows only what its tools have shown it. With a `search` tool it finds its leads with that, and otherwise
with grep and file names. All else is the same.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from goldtrace.agents.environment import Budgets, CodeTools, Kind, Lead, SnapshotText
from goldtrace.agents.protocol import AgentContext, Assignment
from goldtrace.agents.settings import AgentSettings, Count
from goldtrace.agents.traces.records import Trace
from goldtrace.arms.protocol import Request
from goldtrace.arms.top_k import DECIMALS
from goldtrace.index.mentions import identifiers, literals, mentions
from goldtrace.index.words import STOPWORDS, parts, words
from goldtrace.tasks.candidate import Want, query_text

_MAX_TERMS = 12
_MAX_NAMES = 6
_ENDING = re.compile(r"(?<=\w{4})(?:ing|ed|es|s)$")
_TEST_AFFIX = re.compile(r"^tests?_|[._-]?(?:[tT]ests?|[sS]pec)$")
_CHANGED_LINE = re.compile(r"^[-+](?![-+]{2}).*", re.MULTILINE)
# They say that something changes, not what.
_CHANGE_WORDS = frozenset(
    [
        "add",
        "allow",
        "avoid",
        "bug",
        "change",
        "chore",
        "correct",
        "ensure",
        "feat",
        "fix",
        "handle",
        "implement",
        "improve",
        "make",
        "move",
        "new",
        "prevent",
        "refactor",
        "remove",
        "rename",
        "support",
        "update",
        "use",
    ]
)

_KINDS: dict[Want, Kind] = {"source": "source", "tests": "tests", "related": "code"}
_LINES_BEFORE = 10
_LINES_AROUND = 3  # a span, as in a diff
_ANSWER_FILES = 20
_TYPICAL_FILES = 1000  # against which a count of matching files is judged common or rare
_NAMES_A_ROUND = 2


def search_terms(request: Request) -> tuple[list[str], list[str]]:
    """The terms to look for in file names, and those to look for in files."""
    prose = f"{request.title}\n{request.body}"
    stems = [_stem(path) for path in (*request.given, *mentions(prose))]
    exact = [*identifiers(request.title), *literals(request.title), *identifiers(request.body)]
    changed = identifiers("\n".join(_CHANGED_LINE.findall(request.diff)))
    plain = [*sorted(_plain(request.title), key=len, reverse=True), *_plain(request.body)]
    pieces = [part.lower() for name in exact[:2] for part in parts(name) if len(part) > 3]
    names = [*stems, *(name for name in exact[:1] if name.isidentifier()), *plain, *pieces]
    terms = [*exact[:3], *changed[:2], *plain[:4], *stems[:2], *exact[3:], *changed[2:], *plain[4:]]
    return _first(names, _MAX_NAMES), _first(terms, _MAX_TERMS)


def _stem(path: str) -> str:
    *folders, name = path.split("/")
    stem = _TEST_AFFIX.sub("", name.rpartition(".")[0] or name)
    return folders[-1] if folders and stem in ("__init__", "index", "mod", "") else stem


def _plain(text: str) -> list[str]:
    found = (word.lower() for word in words(text) if len(word) > 2 and not word[0].isdigit())
    roots = (_ENDING.sub("", word) for word in found if word not in STOPWORDS)
    return [root for root in roots if _CHANGE_WORDS.isdisjoint((root, f"{root}e", root[:-1], root[:-2]))]


def _first(terms: list[str], count: int) -> list[str]:
    distinct: dict[str, str] = {}
    for term in filter(None, terms):
        distinct.setdefault(term.lower(), term)
    return list(distinct.values())[:count]


@dataclass(frozen=True)
class PolicySettings(Budgets, AgentSettings):
    window: Count = 60
    """The most lines that it reads at a time."""
    rows: Count = 4
    """How many rows it asks of a search at first. Later rounds ask for more."""
    greps: Count = 3
    """How many terms it greps for in a round."""
    reads: Count = 2
    """How many windows' worth of lines it reads after the first round. Each later round doubles that."""


class Policy:
    def __init__(self, settings: PolicySettings, context: AgentContext) -> None:
        self._settings, self._search, self._texts = settings, context.search, SnapshotText()

    def attempt(self, assignment: Assignment) -> Trace:
        environment = CodeTools(assignment, self._settings, self._texts, self._search, shows_spans=True)
        _Run(environment, assignment, self._settings).run()
        return environment.trace


class _Run:
    def __init__(self, environment: CodeTools, assignment: Assignment, settings: PolicySettings) -> None:
        self._environment, self._request, self._settings = environment, assignment.request, settings
        self._seeded = [ref.path for step in assignment.seed for ref in step.refs]
        self._known = {*self._request.given, *self._seeded}
        self._read: set[tuple[str, int]] = set()
        self._scores: dict[str, float] = defaultdict(float)
        self._places: dict[str, tuple[float, int]] = {}
        self._spans: dict[str, Sequence[tuple[int, int]]] = {}

    def run(self) -> None:
        look = self._searches if self._environment.can_search else self._greps
        lines = self._settings.reads * self._settings.window
        for _ in look(self._request):
            self._read_best(lines)
            lines *= 2
        self._read_best(math.inf)
        answer = [
            path for path in dict.fromkeys((*self._best(), *self._seeded)) if path not in self._request.given
        ]
        self._environment.next_turn()
        self._environment.call("submit", {"paths": answer[:_ANSWER_FILES]}, "These are the best leads.")
        self._environment.trace.abstain = False  # having no lead is not knowing that there is none

    def _searches(self, request: Request) -> Iterator[None]:
        query = query_text(request.title, request.body, request.diff) or " ".join(request.given)
        for limit in (self._settings.rows, 4 * self._settings.rows):
            leads = self._call("search", "Ask the retriever.", query=query, limit=limit)
            for rank, lead in enumerate(leads, start=1):
                self._credit(lead, 1 / rank)
            yield

    def _greps(self, request: Request) -> Iterator[None]:
        names, terms = search_terms(request)
        kind, rows = _KINDS[request.want], self._settings.rows
        while (names or terms) and not self._environment.is_spent:
            for name in names[:_NAMES_A_ROUND]:
                leads = self._call(
                    "list_dir", "A file may be named for it.", name=name, kind=kind, limit=rows
                )
                for lead in leads:
                    stem = lead.path.rpartition("/")[2].partition(".")[0]
                    self._credit(lead, self._rarity() * (1 + min(len(name) / max(len(stem), 1), 1)) / 2)
            for term in terms[: self._settings.greps]:
                options = {"kind": kind, "literal": True, "files_only": True, "limit": rows}
                for lead in self._call("grep", "Which files mention it?", pattern=term, **options):
                    self._credit(lead, self._rarity() * lead.matches / (lead.matches + 1.2))
            names, terms, rows = names[_NAMES_A_ROUND:], terms[self._settings.greps :], 2 * rows
            yield

    def _read_best(self, budget: float) -> None:
        """Read until so many lines have been asked for. A file's nth span has an nth of the file's score."""
        unread = sorted(
            (-round(score / (order + 1), DECIMALS), order, path, start, lines)
            for path, score in self._scores.items()
            for order, (start, lines) in enumerate(self._windows(path))
            if path not in self._known and (path, order) not in self._read
        )
        for _, order, path, start, lines in unread:
            if budget <= 0:
                break
            budget -= lines
            self._read.add((path, order))
            self._call("read_file", "The best unread lead.", path=path, start_line=start, lines=lines)

    def _windows(self, path: str) -> Iterator[tuple[int, int]]:
        """The first line and the length of each part of a file that is worth reading.

        A span is widened to half a window, so that a tool cannot make reads nearly free by giving short ones.
        """
        window = self._settings.window
        if not (spans := self._spans.get(path)):
            yield max(self._places.get(path, (0, 1))[1] - _LINES_BEFORE, 1), window
        for first, last in spans or ():
            length = last - first + 1
            margin = max(_LINES_AROUND, (window // 2 - length + 1) // 2)
            yield max(first - margin, 1), min(length + 2 * margin, window)

    def _best(self) -> list[str]:
        return sorted(self._scores, key=lambda path: (-round(self._scores[path], DECIMALS), path))

    def _credit(self, lead: Lead, score: float) -> None:
        self._scores[lead.path] += score
        self._spans[lead.path] = lead.spans
        if lead.line:
            self._places[lead.path] = max(self._places.get(lead.path, (0, 0)), (score, lead.line))

    def _rarity(self) -> float:
        return math.log1p(_TYPICAL_FILES / self._environment.total**1.5)

    def _call(self, tool: str, reason: str, **arguments: object) -> list[Lead]:
        if self._environment.is_spent:
            return []
        self._environment.next_turn()
        step = self._environment.call(tool, arguments, reason)
        return self._environment.leads if step.refs else []
