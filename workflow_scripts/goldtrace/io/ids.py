"""Stable ids, made by hashing."""

import hashlib


def stable_id(*parts: str) -> str:
    """An id that depends on nothing but `parts`, and from which they cannot be read."""
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]


def blob_hash(content: bytes) -> str:
    """The name that git gives a file's content."""
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()
