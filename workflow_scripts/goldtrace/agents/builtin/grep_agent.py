"""A deterministic agent that greps, lists files by name and reads."""

from goldtrace.agents.policy import Policy, PolicySettings

Settings = PolicySettings
Arm = Policy
