"""Paired statistics between each arm and the baseline."""
