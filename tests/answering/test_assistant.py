"""A user's own assistant, which shares no code with goldtrace."""

import json

import pytest

from goldtrace.answering.documents.folders import read_corpus
from goldtrace.answering.documents.library import Library
from goldtrace.answering.replies import read_reply
from goldtrace.answering.stored_answers import StoredAnswers
from goldtrace.arms.faults import Refusal
from goldtrace.cli.main import main
from goldtrace.errors import InputError
from goldtrace.io.parquet import read_rows
from goldtrace.score.grading.metrics import Graded
from support.histories import History
from support.running import goldtrace, jobs_run

THINGS = ["desk", "lamp", "chair", "laptop", "monitor", "keyboard", "phone", "headset", "printer", "camera"]
BOT = """
import json, pathlib, sys

def reply(question):
    if "crash" in question:
        sys.exit("out of cheese")
    for page in sorted(pathlib.Path().glob("*.md")):
        if page.stem in question:
            return {"answer": page.read_text().split("\\n")[2], "sources": [f"https://example.org/{page.stem}/"]}
    return {"answer": "Sorry, I don't know."}

if __name__ == "__main__" and sys.argv[1:]:
    print(json.dumps(reply(sys.argv[1])))
elif __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(reply(json.loads(line)["question"])), flush=True)
"""
SERVER = """
from bot import reply
from mcp.server import MCPServer

server = MCPServer("bot")

@server.tool()
def ask(question: str) -> str:
    return f"{reply(question)['answer']} See {reply(question)['sources'][0]}."

server.run()
"""
CONFIG = """questions: {suites: [sheet.csv], corpus: docs}
arms:
  mine:
    ranker: assistant
    command: [python, bot.py, "{query}"]
"""


@pytest.fixture
def home(tmp_path, monkeypatch):
    pages = {
        f"docs/{thing}.md": f"# Equipment\n\nA {thing} is replaced after {n + 11} months.\n"
        for n, thing in enumerate(THINGS)
    }
    rows = [
        f"When do I get a new {thing}?,After {n + 11} months,{thing}.md" for n, thing in enumerate(THINGS)
    ]
    sheet = "\n".join(
        ("Question,Answer,Page", *rows, "Is there a gym?,unanswerable,", "Who pays for a desk?,The firm,")
    )
    History(tmp_path / "bot").commit(
        "Start", pages | {"sheet.csv": sheet, "bot.py": BOT, "server.py": SERVER, "mine.yaml": CONFIG}
    )
    monkeypatch.chdir(tmp_path / "bot")
    return tmp_path / "bot"


@pytest.mark.slow
def test_five_lines_of_config_benchmark_it_from_a_sheet(home):
    assert len(CONFIG.splitlines()) == 5
    said = " ".join(goldtrace("run", "--config", "mine.yaml", cwd=home).stdout.split())
    scores = read_rows(home / "results" / "scores.parquet")
    own = {(row["task_id"], row["metric"]): row["value"] for row in scores if row["arm"] == "mine"}
    assert [own[f"sheet-{n}", "holds_answer"] for n in range(1, 13)] == [1] * 11 + [0]
    assert [own.get((f"sheet-{n}", "cites_source")) for n in range(1, 13)] == [1] * 10 + [None] * 2
    assert not {"overall", "budget_used", "evidence"} & {metric for _, metric in own}
    assert "leave out the 1 question with no evidence" in said and "are left out for mine" in said
    assert "After 11 months" in goldtrace("inspect", "sheet-1", "--arm", "mine", cwd=home).stdout
    (home / "bot.py").write_text(BOT.replace('split("\\n")[2]', "strip()[:9]"))
    goldtrace("run", "--config", "mine.yaml", cwd=home)
    assert "ask mine" in jobs_run(home / "results") and "ask static_topk" not in jobs_run(home / "results")
    assert "mine" in goldtrace("compare", "results", cwd=home).stdout


@pytest.mark.slow
def test_the_gate_fails_a_worse_version(home):
    (home / "bot.py").write_text(BOT.replace('split("\\n")[2]', "strip()[:9]"))
    done = goldtrace(
        "gate", "--config", "mine.yaml", "--arm", "mine", "--base", "HEAD", "--json", cwd=home, status=1
    )
    assert json.loads(done.stdout)["regression"] is True


