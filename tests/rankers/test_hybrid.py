import json
from dataclasses import fields

import pytest

from goldtrace.arms.harness import Harness
from goldtrace.arms.protocol import Hit, Ranking, Request
from goldtrace.arms.snapshot import Snapshot
from goldtrace.errors import InputError
from goldtrace.io.ids import stable_id
from goldtrace.matching.fusion.spelling import DefinedNames
from goldtrace.rankers.hybrid import PRESETS, Arm, Settings
from goldtrace.workflow.plan.arms import line_up
from support.histories import History
from support.stages import ask, ranked

FILLER = {f"filler/f{n}.txt": f"unrelated text number{n}\n" for n in range(6)}
BODY = "    step = 1\n" * 50
FALLBACK = ("typo_and_acronym_search", "exact_lookup_failed")


def defining(name):
    return f"def {name}():\n    pass\n"


def notes_of(snapshot, title, **settings):
    harness = Harness(snapshot._matrices, {})
    Arm(Settings(**settings), harness).rank(snapshot, Request("id", title))
    return +harness.notes


def test_each_retriever_finds_its_own_kind_of_match_and_has_a_switch(stages):
    snapshot = stages.snapshot(
        FILLER | {"a.py": defining("drain"), "b.py": "# drain, pass\n", "drain.py": "x = 1\n"}
    )
    off = dict.fromkeys(("symbols", "text", "paths"), False)
    alone = {name: set(ranked("hybrid", snapshot, "drain", off | {name: True})) for name in off}
    assert alone == {"symbols": {"a.py"}, "text": {"a.py", "b.py"}, "paths": {"drain.py"}}
    assert ranked("hybrid", snapshot, "drain")[0] == "a.py"


def test_the_matching_lines_are_handed_over(stages):
    snapshot = stages.snapshot(FILLER | {"a.py": f"def first():\n{BODY}def drain_pool():\n{BODY}"})
    (hit,) = ask("hybrid", snapshot, "drain the pool").hits
    assert hit.spans == [(52, 102)]


def test_a_stored_ranking_joins_on_its_lines(stages):
    snapshot = stages.snapshot(FILLER | {"a.py": "# drain\n" + "\n" * 200, "b.py": "x = 1\n"})

    def scores(*hits):
        harness = Harness(snapshot._matrices, {})
        harness.stored = lambda arm, request: Ranking(hits)
        settings = Settings(of=["dense"], symbols=False, paths=False, file_agreement_weight=0.4)
        ranking = Arm(settings, harness).rank(snapshot, Request("id", "drain"))
        return {hit.path: hit.score for hit in ranking.hits}

    assert scores(Hit("a.py", 1, [(2, 9)])) == {"a.py": 1}
    assert scores(Hit("a.py", 1, [(150, 160)])) == {"a.py": 0.7}
    assert scores(Hit("b.py", 1)) == {"a.py": 0.5, "b.py": 0.5}


def test_no_other_arm_is_fused_unless_named_and_rrf_takes_hybrid_in():
    arms = line_up(
        {"mixed": {"ranker": "hybrid", "of": "grep"}}, ["bm25", "hybrid", "mixed", "rrf"], None, ""
    ).arms
    assert [arms[name].fuses for name in ("hybrid", "mixed", "rrf")] == [[], ["grep"], ["bm25", "hybrid"]]


def test_the_pool_multiplier_bounds_each_retriever(stages):
    texts = {"first.py": "# drain drain drain\n", "drain_log.py": "# drain\n", "drain.py": "x = 1\n"}
    snapshot = stages.snapshot(FILLER | texts)
    narrow, wide = (
        ranked("hybrid", snapshot, "drain", PRESETS["ranks"] | {"candidate_pool_multiplier": n}, limit=1)
        for n in (1, 2)
    )
    assert (narrow, wide) == (["drain.py"], ["drain_log.py"])


