from functools import partial

import pytest

from goldtrace.arms.snapshot import Snapshot
from goldtrace.index import blob_cache as blob_store
from goldtrace.index.scope import Scope
from goldtrace.index.stage import build_index
from support.histories import SHOP, History, shop
from support.stages import MAX_BYTES


def commits_of(history):
    return history.git("rev-list", "--reverse", "HEAD").split()


def test_each_distinct_blob_is_parsed_once_however_the_index_grows(tmp_path, stages):
    history = shop(tmp_path / "shop", 3)
    first = stages.store(history.folder)
    assert (
        build_index("shop", commits_of(history), first, Scope()).blobs.num_rows
        == first.parsed
        == len(SHOP) + 6
    )

    history.commit("Copy and edit", {"copy/prices.py": SHOP["shop/prices.py"], "README.md": "New\n"})
    second = stages.store(history.folder)
    build_index("shop", commits_of(history), second, Scope())
    assert second.parsed == 1


def test_tables_owe_nothing_to_workers_or_to_the_state_of_the_cache(tmp_path, stages, monkeypatch):
    history = shop(tmp_path / "shop", 4)
    commits, store = commits_of(history), stages.store(history.folder)
    expected = build_index("shop", commits, store, Scope())

    monkeypatch.setattr(blob_store, "SEGMENT_BYTES", 100)
    other = partial(blob_store.BlobStore, tmp_path / "other cache", store.repository, MAX_BYTES)
    build_index("shop", commits[-1:], other(), Scope(), workers=2)
    damaged = next(other().folder.glob("*.parquet"))
    damaged.write_bytes(damaged.read_bytes()[:50])
    assert build_index("shop", commits, other(), Scope(), workers=2) == expected


def test_what_is_not_text_is_skipped_and_counted(tmp_path, stages):
    history = History(tmp_path / "odd")
    History(history.folder / "module").commit("Inner", {"inner.py": "a = 1\n"})
    (history.folder / "link.py").symlink_to("/etc/hostname")
    files = {"latin.py": "größe".encode() + b" # \xe9", "wide.txt": "wide".encode("utf-16"), "empty.py": ""}
    unusable = {"a.png": b"\0", "big.txt": "a\n" * MAX_BYTES, "lost.py": "lost", "private/a.py": "b = 1"}
    head = history.commit("Start", files | unusable)
    history.lose_blob("HEAD:lost.py")

    matrices = stages.index(history.folder, [head], Scope(exclude=["private/"]))
    snapshot = Snapshot(matrices, head)

    assert snapshot.paths == ("empty.py", "latin.py", "wide.txt")
    assert snapshot.field("text").postings(["grösse", "wide"]).document.tolist() == [1, 2]
    notes = zip(
        *(matrices.index.column("notes", name).to_pylist() for name in ("reason", "count")), strict=True
    )
    reasons = ["binary", "missing_blob", "outside_paths", "submodule", "symlink", "too_large"]
    assert dict(notes) == dict.fromkeys(reasons, 1)


def test_a_snapshot_shows_its_own_files_and_statistics_only(tmp_path, stages):
    history = shop(tmp_path / "shop")
    first = history.head
    later = history.commit("More", {"shop/tax.py": "def cart_tax(): ...\n", "shop/cart.py": "tax = 1\n"})
    snapshot = Snapshot(stages.index(history.folder, [first, later]), first)

    assert snapshot.paths == tuple(sorted(SHOP))
    assert snapshot.text("shop/cart.py") == SHOP["shop/cart.py"]
    assert snapshot.field("text").postings(["cart", "tax", "unheard"]).frequency.tolist() == [3, 0, 0]
    assert [definition.name for definition in snapshot.definitions("shop/cart.py")] == ["cart_total"]
    assert snapshot.imports("shop/cart.py") == ["shop.prices.unit_price"]
    assert "unit_price" in snapshot.references("shop/cart.py")
    assert snapshot.chunks("shop/cart.py")[-1].end_line == 5
    assert snapshot.named_by("tax.py") == []
    with pytest.raises(KeyError):
        snapshot.text("shop/tax.py")