@pytest.mark.parametrize(
    "kind",
    [
        "command: [python, bot.py, '{query}']",
        "process: python bot.py",
        "mcp: ['{python}', server.py]",
        "answers: said.csv",
    ],
)
def test_try_shows_what_was_read_from_each_kind(home, capsys, kind):
    (home / "said.csv").write_text(
        "Question;Response;Sources\nWhen is a lamp new?;After 12 months.;lamp.md\n"
    )
    (home / "own.yaml").write_text(f"arms:\n  mine:\n    ranker: assistant\n    {kind}\n")
    assert main(["try", "mine", "When is a lamp new?", "--config", "own.yaml", "--corpus", "docs"]) == 0
    read = capsys.readouterr().out.partition("Read as")[2]
    assert "12 months" in read and "Citations\n  lamp.md:3" in read


def test_a_crash_is_a_failure_with_its_cause(home, capsys):
    assert main(["try", "mine", "crash", "--config", "mine.yaml"]) == 1
    assert "out of cheese" in capsys.readouterr().out.partition("Failed")[2]


def test_a_sheet_among_its_documents_is_refused(home):
    assert (
        "move it out" in goldtrace("run", "--suite", "sheet.csv", "--corpus", ".", cwd=home, status=2).stderr
    )


@pytest.mark.parametrize(
    ("raw", "abstained", "citations"),
    [
        ("It is 12 months [1].\n\n[1] docs/lamp.md", False, ["lamp.md:3"]),
        (
            {"result": "12", "source_documents": [{"metadata": {"source": "/srv/docs/lamp.md"}}]},
            False,
            ["lamp.md:3"],
        ),
        ({"Answer": 12, "citations": ["desk.md:3", "gone.md"]}, False, ["desk.md:3"]),
        ("No, a lamp cannot be kept.", False, []),
        ("No information is sent to the maker.", False, []),
        ("I’m sorry, but I couldn’t find that in lamp.md.", True, []),
        ("The provided context does not mention a gym.", True, []),
        ({"abstain": True}, True, []),
    ],
)
def test_a_reply_is_read_in_its_usual_forms(home, raw, abstained, citations):
    answer = read_reply(raw, Library(read_corpus(home / "docs"))).answer
    assert (answer.abstained, list(answer.citations)) == (abstained, citations)


@pytest.mark.parametrize(
    ("raw", "cause"), [({"error": "rate limit"}, "rate limit"), ({"foo": 1}, "keys foo"), ("", "neither")]
)
def test_an_error_is_no_answer(home, raw, cause):
    with pytest.raises(Refusal, match=cause):
        read_reply(raw, Library(read_corpus(home / "docs")))


@pytest.mark.parametrize(
    ("answer", "holds"),
    [
        ("It takes 12 whole months.", 1),
        ("A lamp is new after some months.", 0),
        ("word " * 200 + "12 months", 0),
    ],
)
def test_an_answer_holds_what_the_question_lacks_and_not_deep_in_a_pasted_page(home, answer, holds):
    gold = {"question": "After how long is a lamp new?", "answer": "A lamp is new after 12 months"}
    gold |= dict.fromkeys(("evidence", "required", "superseded", "forbidden"), ())
    given = {"answer": answer, "abstained": False, "end": "answered", "citations": [], "spent": None}
    assert Graded(gold, given, Library(read_corpus(home / "docs"))).values["holds_answer"] == holds


def test_a_stored_answer_goes_by_its_question_when_ids_have_moved(tmp_path):
    (file := tmp_path / "said.csv").write_text("id,question,answer\nq-1,Why?,So\nq-2,When?,Now\n")
    assert [(StoredAnswers(file).to("q-1", text) or {}).get("answer") for text in ("when", "Who?")] == [
        "Now",
        None,
    ]
    file.write_text("question,answer\nWhy?,So\nwhy,Because\n")
    with pytest.raises(InputError, match=r"said.csv:3: answers a question a second time"):
        StoredAnswers(file)
