"""The index of a repository's snapshots: file roles, syntax, words, links and history."""
