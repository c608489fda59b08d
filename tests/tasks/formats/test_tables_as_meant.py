"""Tables as trackers, evaluators and other tools write them."""

import json

import pytest

from goldtrace.errors import InputError
from goldtrace.tasks.formats.run_files import read_run
from goldtrace.tasks.formats.task_files import read_samples

SHA = "3fa9c1d" + "0" * 33


@pytest.fixture
def saved(tmp_path):
    def saved(content):
        path = tmp_path / "file"
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return path

    return saved


@pytest.fixture
def tasks(saved):
    return lambda content, to_run=True: [s.candidate for s in read_samples([saved(content)], to_run)]


@pytest.fixture
def runs(saved):
    return lambda content: {
        name: {task: "".join(hit.path for hit in answer.hits) for task, answer in answers.items()}
        for name, answers in read_run(saved(content)).items()
    }


@pytest.mark.parametrize(
    "content",
    [
        "query_id,query,path,relevance\nq,Totals,b.py,0\nq,Totals,a.py,2\nq,Totals,c.py,-1\n",
        "id;query;file;Relevant?\nq;Totals;a.py;Yes\nq;Totals;b.py;not relevant\n",
        "id,query,path,label\nq,Totals,a.py,1.0\nq,Totals,b.py,0.0\n",
        "id,query,files,grade\nq,Totals,b.py; a.py,0; 3\n",
        "id,query,files,label,score\nq,Totals,a.py,bug,0\n",
        {"id": "q", "query": "Totals", "files": [{"path": "a.py", "rel": 2}, {"path": "b.py", "rel": 0}]},
        {"id": "q", "query": "Totals", "files": {"a.py": 1, "b.py": 0}},
        {"id": "q", "query": "Totals", "files": ["b.py", "a.py"], "relevance": [False, True]},
        {"id": "q", "repo": "r", "base_commit": SHA, "task_type": "issue2code", "query": {"text": "Totals"}}
        | {"gold": {"files": [{"path": "a.py", "relevance": 1}, {"path": "b.py", "relevance": 0}]}},
        "q 0 b.py 0\nq 0 a.py 2\n",
        "query-id\tcorpus-id\tscore\nq\ta.py\t1\nq\tb.py\t0\n",
        {"q": {"a.py": 2, "b.py": 0}},
    ],
)
def test_only_relevant_files_are_gold(tasks, content):
    assert [(task.task_id, task.gold) for task in tasks(content, to_run=False)] == [("q", ["a.py"])]


def test_a_task_with_no_relevant_file_is_left_out_and_counted(tasks, capsys):
    assert [task.task_id for task in tasks("q 0 a.py 1\nr 0 a.py 0\n", to_run=False)] == ["q"]
    assert "with no relevant file: 1, such as 'r'" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("header", "base"),
    [
        ("Number,Title,Body,Base SHA,Files", SHA),
        ("Issue key,Summary,Description,Custom field (Base commit),Custom field (Changed files)", SHA),
        ("IID,Title,Description,baseRefOid,File path", SHA),
        ("ID,Title,Description,Commit hash,Files changed", SHA),
        ("Key,Subject,Text,Fix commit,Files", f"{SHA}^"),
    ],
)
def test_a_trackers_columns(tasks, capsys, header, base):
    link = f"https://example.invalid/o/r/commit/{SHA}"
    (task,) = tasks(f"{header},Story Points\n7,Totals,They round up,{link},a.py,3\n")
    assert (task.task_id, task.title, task.body) == ("7", "Totals", "They round up")
    assert (task.base_commit, task.gold) == (base, ["a.py"])
    assert capsys.readouterr().err.endswith("columns that were not read: 'Story Points'\n")


def test_a_remark_beside_a_query_is_not_asked(tasks, capsys):
    (task,) = tasks("query,description,files\nTotals,Should find a.py,a.py\n")
    assert (task.title, task.body) == ("Totals", "")
    assert "'description'" in capsys.readouterr().err


def test_issues_of_two_repositories_may_share_a_number(tasks):
    found = tasks("repo,number,title,files\no/a,1,Totals,a.py\no/b,1,Refunds,b.py\n")
    assert [(task.task_id, task.group_id) for task in found] == [("o/a#1", "o/a#1"), ("o/b#1", "o/b#1")]


