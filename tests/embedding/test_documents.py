"""The ranked search on documents, with the real models."""

import json

import pytest

from goldtrace.cli.main import main
from goldtrace.io.parquet import read_rows
from support.corpora import OFFICE, written
from support.running import goldtrace

PAGES = OFFICE | {
    "pets.md": "# Animals\n\nDogs are welcome on the premises if they stay on a lead.\n",
    "work.md": "# Work\n\nBring your badge to work.\n",
}
QUESTION = "May I bring my puppy to work?"

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("bi_encoder", "cross_encoder")]


def test_the_models_find_a_passage_that_shares_no_word_with_the_question(tmp_path, capsys):
    def shown(*options):
        assert main(["ask", QUESTION, "--corpus", str(written(tmp_path, PAGES)), "--json", *options]) == 0
        return json.loads(capsys.readouterr().out)["steps"][0]["shown"]

    assert "pets.md:3" in shown("--models")[:2]


def test_an_arm_with_the_models_is_run_beside_one_without(tmp_path):
    written(tmp_path / "docs", PAGES)
    (tmp_path / "sheet.csv").write_text("question,answer\nWhen does the Annex close?,18:00\n")
    arms = {"with_models": {"ranker": "static_topk", "models": True}}
    config = {"questions": {"suites": ["sheet.csv"], "corpus": "docs", "budgets": []}, "arms": arms}
    (tmp_path / "run.yaml").write_text(json.dumps(config))
    goldtrace("run", "--config", "run.yaml", "--out", "out", cwd=tmp_path)
    [row] = read_rows(tmp_path / "out" / "answers" / "with_models.parquet")
    assert row["citations"][0] == "annex.md:3"
