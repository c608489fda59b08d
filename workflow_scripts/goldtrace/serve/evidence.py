"""Which files match a request at all. The ranker orders every file, and a search lists only these."""

import numpy as np
from numpy.typing import NDArray

from goldtrace.learning.candidates import Candidates
from goldtrace.learning.query import Query
from goldtrace.learning.scoring import spread
from goldtrace.learning.survey import Survey
from goldtrace.text.words import words

_OF_THE_QUERY = (
    *("lexical.prose", "lexical.phrases", "path.prose", "path.name_code", "symbol.defines_title"),
    *("path.named", "path.folder_named", "path.module_named", "trace.frames", "trace.missing_text"),
)
_OF_A_GIVEN_FILE = (
    *("given.change_text", "given.name_text", "given.touched_text", "given.defined_text"),
    *("path+given.name", "path+given.name_change", "symbol+given.defines_focus", "tests+given.paired"),
    *(f"graph+given.{relation}" for relation in ("imports", "imported", "refers", "referred")),
)


def matching(query: Query, survey: Survey, found: Candidates) -> NDArray[np.bool_]:
    """By file: it shares a word with the request, is named in it, or is tied to a given file."""
    sheet = found.sheet
    matches: NDArray[np.bool_] = np.any(
        [sheet[name] > 0 for name in _OF_THE_QUERY + _OF_A_GIVEN_FILE], axis=0
    )
    if not matches.any():  # the ranker leaves numbers out, but a search may be for one, like 404
        numbers = dict.fromkeys(filter(str.isdigit, words(query.prose)), 1.0)
        matches = survey.text.look_up(numbers).coverage(numbers) > 0
    # The tests of a matching source file, if tests are wanted, and the other way round.
    matches |= (sheet["tests.lead_paired"] > 0) & sheet["file.is_wanted"].astype(bool)
    if survey.changes:
        shared = spread(survey.changes.by_file, found.anchors.weights)
        shared[-1:] = 0  # to have come with the first commit is no tie
        matches |= spread(survey.changes.files, shared) > 0
        if not matches.any():  # the words may still be in a commit's message
            matches = sheet["history.most_similar"] > 0
    return matches
