"""Fill placeholders such as `{query}` into a command or a tool's arguments. No shell is involved."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from goldtrace.arms.protocol import Request
from goldtrace.index.mentions import identifiers
from goldtrace.index.words import STOPWORDS, words

PLACEHOLDER = re.compile(r"(?<!\$)\{([a-z_]+)\}")
VARIABLE = re.compile(r"\$\{(\w+)\}")
PLACES = ("home", "checkout", "state", "repo", "commit", "python")
TEXTS = ("query", "brief", "title", "body", "diff", "given", "words", "brief_words", "keywords")
"""Those that come from a task, and so can hold anything."""
OF_REQUEST = (*TEXTS, "query_file", "want", "limit", "id")

_MAX_WORDS = 32


def request_values(request: Request) -> dict[str, Any]:
    brief = replace(request, diff="").text.strip() or request.text
    return vars(request) | {
        "query": request.text,
        "brief": brief,
        "given": list(request.given),
        "words": _search_words(request.text),
        "brief_words": (chosen := _search_words(brief)),
        "keywords": " ".join(chosen),
    }


def _search_words(text: str) -> list[str]:
    plain = (word for word in words(text) if len(word) > 2 and word.lower() not in STOPWORDS)
    return list(dict.fromkeys((*identifiers(text), *plain)))[:_MAX_WORDS]


def filled(template: Any, values: Mapping[str, Any]) -> Any:
    """Fill the placeholders in JSON of any depth.

    A string that is one placeholder becomes its value, even a number or a list.
    """
    if isinstance(template, Mapping):
        return {key: filled(value, values) for key, value in template.items()}
    if isinstance(template, list | tuple):
        return [filled(item, values) for item in template]
    if not isinstance(template, str):
        return template
    if (whole := PLACEHOLDER.fullmatch(template)) and whole[1] in values:
        return values[whole[1]]
    return PLACEHOLDER.sub(lambda found: as_text(values.get(found[1], found[0])), template)


def arguments(command: Sequence[str], values: Mapping[str, Any]) -> list[str]:
    """Fill the placeholders in a command. A word with a list in it is repeated for each item."""
    result: list[str] = []
    for word in command:
        lists = [name for name in PLACEHOLDER.findall(word) if isinstance(values.get(name), list)]
        for own in [{**values, lists[0]: item} for item in values[lists[0]]] if lists else [values]:
            text = as_text(filled(word, own)).replace("\0", " ")
            # A query that begins with a dash must not be taken for an option.
            could_be_option = text.startswith("-") and not word.startswith("-") and "--" not in result
            result.append(f" {text}" if could_be_option else text)
    return result


def as_text(value: Any) -> str:
    return " ".join(value) if isinstance(value, list) else str(value)
