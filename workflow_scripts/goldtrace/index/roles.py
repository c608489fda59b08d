"""A file's role (source, test, docs and so on), by its path and by any evidence against that."""

import re
from functools import cache
from typing import Literal, NamedTuple, get_args

from goldtrace.index.languages import find_language, split_name

Role = Literal[
    "source", "test", "fixture", "example", "docs", "config", "changelog", "lock", "generated", "vendored"
]

ROLES: tuple[Role, ...] = get_args(Role)
NEVER_GOLD: frozenset[Role] = frozenset({"changelog", "lock", "generated", "vendored"})
CODE_ROLES: frozenset[Role] = frozenset({"source", "test", "example"})


def _folder(names: str) -> re.Pattern[str]:
    return re.compile(rf"(?:^|/)(?:{names})/", re.IGNORECASE)


_VENDORED = _folder(r"_?vendor(?:ed)?|(?:third|3rd)[_-]?party|node_modules|bower_components|bundled|\.yarn")
_VENDORED_AT_ROOT = re.compile(r"(?:deps|extern|external|Godeps|Pods)/[^/]+/")
_LOCK = re.compile(
    r"(?:\.lock[b]?|\.lockfile|[.-]lock\.(?:json|ya?ml|hcl)|(?:^|/)(?:go(?:\.work)?\.sum"
    r"|npm-shrinkwrap\.json|Package\.resolved))$"
)
_GENERATED_FOLDER = _folder(r"(?:\w+[_-])?dist|_*generated_*|__snapshots__|__pycache__")
_GENERATED_NAME = re.compile(
    r"(?:[.-]min\.(?:js|css)|\.(?:js|css|ts)\.map|\.snap|\.pb(?:\.gw)?\.(?:go|cc|h)|_pb2(?:_grpc)?\.pyi?"
    r"|[._](?:generated|gen)\.\w+|\.g\.(?:cs|dart)|\.designer\.cs|(?:^|/)zz_generated[^/]*)$",
    re.IGNORECASE,
)
_CHANGELOG_FOLDER = _folder(
    r"\.changesets?|\.?changelogs?(?:\.d)?|\.?changes|news(?:\.d|fragments)?|release[_-]?notes|whatsnew"
)
_CHANGELOG_NAME = re.compile(
    r"(?:change[_-]?log|changes|history|news|releases|release[_-]?notes?|whats[_-]?new)(?:[._-]|$)"
    # Lists of people change with whoever made the change, as a changelog does.
    r"|(?:authors|contributors|credits|thanks|\.mailmap)$",
    re.IGNORECASE,
)
_FIXTURE_FOLDER = _folder(r"test[_-]?data|_*fixtures?_*")
_TEST_FOLDER = _folder(
    r"_*tests?_*|specs?|testsuite|e2e|__mocks__|(?:unit|integration)[_-]?tests?"
    r"|[\w.-]+[._-]tests|tests[_-][\w-]+"
)
# Gradle's source sets: androidTest, jvmTest, testFixtures, testDebug and their like.
_TEST_SOURCE_SET = re.compile(r"(?:^|/)src/(?:[a-z]\w*Test(?:[A-Z]\w*)?|test[A-Z]\w*)/")
_TEST_STEM = re.compile(
    r"^tests?(?:[_-]|$)|[._-](?:tests?|spec|unittest)$|\.(?:test|spec)[.-]|^conftest$"
    r"|[a-z0-9](?:Tests?|TestCase|IT)$|^Test[A-Z]"
)
_EXAMPLE_FOLDER = _folder(r"_?examples?|samples?|demos?|bench(?:es|marks?)?")
_DOCS_FOLDER = _folder(r"docs?|documentation")
_DOCS_EXTENSIONS = frozenset({"md", "markdown", "mdx", "rst", "adoc", "asciidoc", "txt", "rdoc", "pod"})
_DOCS_STEM = re.compile(r"(?:readme|licen[cs]e|copying|notice|contributing)\b", re.I)
_CONFIG_NAME = re.compile(
    r"(?:^|/)(?:setup\.py|noxfile\.py|CMakeLists\.txt|requirements[\w-]*\.txt|[\w.-]+\.config\.[cm]?[jt]s"
    r"|gradlew|mvnw|configure|install-sh|depcomp|missing|compile"  # scripts that build tools put there
    r"|mix\.exs|Package\.swift|build\.(?:zig|sbt)|conanfile\.py|[\w.-]+\.gemspec|\.[^/]+)$|^\.[^/]+/"
)
# Below these, folders spell a package name (com/example/docs), not a purpose.
_JVM_PACKAGE = re.compile(
    r"(?<=/)(?:java|kotlin|scala|groovy)/(?:[^/]+/)+(?=[^/]+\.(?:java|kt|scala|groovy)$)"
)


class Evidence(NamedTuple):
    """What a snapshot shows of a file besides its path. The last three are Linguist's attributes, if set."""

    is_script: bool = False
    is_shipped: bool = False
    """Whether its folder holds no tests, whatever that is called."""
    vendored: bool | None = None
    generated: bool | None = None
    documentation: bool | None = None


_NO_EVIDENCE = Evidence()


@cache
def role_of(path: str, evidence: Evidence = _NO_EVIDENCE) -> Role:
    """A file's role. Where a snapshot is at hand, ask that: it knows the evidence."""
    is_code = find_language(path).is_code or evidence.is_script
    _, stem, extension = split_name(path)
    may_be_test = "src/main/" not in path and not evidence.is_shipped
    path = _JVM_PACKAGE.sub("", path)
    if _holds(evidence.vendored, _VENDORED.search(path) or _VENDORED_AT_ROOT.match(path)):
        return "vendored"
    if _LOCK.search(path):
        return "lock"
    if _holds(evidence.generated, _GENERATED_FOLDER.search(path) or _GENERATED_NAME.search(path)):
        return "generated"
    if not is_code and _is_changelog(path, stem, extension):
        return "changelog"
    if _FIXTURE_FOLDER.search(path):
        return "fixture"
    if may_be_test and (_TEST_FOLDER.search(path) or _TEST_SOURCE_SET.search(path)):
        return "test" if is_code else "fixture"
    if may_be_test and is_code and _TEST_STEM.search(stem):
        return "test"
    if _CONFIG_NAME.search(path):
        return "config"
    if _EXAMPLE_FOLDER.search(path) and is_code:
        return "example"
    if _holds(evidence.documentation, _DOCS_FOLDER.search(path)) or extension.lower() in _DOCS_EXTENSIONS:
        return "docs"
    if is_code:
        return "source"
    return "docs" if _DOCS_STEM.match(stem) else "config"


def is_named_as_test(path: str) -> bool:
    return bool(_TEST_STEM.search(split_name(path)[1]))


def _holds(attribute: bool | None, by_path: object) -> bool:
    return bool(by_path) if attribute is None else attribute


def _is_changelog(path: str, stem: str, extension: str) -> bool:
    if extension.lower() in _DOCS_EXTENSIONS or not extension:
        return bool(_CHANGELOG_NAME.match(stem) or _CHANGELOG_FOLDER.search(path))
    # Fragments are often named after their category (123.bugfix); `news/list.html` is a page of an app.
    return stem.lower() == "changelog" or (extension != "html" and bool(_CHANGELOG_FOLDER.search(path)))
