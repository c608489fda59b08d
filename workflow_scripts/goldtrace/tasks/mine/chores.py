"""Tell chores from changes that a title can lead to, by what the diff does and how much the title says.

No rule compares the title with the gold's words: that would keep only what lexical search finds.
"""

import re
from collections import Counter
from collections.abc import Sequence

from goldtrace.index.words import parts, words
from goldtrace.io.text import decode
from goldtrace.tasks.mine.edits import Diff, Edit
from goldtrace.tasks.mine.messages import content_words

_MANY = 3  # of places, of hunks, or of topic words
_REWRITE_GROWTH = 0.2  # lines gained for each changed line, up to which an edit only rewrites what was there
_REPEATED_SHARE = 0.75  # of a change's hunks

# Words about code as code. They fit any file of any project, so they say nothing of where to look.
_CODE_WORDS = frozenset(
    """
    accidental allow always ambiguous annotation annotations api apis apply arg args argument arguments
    around assert assertion attribute avoid back backticks bad based behavior behaviour binding block bool
    boolean branch bunch call calls cast casting casts check checking checks clarification clarify clarity
    class classes cleaner cleaning cleanups clear clearer closure compat compatibility compatible condition
    conditional conditions consistency consistent consistently const constant constants conversion convert
    copy correction corrections correctly correctness cosmetic crash dead declaration declarations default
    define deleted deprecate deprecated deprecation deprecations deref dereference derive description detail
    details docblock document drop dropped duplicate duplicated duplication early edge edit edits else empty
    enable ensure example examples exception exceptions explain explicit explicitly expression extract
    extraneous false faster favor favour field fields final forgotten format formatted formatting func
    general get guard guards handle handled handling helper helpers here hint hints impl import imports
    impossible include includes inconsistent incorrect indirection information init initialization
    initialize inline int interface internal internals invalid jsdoc kdoc keep kill language latest leftover
    leftovers legacy less let lib lifetime line lines link links lint lints local longer loop lot lots macro
    macros made makes mention message messages mistake modern modernize module modules mutability name names
    naming nested newer nil none note notes null nullable nullptr object older one optimisation optimise
    optimization optimizations optimize outdated panic paragraph param parameter parameters params parens
    parentheses parenthesis pass passive path paths perf performance phpdoc place places pointer possible
    potential prefer prevent private proper properly public readability readable reduce refactoring
    reference references regression removal removes removing reorder reorganize replace replaced replacement
    require resolve restore restructure return returns reuse rework rewrite rid safe safer safety semicolon
    sentence set several signature signatures simple simpler simplification simplifications size sizeof
    slightly spec specs speed src statement statements static strict stricter string strings struct style
    superfluous support sure switch symbol syntax text titles trivial true try type typed typehint types
    typespec typespecs typing typings undefined unify uninitialized unreachable unsigned usage usages used
    uses using util utils value values var vars version versions voice way workaround workarounds wrong
    """.split()  # noqa: SIM905
)
# What a tool complains of, or a tidying. Such a title needs more words to name a place as well.
_UPKEEP = re.compile(
    r"\b(?:warn(?:ing)?s?|compil\w+|build|link(?:er|ing)|deprecat(?:ions?|ed)|unused|clean\w*|tidy|modern\w*"
    r"|various|misc\w*|minor|cosmetic|compat\w*|lint\w*|redundant|unnecessary|unneeded|useless"
    r"|(?-i:TODO|FIXME)s?)\b|\b[a-z]+\+* ?v?\d+\.\d+|^(?:chore|refactor)\b",
    re.IGNORECASE,
)
# Languages, compilers and checkers, which are no part of the project.
_TOOLCHAIN = re.compile(
    r"\b(?:gcc|clang|msvc|llvm|rustc?|msrv|nightly|go|golang|python|py|java|jdk|kotlin|scala|swift|xcode|php"
    r"|ruby|node|typescript|ts|elixir|erlang|otp|ghc|dart|zig|mypy|pyright|phpstan|psalm|dialyzer|credo"
    r"|rubocop|sonar\w*|coverity|cppcheck|compil(?:e[rs]?|ers|ing|ation)|linker)\d*\b",
    re.IGNORECASE,
)
_MEMBER = re.compile(r"\b[A-Z]\w+(?:\.|::|#)[A-Za-z_]")  # Cart.total
_ABOUT_TESTS = re.compile(
    r"^(?:\[?tests?\b(?:\(.*?\)|/\S*)?[:\]]|(?:\S+: )?(?:add|fix|improv|updat|more)\w* (?:\S+ ){0,3}"
    r"(?:tests\b|test (?:for|cases?|coverage|to|that)\b|test$))",
    re.IGNORECASE,
)


def chore_fault(title: str, diff: Diff) -> str | None:
    """Why `title` would not lead to the files of `diff`, or None if it should."""
    edits = [edit for edit in diff.edits if edit.role == "source"]
    source = [edit for edit in edits if not edit.is_comment_only] or edits
    tests = [edit for edit in diff.edits + diff.additions if edit.role in ("test", "fixture")]
    # A change of behaviour brings new tests or new code. A chore brings neither.
    is_tested = _growth(tests) > 0
    only_rewrites = _growth(source + diff.additions) <= _REWRITE_GROWTH * _size(source) and not is_tested
    # A header and its implementation, or one class on several platforms, are one place.
    places = len({edit.path.rpartition("/")[2].partition(".")[0] for edit in source})
    topic = _topic_size(title)

    if only_rewrites and places > 1:
        is_scattered = places >= _MANY and topic <= _MANY
        if is_scattered or _repeats_one_edit(source):
            return "sweep"
    if _ABOUT_TESTS.match(title) and _size(tests) > _size(source):
        return "mostly_tests"
    if only_rewrites and _UPKEEP.search(title) and topic < _MANY:
        return "housekeeping"
    needed = (1 if is_tested else 2) + (places >= _MANY)
    return "names_no_place" if topic < needed else None


def _topic_size(title: str) -> int:
    """How many words say what the change is about. An identifier counts as two at least."""
    title = _TOOLCHAIN.sub(" ", title)
    names = [word for word in words(title) if sum(part.isalpha() for part in parts(word)) > 1]
    return max(len(content_words(title) - _CODE_WORDS), 2 if names or _MEMBER.search(title) else 0)


def _repeats_one_edit(edits: Sequence[Edit]) -> bool:
    """Whether most of several hunks take out the same word, or put the same word in the place of others."""
    hunks = [hunk for edit in edits for hunk in edit.hunks]
    swaps: Counter[tuple[str, str]] = Counter()
    for hunk in hunks:
        old, new = (Counter(words(decode(b" ".join(hunk.side(mark))))) for mark in (b"-", b"+"))
        if old - new:  # a hunk that only gains words extends the code, as a new case or parameter does
            swaps.update([("-", word) for word in old - new] + [("+", word) for word in new - old])
    return max(swaps.values(), default=0) >= max(_MANY, _REPEATED_SHARE * len(hunks))


def _growth(edits: Sequence[Edit]) -> int:
    return sum(edit.growth for edit in edits)


def _size(edits: Sequence[Edit]) -> int:
    return sum(edit.size for edit in edits)
