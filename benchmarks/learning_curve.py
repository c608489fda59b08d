"""Measure how the learned ranker's accuracy on held-out repositories grows with its training examples.

    python benchmarks/learning_curve.py FOLDER START_MODEL [--figure FILE]

FOLDER is that of a finished `goldtrace train`, and START_MODEL the model that it added trees to. The
repositories are dealt into folds. Each fold's issues are ranked by models that were grown on a share of the
other folds' examples. With none, files are ranked by START_MODEL, and functions by their rough score.
"""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from task_writing import run

from goldtrace.errors import InputError
from goldtrace.index.arrays import Floats
from goldtrace.io.parquet import read_table
from goldtrace.learning.model import Model, read_model
from goldtrace.learning.training import stage

FOLDS, TREES, KIND = 3, 100, "issue2code"
SHARES = (0, 1 / 16, 1 / 4, 1)
MEASURES = ("File acc@1", "File acc@5", "Function acc@5", "Function acc@10")


class Example(NamedTuple):
    files: stage.CandidateList
    gold_files: int
    functions: stage.CandidateList | None
    gold_functions: int | None


def read_examples(folder: Path, start: Model) -> tuple[list[Example], list[str]]:
    examples, signals = [], list[str]()
    for path in sorted(folder.glob("work/repos/*/examples.parquet")):
        table = read_table(path)
        signals = signals or stage.signals_in(table, "function_signals")
        functions = stage.function_lists_of(table, signals)
        counts = (table[name].to_pylist() for name in ("gold_count", "function_gold_count"))
        for files, gold, changed in zip(stage.lists_of(table, start.signals), *counts, strict=True):
            examples.append(Example(files, gold, next(functions) if changed else None, changed))
    if not signals:
        raise InputError(f"{folder}: has no examples of functions; give the folder of `goldtrace train`")
    return examples, signals


def accuracies(scores: Floats, is_gold: np.ndarray, count: int, cutoffs: Sequence[int]) -> list[float]:
    ranked = is_gold[np.argsort(-scores, kind="stable")]
    return [float(ranked[:k].sum() >= min(k, count)) for k in cutoffs]


def held_out(
    trained: Sequence[Example], tested: Sequence[Example], start: Model, signals: list[str]
) -> Iterator[list[float]]:
    """The measures of each tested example. Those of functions are NaN where it changed none."""
    added = second = None
    if trained:
        added = stage.as_forest(stage.boost([one.files for one in trained], TREES, 0, 1, start.forest.scores))
        second = stage.train_functions(
            [one.functions for one in trained if one.functions], signals, TREES, 0, 1, None
        )
    for files, gold, functions, changed in tested:
        scores = start.forest.scores(files.values) + (added.scores(files.values) if added else 0)
        of_functions = [np.nan, np.nan]
        if functions and changed:
            own = -np.arange(len(functions.values), dtype=float)
            if second:
                own = functions.values[:, signals.index(stage.FILE_SCORE)] + second.forest.scores(
                    functions.values
                )
            of_functions = accuracies(own, functions.is_gold, changed, (5, 10))
        yield accuracies(scores, files.is_gold, gold, (1, 5)) + of_functions


def draw(sizes: Sequence[int], means: np.ndarray, figure: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    axes = (drawing := Figure(figsize=(6, 3.4), layout="constrained")).subplots()
    for name, values in zip(MEASURES, means.T, strict=True):
        axes.plot([f"{size:,}" for size in sizes], values, marker="o", label=name)
    axes.set(xlabel="Further issues trained on", ylabel="Accuracy on held-out repositories")
    drawing.legend(loc="outside right upper", frameon=False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "curve"}):
        drawing.savefig(figure, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("start", type=Path)
    parser.add_argument("--figure", type=Path)
    arguments = parser.parse_args()
    start = read_model(arguments.start)
    examples, signals = read_examples(arguments.folder, start)
    issues = Counter(one.files.repo for one in examples if one.files.kind == KIND)
    fold = {repo: place % FOLDS for place, (repo, _) in enumerate(issues.most_common())}
    draws, sizes, means = np.random.default_rng(0).random(len(examples)), [], []
    print(f"| Issues trained on | {' | '.join(MEASURES)} |")
    for share in SHARES:
        rows, size = list[list[float]](), 0
        for left_out in range(FOLDS):
            drawn = (one for one, draw in zip(examples, draws, strict=True) if draw < share)
            trained = [one for one in drawn if fold.get(one.files.repo) != left_out]
            tested = [one for one in examples if one.files.kind == KIND and fold[one.files.repo] == left_out]
            rows += held_out(trained, tested, start, signals)
            size += sum(one.files.kind == KIND for one in trained)
        sizes.append(round(size / FOLDS))
        means.append(np.nanmean(rows, axis=0))
        print(f"| {sizes[-1]:,} | {' | '.join(f'{mean:.3f}' for mean in means[-1])} |", flush=True)
    if arguments.figure:
        draw(sizes, np.array(means), arguments.figure)


if __name__ == "__main__":
    run(main)
