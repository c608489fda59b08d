import bm25s
import numpy as np
import pytest
from rank_bm25 import BM25Okapi
from scipy import sparse

from goldtrace.arms.catalog import load_arm, ranker_names, track_of
from goldtrace.arms.harness import Harness
from goldtrace.arms.runner import RunningArm
from goldtrace.arms.settings import RunSettings
from goldtrace.arms.snapshot import Snapshot
from goldtrace.index.mentions import identifiers, literals
from goldtrace.index.words import terms
from goldtrace.io.parquet import group_rows
from goldtrace.matching.pagerank import by_row_share, pagerank
from goldtrace.matching.query import content_terms
from goldtrace.tasks.sample.build import sample_repository
from goldtrace.workflow.plan.arms import EXTERNAL_RANKERS
from support.histories import History, shop
from support.stages import ask, ranked

SEARCHERS = [
    name
    for name in ranker_names()
    if name not in ("dense", "rerank", "rrf", *EXTERNAL_RANKERS) and track_of(name) == "ranker"
]
FILLER = {f"filler/f{n}.txt": f"unrelated text number{n}\n" for n in range(6)}


@pytest.fixture
def sample(tmp_path):
    history = History(tmp_path / "unused")
    history.folder = sample_repository(tmp_path)
    return history


@pytest.fixture
def midway(sample, stages):
    """One snapshot of an index that has many, with the titles of all changes as queries."""
    commits = sample.git("rev-list", "--first-parent", "HEAD").split()
    queries = sample.git("log", "--no-merges", "--format=%s").splitlines()
    return Snapshot(stages.index(sample.folder, commits), commits[20]), [
        q for q in queries if content_terms(q)
    ]


def scores_of(snapshot, ranking):
    scores = np.zeros(len(snapshot))
    for hit in ranking.hits:
        scores[snapshot.place(hit.path)] = hit.score
    return scores


@pytest.mark.parametrize(("k1", "b"), [(1.2, 0.75), (0.9, 0.4)])
def test_bm25_equals_bm25s(midway, k1, b):
    snapshot, queries = midway
    oracle = bm25s.BM25(method="lucene", k1=k1, b=b, dtype="float64")
    oracle.index([terms(snapshot.text(path)) for path in snapshot.paths], show_progress=False)
    assert len(queries) > 40
    for query in queries:
        ours = scores_of(snapshot, ask("bm25", snapshot, query, {"k1": k1, "b": b}))
        np.testing.assert_allclose(ours, oracle.get_scores(content_terms(query)), atol=1e-8)


def test_bm25_okapi_equals_rank_bm25_on_the_files_text(midway):
    snapshot, queries = midway
    oracle = BM25Okapi([terms(snapshot.text(path)) for path in snapshot.paths])
    for query in queries:
        ours = scores_of(snapshot, ask("bm25_okapi", snapshot, query))
        np.testing.assert_allclose(ours, oracle.get_scores(content_terms(query)), atol=1e-8)


def test_bm25_by_chunk_hands_over_the_matching_definition(stages):
    body = "    step = 1\n" * 30
    snapshot = stages.snapshot(FILLER | {"a.py": f"def first():\n{body}def drain_pool():\n{body}"})
    (hit,) = ask("bm25", snapshot, "drain the pool", {"unit": "chunk"}).hits
    assert (hit.path, hit.spans) == ("a.py", [(32, 62)])


@pytest.mark.parametrize("ranker", SEARCHERS)
def test_ties_go_by_path_and_nothing_matching_gives_nothing(stages, ranker):
    snapshot = stages.snapshot(
        FILLER | dict.fromkeys(["z/n.txt", "b/n.txt", "B/n.txt", "é/n.txt"], "drain pool\n")
    )
    assert ranked(ranker, snapshot, "drain the pool", limit=3) == ["B/n.txt", "b/n.txt", "z/n.txt"]
    if not ranker.startswith("learned"):  # which answers from its priors, with a low confidence
        assert ranked(ranker, snapshot, "quux") == ranked(ranker, snapshot, "") == []


@pytest.mark.parametrize(
    ("bonus", "winner", "text"),
    [
        ("path_bonus", "throttle/z.py", "throttle(x)\n"),
        ("name_bonus", "z/throttle.py", "throttle(x)\n"),
        ("symbol_bonus", "z/z.py", "throttle = x\n"),
    ],
)
def test_each_lexical_bonus_breaks_a_tie(stages, bonus, winner, text):
    snapshot = stages.snapshot(FILLER | {"a/a.py": "throttle(x)\n", winner: text})
    none = dict.fromkeys(("path_bonus", "name_bonus", "symbol_bonus"), 0)
    assert ranked("lexical", snapshot, "throttle", none) == ["a/a.py", winner]
    assert ranked("lexical", snapshot, "throttle", none | {bonus: 0.2}) == [winner, "a/a.py"]


