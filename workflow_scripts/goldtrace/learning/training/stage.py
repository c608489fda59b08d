"""The training stage: fit LambdaMART to stored examples with LightGBM, and calibrate its confidence."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import lightgbm
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from goldtrace.errors import InputError
from goldtrace.index.arrays import Floats
from goldtrace.io.arrow import to_numpy
from goldtrace.io.ids import stable_id
from goldtrace.learning.features import families_of
from goldtrace.learning.model import (
    CONFIDENCE_DEPTH,
    MAX_LEAVES,
    Forest,
    FunctionModel,
    Model,
    confidence_inputs,
    joined,
)

# Real issues and failures are few beside mined titles, and are nearer to what people ask.
_WEIGHTS = {"issue2code": 3.0, "trace2code": 3.0, "comment2context": 3.0}

_PARAMETERS: dict[str, Any] = {
    "objective": "lambdarank",
    "lambdarank_truncation_level": 12,
    "learning_rate": 0.05,
    "num_leaves": MAX_LEAVES,
    "min_data_in_leaf": 100,
    "lambda_l2": 10,
    "feature_fraction": 0.3,
    "max_bin": 63,
    "extra_trees": True,
    "use_missing": False,
    # Each signal's histogram is then summed by one thread, so the trees do not depend on their number.
    "force_col_wise": True,
    "deterministic": True,
    "verbosity": -1,
}
_ALWAYS_KEPT = 35  # the most promising candidates; of the wrong ones after them, one in _THINNING is
_THINNING = 4

FILE_SCORE = "file.behind.value"
"""The signal of a function that holds its file's score, less the best file's."""
_FEEDBACK = 0.3  # on held-out repositories, more helps issues no further and harms the search for tests

MIN_EXAMPLES = 10
_MANY_REPOSITORIES = 6
_PRIOR_STRENGTH = 5.0  # in examples: pulls the confidence weights towards those that they start from


class CandidateList(NamedTuple):
    repo: str
    kind: str
    base_commit: str
    change: str | None
    values: NDArray[np.float32]
    is_gold: NDArray[np.bool_]

    @property
    def weight(self) -> float:
        return _WEIGHTS.get(self.kind, 1.0)


def signals_in(examples: pa.Table, column: str = "signals") -> list[str]:
    return next((list(names.as_py()) for names in examples[column] if names.is_valid), [])


def lists_of(examples: pa.Table, signals: Sequence[str]) -> Iterator[CandidateList]:
    """Each example's candidates, with only `signals`. With no history signal, history adds no candidate."""
    if not examples.num_rows:
        return
    stored = signals_in(examples)
    columns = [stored.index(signal) for signal in signals]
    with_history = any("history" in families_of(signal) for signal in signals)
    rows = examples.select([*CandidateList._fields[:4], "is_gold", "from_tree"]).to_pylist()
    for row, flat in zip(rows, examples["values"], strict=True):
        kept = np.array(row.pop("from_tree"), bool) | with_history
        values = to_numpy(flat.values).reshape(-1, len(stored))[kept][:, columns]
        yield CandidateList(**row | {"values": values, "is_gold": np.array(row["is_gold"], bool)[kept]})


def function_lists_of(examples: pa.Table, signals: Sequence[str]) -> Iterator[CandidateList]:
    """The candidate functions of each example that has any, with only `signals`."""
    stored = signals_in(examples, "function_signals")
    columns = [stored.index(signal) for signal in signals] if stored else []
    rows = examples.select([*CandidateList._fields[:4], "function_is_gold"]).to_pylist()
    for row, flat in zip(rows, examples["function_values"], strict=True):
        if is_gold := row.pop("function_is_gold"):
            values = to_numpy(flat.values).reshape(-1, len(stored))[:, columns]
            yield CandidateList(**row, values=values, is_gold=np.array(is_gold, bool))


def boost(
    lists: Sequence[CandidateList],
    trees: int,
    seed: int,
    threads: int,
    start: Callable[[NDArray[np.float32]], Floats] | None,
) -> lightgbm.Booster:
    """Grow trees to be added to the scores of `start`. Lists with no gold in them teach nothing."""
    lists = [listed for listed in lists if listed.is_gold.any()]
    places = [np.arange(len(listed.is_gold)) for listed in lists]
    kept = [
        (at < _ALWAYS_KEPT) | (at % _THINNING == 0) | listed.is_gold
        for listed, at in zip(lists, places, strict=True)
    ]
    values = [listed.values[rows] for listed, rows in zip(lists, kept, strict=True)]
    sizes = list(map(len, values))
    parameters = _PARAMETERS | {"seed": seed, "num_threads": threads}
    data = lightgbm.Dataset(
        np.concatenate(values),
        np.concatenate([listed.is_gold[rows] for listed, rows in zip(lists, kept, strict=True)]),
        group=sizes,
        weight=np.repeat([listed.weight for listed in lists], sizes),
        init_score=None if start is None else np.concatenate([start(rows) for rows in values]),
        params=parameters | {"feature_pre_filter": False},
    )
    return lightgbm.train(parameters, data, trees)


