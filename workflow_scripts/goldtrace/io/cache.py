"""The location of goldtrace's cache folder."""

import os

import platformdirs


def default_cache() -> str:
    return os.environ.get("GOLDTRACE_CACHE") or platformdirs.user_cache_dir("goldtrace")
