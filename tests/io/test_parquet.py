import io
import threading
from pathlib import Path

import pyarrow as pa
import pytest

from goldtrace.io import parquet, rows

READERS = {
    "a table": parquet.read_rows,
    "a user's file": lambda path: [row for _, row in rows.read_rows(path, [], pytest.fail)],
}


@pytest.mark.parametrize("read", READERS.values(), ids=READERS)
def test_only_the_calling_thread_reads_since_another_could_abort_the_exit(read, tmp_path, monkeypatch):
    table, path = pa.table({"path": ["a.py", "b.py"], "rank": [1, 2]}), tmp_path / "ranks.parquet"
    parquet.write_table(path, table, table.schema)
    content, readers = path.read_bytes(), set()

    class Watched(io.BytesIO):
        def read(self, *size):
            readers.add(threading.get_ident())
            return super().read(*size)

    monkeypatch.setattr(Path, "open", lambda *_, **__: Watched(content))
    found = read(path)
    monkeypatch.undo()
    assert found == table.to_pylist()
    assert readers == {threading.get_ident()}
