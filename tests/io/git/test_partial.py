import json

import pytest

from goldtrace.errors import InputError
from goldtrace.workflow.plan.build import make_plan
from goldtrace.workflow.plan.loading import make_config
from support.histories import shop
from support.plans import specs_by_rule


@pytest.fixture
def cloned(tmp_path):
    origin = shop(tmp_path / "origin", 3)
    origin.git("config", "uploadpack.allowFilter", "true")

    def clone(*options):
        origin.git("clone", "--quiet", *options, origin.folder.as_uri(), "../clone")
        origin.folder = tmp_path / "clone"
        return origin

    return clone


def specs(clone, **config):
    config |= {"repos": [str(clone.folder)], "arms": ["bm25"], "out": str(clone.folder.parent / "out")}
    return specs_by_rule(make_plan(make_config(config, "config.yaml"), "config.yaml"))


def test_a_treeless_clone_is_refused_with_a_remedy_that_works(cloned):
    clone = cloned("--filter=tree:0")
    with pytest.raises(InputError, match="treeless") as caught:
        specs(clone)
    clone.git(*str(caught.value).split("`")[1].split()[1:])
    assert specs(clone)["mine"].head == clone.head


def test_jobs_are_stale_when_a_clone_gains_blobs_but_not_when_it_is_repacked(cloned):
    clone = cloned("--filter=blob:none")
    partial = specs(clone)
    clone.git("gc", "--quiet")
    assert specs(clone) == partial
    clone.git("fetch", "--quiet", "--refetch", "--no-filter")
    whole = specs(clone)
    assert all(whole[job] != partial[job] for job in ("mine", "validate", "index"))
    clone.git("fetch", "--quiet")
    clone.git("gc", "--quiet")
    assert specs(clone) == whole


def test_history_is_stale_when_a_shallow_clone_is_deepened(cloned, tmp_path):
    clone = cloned("--depth=1")
    (tmp_path / "tasks.jsonl").write_text(json.dumps({"id": 1, "query": "Cart", "files": ["shop/cart.py"]}))
    seen = []
    for option in ("--quiet", "--deepen=1", "--quiet", "--unshallow"):
        clone.git("fetch", option)
        seen.append(specs(clone, tasks=[str(tmp_path / "tasks.jsonl")], mine={"per_kind": 0})["history"])
    assert seen[0] != seen[1] == seen[2] != seen[3]
