"""Make the answerers' table of words: each stem's near synonyms, and how likely an answer is to repeat it."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from tokenizers import Tokenizer

from goldtrace.answering.documents.library import Library
from goldtrace.answering.documents.wording import terms_in
from goldtrace.answering.models import BI_ENCODER
from goldtrace.embedding.encoder import Rows, unit_length
from goldtrace.index.arrays import Floats
from goldtrace.index.words import words

COMMON_TOKENS = 20_000  # the model's vocabulary is sorted by frequency
LEAST_CORPORA = 3  # or a product's own names would come in
MOST_RELATED, LEAST_SIMILARITY = 8, 0.45
SHRINKAGE = 0.6


def common_words(libraries: Sequence[Library]) -> dict[str, str]:
    """By stem, its most usual word: those of several corpora, and those that are frequent in English."""
    held = Counter(
        one for own in libraries for one in sorted({w.lower() for p in own.passages for w in words(p.text)})
    )
    tokens = Tokenizer.from_file(f"{BI_ENCODER.fetch().folder}/tokenizer.json")
    found: dict[str, str] = {}
    for one in (
        *(one for one, corpora in held.most_common() if corpora >= LEAST_CORPORA),
        *map(tokens.id_to_token, range(COMMON_TOKENS)),
    ):
        if one.isascii() and one.isalpha() and len(one) > 2 and terms_in(one):
            found.setdefault(terms_in(one)[0], one)
    return dict(sorted(found.items()))


def word_table(libraries: Sequence[Library], repeated: Sequence[tuple[str, bool]]) -> str:
    """The text of words.tsv. `repeated` has each term of each question, and whether its answer has it."""
    found = common_words(libraries)
    stems, vectors = list(found), unit_length(BI_ENCODER.encoder.encode(list(found.values()), "document")[0])
    vectors = unit_length(vectors - vectors.mean(axis=0))
    rows = {stem: row for row, stem in enumerate(stems)}
    known = [(rows[term], outcome) for term, outcome in repeated if term in rows]
    slopes = _slopes(vectors[[row for row, _ in known]], np.array([outcome for _, outcome in known], float))
    lines = []
    for stem, vector in zip(stems, vectors, strict=True):
        similarity = vectors @ vector
        near = np.argsort(-similarity, kind="stable")[1 : MOST_RELATED + 1]
        near = near[similarity[near] >= LEAST_SIMILARITY]
        related = (f" {stems[at]} {min(similarity[at], 0.99):.2f}" for at in near)
        lines.append(f"{stem}\t{vector @ slopes:.1f}{''.join(related).replace(' 0.', ' .')}\n")
    return "".join(lines)


def _slopes(vectors: Rows, outcomes: Floats) -> Floats:
    """A logistic regression on the words' vectors, so that a word that no question had gets a value too."""
    base = np.log(outcomes.mean() / (1 - outcomes.mean()))

    def loss(slopes: Floats) -> tuple[float, Floats]:
        odds = base + vectors @ slopes
        value = (np.logaddexp(0, odds) - outcomes * odds).sum() + SHRINKAGE * slopes @ slopes / 2
        return value, (expit(odds) - outcomes) @ vectors + SHRINKAGE * slopes

    return np.asarray(minimize(loss, np.zeros(vectors.shape[1]), jac=True, method="L-BFGS-B").x)
