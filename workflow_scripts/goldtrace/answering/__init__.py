"""Answerers, the agents that answer questions from documents: their tools and their shared parts."""
