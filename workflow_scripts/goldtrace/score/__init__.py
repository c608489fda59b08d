"""Scoring: metrics for rankings, traces and answers, and paired comparisons of them."""
