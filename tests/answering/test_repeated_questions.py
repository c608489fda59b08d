from goldtrace.answering.documents.folders import read_corpus
from goldtrace.answering.question_tasks import CorpusSpec, SuiteChoice, question_tables
from support.corpora import OFFICE, written


def test_a_question_under_several_ids_is_one_group(tmp_path):
    entries = ("Where to park.", "Any canteen.", "where to park, group: cars", "Where to park")
    suite = "corpus: office\nquestions:\n" + "".join(f"- {{abstain: yes, question: {e}}}\n" for e in entries)
    written(tmp_path, {"own.yaml": suite})
    spec = CorpusSpec("office", tmp_path, "r", False, [SuiteChoice(tmp_path / "own.yaml", "", ["own"])])
    tasks = question_tables(spec, read_corpus(written(tmp_path / "office", OFFICE)))["tasks"]
    assert tasks["group_id"].to_pylist() == ["office:cars", "office:own-2", "office:cars", "office:cars"]
