"""Agents as arms: their tools, the scripted policy, and the running of paid agents."""
