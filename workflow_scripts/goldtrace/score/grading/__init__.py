"""Answers beside their gold: scores, controls and classes of failure."""
