import subprocess

import pytest

from goldtrace.answering.documents.folders import read_corpus
from goldtrace.answering.documents.library import Library
from goldtrace.errors import InputError
from goldtrace.matching.weighting import bm25
from support.corpora import OFFICE, written


def test_pages_become_passages_with_their_lines_headings_links_and_versions(tmp_path):
    corpus = read_corpus(written(tmp_path, OFFICE))
    assert corpus.problems == []
    documents = {document.path: document for document in corpus.documents}
    new, old = documents["leave.md"], documents["old/leave.md"]
    assert (new.title, new.version, new.date, new.is_current) == ("Leave", "1.10", "2025-01-31", True)
    assert (old.status, old.superseded_by) == ("superseded", ["leave.md"])
    hashed = subprocess.run(["git", "hash-object", tmp_path / "leave.md"], capture_output=True, text=True)
    assert new.blob == hashed.stdout.strip()
    first, second, row = (passage for passage in corpus.passages if passage.path == "leave.md")
    assert (first.id, first.text) == ("leave.md:9", "Staff get 28 days of leave a year.")
    assert (second.heading, second.links) == ("Leave > Carrying over", ["desks.csv"])
    assert (row.id, row.row) == ("leave.md:17", {"Grade": "Trainee", "Days": "20"})
    assert corpus.entities[0].relations == [("housed_in", "Annex")]


def test_the_index_has_one_document_for_each_passage_in_order(tmp_path):
    library = Library(read_corpus(written(tmp_path, OFFICE | {"empty.md": "", "a.txt": "Hi"})))
    for term, expected in (("traine", "leave.md:17"), ("loft", "desks.csv:3"), ("hi", "a.txt:1")):
        assert library.passages[bm25(library.stems, {term: 1}).scores.argmax()].id == expected


@pytest.mark.parametrize(
    "content",
    [
        "Room,Area\nAnnex,1250.5\nLoft,7\n",
        '\ufeffRooms in 2025;\r\n;\r\nRoom;Area\r\nAnnex;1.250,5\r\n\r\n"Loft";7\r\n',
        'Room,Area\nAnnex,"1250,5"\nLoft,7\n',
        "Room\tArea\nAnnex\t1250,5\nLoft\t7\n".encode("utf-16"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    corpus = read_corpus(written(tmp_path, {"rooms.csv": content}))
    assert [row.text for row in corpus.passages] == ["Room: Annex; Area: 1250.5", "Room: Loft; Area: 7"]


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("a.md", "---\ntitle: x\nstatus: curent\n---\nText", "a.md:3: unknown status 'curent'; did you mean"),
        ("a.md", "---\ndate: 01/02/2024\n---\nText", "a.md:2: the date '01/02/2024' cannot be read"),
        ("a.md", "---\ntitle: x\nversion: a: b\n---\nText", "a.md:3: not valid YAML"),
        ("a.md", "---\ntitle: x\n\nText", "a.md:1: the front matter is never closed"),
        ("a.md", "---\nsupersedes: gone.md\n---\nText", "a.md:2: supersedes 'gone.md', which is not there"),
        ("a.md", "---\nsupersedes: a.md\n---\nText", "a.md:1: supersedes itself"),
        ("a.md", "Text\n[ok](https://example.invalid/b.md) and\n[dead](b.md)", "a.md:3: links to 'b.md'"),
        ("a.md", b"\0\1\2\0\0\7", "a.md:1: is not text"),
        ("t.csv", "a,b\n1,2\n1,2\n3,4,5\n", "t.csv:4: has 3 cells"),
        (
            "ontology.yaml",
            "entities:\n- name: A\n  relations: {near: B}",
            "ontology.yaml:3: unknown entity 'B'",
        ),
        ("ontology.yaml", "entities:\n- kind: room", "ontology.yaml:2: an entity has no name"),
    ],
)
def test_what_is_broken_is_reported_by_file_and_line_and_the_rest_is_read(tmp_path, name, content, problem):
    corpus = read_corpus(written(tmp_path, {name: content, "good.md": "Fine."}))
    assert [str(found)[: len(problem)] for found in corpus.problems] == [problem]
    assert "Fine." in [passage.text for passage in corpus.passages]


def test_columns_keep_their_names_and_one_that_is_unnamed_or_repeated_is_kept(tmp_path):
    (row,) = read_corpus(written(tmp_path, {"runs.csv": ",run_name,mAP (%),n,n\n0,base,56.2,1,2\n"})).passages
    assert row.text == "column 1: 0; run name: base; mAP (%): 56.2; n: 1; n (column 5): 2"


def test_a_folder_with_no_document_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no document"):
        read_corpus(written(tmp_path, {"main.py": "x = 1"}))
