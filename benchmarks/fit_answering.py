"""Fit the scripted answerers' weights and table of words, and write them into the package.

    python benchmarks/fit_answering.py [--source TEMPLATE]

The questions are those of benchmarks/questions/fit, the AWS set's tuning rows and the shipped dev suites.
It needs the `embed` extra. Each model is fitted on what the agent does with the models before it.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from fit_words import word_table
from real_docs import QuestionSet, question_set, question_sets
from scipy.optimize import minimize
from task_writing import run

from goldtrace.answering import reading, relevance, scoring
from goldtrace.answering.builtin import verify_then_answer
from goldtrace.answering.documents.catalog import shipped_corpora, shipped_suite_files
from goldtrace.answering.documents.evidence import covers, path_of
from goldtrace.answering.documents.library import Library
from goldtrace.answering.documents.suites import read_suite_file
from goldtrace.answering.documents.wording import terms_in
from goldtrace.answering.environment import DocumentTools
from goldtrace.answering.hits import PassageHit, hits_of
from goldtrace.answering.inquiry import Inquiry
from goldtrace.answering.models import PassageModels, passage_models
from goldtrace.answering.question_analysis import term_signals
from goldtrace.answering.scoring import ScoredStatement
from goldtrace.answering.weights import WEIGHTS_FILE, WORDS_FILE, Signals, log_odds, weights
from goldtrace.index.arrays import Floats
from goldtrace.io.atomic import write_text
from goldtrace.io.parquet import Row
from goldtrace.score.grading.metrics import SHARE_TO_HOLD, share_held
from goldtrace.workflow.plan.config import DEFAULT_SOURCE

SYNTHETIC_WEIGHT = 5.0  # the shipped suites are small, and alone have versions, chains and CSV tables
SHRINKAGE = 8.0  # in questions, on signals scaled to unit variance
ROUNDS = 2
ABSTAINED = 0.75  # the share of unanswerable questions at which the threshold is set


class Example(NamedTuple):
    """One choice among candidates, of which any right one will do."""

    signals: Sequence[Signals]
    is_right: Sequence[bool]
    weight: float = 1.0


class Labelled:
    def __init__(self, library: Library, gold: Row, is_real: bool) -> None:
        self.library, self.gold, self.question = library, gold, str(gold["question"])
        self.is_real, self.weight = is_real, 1.0 if is_real else SYNTHETIC_WEIGHT

    @cached_property
    def targets(self) -> list[PassageHit]:
        """The passages of the evidence that hold the answer, or are one of several that are needed."""
        names, hits = self.gold["evidence"], hits_of(self.library)
        pages = ((name, self.library.by_path[path_of(name)]) for name in names)
        found = (hits[one.id] for name, page in pages for one in page if covers(name, one.id))
        return [hit for hit in found if hit.id in names or self._held(hit, hit.text) >= SHARE_TO_HOLD]

    def _held(self, hit: PassageHit, text: str) -> float:
        return share_held(self.gold, f"{hit.entry} {text}")

    def has(self, term: str) -> bool:
        return any(term in hit.terms for hit in self.targets)

    def merit(self, one: ScoredStatement) -> tuple[float, float]:
        if not set(one.cited) <= set(self.targets) or len(one.cited) > len(self.gold["evidence"]):
            return 0, 0
        return len(one.cited), self._held(one.hit, one.statement.text)

    def inquiry(self, models: PassageModels | None) -> Inquiry:
        tools = DocumentTools(self.library, self.question, 12)
        tools.models = models
        verify_then_answer.Arm(verify_then_answer.Settings()).inquire(inquiry := Inquiry(tools))
        return inquiry


def fitted(examples: Sequence[Example]) -> dict[str, float]:
    """The weights of a softmax over each example's candidates that make the right ones likeliest."""
    examples = [one for one in examples if any(one.is_right)]
    rows = [signals for one in examples for signals in one.signals]
    names = list(dict.fromkeys(name for signals in rows for name in signals))
    values = np.array([[signals.get(name, 0) for name in names] for signals in rows], float)
    scale = np.where(values.std(axis=0) > 0, values.std(axis=0), 1)
    values /= scale
    owner = np.repeat(np.arange(len(examples)), [len(one.signals) for one in examples])
    is_right = np.concatenate([one.is_right for one in examples])
    weight = np.array([one.weight for one in examples])

    def loss(slopes: Floats) -> tuple[float, Floats]:
        odds = np.exp(values @ slopes)
        total, right = np.bincount(owner, odds), np.bincount(owner, odds * is_right)
        pull = weight[owner] * odds * (1 / total[owner] - is_right / right[owner])
        value = weight @ np.log(total / right) + SHRINKAGE * slopes @ slopes / 2
        return value, pull @ values + SHRINKAGE * slopes

    best = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return dict(zip(names, (best / scale).round(3).tolist(), strict=True))