def test_what_counts_as_an_identifier_or_a_literal():
    query = "fix(pool): don't call close() on `idle` Pool.take or max_size, it's \"pool is full\""
    assert identifiers(query) == ["close", "idle", "Pool", "take", "max_size"]
    assert literals(query) == ["idle", "pool is full"]


def test_grep_finds_what_git_grep_finds(midway, sample):
    snapshot, _ = midway
    names = sorted(
        {d.name for path in snapshot.paths for d in snapshot.definitions(path) if d.kind == "function"}
    )
    assert len(names) > 20
    for name in names[:20]:
        found = sample.git("grep", "-lwF", name, snapshot.commit).replace(f"{snapshot.commit}:", "").split()
        assert sorted(ranked("grep", snapshot, f"`{name}`", {"plain_words": False})) == found


def test_grep_puts_exact_literals_above_plain_words(stages):
    snapshot = stages.snapshot(
        FILLER | {"a.txt": "full is the pool, full pool\n", "b.txt": "err: pool is full\n"}
    )
    assert ranked("grep", snapshot, 'It says "pool is full"') == ["b.txt", "a.txt"]
    assert ranked("grep", snapshot, 'It says "pool is full"', {"plain_words": False}) == ["b.txt"]


@pytest.mark.parametrize(
    ("edge", "neighbour"),
    [("import_weight", "app/codes.py"), ("reference_weight", "app/clock.py"), ("test_weight", "app/door.py")],
)
def test_repomap_reaches_a_file_that_shares_no_word_with_the_query_by_each_edge(stages, edge, neighbour):
    files = {"app/codes.py": "\n", "app/clock.py": "def tick(): ...\n", "app/door.py": "\n"}
    snapshot = stages.snapshot(FILLER | files | {"tests/test_door.py": "import app.codes\ntick('hinge')\n"})
    only = dict.fromkeys(("import_weight", "reference_weight", "test_weight"), 0) | {edge: 1}
    assert ranked("repomap", snapshot, "hinge", only) == ["tests/test_door.py", neighbour]


def test_pagerank_solves_its_equation():
    random = np.random.default_rng(0)
    edges = random.random((30, 30)) * (random.random((30, 30)) < 0.08)
    moves, seeds = by_row_share(sparse.csr_array(edges)), random.random(30)
    assert (edges.sum(axis=1) == 0).any()
    exact = np.linalg.solve(np.eye(30) - 0.7 * moves.toarray().T, seeds)
    np.testing.assert_allclose(pagerank(moves, seeds, 0.7), exact / exact.sum(), atol=1e-6)


def run(name, validated, matrices, stored=None, **settings):
    module = load_arm(name)
    harness = Harness(matrices, stored or {}, matrices.history)
    with RunningArm(lambda context: module.build(settings, context), harness, RunSettings()) as running:
        result = running.ask_all(name, validated.requests)
    assert set(result.outcomes["status"].to_pylist()) == {"ok"}
    return result.rankings


def world(stages, history, head=None):
    validated = stages.validate(history, stages.mine(history, head=head))
    return validated, stages.index(
        history.folder, list(dict.fromkeys(validated.requests["base_commit"].to_pylist()))
    )


def test_rrf_sums_reciprocal_ranks(tmp_path, stages):
    validated, matrices = world(stages, shop(tmp_path / "shop", 2))
    stored = {name: run(name, validated, matrices) for name in ("bm25", "repomap")}
    expected = {}
    for row in (row for table in stored.values() for row in table.to_pylist()):
        key = row["task_id"], row["path"]
        expected[key] = expected.get(key, 0) + 1 / (10 + row["rank"])
    fused = run("rrf", validated, matrices, stored, of=list(stored), k=10).to_pylist()
    assert {(row["task_id"], row["path"]): row["score"] for row in fused} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("ranker", "settings"), [*((name, {}) for name in SEARCHERS), ("bm25", {"unit": "chunk"})]
)
def test_later_commits_change_no_ranking_and_no_score(sample, stages, ranker, settings):
    earlier, whole = (
        group_rows(
            run(ranker, *world(stages, sample, sample.git("rev-parse", rev)), **settings).to_pylist(),
            "task_id",
        )
        for rev in ("HEAD~20", "HEAD")
    )
    assert 30 < len(earlier) < len(whole)
    assert earlier == {task: whole[task] for task in earlier}
