"""Mining, the index and a search must all give a file the role that the evidence shows."""

import pytest

from goldtrace.arms.snapshot import Snapshot
from goldtrace.index.scope import Scope
from goldtrace.io.git.repository import Repository
from goldtrace.serve.searcher import Searcher
from goldtrace.tasks.mine.roles import CommitRoles
from support.histories import History
from support.stages import by_kind

CODE = "def canary(x):\n    return x + 1\n"
ATTRIBUTES = """# vendor/** -linguist-vendored
shop/vendor/** -linguist-vendored
api/** linguist-generated=true
api/own.py !linguist-generated
doc/** linguist-documentation=false
"""
FILES = {
    "bin/deploy": (f"#!/usr/bin/env -S python3.12 -u\n{CODE}", "source"),
    "tests/run": ("#!/bin/sh\ncanary\n", "test"),
    "gradlew": ("#!/bin/sh\ncanary\n", "config"),
    "debian/rules": ("#!/usr/bin/make -f\ncanary:\n", "config"),
    ".gitattributes": (ATTRIBUTES, "config"),
    "vendor/six.py": (CODE, "vendored"),
    "shop/vendor/payout.py": (CODE, "source"),
    "shop/vendor/copied/.gitattributes": ("*.py linguist-vendored\n", "config"),
    "shop/vendor/copied/lib.py": (CODE, "vendored"),
    "api/stubs.py": (CODE, "generated"),
    "api/own.py": (CODE, "source"),
    "doc/render.py": (CODE, "source"),
    "shop/check.py": (f"from shop.test.client import canary\nimport till.tests.helper\n{CODE}", "source"),
    "shop/test/client.py": (CODE, "source"),
    "shop/test/runner.py": (CODE, "source"),
    "till/tests/helper.py": (CODE, "test"),
    "till/tests/test_till.py": (CODE, "test"),
    "web/test/cart.js": ("function canary() {}\n", "test"),
    "src/lib.rs": ("#[cfg(test)]\nmod tests;\n", "source"),
    "src/tests/mod.rs": ("fn canary() {}\n", "test"),
}
ROLES = {path: role for path, (_, role) in FILES.items()}


@pytest.fixture
def history(tmp_path):
    history = History(tmp_path / "shop")
    history.commit("Start", {path: text for path, (text, _) in FILES.items()})
    return history


def mined_roles(history, scope):
    with Repository(history.folder) as repository:
        roles = CommitRoles(repository, scope)
        return {path: roles.of(history.head, path) for path in FILES}


def indexed_roles(snapshot):
    return {path: snapshot.role(path) for path in FILES}


def test_mining_the_index_and_a_search_agree(history, stages):
    assert mined_roles(history, Scope()) == ROLES
    assert indexed_roles(stages.head_of(history)) == ROLES
    engine, names = Searcher(history.folder)._ready()
    assert indexed_roles(engine._index.statistics(names)) == ROLES


def test_the_config_overrules_all_evidence(history, stages):
    scope = Scope(roles={"source": ["/vendor", "api/stubs.py"], "example": ["bin/", "/vendor"]})
    wanted = ROLES | {"vendor/six.py": "source", "api/stubs.py": "source", "bin/deploy": "example"}
    assert mined_roles(history, scope) == wanted
    assert (
        indexed_roles(Snapshot(stages.index(history.folder, [history.head], scope), history.head)) == wanted
    )


def test_a_snapshot_goes_by_its_own_evidence(history, stages):
    first = history.head
    later = history.commit("Tidy", {".gitattributes": "", "shop/check.py": CODE})
    matrices = stages.index(history.folder, [first, later])
    assert indexed_roles(Snapshot(matrices, first)) == ROLES
    moved = indexed_roles(Snapshot(matrices, later))
    assert [moved[path] for path in ("shop/vendor/payout.py", "shop/test/client.py")] == ["vendored", "test"]


@pytest.mark.parametrize("path", ["bin/deploy", "shop/vendor/payout.py", "shop/test/runner.py"])
def test_a_fix_to_such_source_makes_a_task(history, stages, path):
    change = history.commit("Correct the canary offset", {path: FILES[path][0].replace("+ 1", "+ 5")})
    assert by_kind(stages.mine(history), change)["commit2code"]["gold"] == [path]


def test_a_script_is_parsed_in_its_language(history, stages):
    assert [one.name for one in stages.head_of(history).definitions("bin/deploy")] == ["canary"]
