"""Retrievers that are not part of goldtrace, and what it takes to run them as arms."""
