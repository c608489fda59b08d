"""Jupyter notebooks. Their code cells are parsed with the grammar of their kernel's language."""

from goldtrace.index.languages import HASH_COMMENTS, NOTEBOOK, ImportRules, Language
from goldtrace.index.syntax.languages import python

LANGUAGES = [
    Language(
        NOTEBOOK,
        "ipynb",
        imports=ImportRules(lambda path: [], python.tried_keys),
        family="python",
        # In the file, each line of a cell is a JSON string.
        comments=HASH_COMMENTS._replace(marks=(b'"# ', b'"##')),
    )
]
