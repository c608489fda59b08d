"""The stores that all runs on a machine share."""

import os
import re

import pytest

from goldtrace.errors import InputError
from goldtrace.index.parser_version import PARSER_SOURCES
from goldtrace.io.cache import mark_used, short_name, store
from goldtrace.serve import parsing, updating
from goldtrace.serve.searcher import Searcher
from goldtrace.workflow.fingerprint import is_own_module, reachable
from support.histories import shop
from support.running import goldtrace


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GOLDTRACE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def add(name, segment, age=0):
    with store("blobs", name) as folder:
        (folder / segment).write_bytes(bytes(400))
        used = (folder / segment).stat().st_mtime - age
        os.utime(folder / segment, (used, used))
    return folder / segment


def test_past_the_bound_what_was_used_longest_ago_goes(monkeypatch):
    monkeypatch.setenv("GOLDTRACE_CACHE_GB", "0.000001")
    first, second = add("a", "1.parquet", 30), add("b", "2.parquet", 20)
    mark_used(first)
    third = add("b", "3.parquet")
    assert [path.exists() for path in (first, second, third)] == [True, False, True]


def test_nothing_is_evicted_from_a_store_that_is_in_use(monkeypatch):
    old = add("a", "1.parquet", 30)
    monkeypatch.setenv("GOLDTRACE_CACHE_GB", "0")
    with store("blobs", "a"):
        assert not add("b", "2.parquet").exists()
        assert old.exists()


def test_what_a_killed_writer_left_goes_after_a_day():
    old, new = add("a", ".1.parquet.0123abcd.tmp", 10**5), add("a", ".2.parquet.0123abcd.tmp")
    assert (old.exists(), new.exists()) == (False, True)


@pytest.mark.parametrize("bound", ["10 GB", "-1", "nan"])
def test_a_bound_that_is_no_number_is_named(monkeypatch, bound):
    monkeypatch.setenv("GOLDTRACE_CACHE_GB", bound)
    with pytest.raises(InputError, match="GOLDTRACE_CACHE_GB is"):
        add("a", "1.parquet")


def test_only_its_owner_can_read_a_store(cache):
    add("a", "1.parquet")
    assert (cache / "blobs").stat().st_mode & 0o077 == 0


def test_a_cache_that_cannot_be_written_stops_nothing(cache):
    cache.write_text("a file in the way")
    with store("blobs", "a") as folder:
        (folder / "1.parquet").write_text("kept for now")
    assert not folder.exists()


def test_clones_and_forks_share_a_name():
    assert {short_name(one) for one in ("a/Shop", "b/shop.git", "/src/shop/", "/src/shop/.git")} == {"shop"}


def test_the_parsers_version_covers_all_the_code_that_parses():
    modules = filter(is_own_module, reachable("goldtrace.index.blobs"))
    paths = {name.replace(".", "/").partition("/")[2] for name in modules}
    covered = tuple(place.removesuffix(".py") for place in PARSER_SOURCES)
    # Packages, and what only reads and writes tables.
    others = {"", "index", "io", "errors", "io/atomic", "io/disk", "io/parquet", "io/version"}
    assert {path for path in paths if not path.startswith(covered)} <= others


@pytest.mark.slow
def test_another_output_folder_and_a_search_parse_nothing_again(tmp_path, monkeypatch):
    history = shop(tmp_path / "shop", 3)

    def parsed(out):
        done = goldtrace("run", history.folder, "--arms", "bm25", "--out", tmp_path / out)
        return int(re.search(r"(\d+) newly parsed", done.stdout)[1])

    assert parsed("first") > 0
    assert parsed("second") == 0
    history.git("checkout", "HEAD~1")
    monkeypatch.setattr(updating, "_WORTH_SHARING", 1)
    monkeypatch.setattr(parsing.BlobParser, "row", lambda *_: pytest.fail("parsed again"))
    assert Searcher(history.folder).search("cart total").results
