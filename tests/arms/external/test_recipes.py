"""Recipes: how they are planned, and the real tools, which `make search-tools` installs."""

import json
import os
import shutil
import subprocess

import pandas as pd
import pytest

from goldtrace.arms.external.recipes import RECIPES
from goldtrace.errors import InputError
from goldtrace.workflow.plan.arms import checked_arm
from support.histories import shop
from support.running import ROOT, goldtrace

TOOLS = ROOT / ".venv" / "search-tools"
# Random vectors for the letters, since tests download no model. semble's BM25 does the finding.
MAKE_MODEL = """
import string, sys, numpy, model2vec, tokenizers
pieces = ["[UNK]", *string.ascii_lowercase, *("##" + letter for letter in string.ascii_lowercase)]
tokenizer = tokenizers.Tokenizer(tokenizers.models.WordPiece({p: n for n, p in enumerate(pieces)}))
tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
vectors = numpy.random.default_rng(0).normal(size=(len(pieces), 16)).astype("float32")
model2vec.StaticModel(vectors, tokenizer, normalize=True).save_pretrained(sys.argv[1])
"""
OLD_SERVER = """
from mcp.server.fastmcp import FastMCP

server = FastMCP("old")

@server.tool()
def search(query: str) -> str:
    return "shop/cart.py"

server.run()
"""


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.delenv("SEMBLE_MODEL_NAME", raising=False)


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a shell script, and nothing else, on the PATH."""
    (folder := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(folder))

    def install(name, script):
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)

    return install


@pytest.mark.parametrize("name", RECIPES)
def test_a_name_alone_stands_for_its_recipe_and_the_spelt_out_arm_stays_the_same(name):
    arm = checked_arm(name, {}, "c.yaml")
    assert arm == checked_arm("other", {"other": {"recipe": name}}, "c.yaml")
    assert arm == checked_arm("other", {"other": {"ranker": arm.ranker, **arm.settings}}, "c.yaml")


def test_any_key_can_be_overridden_also_by_a_variant():
    arms = {
        "semble": {"arguments": {"top_k": 7}},
        "docs": {"varies": "semble", "arguments": {"content": "all"}},
    }
    asked = checked_arm("semble", arms, "c.yaml").settings["arguments"]
    assert asked == {"query": asked["query"], "repo": "{checkout}", "top_k": 7}
    assert checked_arm("docs", arms, "c.yaml").settings["arguments"].keys() >= {"repo", "content"}
    assert checked_arm("probe", {"probe": {"command": "mine {query}"}}, "c.yaml").settings["recipe"] is None
    with pytest.raises(InputError, match=r"unknown recipe 'prob' in arms\.a; did you mean 'probe'"):
        checked_arm("a", {"a": {"recipe": "prob"}}, "c.yaml")


@pytest.mark.parametrize("name", RECIPES)
def test_a_missing_tool_is_one_line_that_says_how_to_install_it(planned, install, name):
    with pytest.raises(InputError) as raised:
        planned({"recipe": name})
    assert str(raised.value).endswith(f"'{RECIPES[name].program}'; install it with {RECIPES[name].install}")


def test_a_new_version_of_the_tool_reruns_its_arm(planned, install):
    install("probe", "echo probe 1.0; echo more")
    first = planned({"recipe": "probe"})
    assert first.program.stated_version == "probe 1.0" and planned({"recipe": "probe"}) == first
    install("probe", "echo probe 1.1")
    assert planned({"recipe": "probe"}).version != first.version


def test_an_arm_is_called_a_stand_in_just_if_it_has_another_model(planned, install, home, monkeypatch):
    install("semble", "")
    install("python", "echo semble 0.7")
    assert planned({"recipe": "semble"}, "semble").version
    with pytest.raises(InputError, match="set SEMBLE_MODEL_NAME"):
        planned({}, "semble-stand-in")
    (home / "model").mkdir()
    for arm in ({"env": {"SEMBLE_MODEL_NAME": "model"}}, {}):
        with pytest.raises(InputError, match="call the arm semble-stand-in"):
            planned(arm, "semble")
        monkeypatch.setenv("SEMBLE_MODEL_NAME", "model")
    first = planned({}, "semble-stand-in")
    (home / "model" / "weights").write_text("other")
    assert planned({}, "semble-stand-in").version != first.version


@pytest.mark.slow
@pytest.mark.parametrize("name", RECIPES)
def test_the_real_tool_follows_a_file_from_snapshot_to_snapshot(ask, tmp_path, monkeypatch, name):
    monkeypatch.setenv("PATH", f"{TOOLS / 'bin'}{os.pathsep}{os.environ['PATH']}")
    if not shutil.which(RECIPES[name].program):
        pytest.skip(f"needs {name}; run `make search-tools`")
    if name == "semble":
        python = os.path.dirname(os.path.realpath(shutil.which(name))) + "/python"  # noqa: PTH120
        subprocess.run([python, "-c", MAKE_MODEL, tmp_path / "model"], check=True)
        monkeypatch.setenv("SEMBLE_MODEL_NAME", str(tmp_path / "model"))
    history, code = shop(tmp_path / "shop"), "def count_zebra_stripes(zebra):\n    return zebra.stripes\n"
    before = history.commit("Add", {"zoo/zebra.py": code})
    after = history.commit("Move", {"zoo/zebra.py": None, "park/zebra.py": code})
    query = '-fix: count_zebra_stripes("x) AND the zebra'
    arm = f"{name}-stand-in" if name == "semble" else name
    old, new = ask(history, {}, (before, query), (after, query), name=arm)
    assert [(one.error, one.paths[:1], one.unknown) for one in (old, new)] == [
        (None, ["zoo/zebra.py"], 0),
        (None, ["park/zebra.py"], 0),
    ]
    assert new.hits[0].spans[0][0] == 1
    assert not any(count for (event, _), count in ask.notes.items() if event == "stale_index")


@pytest.mark.slow
@pytest.mark.skipif(not (TOOLS / "mcp" / "bin" / "python").exists(), reason="run `make search-tools`")
def test_a_server_on_the_real_sdk_of_2025_needs_no_setting(ask, tmp_path, home):
    (home / "server.py").write_text(OLD_SERVER)
    (answer,) = ask(shop(tmp_path / "shop"), {"mcp": [f"{TOOLS}/mcp/bin/python", "server.py"]}, "cart")
    assert (answer.error, answer.paths) == (None, ["shop/cart.py"])


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("rg"), reason="needs ripgrep")
def test_the_tools_version_is_in_the_provenance_and_the_report(tmp_path):
    goldtrace("run", shop(tmp_path / "shop", 4).folder, "--arms", "ripgrep", cwd=tmp_path)
    out, version = tmp_path / "results", subprocess.getoutput("rg --version").split("\n")[0]
    assert json.loads((out / "provenance.json").read_text())["versions"] == {"ripgrep": version}
    assert version in (out / "report.html").read_text()
    assert pd.read_csv(out / "leaderboard.csv")["mrr"][0] > 0.3
