"""A corpus's optional ontology.yaml: its entities, their other names and how they are related."""

from collections.abc import Collection

from goldtrace.answering.documents.records import Entity, Problem, Relation
from goldtrace.errors import nearest
from goldtrace.io.yaml_reader import Lined, YamlError, as_list, load_lined

_KEYS = ("name", "kind", "aliases", "documents", "relations")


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
