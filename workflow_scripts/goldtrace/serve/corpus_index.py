"""The index of a folder of documents, kept in the user's cache. Only changed pages are parsed again."""

import os
import time
from collections import Counter
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import markdown_it
import numpy as np

from goldtrace.answering.documents.folders import ReadFile, corpus_files, corpus_from, read_corpus, read_file
from goldtrace.answering.documents.library import Library, Pages
from goldtrace.answering.documents.pages import Link
from goldtrace.answering.documents.records import Corpus, Document, Entity, Passage, Problem, Relation
from goldtrace.index.arrays import Counts
from goldtrace.index.parser_version import code_version, digest
from goldtrace.serve.arrays import Arrays, Columns, DamagedCache, inner, nested
from goldtrace.serve.cache import IndexCache, cache_folder

_PAGES, _INDEX = "pages", "index"
_CLOCK_TICK_NS = 2 * 10**9  # a file that is younger may change again and keep its times

Signature = list[int] | None


class IndexedCorpus(NamedTuple):
    corpus: Corpus
    library: Library
    parsed: int
    """How many files were not in the cache."""


def indexed_corpus(folder: Path) -> IndexedCorpus:
    try:
        return _cached(folder)
    except OSError:  # the cache only saves time, and a home may be read-only
        corpus = read_corpus(folder)
        return IndexedCorpus(corpus, Library(corpus), len(corpus.documents))


def _cached(folder: Path) -> IndexedCorpus:
    files = corpus_files(folder)
    signatures = {path: _signature(file) for path, file in files.items()}
    home = cache_folder() / digest(b"documents", os.fsencode(folder))
    cache = IndexCache(home, code_version("answering/documents") + markdown_it.__version__)
    with cache.locked():
        stored = _stored(cache, _INDEX)
        if stored.get("signatures") == signatures and all(signatures.values()):
            return _loaded(stored)
        pages = {
            path: _as_read(*page)
            for path, (signature, page) in _stored(cache, _PAGES).items()
            if signature and signature == signatures.get(path)
        }
        changed = [path for path in files if path not in pages]
        pages |= {path: read_file(path, files[path]) for path in changed}
        corpus = corpus_from(folder, {path: pages[path] for path in files})
        library = Library(corpus)
        cache.write(_PAGES, {path: (signatures[path], pages[path]) for path in files})
        cache.write(_INDEX, _arrays(corpus, library) | {"signatures": signatures})
    return IndexedCorpus(corpus, library, len(changed))


def _signature(file: Path) -> Signature:
    found = file.stat()
    is_settled = found.st_ctime_ns < time.time_ns() - _CLOCK_TICK_NS
    return [found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns] if is_settled else None


def _stored(cache: IndexCache, name: str) -> Arrays:
    with suppress(DamagedCache):
        return cache.read(name)
    return {}


def _as_read(document: Any, passages: Any, problems: Any, *rest: Any) -> ReadFile:
    linked = [(Passage(*passage), [Link(*link) for link in links]) for passage, links in passages]
    return ReadFile(document and Document(*document), linked, [Problem(*one) for one in problems], *rest)


def _arrays(corpus: Corpus, library: Library) -> Arrays:
    matrix, columns, lengths, norms = library.counts
    parts = {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr, "shape": matrix.shape}
    counts = {"columns": dict(columns), "lengths": lengths, "norms": norms, "numbers": library.numbers}
    # The passages' texts are most of it, and JSON would take a fifth of a later question's time to read them.
    passages = {name: [one[at] for one in corpus.passages] for at, name in enumerate(Passage._fields)}
    texts, passages["text"] = [one.text for one in corpus.passages], []
    content = np.frombuffer("".join(texts).encode(errors="surrogatepass"), np.uint8)
    parts |= {"passages": passages, "texts": content, "text_starts": np.cumsum([0, *map(len, texts)])}
    return corpus._asdict() | parts | counts | nested("pages", library.pages._asdict())


def _loaded(stored: Arrays) -> IndexedCorpus:
    texts = str(stored["texts"].data, "utf-8", "surrogatepass")
    columns = stored["passages"] | {"text": [texts[a:b] for a, b in pairwise(stored["text_starts"].tolist())]}
    corpus = Corpus(
        [Document(*one) for one in stored["documents"]],
        list(map(Passage._make, zip(*(columns[name] for name in Passage._fields), strict=True))),
        [Entity(*one)._replace(relations=[Relation(*own) for own in one[-1]]) for one in stored["entities"]],
        [Problem(*one) for one in stored["problems"]],
        stored["withheld"],
    )
    matrix = Columns(*(stored[name] for name in Columns._fields))
    library = Library(corpus)
    library.counts = Counts(matrix, stored["columns"], stored["lengths"], stored["norms"])
    library.numbers = Counter(stored["numbers"])
    library.pages = Pages(**inner(stored, "pages"))
    return IndexedCorpus(corpus, library, 0)
