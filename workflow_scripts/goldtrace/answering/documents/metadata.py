"""A corpus's optional metadata: its pages' front matter, and the entities in ontology.yaml."""

import re
from collections.abc import Collection
from datetime import date
from typing import NamedTuple

from goldtrace.answering.documents.records import STATUSES, Document, Entity, Problem, Relation
from goldtrace.errors import nearest
from goldtrace.io.yaml_reader import Lined, YamlError, as_list, load_lined

_BLOCK = re.compile(
    r"(?:---[ \t]*\n(?P<yaml>.*?\n)??(?:---|\.\.\.)|\+\+\+\n.*?\n\+\+\+)[ \t]*(?:\n|\Z)", re.DOTALL
)
_SYNONYMS = {
    **dict.fromkeys(("active", "stable", "published", "approved", "accepted", "final"), "current"),
    **dict.fromkeys(("obsolete", "outdated", "legacy", "retired"), "deprecated"),
    **dict.fromkeys(("proposed", "wip"), "draft"),
    **dict.fromkeys(("withdrawn", "rejected"), "retracted"),
}

_KEYS = ("name", "kind", "aliases", "documents", "relations")


class FrontMatter(NamedTuple):
    document: Document
    """With `supersedes` as written."""
    body: str
    """The page, with blank lines in place of its front matter."""
    supersedes_line: int
    problems: list[Problem]


def read_front_matter(document: Document, text: str) -> FrontMatter:
    path, block = document.path, _BLOCK.match(text)
    if not block:
        is_open = re.match(r"---[ \t]*\n\w+:", text)
        return FrontMatter(
            document,
            text,
            1,
            [Problem(path, 1, "the front matter is never closed; end it with ---")] * bool(is_open),
        )
    body, problems = "\n" * block[0].count("\n") + text[block.end() :], []
    try:
        data = load_lined(block["yaml"] or "", 2)
    except YamlError as error:
        return FrontMatter(document, body, 1, [Problem(path, error.line, str(error))])
    if not isinstance(data, Lined):  # two rules with text between them
        return FrontMatter(document, body if data is None else text, 1, [])
    keys = {key.strip().lower(): key for key in data}

    def complain(key: str, message: str) -> None:
        problems.append(Problem(path, data.lines[keys[key]], message))

    def scalar(key: str) -> str | None:
        if isinstance(value := data.get(keys.get(key, "")), str | None):
            return (value or "").strip() or None
        complain(key, f"'{key}' is not a single value; write it as `{key}: value`")
        return None

    status = _SYNONYMS.get(written := (scalar("status") or "current").lower(), written)
    if status not in STATUSES:
        complain("status", f"unknown status '{written}'; {nearest(written, STATUSES)}")
        status = "current"
    if day := scalar("date"):
        try:
            day = date.fromisoformat(day[:10]).isoformat()
        except ValueError:
            complain("date", f"the date '{day}' cannot be read; write it as 2024-01-31")
            day = None
    document = document._replace(
        title=scalar("title") or "",
        version=scalar("version"),
        status=status,
        date=day,
        supersedes=[str(name) for name in as_list(data.get(keys.get("supersedes", "")))],
    )
    return FrontMatter(document, body, data.lines.get(keys.get("supersedes", ""), 1), problems)


def read_ontology(path: str, text: str, documents: Collection[str]) -> tuple[list[Entity], list[Problem]]:
    try:
        data = load_lined(text)
    except YamlError as error:
        return [], [Problem(path, error.line, str(error))]
    listed = as_list(data.get("entities") if isinstance(data, Lined) else data)
    entries = [entry for entry in listed if isinstance(entry, Lined) and isinstance(entry.get("name"), str)]
    problems = [
        Problem(
            path, getattr(entry, "line", 1), "an entity has no name; write `- name: ...` under `entities`"
        )
        for entry in (listed if listed or data is None else [data])
        if entry not in entries
    ]
    names, entities = {entry["name"] for entry in entries}, []

    def known(entry: Lined, key: str, what: str, values: object, valid: Collection[str]) -> list[str]:
        written = list(map(str, as_list(values)))
        for value in (value for value in written if value not in valid):
            problems.append(
                Problem(path, entry.lines[key], f"unknown {what} '{value}'; {nearest(value, valid):.200}")
            )
        return [value for value in written if value in valid]

    for entry in entries:
        for key in entry:
            known(entry, key, "key", key, _KEYS)
        if not isinstance(relations := entry.get("relations") or {}, dict):
            problems.append(Problem(path, entry.lines["relations"], "write relations as `name: entity`"))
            relations = {}
        entities.append(
            Entity(
                entry["name"],
                str(entry.get("kind") or ""),
                list(map(str, as_list(entry.get("aliases")))),
                known(entry, "documents", "document", entry.get("documents"), documents),
                [
                    Relation(name, target)
                    for name, targets in relations.items()
                    for target in known(entry, "relations", "entity", targets, names)
                ],
            )
        )
    return entities, problems
