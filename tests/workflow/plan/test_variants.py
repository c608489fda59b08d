import pytest

from goldtrace.errors import InputError
from goldtrace.workflow.plan.arms import line_up
from goldtrace.workflow.plan.loading import make_config
from goldtrace.workflow.plan.variants import _labels


def lined(chosen=None, **data):
    config = make_config({"repos": ["r"], **data}, "c.yaml")
    return line_up(config.arms, chosen, config.compare.baseline, "c.yaml")


def test_each_switch_and_value_is_one_arm_with_the_varied_arms_other_settings():
    lineup = lined(
        arms={"mine": {"ranker": "bm25", "b": 0.3}, "grep": {"plain_words": False}},
        ablations={"grep": None, "lexical": "path_bonus"},
        sweeps={"mine": {"k1": ["0.50", 0.5, 1.2, 2], "unit": {"by chunk": "chunk"}}},
    )
    assert set(lineup.reported) == {
        *("mine", "mine.k1_0.5", "mine.k1_2", "mine.by_chunk"),
        *("grep", "grep.with_plain_words", "lexical", "lexical.no_path_bonus"),
    }
    assert lineup.arms["mine.k1_2"] == ("bm25", {"k1": 2, "b": 0.3, "unit": "file"})
    assert lineup.arms["grep.with_plain_words"].settings["plain_words"] is True
    assert lineup.arms["lexical.no_path_bonus"].settings["path_bonus"] == 0


def test_a_variant_may_change_several_settings_under_its_own_name():
    lineup = lined(arms={"flat": {"varies": "bm25", "k1": 0, "b": 0}})
    assert (lineup.reported, lineup.baseline) == (["bm25", "flat"], "bm25")
    assert lineup.arms["flat"] == ("bm25", {"k1": 0, "b": 0, "unit": "file"})


def test_paths_and_hub_names_get_short_distinct_labels():
    values = ["../models/no graph.npz", "org/model-v1.5", "a/m.npz", "b/M.npz", None, ["x", "y"], -0.2]
    spaced, versioned, one, other, *rest = _labels(values)
    assert (spaced, versioned, rest) == ("no_graph", "model-v1.5", ["none", "x+y", "-0.2"])
    assert (one[:2], other[:2]) == ("m_", "M_")
    assert one.lower() != other.lower()


def test_long_names_are_cut_and_stay_distinct():
    _, *names = lined(arms="bm25", sweeps={"bm25": {"b": {"x" * 80: 0, "x" * 81: 1}}}).reported
    assert [len(name) for name in set(names)] == [64, 64]


@pytest.mark.parametrize(
    ("chosen", "run"),
    [
        (["grep"], ["grep"]),
        (["bm25"], ["bm25", "bm25.b_0", "bm25.b_1"]),
        (["bm25.b_1"], ["bm25", "bm25.b_1"]),
        (["bm25", "bm25.b_1"], ["bm25", "bm25.b_1"]),
    ],
)
def test_choosing_arms_brings_their_kin(chosen, run):
    assert lined(chosen, sweeps={"bm25": {"b": [0, 1]}}).reported == run


def test_a_sweep_leaves_a_fusion_as_it_was():
    lineup = lined(arms="bm25,grep,rrf", sweeps={"bm25": {"b": 0}, "rrf": {"k": 5}})
    assert lineup.arms["rrf"].fuses == lineup.arms["rrf.k_5"].fuses == ["bm25", "grep"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"sweeps": {"bm52": {"b": [0]}}}, "unknown arm 'bm52'; did you mean 'bm25'"),
        ({"sweeps": {"bm25": {"k": [0]}}}, "unknown key 'sweeps.bm25.k'; did you mean 'k1'"),
        ({"sweeps": {"bm25": {"b": [0, 7]}}}, "'sweeps.bm25.b' is 7, but"),
        ({"sweeps": {"bm25": {"b": []}}}, "lists no value"),
        ({"sweeps": {"bm25": None}}, "'sweeps.bm25' is empty"),
        ({"sweeps": {"bm25": ["b"]}}, "should be keys with values"),
        ({"sweeps": {"bm25": {"b": {"x": 0}, "k1": {"x": 0}}}}, "two arms would be called 'bm25.x'"),
        ({"arms": {"bm25.b_0": {"ranker": "grep"}}, "sweeps": {"bm25": {"b": 0}}}, "two arms would be"),
        ({"ablations": {"grep": ["plain_word"]}}, "did you mean 'plain_words'"),
        ({"ablations": {"bm25": ["unit"]}}, "list values for it in sweeps.bm25"),
        ({"ablations": {"bm25": None}}, "has no switch"),
        ({"arms": {"a": {"varies": "gerp"}}}, "did you mean 'grep'"),
        ({"arms": {"a": {"varies": "b"}, "b": {"varies": "a"}}}, "itself a variant"),
    ],
)
def test_a_bad_sweep_is_one_line_with_the_remedy(data, message):
    with pytest.raises(InputError, match=message):
        lined(**data)