def as_forest(booster: lightgbm.Booster) -> Forest:
    trees = booster.dump_model()["tree_info"]
    tests = (len(trees), MAX_LEAVES - 1)
    forest = Forest(
        np.zeros(tests, np.int16),
        np.full(tests, np.inf, np.float32),
        np.zeros(tests, np.uint32),
        np.zeros((len(trees), MAX_LEAVES), np.float32),
    )
    for number, tree in enumerate(trees):
        _fill(forest, number, tree["tree_structure"], 0)
    return forest


def _fill(forest: Forest, tree: int, node: dict[str, Any], first: int) -> int:
    """Store a node whose leaves begin at `first`, and return where the next node's begin."""
    if "leaf_value" in node:
        forest.leaves[tree, first] = node["leaf_value"]
        return first + 1
    middle, test = _fill(forest, tree, node["left_child"], first), (tree, node["split_index"])
    threshold = np.float32(node["threshold"])
    # Rounded up, it would send a value that equals it the wrong way.
    is_over = float(threshold) > node["threshold"]
    forest.threshold[test] = np.nextafter(threshold, np.float32(-np.inf)) if is_over else threshold
    forest.signal[test], forest.ruled_out[test] = node["split_feature"], (1 << middle) - (1 << first)
    return _fill(forest, tree, node["right_child"], middle)


def train(
    lists: Sequence[CandidateList],
    signals: list[str],
    trees: int,
    seed: int,
    threads: int,
    start: Model | None,
) -> Model:
    def grow(part: Sequence[CandidateList]) -> Forest:
        grown = as_forest(boost(part, trees, seed, threads, start.forest.scores if start else None))
        return joined([start.forest, grown]) if start else grown

    lists = [listed for listed in lists if len(listed.is_gold)]
    fitted, held_out = _halves(lists)
    useful = [sum(listed.is_gold.any() for listed in half) for half in (fitted, held_out)]
    if sum(useful) < MIN_EXAMPLES or not all(useful):
        raise InputError(
            f"only {sum(useful)} examples to train on, and {MIN_EXAMPLES} from several changes are needed; "
            "raise --per-kind or splits.dev_share"
        )
    # A model is too sure of what it was trained on, so the confidence is fitted to one that saw only half.
    forest, found, right = grow(fitted), [], []
    for listed in held_out:
        scores = forest.scores(listed.values)
        found.append(confidence_inputs(scores, listed.values, signals))
        right.append(bool(listed.is_gold[np.argsort(-scores, kind="stable")[:CONFIDENCE_DEPTH]].any()))
    return Model(
        grow(lists),
        signals,
        logistic_weights(found, right, start.confidence if start else {}),
        dict(sorted(Counter(listed.repo for listed in lists).items())),
        sorted({listed.base_commit for listed in lists}),
        sorted({listed.change for listed in lists if listed.change}),
        sorted({*start.earlier_bases, *start.bases}) if start else [],
    )


def train_functions(
    lists: Sequence[CandidateList],
    signals: list[str],
    trees: int,
    seed: int,
    threads: int,
    start: FunctionModel | None,
) -> FunctionModel | None:
    """A model of functions, or `start` as it is if there are too few examples."""
    if sum(listed.is_gold.any() for listed in lists) < MIN_EXAMPLES:
        return start

    def so_far(values: NDArray[np.float32]) -> Floats:
        of_file = values[:, signals.index(FILE_SCORE)].astype(float)
        return of_file + start.forest.scores(values) if start else of_file

    grown = as_forest(boost(lists, trees, seed, threads, so_far))
    return FunctionModel(joined([start.forest, grown]) if start else grown, signals, _FEEDBACK)


def logistic_weights(
    found: Sequence[dict[str, float]], right: Sequence[bool], prior: dict[str, float]
) -> dict[str, float]:
    inputs, outcomes = np.array([list(row.values()) for row in found]), np.array(right, float)
    centre = np.array([prior.get(name, 0.0) for name in found[0]])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds, away = inputs @ weights, weights - centre
        value = (np.logaddexp(0, odds) - outcomes * odds).sum() + _PRIOR_STRENGTH * away @ away / 2
        return value, (expit(odds) - outcomes) @ inputs + _PRIOR_STRENGTH * away

    best = minimize(loss, centre, jac=True, method="BFGS").x
    return dict(zip(found[0], best.round(4).tolist(), strict=True))


def _halves(lists: Sequence[CandidateList]) -> tuple[list[CandidateList], list[CandidateList]]:
    """Split the examples in two: by repository where there are many, or else by change."""
    by_repo = len({listed.repo for listed in lists}) >= _MANY_REPOSITORIES
    keys = [listed.repo if by_repo else listed.change or listed.base_commit for listed in lists]
    side = {key: place % 2 for place, key in enumerate(sorted(set(keys), key=stable_id))}
    halves: tuple[list[CandidateList], list[CandidateList]] = [], []
    for listed, key in zip(lists, keys, strict=True):
        halves[side[key]].append(listed)
    return halves
