"""Read a folder as a corpus. What is broken is reported, and the rest is still read."""

import os
import posixpath
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from goldtrace.answering.documents.metadata import read_front_matter, read_ontology
from goldtrace.answering.documents.pages import Link, read_page
from goldtrace.answering.documents.records import Corpus, Document, Entity, Passage, Problem
from goldtrace.answering.documents.table_rows import problem_of, read_table_rows
from goldtrace.errors import InputError
from goldtrace.index.secrets import is_secret
from goldtrace.io.git.trees import decode_path
from goldtrace.io.ids import blob_hash
from goldtrace.io.text_files import as_text, read_bytes

PAGES = (".md", ".markdown", ".mdx", ".rst", ".txt")
TABLE_SUFFIXES = (".csv", ".tsv")
ONTOLOGIES = ("ontology.yaml", "ontology.yml", "ontology.json")
MAX_FILE_BYTES = 20_000_000

_LINKS = "links to"
_ELSEWHERE = re.compile(r"[a-z][a-z0-9+.-]*:|//|#|$", re.IGNORECASE)


def corpus_files(folder: Path) -> dict[str, Path]:
    """The files of a corpus, by their sorted paths in it."""
    if not folder.is_dir():
        raise InputError(f"{folder}: is no folder; give one that holds Markdown or CSV files")
    found = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name[0] != "." and name != "node_modules"]
        place = Path(parent)
        prefix = "".join(f"{part}/" for part in place.relative_to(folder).parts)
        for name in (name for name in names if name[0] != "."):
            path, file = decode_path(os.fsencode(prefix + name)), place / name
            if (name.lower().endswith(PAGES + TABLE_SUFFIXES) or path in ONTOLOGIES) and file.is_file():
                found[path] = file
    if not found.keys() - set(ONTOLOGIES):
        raise InputError(f"{folder}: holds no document; add Markdown or CSV files, or give another folder")
    return dict(sorted(found.items()))


class ReadFile(NamedTuple):
    """What one file holds, whatever the others are."""

    document: Document | None
    """With `supersedes` as written."""
    passages: Sequence[tuple[Passage, list[Link]]] = ()
    problems: Sequence[Problem] = ()
    supersedes_line: int = 1
    is_withheld: bool = False
    ontology: str | None = None


def read_corpus(folder: Path) -> Corpus:
    return corpus_from(folder, {path: read_file(path, file) for path, file in corpus_files(folder).items()})


def read_file(path: str, file: Path) -> ReadFile:
    try:
        if file.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{file}: is over {MAX_FILE_BYTES // 10**6} MB, and was left out; split it")
        content = read_bytes(file)
        text = as_text(content, file)
    except InputError as error:
        return ReadFile(None, problems=[problem_of(error, file, path)])
    if any(is_secret(str(name), text) for name in {file, file.resolve()}):
        problem = Problem(path, 1, "holds a secret, and was withheld; take the secret out")
        return ReadFile(None, problems=[problem], is_withheld=True)
    if path in ONTOLOGIES:
        return ReadFile(None, ontology=text)
    name = re.sub(r"[-_]+", " ", posixpath.splitext(posixpath.basename(path))[0])
    if file.suffix.lower() in TABLE_SUFFIXES:
        rows, problems = read_table_rows(file, path)
        return ReadFile(
            Document(path, blob_hash(content), name, is_table=True), [(row, []) for row in rows], problems
        )
    document, body, line, problems = read_front_matter(Document(path, blob_hash(content), ""), text)
    page = read_page(path, body)
    return ReadFile(
        document._replace(title=document.title or page.title or name), page.passages, problems, line
    )


def corpus_from(folder: Path, files: Mapping[str, ReadFile]) -> Corpus:
    """Join files into a corpus, by what they link to and supersede."""
    linker, documents, passages, entities = _Linker(folder, files), [], list[Passage](), list[Entity]()
    problems = linker.problems
    for path, read in files.items():
        problems += read.problems
        if read.ontology is not None:
            entities, faults = read_ontology(path, read.ontology, files)
            problems += faults
        if read.document:
            older = [Link(read.supersedes_line, name) for name in read.document.supersedes]
            documents.append(read.document._replace(supersedes=linker.targets(path, older, "supersedes")))
        passages += (one._replace(links=linker.targets(path, links, _LINKS)) for one, links in read.passages)
    documents, withheld = (
        list(_with_successors(documents, problems)),
        sum(one.is_withheld for one in files.values()),
    )
    return Corpus(documents, passages, entities, sorted(set(problems)), withheld)


def without_links(problems: Sequence[Problem]) -> list[Problem]:
    """The problems that change what an agent reads. A broken link does not."""
    return [problem for problem in problems if not problem.message.startswith(_LINKS)]


class _Linker:
    def __init__(self, folder: Path, files: Collection[str]) -> None:
        self._folder, self.files = folder, files
        self.problems: list[Problem] = []

    def targets(self, path: str, links: list[Link], verb: str) -> list[str]:
        found = []
        for line, written in (link for link in links if not _ELSEWHERE.match(link.target)):
            name, mark, anchor = unquote(written).partition("#")
            nearby = posixpath.normpath(
                posixpath.join(posixpath.dirname(path), name := name.partition("?")[0])
            )
            if target := _document_at((nearby, name.lstrip("/")), self.files):
                found.append(target + mark + anchor)
            elif verb == "supersedes" or self._is_dead(nearby):
                self.problems.append(
                    Problem(path, line, f"{verb} '{written}', which is not there; correct it")
                )
        return list(dict.fromkeys(found))

    def _is_dead(self, path: str) -> bool:
        """Whether a link names a document that is missing.

        A link with no extension, or from a site's root, is for a generator to resolve.
        """
        is_ours = path.lower().endswith(PAGES + TABLE_SUFFIXES) and not path.startswith(("/", "../"))
        return is_ours and not os.path.exists(self._folder / path)  # noqa: PTH110


def _document_at(names: tuple[str, ...], files: Collection[str]) -> str | None:
    stems = (name.removesuffix(".html").rstrip("/") for name in names)
    options = (stem + ending for stem in stems for ending in ("", ".md", "/index.md", "/README.md"))
    return next((option for option in options if option in files), None)


def _with_successors(documents: list[Document], problems: list[Problem]) -> Iterator[Document]:
    newer: dict[str, list[Document]] = {}
    for document in documents:
        for older in document.supersedes:
            newer.setdefault(older, []).append(document)
    for document in documents:
        # A draft replaces nothing until it is adopted.
        successors = [one.path for one in newer.get(document.path, ()) if one.status != "draft"]
        seen, pending = set(), list(successors)
        while pending:
            seen.add(path := pending.pop())
            pending += (one.path for one in newer.get(path, ()) if one.path not in seen)
        if document.path in seen:
            problems.append(Problem(document.path, 1, "supersedes itself, directly or in a circle; break it"))
            successors = []
        status = "superseded" if successors and document.is_current else document.status
        yield document._replace(superseded_by=successors, status=status)
