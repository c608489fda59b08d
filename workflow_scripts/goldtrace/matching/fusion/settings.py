"""The settings of `hybrid`, and its presets, which stay fixed when the defaults move.

Never change a value here. A new setting joins each preset with the value that leaves it as it was.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Annotated, Any

from annotated_types import Ge, Gt, Le, Lt

Share = Annotated[float, Ge(0), Le(1)]
Prior = Annotated[float, Ge(-1), Le(1)]
Weight = Annotated[float, Gt(0), Le(1000)]

_EXTRAS = (
    *("named_files", "file_text", "stems", "synonyms"),
    *("lower_documentation", "lower_generated", "deduplicate", "mmr"),
)
_CORE = {
    **dict.fromkeys(("symbols", "text", "paths", "file_agreement", "exact_symbols"), True),
    **dict.fromkeys(("diff_in_text_only", "typos", "acronyms", "lower_unwanted"), True),
    "symbol_weight": 0.5,
    "path_weight": 1.0,
    "stored_weight": 1.0,
    "k": 10,
    "candidate_pool_multiplier": 2,
    "bucket_lines": 40,
    "file_agreement_weight": 0.4,
    "file_text_share": 0.5,
    "synonym_weight": 0.3,
    "fallback_rows": 3,
    "documentation_prior": -0.2,
    "generated_prior": -0.25,
    "prior_cap": 0.25,
    "unwanted_prior": -0.5,
    "simhash_distance": 3,
    "mmr_relevance": 0.7,
    "diversity_depth": 30,
    **dict.fromkeys(("fuse_scores", "title", "file_tf_idf"), False),
    "title_share": 0.5,
}
_LEAN = _CORE | dict.fromkeys(_EXTRAS, False)
_RANKS = _LEAN | {"exact_symbols": False}
_SCORES = _RANKS | {
    **dict.fromkeys(("fuse_scores", "title", "named_files", "file_text", "file_tf_idf", "stems"), True),
    "symbol_weight": 0.2,
    "path_weight": 0.4,
    "file_agreement_weight": 1.0,
}

PRESETS: Mapping[str, Mapping[str, Any]] = MappingProxyType(
    {
        "scores": MappingProxyType(_SCORES),
        "ranks": MappingProxyType(_RANKS),
        "lean": MappingProxyType(_LEAN),
        "full": MappingProxyType(_CORE | dict.fromkeys(_EXTRAS, True)),
    }
)


@dataclass(frozen=True)
class HybridSettings:
    symbols: bool = True
    """Retrieve by the names that files define."""
    text: bool = True
    """Retrieve chunks by their full text."""
    paths: bool = True
    """Retrieve by path and file name."""
    of: Sequence[str] = ()
    """Arms, such as `dense`, whose stored rankings join as further retrievers."""
    symbol_weight: Weight = 0.2
    """The weight of the symbol retriever. That of full text is 1."""
    path_weight: Weight = 0.4
    """The weight of the path retriever."""
    stored_weight: Weight = 1.0
    """The weight of each arm in `of`."""
    fuse_scores: bool = True
    """Fuse the retrievers' scores, each as a share of its best, and not their ranks."""
    k: Annotated[float, Ge(0), Le(10**6)] = 10
    """Where ranks are fused, as those of `of` always are, rank r earns its weight over (k + r)."""
    candidate_pool_multiplier: Annotated[int, Ge(1)] = 2
    """Each retriever gives this many rows for each file that is asked for."""
    bucket_lines: Annotated[int, Ge(1)] = 40
    """Rows that start in the same run of this many lines are one candidate."""
    file_agreement: bool = True
    """Let retrievers that hit different lines of one file reinforce each other."""
    file_agreement_weight: Share = 1.0
    """The share of its best row's earnings that a retriever adds to a candidate that it is not behind."""
    exact_symbols: bool = False
    """Put the files that define one of the request's identifiers first in the symbol retriever."""
    named_files: bool = True
    """Favour the files that the request names in the path retriever."""
    title: bool = True
    """Also search with the title and the given files alone, so that a long body cannot drown them."""
    title_share: Share = 0.5
    """The share of each retriever's score that this search decides."""
    diff_in_text_only: bool = True
    """Keep a diff out of symbol and path search, where its incidental words would match everywhere."""
    file_text: bool = True
    """Score a chunk partly by the text of its whole file."""
    file_text_share: Share = 0.5
    """How large that part is."""
    file_tf_idf: bool = True
    """Score the whole file by TF-IDF, as `lexical` does, and not by BM25."""
    stems: bool = True
    """Match words by their stems."""
    synonyms: bool = False
    """Also search for synonyms and abbreviations. Such a hit never counts as exact."""
    synonym_weight: Share = 0.3
    """Their weight, where that of a word of the request is 1."""
    typos: bool = True
    """When exact lookup fails, try the names that are an edit or two away."""
    acronyms: bool = True
    """When exact lookup fails, try the names with those initials."""
    fallback_rows: Annotated[int, Ge(1)] = 3
    """Exact lookup has failed when it finds no symbol, and a word in fewer files than this."""
    lower_documentation: bool = False
    """Apply the prior for documentation and changelogs."""
    documentation_prior: Prior = -0.2
    """The share by which their scores change."""
    lower_generated: bool = False
    """Apply the prior for generated, vendored and lock files."""
    generated_prior: Prior = -0.25
    """The share by which their scores change."""
    prior_cap: Annotated[float, Ge(0), Lt(1)] = 0.25
    """The largest share by which these two priors together change a score, which keeps them tie-breakers."""
    lower_unwanted: bool = True
    """Lower tests when source is wanted, and all else when tests are."""
    unwanted_prior: Prior = -0.5
    """The share by which their scores change."""
    deduplicate: bool = False
    """Remove a file if the SimHash of the lines that it hands over is near that of a better one."""
    simhash_distance: Annotated[int, Ge(0), Le(64)] = 3
    """How many of the 64 bits may differ."""
    mmr: bool = False
    """Reorder the best files by maximal marginal relevance."""
    mmr_relevance: Share = 0.7
    """MMR's lambda: 1 is relevance alone, and 0 diversity alone."""
    diversity_depth: Annotated[int, Ge(1)] = 30
    """How many files, from the top, are read for these two."""

    def __post_init__(self) -> None:
        if not (self.symbols or self.text or self.paths or self.of):
            raise ValueError("it has no retriever; turn on symbols, text or paths, or set of")
