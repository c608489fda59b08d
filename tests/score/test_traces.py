import math

from goldtrace.agents.traces.records import CENSORED, HOOK, SEED, Ref, Step, Trace, Usage
from goldtrace.agents.traces.tables import Recorder
from goldtrace.io import schemas
from goldtrace.io.parquet import from_rows
from goldtrace.score.settings import ScoreSettings
from goldtrace.score.traces import score_traces, trace_directions

GOLD = [{"task_id": "t", "path": "a.py", "start_line": 50, "end_line": 51}, {"task_id": "t", "path": "b.py"}]


def step(action, tokens, turn, *refs, **more):
    return Step(action, output="x " * tokens, turn=turn, refs=list(refs), **more)


def scored(*traces):
    recorder = Recorder("arm")
    for repeat, trace in enumerate(traces):
        recorder.add("t", repeat, trace)
    tables = recorder.tables(["t"])
    rows = score_traces(from_rows(GOLD, schemas.GOLD), tables.steps, tables.runs, ScoreSettings()).to_pylist()
    return {row["metric"]: row["value"] for row in rows}, tables.outcomes.to_pylist()[0]


def finds(tokens):
    return Trace([step("read", tokens, 1, Ref("a.py", "read", 1, 9))], ["a.py"])


def test_each_first_is_counted_through_the_step_that_shows_it():
    steps = [
        step(SEED, 1000, 0, Ref("other.py", "read", 1, 10)),
        step("ls", 10, 1, Ref("a.py"), is_attributed=False),
        step(HOOK, 100, 2, is_retriever=True),
        step("grep", 20, 2, Ref("a.py", "glimpsed", 7, 7)),
        step("read", 3000, 2, Ref("a.py", "read", 1, 20)),
        step("read", 5, 3, Ref("a.py", "read", 41, 50)),
    ]
    values, _ = scored(Trace(steps, ["a.py", "x.py", "y.py"], usage=Usage(1, 2, 3, 4), usd=0.5))
    assert set(values) == {*trace_directions(ScoreSettings()), *CENSORED}
    expected = {
        "tokens_to_named": 1010,
        "tokens_to_glimpsed": 1130,
        "tokens_to_gold": 4130,
        "tokens_to_gold_line": 4135,
        "turns_to_gold": 2,
        "steps_to_gold": 3,
        "found@4k": 0,
        "found@8k": 1,
        "seed_tokens": 1000,
        "tool_calls": 4,
        "used_retriever": 0,
        "unattributed_share": 0.25,
        "answer_precision": 1 / 3,
        "answer_recall": 0.5,
        "answer_f1": 0.4,
        "read_file_precision": 0.5,
        "read_line_precision": 1 / 40,
        "read_line_recall": 0.5,
        "billed_tokens": 10,
        "usd": 0.5,
    }
    assert {name: values[name] for name in expected} == expected


def test_never_finding_gold_is_censored_and_not_dropped():
    values, outcome = scored(Trace([step("ls", 10, 1)], end="turn_limit"))
    assert values["tokens_to_gold"] is None and values["found@32k"] == 0
    assert values["log_tokens_to_gold"] == math.log2(32000)
    assert (outcome["status"], outcome["error"]) == ("failed", "gave no file as its answer (turn limit)")


def test_repeats_are_averaged_and_a_miss_ranks_last_in_their_median():
    values, _ = scored(finds(100), Trace(), finds(300))
    assert (values["tokens_to_gold"], values["found@4k"]) == (300, 2 / 3)


def test_a_failed_run_keeps_its_cost_and_a_run_that_did_not_happen_has_no_score():
    crashed = finds(100)
    crashed.end, crashed.usd = "failed", 2.0
    values, _ = scored(crashed)
    assert (values["found@32k"], values["answer_f1"], values["usd"]) == (0, 0, 2.0)
    assert scored(Trace(end="not_run"))[0] == {}
    values, outcome = scored(Trace(end="not_run"), finds(100))
    assert (values["found@4k"], outcome["status"]) == (1, "ok")
