"""External arms: retrievers that are not part of goldtrace, and the code that runs them."""
