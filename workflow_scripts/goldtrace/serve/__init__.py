"""Search of a working tree with the learned ranker, for `goldtrace search` and `goldtrace mcp`."""