@pytest.mark.parametrize(
    ("column", "cell"), [("Found at", SHA), ("Merge commit", "v1.2"), ("Build", SHA[:8])]
)
def test_an_unread_commit_stops_a_run_but_no_scoring(tasks, column, cell):
    content = f"query,files,{column}\nTotals,a.py,{cell}\n"
    with pytest.raises(InputError, match=f"file:2: the task has no base commit, but '{column}' holds"):
        tasks(content)
    assert len(tasks(content, to_run=False)) == 1


def test_a_statement_stored_as_a_json_string(tasks):
    patch = "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-a\n+b\n"
    row = {"instance_id": "i", "repo": "o/r", "base_commit": SHA, "patch": patch}
    (task,) = tasks(row | {"problem_statement": json.dumps('Totals\n\nThey "round" up')})
    assert (task.title, task.body) == ("Totals", 'They "round" up')
    assert tasks({"query": '"exact words"', "files": ["a.py"]})[0].title == '"exact words"'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,query,path,rel\nq,Totals,a.py,1\nq,Totals,a.py,0\n", "file:3: a.py is judged both"),
        ("id,query,path,rel\nq,Totals,a.py,1\nq,Totals,b.py,\n", "file:3: the relevance of b.py is empty"),
        ("id,query,path,rel\nq,Totals,a.py,0\n", "no file is judged relevant"),
        ("id,query,path\nq,Totals,a.py\nq,Refunds,b.py\n", "file:3: .* with a different query"),
        ("id,query,path,sha\nq,Totals,a.py,v1\nq,Totals,b.py,v2\n", "with a different base commit"),
        ("query,files,no_gold\nTotals,a.py,yes\n", "marked as having no gold, but lists a.py"),
        ('{"query": "Totals", "files": ["a.py"], "files": ["b.py"]}', "the key 'files' comes twice"),
        ("q 0 a.py 1\n", "has judgments but no query to run"),
    ],
)
def test_tasks_that_cannot_be_meant_are_refused(tasks, content, message):
    with pytest.raises(InputError, match=message):
        tasks(content)


@pytest.mark.parametrize("column", ["system", "Model", "run_id", "Retriever"])
def test_two_systems_in_a_file_are_two_runs(runs, column):
    content = f"id,{column},score,path\nq,old,2,a\nq,old,1,b\nq,new,5,c\nq,new,9,d\n"
    assert runs(content) == {"old": {"q": "ab"}, "new": {"q": "dc"}}


@pytest.mark.parametrize(
    "content",
    [
        "id,retriever,rank,path\nq,dense,2,b\nq,bm25,1,a\n",
        "id,rank,score,path\nq,2,0.55,b\nq,1,0.12,a\n",
        "id,distance,path\nq,0.55,b\nq,0,a\n",
        "id;similarity;path\nq;0,12;b\nq;0,55;a\n",
        "id,position,path\nq,2,b\nq,1,a\n",
        "id,files,rank,path\nq,gold,2,b\nq,gold,1,a\n",
        "q Q0 b 0 1 t\nq Q0 a 0 2 t\n",
        {"id": "q", "hits": [{"path": "b", "rank": 2}, {"path": "a", "rank": 1}]},
    ],
)
def test_one_ranking_in_its_order(runs, content):
    assert list(runs(content).values()) == [{"q": "ab"}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("q Q0 a 1 5 t\nq Q0 b 2 9 t\nq Q0 c 3 1 t\n", "file:1: task 'q': ranks contradict scores"),
        ("q Q0 a 1 5 t\nq Q0 b 2 1 t\nr Q0 a 1 1 t\nr Q0 b 2 5 t\n", "the other way in task 'q'"),
        ("id,who,rank,path\nq,x,1,a\nq,y,1,b\n", "a and b both have rank 1"),
        ({"id": "q", "files": ["a"], "predictions": ["b"]}, "'files' and 'predictions' list different"),
        ('{"q": ["a"], "q": ["b"]}', "the key 'q' comes twice"),
    ],
)
def test_a_run_that_contradicts_itself_is_refused(runs, content, message):
    with pytest.raises(InputError, match=message):
        runs(content)