@pytest.mark.parametrize(
    ("query", "switch"), [("Where is drian_idle_pool?", "typos"), ("fix DIP", "acronyms")]
)
def test_a_misspelt_or_shortened_name_is_found(stages, query, switch):
    snapshot = stages.snapshot(
        FILLER | {"a.py": defining("fill_idle_pool"), "z.py": defining("drain_idle_pool")}
    )
    assert ranked("hybrid", snapshot, query)[0] == "z.py"
    assert "z.py" not in ranked("hybrid", snapshot, query, {switch: False})[:1]


def test_a_misspelt_plain_word_is_found_in_a_name(stages):
    snapshot = stages.snapshot(FILLER | {"z.py": defining("close_connection")})
    assert ranked("hybrid", snapshot, "leaking conection") == ["z.py"]


def test_the_slow_search_runs_only_without_a_symbol_and_with_few_rows(stages, monkeypatch):
    mentions = {f"m{n}.txt": "drian_pool\n" for n in range(3)}
    snapshot = stages.snapshot(FILLER | mentions | {"a.py": defining("drain_pool")})
    assert notes_of(snapshot, "drian_pool", fallback_rows=4) == {FALLBACK: 1}
    monkeypatch.delattr(DefinedNames, "_parts")
    assert not notes_of(snapshot, "drian_pool")
    assert not notes_of(snapshot, "drain_pool calls fil_pool")


def test_a_later_snapshots_names_are_never_guessed(stages, tmp_path):
    history = History(tmp_path / "repo")
    old = history.commit("Start", FILLER | {"a.py": defining("drain_pools")})
    new = history.commit("Add", {"b.py": defining("drain_pool")})
    matrices = stages.index(history.folder, [old, new])
    arm = Arm(Settings(), Harness(matrices, {}))
    tops = [arm.rank(Snapshot(matrices, at), Request("id", "drianPool")).hits[0].path for at in (old, new)]
    assert tops == ["a.py", "b.py"]
    assert DefinedNames(Snapshot(matrices, old)).misspelt_as("drianPool") == ["drain_pools"]


def test_a_synonym_finds_files_but_never_counts_as_exact(stages):
    on, only_symbols = (
        {"synonyms": True, "synonym_weight": 1, "exact_symbols": True},
        {"text": False, "paths": False},
    )
    snapshot = stages.snapshot(FILLER | {"a.py": defining("configuration")})
    assert ranked("hybrid", snapshot, "config") == []
    assert ranked("hybrid", snapshot, "config", on) == ["a.py"]
    assert notes_of(snapshot, "config", **on) == {FALLBACK: 1}
    crowded = defining("config") + "".join(defining(f"other{n}") for n in range(30))
    snapshot = stages.snapshot(FILLER | {"a.py": defining("configuration"), "z.py": crowded})
    assert ranked("hybrid", snapshot, "config", on | only_symbols) == ["z.py", "a.py"]
    assert ranked("hybrid", snapshot, "config", on | only_symbols | {"exact_symbols": False})[0] == "a.py"


TWINS = " ".join(f"drain word{n}" for n in range(20)) + "\n"
SWITCHED = {
    "lower_documentation": ({"a.md": "drain\n", "b.py": "drain\n"}, {}),
    "lower_generated": ({"a.pb.go": "drain\n", "b.go": "drain\n"}, {}),
    "lower_unwanted": ({"a.go": "drain\n", "b_test.go": "drain\n"}, {"want": "tests"}),
    "stems": ({"a.py": "draining\n", "b.py": "drain and more\n"}, {}),
    "named_files": ({"drain/drain.py": "", "x.c": ""}, {"body": "x.c"}),
    "diff_in_text_only": ({"a.py": "drain\n", "pool.py": "x = 1\n"}, {"diff": "+pool"}),
    "file_agreement": ({"a.py": "drain drain\n", "b/drain.py": "drain it\n", "drain.py": "x = 1\n"}, {}),
    "file_text": ({"a.txt": "drain\n" + "\n" * 99 + "and more\n", "b.txt": "drain\n"}, {}),
    "deduplicate": ({"a.txt": TWINS, "b.txt": TWINS}, {}),
    "mmr": ({"a.txt": TWINS, "b.txt": TWINS, "c.txt": "drain x y z\n"}, {}),
}


