"""The columns of every table. docs/formats.md says what they mean."""

import pyarrow as pa

_TEXT, _INT, _REAL, _FLAG = pa.string(), pa.int32(), pa.float64(), pa.bool_()
_TEXTS, _INTS = pa.list_(_TEXT), pa.list_(_INT)


def table(**columns: pa.DataType) -> pa.Schema:
    return pa.schema(list(columns.items()))


def records(**fields: pa.DataType) -> pa.DataType:
    return pa.list_(pa.struct(list(fields.items())))


# Mine and import

CANDIDATES = table(
    task_id=_TEXT,
    group_id=_TEXT,
    repo=_TEXT,
    kind=_TEXT,
    base_commit=_TEXT,
    gold=_TEXTS,
    title=_TEXT,
    body=_TEXT,
    diff=_TEXT,
    given=_TEXTS,
    change=_TEXT,
    spans=records(path=_TEXT, start_line=_INT, end_line=_INT, definitions=_TEXTS),
    split=_TEXT,
    tags=_TEXTS,
    no_gold=_TEXT,
    origin=_TEXT,
    source_query=_TEXT,
    truncated=_FLAG,
    was_mined=_FLAG,
)
HUNKS = table(task_id=_TEXT, path=_TEXT, old_start=_INT, lines=pa.list_(pa.binary()))
REJECTS = table(repo=_TEXT, change=_TEXT, kind=_TEXT, reason=_TEXT)

# Validate

TASKS = table(
    task_id=_TEXT,
    group_id=_TEXT,
    repo=_TEXT,
    kind=_TEXT,
    base_commit=_TEXT,
    query=_TEXT,
    given=_TEXTS,
    split=_TEXT,
    tags=_TEXTS,
    language=_TEXT,
    leak_path=_FLAG,
    no_gold=_TEXT,
    change=_TEXT,
    own_base_commit=_TEXT,
    base_date=_TEXT,
    origin=_TEXT,
    title=_TEXT,
    body=_TEXT,
    diff=_TEXT,
    truncated=_FLAG,
    source_query=_TEXT,
    was_mined=_FLAG,
)
GOLD = table(task_id=_TEXT, path=_TEXT, start_line=_INT, end_line=_INT, definition=_TEXT)
REQUESTS = table(
    task_id=_TEXT, base_commit=_TEXT, title=_TEXT, body=_TEXT, diff=_TEXT, given=_TEXTS, want=_TEXT
)
DEV_FILES = table(base_commit=_TEXT, path=_TEXT)

# Index

_HASH = pa.int64()
_DEFINITIONS = records(name=_TEXT, qualified=_TEXT, kind=_TEXT, start_line=_INT, end_line=_INT)
PARSED_BLOBS = table(
    blob=_TEXT,
    language=_TEXT,
    skipped=_TEXT,
    fallback=_TEXT,
    definitions=_DEFINITIONS,
    references=_TEXTS,
    imports=_TEXTS,
    chunks=records(start_line=_INT, end_line=_INT, definition=_TEXT, bag=_HASH),
    functions=records(name=_TEXT, start_line=_INT, end_line=_INT, bag=_HASH, heading=_HASH),
    bags=records(hash=_HASH, words=_TEXTS, counts=_INTS),
)
BLOBS = table(
    blob=_TEXT, language=_TEXT, definitions=_DEFINITIONS, defines=_INTS, references=_INTS, imports=_TEXTS
)
CHUNKS = table(blob=_INT, start_line=_INT, end_line=_INT, definition=_TEXT, bag=_INT)
FUNCTIONS = table(blob=_INT, name=_TEXT, start_line=_INT, end_line=_INT, bag=_INT, heading=_INT)
BAGS = table(words=_INTS, counts=_INTS)
FILES = table(path=_TEXT, blob=_INT, role=_TEXT, path_words=_INTS, name_words=_INTS)
WORDS = table(word=_TEXT, terms=_INTS, joins=_INTS)
TERMS = table(term=_TEXT)
SNAPSHOTS = table(commit=_TEXT, files=_INTS, recast_files=_INTS, recast_roles=_TEXTS)
LINKS = table(file=_INT, relation=_TEXT, statement=_INT, key=_INT)
NOTES = table(repo=_TEXT, event=_TEXT, reason=_TEXT, count=_INT)
TIMINGS = table(repo=_TEXT, arm=_TEXT, step=_TEXT, ms=_REAL)

# Run

RANKINGS = table(
    task_id=_TEXT,
    arm=_TEXT,
    rank=_INT,
    path=_TEXT,
    score=_REAL,
    spans=records(start_line=_INT, end_line=_INT),
    places=records(rank=_INT, start_line=_INT, end_line=_INT),
    role=_TEXT,
)
OUTCOMES = table(
    task_id=_TEXT, arm=_TEXT, status=_TEXT, error=_TEXT, confidence=_REAL, ms=_REAL, unknown=_INT
)
SEEDS = table(task_id=_TEXT, path=_TEXT)
STEPS = table(
    task_id=_TEXT,
    arm=_TEXT,
    repeat=_INT,
    step=_INT,
    turn=_INT,
    action=_TEXT,
    input=_TEXT,
    output=_TEXT,
    refs=records(path=_TEXT, shown=_TEXT, start_line=_INT, end_line=_INT),
    reason=_TEXT,
    cost=_REAL,
    tokens=_INT,
    ms=_REAL,
    warnings=_TEXTS,
    is_retriever=_FLAG,
    is_attributed=_FLAG,
    command=_TEXT,
    times_sent=_INT,
    is_reread=_FLAG,
    edited=_TEXTS,
)
RUNS = table(
    task_id=_TEXT,
    arm=_TEXT,
    repeat=_INT,
    end=_TEXT,
    error=_TEXT,
    answer=_TEXTS,
    turns=_INT,
    **dict.fromkeys(("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens"), pa.int64()),
    usd=_REAL,
    ms=_REAL,
    flags=_TEXTS,
)

# Score and compare

SCORES = table(task_id=_TEXT, arm=_TEXT, metric=_TEXT, value=_REAL)
DEFINITIONS = table(
    task_id=_TEXT, arm=_TEXT, rank=_INT, path=_TEXT, name=_TEXT, start_line=_INT, end_line=_INT
)
OVERLAP = table(
    task_id=_TEXT,
    path=_TEXT,
    **dict.fromkeys(("words", "in_path", "whole", "as_parts", "rank_split", "rank_whole"), _INT),
)
MEANS = table(arm=_TEXT, stratum=_TEXT, metric=_TEXT, n=_INT, mean=_REAL)
COMPARISONS = table(
    arm=_TEXT,
    baseline=_TEXT,
    stratum=_TEXT,
    metric=_TEXT,
    n=_INT,
    delta=_REAL,
    ci_low=_REAL,
    ci_high=_REAL,
    p=_REAL,
    p_holm=_REAL,
    groups=_INT,
    wins=_INT,
    ties=_INT,
    losses=_INT,
    detectable=_REAL,
    exploratory=_FLAG,
)

# Report

FUNNEL = table(repo=_TEXT, kind=_TEXT, reason=_TEXT, count=_INT)
