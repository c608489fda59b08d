"""Agents that are programs: their sandbox, and the bridge from it to a retriever."""