@pytest.mark.parametrize("switch", SWITCHED)
def test_each_switch_changes_the_order(stages, switch):
    files, request = SWITCHED[switch]
    snapshot = stages.snapshot(FILLER | files)
    request = {"title": "drain"} | request
    on, off = (
        ranked("hybrid", snapshot, settings=PRESETS["ranks"] | {switch: value}, **request)
        for value in (True, False)
    )
    assert on != off


def test_a_long_body_does_not_drown_the_title(stages):
    template = " ".join(f"checked{letter}" for letter in "abcdefghijkl")
    snapshot = stages.snapshot(FILLER | {"form.py": f"# {template}\n", "z.py": "# drain pool\n"})
    request = {"title": "drain", "body": f"{template} pool"}
    assert ranked("hybrid", snapshot, **request) == ["z.py", "form.py"]
    assert ranked("hybrid", snapshot, settings={"title": False}, **request) == ["form.py", "z.py"]


def test_a_test_command_is_not_weighed_as_a_title(stages):
    snapshot = stages.snapshot(FILLER | {"a.py": "# pytest\n", "z.py": "# drain idle pool sockets\n"})
    output = "AttributeError: 'Pool' object has no attribute 'drain_idle_sockets'"
    assert ranked("hybrid", snapshot, "pytest -x", body=output)[0] == "z.py"
    assert ranked("hybrid", snapshot, "pytest -x", body="drain idle pool sockets")[0] == "a.py"


def test_a_clear_lead_in_text_outweighs_a_stray_word_in_a_path(stages):
    snapshot = stages.snapshot(FILLER | {"a.py": "# drain idle sockets first\n", "pool.py": "# pool\n"})
    query = "drain idle sockets first in the pool"
    assert ranked("hybrid", snapshot, query)[0] == "a.py"
    assert ranked("hybrid", snapshot, query, {"fuse_scores": False})[0] == "pool.py"


def test_tf_idf_holds_many_words_against_a_file_and_bm25_its_length(stages):
    other = " ".join(f"word{letter}" for letter in "abcdefghijklmnopqrstuvwxyz")
    snapshot = stages.snapshot(FILLER | {"a.txt": f"drain {other}\n", "b.txt": "drain" + " word" * 40})
    leaders = [
        ranked("hybrid", snapshot, "drain", {"file_text_share": 1, "file_tf_idf": on})[0]
        for on in (True, False)
    ]
    assert leaders == ["b.txt", "a.txt"]


def test_mmr_order_survives_the_harness_and_a_given_file_hides_no_twin(stages):
    snapshot = stages.snapshot(FILLER | SWITCHED["mmr"][0])
    hits = ask("hybrid", snapshot, "drain", {"mmr": True}).hits
    assert [(hit.path, hit.score) for hit in hits] == [("a.txt", None), ("c.txt", None), ("b.txt", None)]
    assert notes_of(snapshot, "drain", deduplicate=True) == {("files_removed", "near_duplicate"): 1}
    assert {"a.txt", "b.txt"} <= set(
        ranked("hybrid", snapshot, "drain", {"deduplicate": True}, given=("a.txt",))
    )


def test_presets_pin_every_setting_and_never_change():
    for preset in PRESETS.values():
        assert set(preset) == {field.name for field in fields(Settings)} - {"of"}
    pinned = json.dumps({name: dict(preset) for name, preset in PRESETS.items()}, sort_keys=True)
    assert stable_id(pinned) == "9a2284f578df9f62", "add a preset instead"
    assert Settings(**PRESETS["scores"]) == Settings()


def test_an_arms_own_settings_lie_over_its_preset():
    settings = line_up({"hybrid": {"preset": "full", "mmr": False}}, None, None, "").arms["hybrid"].settings
    assert (settings["synonyms"], settings["mmr"]) == (True, False)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"preset": "ful"}, "unknown preset 'ful' in arms.hybrid; did you mean 'full'"),
        ({"symbols": False, "text": False, "paths": False}, "but it has no retriever"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        line_up({"hybrid": settings}, None, None, "c")
