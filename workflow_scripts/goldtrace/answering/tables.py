"""The columns of the tables of questions and answers. docs/formats.md says what they mean."""

import pyarrow as pa

_TEXT, _TEXTS, _INT, _REAL = pa.string(), pa.list_(pa.string()), pa.int32(), pa.float64()

ASKED = pa.schema({"task_id": _TEXT, "corpus": _TEXT, "question": _TEXT, "budget": _INT})
QUESTIONS = pa.schema(
    dict.fromkeys(("task_id", "group_id", "corpus", "suite", "question", "answer"), _TEXT)
    | dict.fromkeys(("required", "superseded", "evidence", "forbidden"), _TEXTS)
    | {"budget": _INT}
)
_ANSWER = {"answer": _TEXT, "abstained": pa.bool_(), "citations": _TEXTS, "evidence": _TEXTS}
_COST = {"budget": _INT, "spent": _REAL}
ANSWERS = pa.schema({"task_id": _TEXT, "arm": _TEXT, "repeat": _INT, "end": _TEXT} | _ANSWER | _COST)
_TRIAL = {"experiment": _TEXT, "setting": _TEXT}
TRIAL_ANSWERS = pa.schema([*ANSWERS, *pa.schema(_TRIAL)])
TRIALS = pa.schema({"task_id": _TEXT, "arm": _TEXT} | _TRIAL | {"metric": _TEXT, "value": _REAL})
FAILURES = pa.schema({"task_id": _TEXT, "arm": _TEXT, "failure": _TEXT})
