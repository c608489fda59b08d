"""English stemming, so that `parsing` matches `parsed` and `max_age` matches `MaxAge`."""

from collections.abc import Iterable

from Stemmer import Stemmer

_ENGLISH = Stemmer("english", 0)


def stems(terms: Iterable[str]) -> list[str]:
    return list(_ENGLISH.stemWords([term.replace("_", "") for term in terms]))
