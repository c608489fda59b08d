"""The cache, with an encoder that costs nothing and records what it is asked."""

import fcntl
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pytest

from goldtrace.embedding.encoder import Encoder, Recipe
from goldtrace.embedding.passages import PASSAGES, list_passages
from goldtrace.embedding.store import VectorStore, as_matrix, shard_of
from goldtrace.errors import InputError
from goldtrace.io.ids import stable_id
from support.histories import History


class Counting(Encoder):
    recipe, dtype, limit = Recipe("", batch_size=4), "float16", 8

    def __init__(self, dies_in_batch=None, scale=1.0):
        self.asked, self.dies_in_batch, self.scale = [], dies_in_batch, scale

    def _length(self, item, role):
        return len(item)

    def _run(self, inputs, role, width):
        self.asked.append(list(inputs))
        if len(self.asked) == self.dies_in_batch:
            raise KeyboardInterrupt
        return np.array([[len(text), self.scale] for text in inputs], np.float32)

    @property
    def texts(self):
        return sorted(text for batch in self.asked for text in batch)


def passages(count):
    texts = ["x" * length for length in range(count)]
    return pa.table([list(map(stable_id, texts)), texts], schema=PASSAGES)


def test_a_widened_run_pays_only_for_new_passages_and_a_repeat_loads_no_model(tmp_path):
    VectorStore(tmp_path).ensure(passages(10), Counting)
    second = Counting()
    vectors = VectorStore(tmp_path).ensure(passages(12), lambda: second)
    assert second.texts == ["x" * 10, "x" * 11]
    assert vectors == VectorStore(tmp_path).ensure(passages(12), lambda: pytest.fail("loaded"))
    assert vectors == VectorStore(tmp_path / "fresh").ensure(passages(12), Counting)
    assert sum(vectors["truncated"].to_pylist()) == 3
    np.testing.assert_allclose(np.linalg.norm(as_matrix(vectors), axis=1), 1, atol=1e-6)
    assert len(list(tmp_path.glob("*.parquet"))) == 2


@pytest.mark.parametrize("dies_in_batch", [None, 3])
def test_a_job_waits_for_one_with_the_same_passages_and_embeds_only_what_that_left(
    tmp_path, monkeypatch, dies_in_batch
):
    first, second, is_waiting, flock = Counting(dies_in_batch), Counting(), threading.Event(), fcntl.flock
    with ThreadPoolExecutor() as pool:
        later = []

        def open_first():
            monkeypatch.setattr(fcntl, "flock", lambda *lock: (is_waiting.set(), flock(*lock)))
            later.append(pool.submit(VectorStore(tmp_path).ensure, passages(20), lambda: second))
            assert is_waiting.wait(60)
            return first

        pool.submit(VectorStore(tmp_path).ensure, passages(20), open_first).exception()
        assert later[0].result() == VectorStore(tmp_path).ensure(passages(20), lambda: pytest.fail("loaded"))
    assert set(first.texts) & set(second.texts) == set(first.asked[-1] if dies_in_batch else ())
    assert len({*first.texts, *second.texts}) == 20
    assert not list(tmp_path.glob("*.lock"))


def test_an_interruption_loses_only_the_batch_in_flight(tmp_path):
    first, second = Counting(dies_in_batch=3), Counting()
    with pytest.raises(KeyboardInterrupt):
        VectorStore(tmp_path).ensure(passages(20), lambda: first)
    assert VectorStore(tmp_path).ensure(passages(20), lambda: second).num_rows == 20
    assert set(first.texts) & set(second.texts) == set(first.asked[-1])


def test_shards_split_the_passages_and_share_the_cache_however_many_there_are(tmp_path):
    encoder = Counting()
    for shards in (3, 50):
        parts = [shard_of(passages(30), shard, shards) for shard in range(1, shards + 1)]
        assert sum(VectorStore(tmp_path).ensure(part, lambda: encoder).num_rows for part in parts) == 30
        assert encoder.texts == passages(30)["text"].to_pylist()


def test_a_damaged_segment_is_embedded_again(tmp_path):
    vectors = VectorStore(tmp_path).ensure(passages(6), Counting)
    (segment,) = tmp_path.iterdir()
    segment.write_bytes(segment.read_bytes()[:100])
    store = VectorStore(tmp_path)
    assert store.ensure(passages(6), Counting) == vectors
    assert store.embedded == 6


def test_an_overflow_is_refused_and_never_cached(tmp_path):
    with pytest.raises(InputError, match="not finite in float16"):
        VectorStore(tmp_path).ensure(passages(2), lambda: Counting(scale=np.inf))
    assert not any(tmp_path.iterdir())


def test_a_chunk_is_one_passage_across_snapshots_and_moves(stages, tmp_path):
    first, second = (f"def {name}():\n" + "    step()\n" * 12 for name in ("first", "second"))
    history = History(tmp_path / "repo")
    commits = [
        history.commit("Start", {"a.py": first}),
        history.commit("Put one above it", {"a.py": second + first}),
        history.commit("Copy it", {"b.py": first}),
    ]
    matrices = stages.index(history.folder, commits)
    bare, with_paths = (list_passages(matrices, with_path) for with_path in (False, True))
    assert bare.chunk_keys.num_rows == 4
    assert sorted(bare.passages["text"].to_pylist()) == [first.rstrip(), second.rstrip()]
    assert sorted(text[:10] for text in with_paths.passages["text"].to_pylist()) == [
        *("a.py\ndef f", "a.py\ndef s", "b.py\ndef f")
    ]


def test_a_pair_too_long_to_tokenize_is_clipped_and_counted():
    encoder = Counting()
    assert encoder.encode([("query", "x" * 10**6), ("query", "short")], "pair")[1] == 1
    assert max(len(passage) for _, passage in encoder.texts) < 1000
