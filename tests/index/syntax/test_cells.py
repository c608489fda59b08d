import json

import pytest

from goldtrace.index.blobs import BlobKey, BlobParser
from goldtrace.index.scope import Scope
from goldtrace.io.git.repository import Repository
from goldtrace.io.git.trees import differences
from goldtrace.tasks.mine.edits import read_diffs
from goldtrace.tasks.validate.spans import applies, hunk_spans
from support.histories import History

CODE = ["%time 1\n", "import shop.cart\n", "def churn(x):\n", '    return "a\\tb" + x']


def notebook(code=CODE, output="printed", prose="Retention", indent=1):
    data = {"text/plain": [output] * len(output), "image/png": "iVBOR" * 9000, "source": ["nested"]}
    cells = [
        {"source": [f"def prose(): {prose}"], "cell_type": "markdown"},
        {"cell_type": "code", "execution_count": len(output), "outputs": [{"data": data}], "source": code},
    ]
    return json.dumps({"cells": cells, "metadata": {"kernelspec": {"language": "python"}}}, indent=indent)


def line_of(text, word):
    return text[: text.index(word)].count("\n") + 1


@pytest.mark.parametrize(
    "text", [notebook(), notebook("".join(CODE)), notebook(indent=None), notebook()[:-20]]
)
def test_cells_are_indexed_at_the_lines_of_the_file_and_outputs_are_not(text):
    row = BlobParser().row(BlobKey("", "notebook"), text.encode())
    assert row["definitions"] == [
        ("churn", "churn", "function", line_of(text, "def churn"), line_of(text, "return"))
    ]
    assert row["imports"] == ["shop.cart"]
    words = {word for _, found, _ in row["bags"] for word in found}
    assert {"churn", "Retention"} <= words
    assert not words & {"printed", "nested", "png", "cell_type"}


def test_only_code_cells_make_an_edit(tmp_path):
    history, old = History(tmp_path / "lab"), notebook()
    texts = [old, notebook(output="x", prose="Other"), old, notebook([*CODE[:3], "    return 2"], "y")]
    first, rerun, again, fixed = (history.commit("Save", {"churn.ipynb": text}) for text in texts)
    pairs = [(first, rerun), (again, fixed)]
    with Repository(history.folder) as repository:
        changed = dict(zip(pairs, differences(repository, pairs), strict=True))
        no_change, fix = read_diffs(repository, changed, Scope(), 10**6).values()

    assert (no_change.edits, no_change.reformatted) == ([], 1)
    (edit,) = fix.edits
    (hunk,), base = edit.hunks, old.encode().split(b"\n")
    assert (edit.role, edit.size, applies(hunk, base)) == ("source", 2, True)
    assert [span[:2] for span in hunk_spans(hunk, base, [])] == [(line_of(old, "return"),) * 2]
