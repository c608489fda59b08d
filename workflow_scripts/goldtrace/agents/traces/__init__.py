"""Traces: an agent's run as a list of steps, read from its log and attributed to files."""
