"""A corpus as tables: those of any index, with a passage for each chunk, and three of its own."""

from collections.abc import Mapping

import pyarrow as pa

from goldtrace.answering.documents.records import Corpus, Document, Entity, Passage, Relation
from goldtrace.index.blobs import BlobKey, bag_of
from goldtrace.index.contents import file_tables
from goldtrace.io import schemas
from goldtrace.io.parquet import Row, from_rows

_TEXT, _TEXTS = pa.string(), pa.list_(pa.string())
_LINES = dict.fromkeys(("start_line", "end_line"), pa.int32())
DOCUMENTS = pa.schema(
    dict.fromkeys(Document._fields, _TEXT)
    | {"supersedes": _TEXTS, "superseded_by": _TEXTS, "is_table": pa.bool_()}
)
PASSAGES = pa.schema(
    dict.fromkeys(Passage._fields, _TEXTS) | dict.fromkeys(("path", "heading", "text"), _TEXT) | _LINES
)
ENTITIES = pa.schema(
    {"name": _TEXT, "kind": _TEXT, "aliases": _TEXTS, "documents": _TEXTS}
    | {"relations": pa.list_(pa.struct({"name": _TEXT, "target": _TEXT}))}
)


def corpus_tables(corpus: Corpus) -> dict[str, pa.Table]:
    """Index a corpus into its tables.

    Row n of `passages` is document n of the index's `chunks` fields, with its title and headings.
    """
    titles = {document.path: document.title for document in corpus.documents}
    # With its path in the key, since a page's title can come from its name.
    keys = [(document.path, BlobKey(document.blob, document.path)) for document in corpus.documents]
    lists = ("definitions", "references", "imports", "chunks", "functions", "bags")
    rows: dict[str, Row] = {path: key._asdict() | {name: [] for name in lists} for path, key in keys}
    for passage in corpus.passages:
        headings = dict.fromkeys((titles[passage.path], *passage.heading.split(" > ")))
        rows[passage.path]["bags"].append(bag := bag_of("\n".join((*headings, passage.text))))
        rows[passage.path]["chunks"].append((passage.start_line, passage.end_line, passage.heading, bag[0]))
    parsed = from_rows(rows.values(), schemas.PARSED_BLOBS)
    tables = file_tables(keys, [parsed])
    del tables["functions"]
    return tables | {
        "documents": from_rows((one._asdict() for one in corpus.documents), DOCUMENTS),
        "passages": from_rows((one._asdict() for one in corpus.passages), PASSAGES),
        "entities": from_rows((one._asdict() for one in corpus.entities), ENTITIES),
    }


def corpus_of(tables: Mapping[str, pa.Table]) -> Corpus:
    return Corpus(
        [Document(**row) for row in tables["documents"].to_pylist()],
        [Passage(**row) for row in tables["passages"].to_pylist()],
        [
            Entity(**row)._replace(relations=[Relation(**one) for one in row["relations"]])
            for row in tables["entities"].to_pylist()
        ],
    )
