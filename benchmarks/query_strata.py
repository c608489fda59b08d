"""Write synthetic documentation-seeking, misspelt and acronym tasks for a config's repositories.

    python benchmarks/query_strata.py CONFIG

The tasks go to the config's task file. Each is asked on the repository's pinned revision, and is tagged
with its stratum; the stratum `symbol`, of names spelt right, is the control of the last two.
Every choice is made by a hash, so the same revisions always give the same file.
"""

import argparse
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from task_writing import run, task_file, write_tasks

from goldtrace.index.languages import language_of
from goldtrace.index.roles import role_of
from goldtrace.index.syntax.outline import outline
from goldtrace.index.words import parts
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.trees import TreeEntry, list_tree
from goldtrace.io.ids import stable_id
from goldtrace.io.text import decode
from goldtrace.tasks.mine.merges import changes_until
from goldtrace.tasks.mine.messages import fault_of, is_by_bot, title_of
from goldtrace.workflow.plan.loading import make_config, read_config
from goldtrace.workflow.plan.sources import find_sources

Query = tuple[str, list[str]]
"""Its text and its gold files."""

MAX_DOCUMENTS = 2
MIN_TYPO_LETTERS = 5
ACRONYM_LETTERS = range(3, 7)
FRAMES = ("{}", "Where is {} defined?", "{} fails on empty input")

# A label such as `docs:` is the committer's, and would tell a ranker what a searcher does not.
_LABEL = re.compile(r"^(?:\[[^\]]*\]|[\w/.-]+(?:\([^)]*\))?!?:) *")


def documentation_queries(repository: Repository, head: str, tree: dict[str, TreeEntry]) -> Iterator[Query]:
    """The titles of changes to documentation alone, newest first, with the files that they changed."""
    for commit in reversed(changes_until(repository, "", head)):
        paths = [change.path for change in commit.files if role_of(change.path) != "changelog"]
        if not 0 < len(paths) <= MAX_DOCUMENTS or is_by_bot(commit):
            continue
        if all(path in tree and _is_prose(path) for path in paths):
            for title in title_of(commit).lines[:1]:
                if not fault_of(title) and not fault_of(query := _LABEL.sub("", title)):
                    yield query, paths


def sole_definitions(repository: Repository, tree: dict[str, TreeEntry]) -> dict[str, str]:
    """The names that just one source file defines, each with that file, in the order of their hashes."""
    definers = defaultdict(set)
    for path, entry in tree.items():
        if entry.is_file and role_of(path) == "source" and (content := repository.read(entry.blob)):
            for definition in outline(decode(content).encode(), language_of(path)).definitions:
                if definition.kind in ("function", "method", "class", "type") and definition.name.isascii():
                    definers[definition.name].add(path)
    return {name: min(definers[name]) for name in sorted(definers, key=stable_id) if len(definers[name]) == 1}


def misspelt_queries(names: dict[str, str]) -> Iterator[Query]:
    """A name with one letter dropped, doubled or swapped with the next, inside its longest word."""
    for name, path in names.items():
        word = max(re.findall(r"[A-Za-z][a-z]*", name), key=len, default="")
        if len(word) >= MIN_TYPO_LETTERS:
            at = name.index(word) + 1 + _draw(len(word) - 2, "place", name)
            one, other = name[at], name[at + 1]
            slip = (other, one + one + other, other + one)[_draw(3, "slip", name)]
            if (typo := name[:at] + slip + name[at + 2 :]) not in names:
                yield _framed(typo), [path]


def acronym_queries(names: dict[str, str]) -> Iterator[Query]:
    """The initials of a name, in capitals. Other names may share them, as they do for a real searcher."""
    for name, path in names.items():
        initials = "".join(part[0] for part in parts(name)).upper()
        if len(initials) in ACRONYM_LETTERS and initials.isalpha():
            yield _framed(initials), [path]


def tasks_of(name: str, repository: Repository, head: str, count: int) -> Iterator[dict[str, object]]:
    tree = list_tree(repository, head)
    names = sole_definitions(repository, tree)
    strata = {
        "documentation": documentation_queries(repository, head, tree),
        "symbol": ((_framed(name), [path]) for name, path in names.items()),
        "misspelt": misspelt_queries(names),
        "acronym": acronym_queries(names),
    }
    for stratum, queries in strata.items():
        for place, (query, files) in enumerate(islice(_first_of_each(queries), count)):
            yield {
                "id": f"{stratum}-{stable_id(name, query)}",
                "repo": name,
                "base_commit": head,
                "query": query,
                "files": files,
                "tags": ["synthetic", stratum],
                "split": ("test", "dev")[place % 2],
            }


def _first_of_each(queries: Iterator[Query]) -> Iterator[Query]:
    seen = set()
    for query, files in queries:
        if query not in seen:
            seen.add(query)
            yield query, files


def _is_prose(path: str) -> bool:
    return role_of(path) == "docs" and path.lower().endswith((".md", ".mdx", ".rst", ".adoc", ".txt"))


def _draw(choices: int, *key: str) -> int:
    return int(stable_id(*key), 16) % choices


def _framed(word: str) -> str:
    return FRAMES[_draw(len(FRAMES), "frame", word)].format(word)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("config", type=Path, help="a config with repositories and one task file")
    parser.add_argument("--source", metavar="PATTERN", help="where owner/name is (default: GitHub)")
    parser.add_argument("--count", type=int, default=16, help="tasks of each stratum from each repository")
    arguments = parser.parse_args()
    data = read_config(arguments.config) | ({"source": arguments.source} if arguments.source else {})
    target = task_file(data, arguments.config)
    rows: list[dict[str, object]] = []
    for source in find_sources(make_config(data | {"tasks": [], "mine": {}}, str(arguments.config))):
        with Repository(source.folder) as repository:
            rows += tasks_of(source.name, repository, str(source.head), arguments.count)
    write_tasks(target, rows)


if __name__ == "__main__":
    run(main)
