"""Grading of answers to questions on documents: metrics, controls and classes of failure."""