def pairs(snapshot, relation):
    rows, columns = snapshot.edges(relation).nonzero()
    return {(snapshot.paths[row], snapshot.paths[column]) for row, column in zip(rows, columns, strict=True)}


@pytest.mark.parametrize(
    ("importer", "text", "target", "decoy"),
    [
        (
            "src/pkg/a.py",
            "from pkg.sub.b import thing\nimport json\n",
            "src/pkg/sub/b.py",
            "src/pkg/sub/json.py",
        ),
        ("pkg/sub/a.py", "from ..core import thing\n", "pkg/core/__init__.py", "pkg/sub/core.py"),
        (
            "cmd/a.go",
            'package a\nimport ("example.org/m/pkg/log"; "net/http")\n',
            "pkg/log/b.go",
            "http/c.go",
        ),
        ("lib/src/a.rs", "use crate::net::tcp::Stream;\n", "lib/src/net/tcp.rs", "other/src/net/tcp.rs"),
        ("src/net/a.rs", "use super::tcp::Stream;\n", "src/net/tcp/mod.rs", "src/tcp.rs"),
        ("src/lib.rs", "mod net;\n", "src/net.rs", "src/lib/other.rs"),
        ("tests/a.rs", "use my_lib::net::Stream;\n", "my-lib/src/net.rs", "other/src/net.rs"),
        (
            "src/A.java",
            "import org.shop.Cart.Item;\n",
            "src/main/java/org/shop/Cart.java",
            "src/org/Cart.java",
        ),
        ("web/a.ts", "import { b } from './lib/b.js'\n", "web/lib/b.ts", "lib/b.ts"),
        ("web/x/a.js", "const b = require('../lib')\n", "web/lib/index.js", "web/x/lib.js"),
        ("src/a.c", '#include "net/tcp.h"\n', "include/net/tcp.h", "include/net/tcp.c"),
        ("src/a.cpp", '#include "b.h"\n', "src/b.h", "other/b.h"),
        ("App/A.cs", "using Shop.Carts;\n", "src/Shop.Carts/Cart.cs", "src/Shop/Other.cs"),
        ("lib/a.rb", "require 'shop/cart'\n", "lib/shop/cart.rb", "lib/cart.rb"),
    ],
)
def test_imports_resolve_to_files(stages, importer, text, target, decoy):
    snapshot = stages.snapshot({importer: text, target: "\n", decoy: "\n"})
    assert pairs(snapshot, "imports") == {(importer, target)}


def test_reference_and_test_edges(stages):
    others = ["a/mux.go", "b/mux.go", "a/mux_test.go", "src/sync/queue/mod.rs", "tests/sync_queue.rs"]
    snapshot = stages.snapshot(SHOP | dict.fromkeys(others, "\n"))
    assert pairs(snapshot, "references") == {
        ("shop/cart.py", "shop/prices.py"),
        ("tests/test_cart.py", "shop/cart.py"),
    }
    assert pairs(snapshot, "tests") == {
        ("a/mux_test.go", "a/mux.go"),
        ("tests/sync_queue.rs", "src/sync/queue/mod.rs"),
        ("tests/test_cart.py", "shop/cart.py"),
        ("tests/test_refunds.py", "shop/refunds.py"),
    }


@pytest.mark.parametrize(
    ("parsed", "notes"), [(3, [("no_grammar", "25% of those of shop, chiefly perl", 1)]), (10, [])]
)
def test_a_notable_share_of_source_with_no_grammar_is_noted(tmp_path, stages, parsed, notes):
    history = History(tmp_path / "shop")
    files = {f"{n}.lua": "a = 1\n" for n in range(parsed)} | {
        "a.pl": "1;\n",
        "tests/b.pl": "1;\n",
        "c.md": "A\n",
    }
    tables = build_index("shop", [history.commit("Start", files)], stages.store(history.folder), Scope())
    assert [(row["event"], row["reason"], row["count"]) for row in tables.notes.to_pylist()] == notes
