"""File names, paths, identifiers and quoted literals inside free text."""

import re

from goldtrace.index.words import parts, words

# The lookbehind starts a match only at the head of a run, which keeps the search linear.
_PATH_LIKE = re.compile(r"(?<![\w@+./\\-])[\w@+./\\-]+")
_QUOTED = re.compile(r"`([^`\n]{2,120})`|\"([^\"\n]{2,120})\"|(?<!\w)'([^'\n]{2,120})'(?!\w)")
# Before an opening parenthesis, or on either side of `.`, `::` or `#`.
_IN_CODE = re.compile(r"\b\w+(?=\(|(?:\.|::|#)\w)|(?:(?<=\w[.#])|(?<=::))\w+")
_COMMIT_TYPE = re.compile(r"^\w+(?=\([^)]*\)!?: )")


def mentions(text: str) -> list[str]:
    """The possible paths in `text`, with forward slashes and without a leading `./` or `../`."""
    found = (token.replace("\\", "/").rstrip(".-/") for token in _PATH_LIKE.findall(text))
    return list(
        dict.fromkeys(re.sub(r"^(?:\.*/)+", "", token) for token in found if "." in token or "/" in token)
    )


def names(mention: str, path: str) -> bool:
    """Whether `mention` is the end of `path` (its file name, say), or a longer path that ends with it."""
    return f"/{path}".endswith(f"/{mention}") or mention.endswith(f"/{path}")


def literals(text: str) -> list[str]:
    """The phrases in quotes or backticks."""
    return list(
        dict.fromkeys(found for groups in _QUOTED.findall(text) if (found := "".join(groups).strip()))
    )


def identifiers(text: str) -> list[str]:
    """Words that are written as code: compound, called, qualified, or alone in quotes."""
    marked = {*_IN_CODE.findall(_COMMIT_TYPE.sub("", text)), *literals(text)}
    return [
        word
        for word in dict.fromkeys(words(text))
        if len(word) > 2 and not word[0].isdigit() and (word in marked or "_" in word or len(parts(word)) > 1)
    ]
