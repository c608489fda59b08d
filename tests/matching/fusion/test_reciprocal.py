import pytest

from goldtrace.index.roles import role_of
from goldtrace.matching.fusion.reciprocal import FusedHit, Priors, Retrieved, fuse, with_priors
from goldtrace.matching.fusion.retrievers import RetrievedSpan
from goldtrace.matching.fusion.settings import HybridSettings

DEFAULT = HybridSettings()
PRIORS = Priors(
    DEFAULT.documentation_prior, DEFAULT.generated_prior, DEFAULT.prior_cap, DEFAULT.unwanted_prior
)


def at(path, line):
    return RetrievedSpan(path, (line, line + 5))


def earned(*lists, agreement=0.4):
    """With k = 0, so that rank r earns 1 / r."""
    fused = fuse([Retrieved(rows) for rows in lists], 0, 40, agreement)
    return {(one.path, one.span and one.span[0]): one.score * len(lists) for one in fused}


def test_rows_of_one_bucket_are_one_candidate_and_a_retriever_counts_once():
    found = earned([at("b", 1), at("a", 1), at("a", 9)], [at("a", 40)])
    assert found == pytest.approx({("a", 40): 1 / 2 + 1, ("b", 1): 1})


def test_retrievers_on_different_lines_of_a_file_reinforce_each_other():
    lists = (
        [at("b", 1), at("a", 40)],
        [at("a", 41), at("a", 200)],
        [RetrievedSpan("c"), RetrievedSpan("d"), RetrievedSpan("a")],
    )
    found = earned(*lists)
    assert found["a", 40] == pytest.approx(1 / 2 + 0.4 * (1 + 1 / 3))
    assert found["a", 200] == pytest.approx(1 / 2 + 0.4 * (1 / 2 + 1 / 3))
    assert found["a", None] == pytest.approx(1 / 3 + 0.4 * (1 / 2 + 1))
    assert earned(*lists, agreement=0)["a", 40] == pytest.approx(1 / 2)


def test_by_score_a_row_earns_its_share_of_first_place_and_one_without_a_score_goes_by_rank():
    lists = [
        Retrieved([RetrievedSpan("a", None, 1), RetrievedSpan("b", None, 0.1)]),
        Retrieved([RetrievedSpan("b"), RetrievedSpan("c")]),
    ]
    fused = {one.path: one.score * 2 for one in fuse(lists, 1, 40, 1, by_score=True)}
    assert fused == pytest.approx({"a": 1, "b": 1.1, "c": 2 / 3})


def test_weights_count_and_ties_go_by_path():
    lists = [
        Retrieved([RetrievedSpan("c")]),
        Retrieved([RetrievedSpan("b")]),
        Retrieved([RetrievedSpan("z")], 2),
    ]
    assert [(one.path, one.score) for one in fuse(lists, 10, 40, 0.4)] == [
        ("z", 0.5),
        ("b", 0.25),
        ("c", 0.25),
    ]


@pytest.mark.parametrize(
    ("path", "want", "factor"),
    [
        ("src/a.py", "source", 1),
        ("docs/a.md", "source", 0.8),
        ("vendor/a.go", "source", 0.75),
        ("a.pb.go", "related", 0.75),
        ("tests/test_a.py", "source", 0.5),
        ("tests/test_a.py", "related", 1),
        ("tests/test_a.py", "tests", 1),
        ("src/a.py", "tests", 0.5),
    ],
)
def test_priors_by_role(path, want, factor):
    assert PRIORS.factor(path, role_of(path), want) == pytest.approx(factor)


def test_role_priors_are_capped_together_and_only_break_near_ties():
    readme = "vendor/lib/README.md"
    assert PRIORS._replace(cap=0.9).factor(readme, "vendored", "source") == pytest.approx(0.55)
    candidates = [FusedHit(readme, None, 1), FusedHit("near.py", None, 0.8), FusedHit("far.py", None, 0.7)]
    assert [one.path for one in with_priors(candidates, PRIORS, "source")] == ["near.py", readme, "far.py"]
