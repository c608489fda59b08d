"""Running under a limit on memory, and telling when it has run out."""

import errno
import os
import resource

OUT_OF_MEMORY = "out of memory; allow more, or split the input into smaller files"

# What is said by a library that cannot be loaded, and by a thread that cannot be started.
_WORDS = (
    *("failed to map segment", os.strerror(errno.ENOMEM), "std::bad_alloc"),
    *("can't start new thread", "Failed to launch worker thread"),
)


def _is_limited() -> bool:
    return resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY


def spare_address_space() -> None:
    """Under `ulimit -v`, keep libraries from reserving what they may never use.

    Arrow's own allocator takes 1 GB at once, and OpenBLAS a buffer for each core.
    """
    if _is_limited():
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def is_out_of_memory(error: BaseException | None) -> bool:
    """Whether the error, or one that led to it, is for want of memory. Arrow's is a `MemoryError` too."""
    if error is None:
        return False
    if isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno == errno.ENOMEM):
        return True
    is_told = _is_limited() and any(words in str(error) for words in _WORDS)
    return is_told or is_out_of_memory(error.__cause__ or error.__context__)
