"""Definitions, references, imports and chunks of one source file."""
