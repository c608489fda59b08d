"""Hold a query to a length that every arm can take."""

MAX_QUERY_CHARS = 100_000  # GitHub allows an issue 65,536

_MARK = "\n...[truncated]\n"


def fitted_query(title: str, body: str, diff: str) -> tuple[str, str, str]:
    """Unchanged if they fit together. Else the longest are cut, so that a short part is never lost."""
    parts, room = [title, body, diff], MAX_QUERY_CHARS
    for done, at in enumerate(sorted(range(len(parts)), key=lambda at: len(parts[at]))):
        parts[at] = _without_middle(parts[at], room // (len(parts) - done))
        room -= len(parts[at])
    return parts[0].replace(_MARK, " ... ") if parts[0] != title else title, parts[1], parts[2]


def _without_middle(text: str, length: int) -> str:
    """An issue says most at its start, and a log at its end."""
    kept = (length - len(_MARK)) // 2
    return text if len(text) <= length else text[:kept] + _MARK + text[-kept:]