def yes_or_no(signals: Signals, outcome: bool, weight: float = 1.0) -> Example:
    """A logistic regression's example: the choice between the signals and nothing."""
    return Example([signals, {}], [outcome, not outcome], weight)


def adopt(model: str, found: dict[str, float]) -> None:
    weights()[model] = defaultdict(float, found)
    for cached in (relevance.search_of, scoring.scored_statements, reading.candidates):
        cached.cache_clear()


def term_examples(labelled: Sequence[Labelled]) -> Iterator[Example]:
    for one in (one for one in labelled if one.targets):
        for term, signals in term_signals(one.question).items():
            yield yes_or_no(signals, one.has(term))


def fit_search(labelled: Sequence[Labelled], models: PassageModels | None) -> None:
    examples = []
    for one in (one for one in labelled if one.targets):
        search = relevance.search_of(one.library, one.question, models)
        hits = search.results if models else search.candidates
        signals = list(map(search.model_signals if models else search.signals, hits))
        examples.append(Example(signals, [hit in one.targets for hit in hits], one.weight))
    adopt(f"passage{search.variant}", fitted(examples))


def fit_reader(labelled: Sequence[Labelled], models: PassageModels | None, variant: str) -> None:
    adopt(f"statement{variant}", {"relevance": 1, "in_context": 3, "hops": -1})
    for _ in range(ROUNDS):
        examples = []
        for one in (one for one in labelled if one.targets):
            merits = {found: one.merit(found) for found in one.inquiry(models).chances}
            best = max(merits.values(), default=(0, 0))
            is_right = [merit == best != (0, 0) for merit in merits.values()]
            examples.append(Example([found.signals for found in merits], is_right, one.weight))
        adopt(f"statement{variant}", fitted(examples))


def fit_abstention(labelled: Sequence[Labelled], models: PassageModels | None, variant: str) -> None:
    """Tell unanswerable questions from those that are answered rightly. Little is lost on the rest."""
    examples = []
    for one in labelled:
        inquiry, is_unanswerable = one.inquiry(models), not one.gold["answer"]
        is_found = any(found.hit in one.targets for found in inquiry.findings[:2])
        if inquiry.doubts and (is_unanswerable or is_found):
            examples.append(yes_or_no(inquiry.doubts, is_unanswerable, one.weight))
    adopt(model := f"abstention{variant}", fitted(examples))
    doubts = [log_odds(model, one.signals[0]) for one in examples if one.is_right[0]]
    threshold = float(np.quantile(doubts, 1 - ABSTAINED))
    weights()[model]["constant"] = round(weights()[model]["constant"] - threshold, 3)


def labelled_questions(real: Sequence[QuestionSet]) -> list[Labelled]:
    files = [file for file in map(read_suite_file, shipped_suite_files()) if file.split == "dev"]
    shipped = [question_set(file.corpus, shipped_corpora()[file.corpus], file.path) for file in files]
    return [
        Labelled(own.library, gold, is_real)
        for sets, is_real in ((real, True), (shipped, False))
        for own in sets
        for gold in own.questions
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--source", default=DEFAULT_SOURCE, help="as for `goldtrace run`")
    real = list(question_sets("fit", parser.parse_args().source))
    labelled = labelled_questions(real)
    terms = [(term, one.has(term)) for one in labelled if one.targets for term in terms_in(one.question)]
    write_text(WORDS_FILE, word_table([own.library for own in real], terms))
    for model in list(weights()):
        adopt(model, {})
    adopt("necessity", fitted(list(term_examples(labelled))))
    for models, variant in ((None, ""), (passage_models(), "_with_models")):
        fit_search(labelled, models)
        fit_reader(labelled, models, variant)
        fit_abstention(labelled, models, variant)
    write_text(WEIGHTS_FILE, json.dumps(weights(), indent=1) + "\n")


if __name__ == "__main__":
    run(main)
